// From the violations of a run to findings that can be sent on: confirmed, shrunk, and one to a bug.
#pragma once

#include <map>
#include <vector>

#include "harness/run/failure_groups.h"
#include "harness/run/failure_reducer.h"
#include "harness/run/library_under_test.h"
#include "reports/results.h"

namespace opconform::harness {

// What a finding says if the budget was spent before it was confirmed, and if it does not show every time.
inline constexpr const char* kNotRetried = "not retried";
inline constexpr const char* kIntermittent = "intermittent";
// How often the second kind is tried before it counts as gone.
inline constexpr int kIntermittentRuns = 200;

using ReducedFailures = std::map<FailureGroups::Key, ReducedFailure>;

// Makes a bounded number of attempts, and leaves out the groups that it did not get to.
ReducedFailures ReduceAll(const FailureGroups& groups, const LibraryUnderTest& library);

// Gives the results their findings, and returns those that each case showed. A group that was not reduced is reported
// as it was found.
std::map<const Case*, std::vector<reports::FindingKey>> AddFindings(const FailureGroups& groups,
                                                                    const ReducedFailures& reduced,
                                                                    const LibraryUnderTest& library,
                                                                    reports::Results& results);

}  // namespace opconform::harness
