// From the violations of a run to findings that can be sent on: confirmed, shrunk, and one to a bug.
#pragma once

#include <map>
#include <vector>

#include "harness/run/inquiry.h"
#include "harness/run/subject.h"
#include "harness/run/suspects.h"
#include "reports/results.h"

namespace opconform::harness {

// What a finding says of a suspect that stands as it was found, and of a fault that comes and goes.
inline constexpr const char* kNotRetried = "not retried";
inline constexpr const char* kIntermittent = "intermittent";
// How often the second kind is tried before it counts as gone.
inline constexpr int kIntermittentRuns = 200;

using Exhibits = std::map<Suspects::Key, Exhibit>;

// Takes a bounded time, and leaves out the suspects that it did not get to.
Exhibits Investigate(const Suspects& suspects, const Subject& subject);

// A suspect without an exhibit stands as it was found.
std::vector<reports::Finding> FindingsOf(const Suspects& suspects, const Exhibits& exhibits, const Subject& subject);

}  // namespace opconform::harness
