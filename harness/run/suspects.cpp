#include "harness/run/suspects.h"

#include "harness/cases/view.h"
#include "harness/judge/attribution.h"

namespace opconform::harness {

Suspects::Key Suspects::KeyOf(const Case& test_case, const Violation& violation, Product product) {
  const Call& call = test_case.steps[violation.step];
  return {{call.op, violation.symptom, violation.rule, RuleToFileUnder(test_case, violation, product),
           violation.severity, violation.far_off, IsInaccurateAtAnExtreme(test_case, violation)},
          LeadingDType(call)};
}

void Suspects::Add(Suspect suspect, Product product) {
  const Key key = KeyOf(suspect.history.back(), suspect.violation, product);
  Add(key, std::move(suspect));
}

void Suspects::Add(const Key& key, Suspect suspect) {
  const auto [place, added] = suspects_.try_emplace(key, suspect);
  if (added) return;
  Suspect& kept = place->second;
  const uint64_t occurrences = kept.occurrences + suspect.occurrences;
  // Of near misses the worst tells most; of anything else, the smallest.
  const auto merit = [](const Suspect& s) {
    return std::pair(s.violation.far_off ? 0 : -s.violation.ulps, Size(s.history.back()));
  };
  if (merit(suspect) < merit(kept)) kept = std::move(suspect);
  kept.occurrences = occurrences;
}

void Suspects::Merge(const Suspects& more) {
  for (const auto& [key, suspect] : more.suspects_) Add(key, suspect);
}

bool Suspects::Recount(const Key& key, uint64_t more) {
  const auto known = suspects_.find(key);
  if (known != suspects_.end()) known->second.occurrences += more;
  return known != suspects_.end();
}

}  // namespace opconform::harness
