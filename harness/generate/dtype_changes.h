// Small calls that between them have each dtype that an operator may take in each parameter.
#pragma once

#include <vector>

#include "harness/generate/case_source.h"

namespace opconform::harness {

// If it can, it has every optional tensor and lists of the usual length.
Call FullSample(const Overload& overload);

// The call with that dtype in one parameter or in two, since a page may tie two together. The first input stays as it
// is. Only calls that the page does not rule out are given.
std::vector<Call> WithDType(const Call& call, DType dtype, Product product);

}  // namespace opconform::harness
