#pragma once

#include <vector>

#include "harness/cases/case.h"

namespace opconform::harness {

// The call with one argument made null, or given another dtype, format, shape or value. It must have no null argument.
std::vector<Call> Mutants(const Call& call);

}  // namespace opconform::harness
