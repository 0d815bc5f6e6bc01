// The experiment for failures that come from how a call is made: its layout, its memory, its protocol.
#pragma once

#include <optional>
#include <span>

#include "harness/run/suspect.h"

namespace opconform::harness {

// Looks among the candidates for one whose trigger this example of the suspect has too, and needs. A variant of the
// example must shrink to the candidate's key; the example must pass without that trigger; and no other case of the
// suspect may show it without the candidate.
std::optional<reports::Cause> FindSharedTrigger(const Suspect& suspect, const ReducedFailure& example,
                                                std::span<const Suspect> candidates, FailureReducer& reducer);

}  // namespace opconform::harness
