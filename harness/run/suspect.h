// The failures under one key, as the experiments on causes see them.
#pragma once

#include <vector>

#include "harness/check/attribution.h"
#include "harness/run/triage.h"

namespace opconform::harness {

struct Suspect {
  reports::FindingKey key;
  std::vector<const ReducedFailure*> examples;  // shrunk, one of each kind, the best first
  std::vector<const Case*> cases;               // some that showed it in the run
  uint64_t occurrences = 0;

  const ReducedFailure& best() const { return *examples[0]; }
};

// The least ordinary feature that the shrinker had to leave in the case; null for a plain call.
inline const Rule* TriggerOf(const ReducedFailure& failure) {
  const RuleList features = Features(failure.test_case, failure.violation.step);
  return features.empty() ? nullptr : features[0];
}

// Whether they might come under one key once they are shrunk.
inline bool AreAlike(const Violation& a, const Violation& b) {
  return a.symptom == b.symptom && a.severity == b.severity &&
         (a.rule == b.rule || (a.cause_unknown && b.cause_unknown));
}

}  // namespace opconform::harness
