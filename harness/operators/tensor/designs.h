// Inputs on which the bound for any order of summation stays sharp, or on which a careless method breaks down.
// docs/tensor-operators.md says what each is for.
#pragma once

#include "harness/operators/tensor/binding.h"

namespace opconform::harness {

enum class Design {
  kUsual,
  kSmallIntegers,
  kCancelling,
  kOneHot,
  kSparse,
  kPeaks,
  kNegative,
  kPositive,
  kConstant,
  kLargeMean,
  kTiny,
  kLarge,
  kWide,
  kRising,
  kSpecialValues,
  // Only for exponentials.
  kNear100,
  kNear10000,
  kNearMinus20,
  kNearMinus200,
  kMasked,
};

// Those that bear on the operator in that dtype.
std::vector<Design> DesignsFor(const ShapeVariant& variant, DType dtype);
const char* Name(Design design);

// Gives the call's inputs that design, in rows along the last axis that the name stands for. It leaves alone those
// whose range the design does not fit.
void ApplyDesign(Design design, const Binding& binding, int axis, uint64_t seed, Call& call);

}  // namespace opconform::harness
