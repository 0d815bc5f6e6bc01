// Finds out by experiment which failures are symptoms of another. docs/findings.md gives the method.
#pragma once

#include <map>

#include "harness/run/triage.h"

namespace opconform::harness {

// By the key of the symptom. No chain of causes leads back to where it began.
using Causes = std::map<reports::FindingKey, reports::Cause>;

Causes FindCauses(const FailureGroups& groups, const ReducedFailures& reduced, const LibraryUnderTest& library);

}  // namespace opconform::harness
