// How much of a kernel's source the launches of a run reached.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "reports/measurements.h"

namespace opconform::reports {

std::vector<uint64_t> UnreachedKeys(const Measurements& measurements);

// "1 to 48 cores", from launches by their number of cores.
std::string CoresText(const std::map<uint64_t, uint64_t>& launches);

// Of the lines that have code, those that ran.
Tally LinesRun(const SourceFile& file);

// "Reached 3 of 4 tiling keys and 412 of 450 kernel lines, on 1 to 48 cores." Empty if no kernel was launched.
std::string KernelCoverageText(const Measurements& measurements);

}  // namespace opconform::reports
