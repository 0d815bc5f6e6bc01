// Timings as rows of a table, for the terminal and the report alike.
#pragma once

#include <string>
#include <vector>

#include "reports/speed.h"

namespace opconform::reports {

// Both have the same number of items. A model's are counts.
std::vector<std::string> TimingHeadings(const Timing& any);
std::vector<std::string> TimingCells(const Timing& timing);

// A line for each cliff.
std::vector<std::string> CliffLines(const Measurements& measurements);

// "1.31"
std::string RatioText(double ratio);
// When a slowdown fails, or why none can.
std::string SlowdownTerms(const SpeedComparison& comparison);

}  // namespace opconform::reports
