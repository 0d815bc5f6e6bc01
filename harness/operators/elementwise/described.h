// Completes what an operator file says: the inputs and attributes to try follow from the formula and the ranges.
#pragma once

#include "harness/operators/elementwise/elementwise.h"

namespace opconform::harness {

// `hints` are more inputs to try. Throws InputError if none of the attributes' values to try is valid.
std::shared_ptr<const Operator> MakeDescribed(ElementwiseDescription description, std::vector<double> hints);

}  // namespace opconform::harness
