#pragma once

#include <vector>

#include "harness/base/case.h"

namespace opconform::harness {

// All that is done to run a case: first the steps that follow their protocols, then the script. An action on a step
// that was refused does nothing.
std::vector<Action> Lower(const Case& test_case);

}  // namespace opconform::harness
