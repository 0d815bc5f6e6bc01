// What changed since a baseline.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/results.h"
#include "reports/speed.h"
#include "reports/verdict.h"

namespace opconform::reports {

// A change in the worst error.
struct AccuracyChange {
  OperatorDtype op_dtype;
  double before = 0;
  double after = 0;
  bool regression = false;  // it misses the deciding standard, and the error has more than doubled
};

// The findings of one cause that have changed in one way.
struct Change {
  FindingKey key;  // of the first
  size_t more = 0;
};
// "celu FLOAT: wrong-value [accuracy.ulp], with 2 symptoms"
std::string Title(const Change& change);

struct Comparison {
  Target baseline_target;
  Run baseline_run;
  std::set<FindingKey> added;      // not in the baseline, or there only in other dtypes or as less grave
  std::vector<Change> new_causes;  // the same, by cause
  std::vector<Change> fixed;       // of the baseline: its rule and dtype were run again, and it is gone
  std::vector<Change> unchecked;   // of the baseline: this run cannot tell
  std::vector<std::string> lost;   // what the baseline judged, and the library no longer lets this run judge
  std::vector<AccuracyChange> accuracy_changes;
  SpeedComparison speed;
  Verdict verdict = Verdict::kConforms;  // of regressions alone
};

// Throws ResultsError if the two have cases of different kinds, so that nothing would be compared.
void RequireSameKind(const Run& run, const Run& baseline);

// Throws likewise.
Comparison Compare(const Results& results, const Results& baseline, double slowdown_percent = kDefaultSlowdownPercent);

// "No regressions", "Regressions" or "Incomplete"
std::string Headline(const Comparison& comparison);

// One library in a report.
struct Entry {
  Results results;
  std::optional<Comparison> comparison;

  Verdict Outcome() const { return comparison ? comparison->verdict : VerdictOf(results); }
  // Whether the finding sets the outcome.
  bool Decides(const Finding& finding) const {
    return Counts(finding, results.run) && (!comparison || comparison->added.contains(finding.key));
  }
};

}  // namespace opconform::reports
