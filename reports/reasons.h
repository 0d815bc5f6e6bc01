// What was not run or not judged, with each reason said once however many operators it concerns.
#pragma once

#include <string>
#include <vector>

#include "reports/results.h"

namespace opconform::reports {

// One gap for each reason, its operators joined by commas. Those that block come first.
std::vector<Gap> GapsByReason(const Results& results);

struct Unjudged {
  std::string reason;
  bool blocking = false;
  std::vector<std::string> cells;  // "values, shapes of celu, erfc in FLOAT16"
};
// Likewise.
std::vector<Unjudged> UnjudgedByReason(const Results& results);

}  // namespace opconform::reports
