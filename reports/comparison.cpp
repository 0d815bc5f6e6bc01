#include "reports/comparison.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "reports/finding_text.h"
#include "reports/index.h"
#include "reports/kernel_coverage.h"
#include "reports/status.h"
#include "reports/table_text.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

// Smaller changes come from the choice of inputs rather than from the library.
constexpr double kNoticeableUlps = 0.01;
constexpr double kNoticeableRatio = 1.02;
constexpr double kRegressionRatio = 2;
// Of a cell's calls. Another seed moves the share that is judged by less.
constexpr double kNoticeableShare = 0.2;

// The dtypes in which `results` show the same fault as `finding`, as `severity` or graver.
std::set<std::string> DTypesWithFault(const ResultsIndex& index, const Finding& finding, Severity severity) {
  std::set<std::string> dtypes;
  for (const Finding* other : index.FindingsOf(&finding.key.op)) {
    if (other->key.rule == finding.key.rule && other->key.symptom == finding.key.symptom && other->severity <= severity)
      dtypes.merge(DTypesOf(*other));
  }
  return dtypes;
}

std::vector<Change> ChangesIn(const ResultsIndex& index, const std::function<bool(const Finding&)>& has_changed) {
  std::vector<Change> changes;
  for (Findings group : index.groups()) {
    std::erase_if(group, [&](const Finding* finding) { return !has_changed(*finding); });
    if (!group.empty()) changes.push_back({group[0]->key, group.size() - 1});
  }
  return changes;
}

// Whether the run had the same chance as the baseline to see the finding.
bool WasRunAgain(const Finding& finding, const Results& results, const Results& baseline) {
  const Run& run = results.run;
  if (run.interrupted || run.levels != baseline.run.levels || run.accuracy != baseline.run.accuracy) return false;
  const bool filtered = !run.filters.empty() || !run.rules.empty();
  if (filtered && (run.filters != baseline.run.filters || run.rules != baseline.run.rules)) return false;
  if (!MissingShards(run).empty() && run.shards != baseline.run.shards) return false;
  const auto lost = [&](const std::string& dtype) {
    const OperatorDtype cell{finding.key.op, dtype};
    return baseline.measurements.calls.contains(cell) && !results.measurements.calls.contains(cell);
  };
  if (std::ranges::any_of(DTypesOf(finding), lost)) return false;
  // A rule that only a fault brings up, such as that against crashes, may have no cases of its own.
  const bool rule_lost = RuleCases(results, finding.key.rule, &finding.key.op) == 0 &&
                         RuleCases(baseline, finding.key.rule, &finding.key.op) > finding.occurrences;
  return !rule_lost && ValidCalls(results, finding.key.op) > 0 && run.unsafe >= baseline.run.unsafe;
}

std::vector<AccuracyChange> AccuracyChanges(const ResultsIndex& index, const Results& baseline) {
  const Results& results = index.results();
  std::vector<AccuracyChange> accuracy_changes;
  for (const auto& [op_dtype, accuracy] : results.measurements.accuracy) {
    const auto earlier = baseline.measurements.accuracy.find(op_dtype);
    if (earlier == baseline.measurements.accuracy.end()) continue;
    const double before = earlier->second.worst.ulps;
    const double after = accuracy.worst.ulps;
    const auto [low, high] = std::minmax(before, after);
    if (low < 0 || high <= std::max(low * kNoticeableRatio, low + kNoticeableUlps)) continue;
    const bool fails =
        Misses(accuracy, results.run) && index.CellStatus({op_dtype.op, InputDType(op_dtype)}) == Status::kFail;
    accuracy_changes.push_back({op_dtype, before, after, fails && after > before * kRegressionRatio});
  }
  return accuracy_changes;
}

// The operators and input dtypes whose calls a run sent, with nothing in its way.
class SentCalls {
 public:
  explicit SentCalls(const Results& results) : run_(results.run) {
    for (const Scope& scope : ScopesOf(run_)) {
      if (!scope.filters.empty() || !scope.rules.empty()) continue;
      for (const std::string& op : scope.operators) {
        for (const std::string& dtype : scope.dtypes.empty() ? std::vector<std::string>(1) : scope.dtypes)
          asked_.insert({op, dtype});
      }
    }
    for (const Gap& gap : results.gaps) {
      if (gap.blocking) blocked_.insert(gap.op);
    }
  }

  // An empty dtype stands for all.
  bool Include(const std::string& op, const std::string& dtype) const {
    // What --supports leaves out, and the library lacks, is not among the run's operators.
    const bool was_asked_for = !run_.narrowed || asked_.contains({op, ""}) || asked_.contains({op, dtype});
    return was_asked_for && !run_.interrupted && !blocked_.contains(op) && !blocked_.contains("");
  }

 private:
  const Run& run_;
  std::set<OperatorDtype> asked_;
  std::set<std::string> blocked_;
};

double JudgedShare(const Evidence& evidence) {
  uint64_t all = evidence.calls + evidence.declined;
  for (const auto& [id, excused] : evidence.excused) all += excused.elements == 0 ? excused.calls : 0;
  return static_cast<double>(evidence.calls) / static_cast<double>(all);
}

// A cell that is no longer judged, or at the same level is judged on much less. A dtype that has lost all its calls
// is reported as such.
void AddLostCells(const Results& results, const Results& baseline, std::vector<std::string>& lost) {
  if (results.table.empty() || !HasBuiltInCases(results.run)) return;
  const SentCalls sent(results);
  for (const auto& [cell, demand] : baseline.table) {
    if (ResultOf(cell, baseline).state != CellState::kJudged || !sent.Include(cell.op, cell.dtype) ||
        !results.measurements.calls.contains({cell.op, cell.dtype}))
      continue;
    const Evidence& before = EvidenceOf(cell, baseline);
    const Evidence& now = EvidenceOf(cell, results);
    const bool has_shrunk =
        results.run.levels == baseline.run.levels &&
        (cell.aspect == Aspect::kShapes || cell.aspect == Aspect::kValues) &&
        (now.largest < before.largest / 16 || JudgedShare(now) < JudgedShare(before) - kNoticeableShare);
    if (has_shrunk || !results.table.contains(cell) || ResultOf(cell, results).state != CellState::kJudged)
      lost.push_back(fmt::format("{}: {} before, and {} now", Title(cell), Describe(before), Describe(now)));
  }
}

// A rule may also go unused for a good reason, as when a library no longer needs a workspace.
bool IsNewlyWithheld(const FindingKey& key, const ResultsIndex& index, const ResultsIndex& before) {
  bool is_withheld =
      (key.rule == "form.in-place" && !index.results().run.declared.empty()) ||
      !index.FindingsOf(&key.op, [&](const Finding& finding) { return finding.key.rule == key.rule; }).empty();
  for (const Gap* gap : index.GapsOf(key.op)) {
    if (gap->op != key.op || std::ranges::count(gap->rules, key.rule) == 0) continue;
    if (before.HasGapLike(*gap)) return false;
    is_withheld = true;
  }
  return is_withheld;
}

// A waiver or a declared subset can accept a refusal, so a lost dtype, form or feature need not be a new finding.
std::vector<std::string> LostCoverage(const ResultsIndex& index, const ResultsIndex& before) {
  const Results& results = index.results();
  const Results& baseline = before.results();
  const SentCalls sent(results);
  const Run& run = results.run;
  const Run& earlier = baseline.run;
  const bool same_cases = run.levels == earlier.levels && run.unsafe >= earlier.unsafe &&
                          run.levels != RunLevels{RunLevel::kFuzz} &&
                          (HasBuiltInCases(run) || results.measurements.cases >= baseline.measurements.cases);
  std::vector<std::string> lost;
  if (!same_cases && !HasBuiltInCases(run)) return lost;
  const Measurements& now = results.measurements;
  for (const auto& [cell, calls] : baseline.measurements.calls) {
    if (!now.calls.contains(cell) && sent.Include(cell.op, cell.dtype))
      lost.push_back(
          fmt::format("{} in {}: {} before, and none now", cell.op, cell.dtype, Counted(calls, "valid call")));
  }
  if (!same_cases) return lost;
  for (const uint64_t key :
       run.narrowed || !MissingShards(run).empty() ? std::vector<uint64_t>() : UnreachedKeys(now)) {
    const auto launches = baseline.measurements.tiling_keys.find(key);
    if (launches != baseline.measurements.tiling_keys.end() && !launches->second.empty())
      lost.push_back(fmt::format("tiling key {}: reached before, and not now", key));
  }
  for (const auto& [cast, accuracy] : baseline.measurements.accuracy) {
    const std::string input = InputDType(cast);
    if (!now.accuracy.contains(cast) && now.calls.contains({cast.op, input}) && sent.Include(cast.op, input))
      lost.push_back(fmt::format("{} in {}: no result now", cast.op, cast.dtype));
  }
  for (const auto& [rule, operators] : baseline.measurements.rule_cases) {
    for (const auto& [op, cases] : operators) {
      if (RuleCases(results, rule, &op) == 0 && ValidCalls(results, op) > 0 && sent.Include(op, "") &&
          IsNewlyWithheld({rule, op}, index, before))
        lost.push_back(fmt::format("{} under {}: {} before, and none now", op, rule, Counted(cases, "case")));
    }
  }
  return lost;
}

Verdict VerdictOfChanges(const Comparison& comparison, const Results& results, const ResultsIndex& baseline) {
  const auto regressed = [&](const Finding& finding) {
    return Counts(finding, results.run) && comparison.added.contains(finding.key);
  };
  const bool has_regressed = std::ranges::any_of(results.findings, regressed) || !comparison.lost.empty() ||
                             !comparison.speed.slowdowns.empty() ||
                             std::ranges::any_of(comparison.accuracy_changes, &AccuracyChange::regression);
  std::vector<Shortfall> shortfalls = ShortfallsOf(results);
  std::erase_if(shortfalls, [&](const Shortfall& shortfall) {
    return shortfall.gap != nullptr && baseline.HasGapLike(*shortfall.gap);
  });
  if (!comparison.speed.obstacle.empty()) shortfalls.push_back({comparison.speed.obstacle, true});
  return VerdictOf(has_regressed, shortfalls);
}

}  // namespace

void RequireSameKind(const Run& run, const Run& baseline) {
  const std::set<std::string_view> ours = KindsOf(run);
  const std::set<std::string_view> theirs = KindsOf(baseline);
  // Against built-in cases, only built-in cases can show what was lost.
  const bool is_comparable = HasBuiltInCases(run) || HasBuiltInCases(baseline)
                                 ? HasBuiltInCases(run) && HasBuiltInCases(baseline)
                                 : std::ranges::find_first_of(ours, theirs) != ours.end();
  if (is_comparable) return;
  throw ResultsError(
      fmt::format("the baseline is a run of {} ({}), and this one of {}; name a baseline of the same kind",
                  fmt::join(theirs, " and "), LevelsText(baseline.levels), fmt::join(ours, " and ")));
}

Comparison Compare(const Results& results, const Results& baseline, double slowdown_percent) {
  RequireSameKind(results.run, baseline.run);
  Comparison comparison{.baseline_target = baseline.target, .baseline_run = baseline.run};
  const ResultsIndex index(results);
  const ResultsIndex before(baseline);
  for (const Finding& finding : results.findings) {
    if (!std::ranges::includes(DTypesWithFault(before, finding, finding.severity), DTypesOf(finding)))
      comparison.added.insert(finding.key);
  }
  comparison.new_causes =
      ChangesIn(index, [&](const Finding& finding) { return comparison.added.contains(finding.key); });
  for (const bool was_run_again : {true, false}) {
    (was_run_again ? comparison.fixed : comparison.unchecked) = ChangesIn(before, [&](const Finding& finding) {
      const std::set<std::string> remaining = DTypesWithFault(index, finding, Severity::kWarning);
      return std::ranges::none_of(DTypesOf(finding),
                                  [&](const std::string& dtype) { return remaining.contains(dtype); }) &&
             WasRunAgain(finding, results, baseline) == was_run_again;
    });
  }
  if (results.target.product == baseline.target.product && MissingShards(results.run).empty()) {
    comparison.lost = LostCoverage(index, before);
    AddLostCells(results, baseline, comparison.lost);
  }
  comparison.accuracy_changes = AccuracyChanges(index, baseline);
  comparison.speed = CompareSpeed(results, baseline, slowdown_percent);
  comparison.verdict = VerdictOfChanges(comparison, results, before);
  return comparison;
}

std::string Title(const Change& change) {
  return Title(change.key) + (change.more > 0 ? ", with " + Counted(change.more, "symptom") : "");
}

std::string Headline(const Comparison& comparison) {
  constexpr const char* kHeadlines[] = {"No regressions", "Regressions", "Incomplete"};
  return kHeadlines[static_cast<int>(comparison.verdict)];
}

}  // namespace opconform::reports
