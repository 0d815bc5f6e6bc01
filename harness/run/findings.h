// From reduced failures to findings that can be sent on.
#pragma once

#include <map>
#include <vector>

#include "harness/run/causes.h"

namespace opconform::harness {

// What a finding says if the budget was spent before it was confirmed, and if it does not show every time.
inline constexpr const char* kNotRetried = "not retried";
inline constexpr const char* kIntermittent = "intermittent";
// How often the second kind is tried before it counts as gone.
inline constexpr int kIntermittentRuns = 200;

struct Triage {
  ReducedFailures reduced;
  Causes causes;
};

// Gives the results their findings, and returns those that each case showed. A group that was not reduced is reported
// as it was found.
std::map<const Case*, std::vector<reports::FindingKey>> AddFindings(const FailureGroups& groups, const Triage& triage,
                                                                    const LibraryUnderTest& library,
                                                                    reports::Results& results);

}  // namespace opconform::harness
