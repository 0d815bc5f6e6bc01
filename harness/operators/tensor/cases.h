// The parts of the CaseSource of an operator that names its axes.
#pragma once

#include "harness/generate/suite.h"
#include "harness/operators/tensor/choose.h"

namespace opconform::harness {

// Long axes and designed values, and then for each variant and overload these others.
void AddBindingCases(const TensorDescription& description, Suite& suite);
void AddArgumentCases(const TensorDescription& description, const ShapeVariant& variant, const Overload& overload,
                      Suite& suite);

Call MakeCall(const Overload& overload, const Binding& binding, uint64_t seed);
// The sample with its first two amounts as given, as far as they are in range.
Call WithAmounts(const TensorDescription& description, const Overload& overload, const Shape& hint,
                 const Shape& amounts, uint64_t seed);

// See CaseSource.
std::vector<Call> AttributeVariantsOf(const TensorDescription& description, const Call& call);
std::vector<Call> NearAttributesOf(const TensorDescription& description, const Call& call);
std::vector<CallEdit> ShapeEditsOf(const TensorDescription& description, const Call& call);

}  // namespace opconform::harness
