// Calls whose scalars are in another dtype than the tensors, or beyond its range.
#pragma once

#include "harness/generate/suite.h"
#include "harness/operators/elementwise/elementwise.h"

namespace opconform::harness {

void AddScalarCases(const OperatorDescription& description, const Overload& overload, Suite& suite);

}  // namespace opconform::harness
