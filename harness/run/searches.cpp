#include "harness/run/searches.h"

#include "harness/base/excuse.h"
#include "harness/generate/path_search.h"
#include "harness/generate/search.h"
#include "harness/run/failure_groups.h"

namespace opconform::harness {

Outcome RunSearch(const Case& start, const LibraryUnderTest& library, Worker& worker, const OnFailedRound& on_failure) {
  Outcome whole;
  double worst = -1;
  bool goes_on = true;
  const RunRound run = [&](const Case& next) -> std::optional<Outcome> {
    if (!goes_on || interrupted || !worker.alive()) return std::nullopt;
    Outcome outcome = library.Run(worker, next);
    if (next.plans_only && worker.alive()) return outcome;
    reports::Measurements withheld = Withhold(outcome);
    Merge(whole.measurements, outcome.measurements);
    // A search owes no call that is too long for it.
    if (!outcome.omissions.empty() && outcome.omissions[0].excuse != Excuse::kOverBudget)
      whole.omissions = outcome.omissions;
    for (const Violation& violation : outcome.violations) {
      goes_on &= violation.IsInaccuracy() || start.path_search > 0;
      if (violation.IsInaccuracy() && violation.ulps <= worst) continue;
      if (violation.IsInaccuracy()) worst = violation.ulps;
      on_failure({next.name, next.steps}, violation, withheld);
    }
    return outcome;
  };
  if (start.path_search > 0) {
    SearchPaths(start, library.request().seed, library.selection(), run);
  } else {
    ErrorSearch search(start, library.request().seed, library.product());
    std::optional<Outcome> outcome = run(search.round());
    while (outcome && outcome->omissions.empty() && search.Advance(*outcome)) outcome = run(search.round());
  }
  whole.measurements.cases = std::min<uint64_t>(whole.measurements.cases, 1);
  for (auto& [rule, by_operator] : whole.measurements.rule_cases) {
    for (auto& [op, cases] : by_operator) cases = 1;
  }
  return whole;
}

}  // namespace opconform::harness
