#pragma once

#include <span>
#include <string>

#include "reports/comparison.h"

namespace opconform::reports {

// A suite for each library and operator, and a test for each rule, of which one fails for each cause. It has a failure
// or an error exactly when the exit status is not 0.
std::string JUnitText(std::span<const Entry> entries);

}  // namespace opconform::reports
