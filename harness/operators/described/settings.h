// The attributes to try for an operator that comes from a file.
#pragma once

#include "harness/operators/described/description.h"

namespace opconform::harness {

// Adds those, the review of attributes, and the rules that any such operator has. Throws InputError if no attributes
// are valid.
void CompleteFromFile(OperatorDescription& description);

}  // namespace opconform::harness
