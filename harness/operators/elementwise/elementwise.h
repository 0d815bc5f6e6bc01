// Operators whose every result is a function of one element of each input.
#pragma once

#include "harness/operators/described/description.h"

namespace opconform::harness {

// For `sample_data`.
inline auto UniformIn(Interval range) {
  return [=](const DTypeInfo& type, uint64_t seed) -> Data {
    return type.kind == NumberKind::kBool ? Uniform{0, 1, seed} : Uniform{range.low, range.high, seed};
  };
}

std::shared_ptr<const Operator> MakeElementwise(OperatorDescription description);
// The same for what an operator file says, with the rest found from the formula. `hints` are its hard_inputs. Throws
// InputError if no attributes are valid.
std::shared_ptr<const Operator> MakeDescribed(OperatorDescription description, std::vector<double> hints);

std::shared_ptr<const CaseSource> MakeElementwiseCases(SharedDescription description);

}  // namespace opconform::harness
