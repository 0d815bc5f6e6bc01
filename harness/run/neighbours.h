// The experiment for failures that come from the values of the arguments. One mistake in a formula is wrong over a
// whole region, which the rules divide into ordinary, exact, subnormal, overflowing and special results.
#pragma once

#include <optional>

#include "harness/run/suspect.h"

namespace opconform::harness {

// Moves the arguments of `from` towards those of `towards`, and bisects for the edge at which its key ends. Returns the
// key beyond the edge, if the library is wrong there too, with nearly the same result and about as large an error.
std::optional<reports::FindingKey> FindNeighbour(const ReducedFailure& from, const ReducedFailure& towards,
                                                 FailureReducer& reducer);

// Moves each argument of `a` towards 1 or -1, and bisects for the value at which it passes. True if `b` fails just
// before that value, and passes at it too.
bool EndAtOneValue(const ReducedFailure& a, const ReducedFailure& b, FailureReducer& reducer);

}  // namespace opconform::harness
