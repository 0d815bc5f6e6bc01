// Runs a case that is a search, whose every round follows from the outcomes of those before.
#pragma once

#include <functional>

#include "harness/run/library_under_test.h"

namespace opconform::harness {

inline bool IsSearch(const Case& test_case) { return test_case.search > 0 || test_case.path_search > 0; }

// Given a round that failed, as an ordinary case, and the figures that were withheld from its outcome.
using OnFailedRound = std::function<void(Case round, const Violation& violation, reports::Measurements& withheld)>;

// All the rounds count as one case, whose outcome has no violations. An inaccurate round is passed on only if no
// earlier one was worse. A search for errors ends at any other failure.
Outcome RunSearch(const Case& start, const LibraryUnderTest& library, Worker& worker, const OnFailedRound& on_failure);

}  // namespace opconform::harness
