#pragma once

// Between waivers and findings, in both directions.

#include "harness/formats/waivers.h"
#include "reports/results.h"

namespace opconform::harness {

// In UTC, as 2027-03-31.
std::string Today();

// Waives each finding that is covered in all the dtypes in which it was seen, in place of any earlier waivers. Lists
// the waivers that match nothing, and says why one that names a finding falls short.
void ApplyWaivers(const std::vector<Waiver>& waivers, reports::Results& results, const std::string& today = Today());

// Takes back the waivers of stored results whose date has passed.
void ExpireWaivers(reports::Results& results, const std::string& today = Today());

// Waivers that cover the findings which count or were waived, and nothing worse. The latter keep their expiry date.
std::vector<Waiver> PinnedWaivers(const reports::Results& results, const std::string& reason);

}  // namespace opconform::harness
