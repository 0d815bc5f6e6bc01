#pragma once

// What someone who signs the verdict must know beside it.

#include <string>
#include <vector>

#include "reports/results.h"

namespace opconform::reports {

// "21 cases not run", and those that were run only in part; empty if there are none.
std::string CasesNotRun(const Results& results);

// "accuracy misses opencl but meets cann, with erfc up to 40 ULP off"; empty unless the chosen standard fails and
// another holds.
std::string StandardsThatHold(const Results& results);

// Sentences on the declared subset, operators from files that were not asked for, and what the waivers cover.
std::vector<std::string> Caveats(const Results& results);

}  // namespace opconform::reports
