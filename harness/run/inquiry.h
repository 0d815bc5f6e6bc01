// Confirms and shrinks one suspect in workers of its own.
#pragma once

#include <string>

#include "harness/run/subject.h"
#include "harness/run/suspects.h"

namespace opconform::harness {

using Deadline = std::chrono::time_point<Activity::Clock, Seconds>;

// From the best evidence to the weakest.
enum class Reproduction { kConfirmed, kNeedsEarlierCalls, kIntermittent, kNotRetried };

struct Exhibit {
  Case test_case;
  Violation violation;
  std::string log;
  Reproduction reproduction = Reproduction::kNotRetried;
};

inline Exhibit AsFound(const Suspect& suspect) { return {suspect.history.back(), suspect.violation, suspect.log}; }

// Nothing if the suspect's case passes in a fresh worker.
std::optional<Exhibit> InvestigateAlone(const Suspect& suspect, const Subject& subject, int slot, Deadline deadline);

// For such a suspect: looks for the earlier calls that it needs, or else repeats it.
Exhibit InvestigateWithHistory(const Suspect& suspect, const Subject& subject, int slot, Deadline deadline);

// Runs a confirmed exhibit a few more times, and marks it intermittent if it ever passes.
void CheckSteadiness(Exhibit& exhibit, const Subject& subject, int slot, Deadline deadline);

}  // namespace opconform::harness
