#include "reports/status.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/finding_text.h"
#include "reports/program_level.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

template <typename Predicate>
Status WorstOf(const Results& results, bool was_run, Predicate concerns) {
  Status status = was_run ? Status::kPass : Status::kNotRun;
  for (const Finding& finding : results.findings) {
    if (!concerns(finding)) continue;
    status = std::max(status, FindingStatus(finding, results.run));
  }
  return status;
}

}  // namespace

std::string_view Name(Status status) {
  constexpr std::string_view kNames[] = {"not run", "pass", "partly run", "noted", "incomplete", "fail"};
  return kNames[static_cast<int>(status)];
}

std::string_view Name(Severity severity) {
  constexpr std::string_view kNames[] = {"failure", "deviation", "warning"};
  return kNames[static_cast<int>(severity)];
}

std::string ShortName(const Target& target) {
  const std::string first = target.name.substr(0, target.name.find(','));
  const std::string slug = Slug(first.substr(first.rfind('/') + 1, 60));
  return slug.empty() ? "library" : slug;
}

std::string NameWithHash(const Target& target) {
  if (target.files.empty() || target.files[0].sha256.empty()) return target.name;
  return fmt::format("{} (SHA-256 {})", target.name, target.files[0].sha256.substr(0, 12));
}

std::vector<std::string> OperatorsOf(const Results& results) {
  std::vector<std::string> operators = results.run.operators;
  const auto add = [&](const std::string& op) {
    if (std::ranges::find(operators, op) == operators.end()) operators.push_back(op);
  };
  for (const auto& [op_dtype, calls] : results.measurements.calls) add(op_dtype.op);
  for (const Finding& finding : results.findings) add(finding.key.op);
  return operators;
}

std::set<std::string> DTypesOf(const Finding& finding) {
  if (finding.dtypes.empty()) return {finding.key.dtype};
  return {finding.dtypes.begin(), finding.dtypes.end()};
}

std::string InputDType(const OperatorDtype& op_dtype) { return op_dtype.dtype.substr(0, op_dtype.dtype.find("->")); }

std::string OutputDType(const OperatorDtype& op_dtype) { return op_dtype.dtype.substr(op_dtype.dtype.find('>') + 1); }

uint64_t ValidCalls(const Results& results, std::string_view op) {
  uint64_t total = 0;
  for (const auto& [op_dtype, calls] : results.measurements.calls) total += op_dtype.op == op ? calls : 0;
  const auto& evidence = results.measurements.evidence;
  for (auto entry = evidence.lower_bound({std::string(op)}); entry != evidence.end() && entry->first.op == op; ++entry)
    total += entry->first.aspect == Aspect::kShapes ? entry->second.failed : 0;
  return total;
}

uint64_t RuleCases(const Results& results, const std::string& rule, const std::string* op) {
  const auto found = results.measurements.rule_cases.find(rule);
  if (found == results.measurements.rule_cases.end()) return 0;
  uint64_t total = 0;
  for (const auto& [name, cases] : found->second) total += op == nullptr || *op == name ? cases : 0;
  return total;
}

bool Misses(const Accuracy& accuracy, const Run& run) {
  return accuracy.failures.contains(run.accuracy) && accuracy.failures.at(run.accuracy) > 0;
}

const std::pair<const OperatorDtype, Accuracy>* WorstAccuracy(const Results& results, std::string_view op,
                                                              std::string_view input_dtype) {
  const std::pair<const OperatorDtype, Accuracy>* worst = nullptr;
  for (const auto& entry : results.measurements.accuracy) {
    const auto& [op_dtype, accuracy] = entry;
    if (op_dtype.op != op || (!input_dtype.empty() && InputDType(op_dtype) != input_dtype)) continue;
    const auto weight = [&](const Accuracy& of) { return std::pair(Misses(of, results.run), of.worst.ulps); };
    if (accuracy.worst.ulps >= 0 && (worst == nullptr || weight(accuracy) > weight(worst->second))) worst = &entry;
  }
  return worst;
}

Status StatusOf(Verdict verdict) {
  constexpr Status kStatuses[] = {Status::kPass, Status::kFail, Status::kIncomplete};
  return kStatuses[static_cast<int>(verdict)];
}

Status RunStatus(const Results& results) {
  return std::max(StatusOf(VerdictOf(results)), Limitations(results).empty() ? Status::kPass : Status::kIncomplete);
}

Status OperatorStatus(const Results& results, const std::string& op, std::span<const Shortfall> shortfalls) {
  const auto has_cases = [&](const auto& rule) { return rule.second.contains(op); };
  const bool was_run = ValidCalls(results, op) > 0 || std::ranges::any_of(results.measurements.rule_cases, has_cases);
  const Status status = WorstOf(results, was_run, [&](const Finding& finding) { return finding.key.op == op; });
  if (status == Status::kNotRun) return status;
  Status worst = status;
  for (const Shortfall& shortfall : shortfalls) {
    const bool names_it = std::ranges::count(shortfall.operators, op) > 0;
    if (names_it) worst = std::max(worst, Status::kPartlyRun);
    if (shortfall.blocking && (names_it || shortfall.operators.empty())) worst = std::max(worst, Status::kIncomplete);
  }
  return worst;
}

Status FindingStatus(const Finding& finding, const Run& run) {
  return Counts(finding, run)                 ? Status::kFail
         : finding.guessed && !finding.waiver ? Status::kIncomplete
                                              : Status::kNoted;
}

Status CellStatus(const Results& results, const OperatorDtype& cell) {
  return WorstOf(results, results.measurements.calls.contains(cell), [&](const Finding& finding) {
    return finding.key.op == cell.op && DTypesOf(finding).contains(cell.dtype);
  });
}

Status AccuracyStatus(const Results& results, const std::pair<const OperatorDtype, Accuracy>& measured) {
  if (!Misses(measured.second, results.run)) return Status::kPass;
  return std::max(Status::kNoted, CellStatus(results, {measured.first.op, InputDType(measured.first)}));
}

Status CaseStatus(const Results& results, const CaseResult& result) {
  const std::vector<const Finding*> findings = FindingsOf(result, results);
  if (!findings.empty()) return FindingStatus(*findings[0], results.run);
  return !result.was_run ? Status::kNotRun : result.reason.empty() ? Status::kPass : Status::kPartlyRun;
}

GapCases CountGapCases(const Results& results) {
  GapCases cases;
  for (const Gap& gap : results.gaps) (gap.in_part ? cases.in_part : cases.whole) += gap.cases;
  return cases;
}

std::string WhyNoCase(const Results& results, const std::string& rule) {
  for (const Gap& gap : results.gaps) {
    if (std::ranges::count(gap.rules, rule) > 0) return "Its cases were not run: " + gap.reason + ".";
  }
  const Run& run = results.run;
  if (rule.starts_with("unsafe.") && !run.unsafe)
    return "Its calls can harm a device, so they are sent only with --unsafe.";
  if (run.interrupted) return "The run was interrupted first.";
  if (results.measurements.calls.empty() && !results.findings.empty())
    return "No call came far enough for it: see the findings.";
  if (!Narrowings(run).empty() || std::ranges::any_of(results.gaps, &Gap::blocking))
    return "This run is partial, and none of its cases is of the kind that the rule is about.";
  return "The operators of this run, in their dtypes on this product, have no call of the kind that the rule is about.";
}

Status RuleStatus(const Results& results, const std::string& rule, const std::string* op) {
  const Status status = WorstOf(results, RuleCases(results, rule, op) > 0, [&](const Finding& finding) {
    return finding.key.rule == rule && (op == nullptr || finding.key.op == *op);
  });
  const auto cuts_it_short = [&](const Gap& gap) {
    // The cases of a missing shard or entry point were never made, so any rule may have some among them.
    const bool is_unknown = gap.blocking && gap.cases == 0 && gap.rules.empty();
    return (op == nullptr || gap.op == *op || gap.op.empty()) &&
           (is_unknown || std::ranges::count(gap.rules, rule) > 0);
  };
  const bool whole = !results.run.interrupted && std::ranges::none_of(results.gaps, cuts_it_short);
  return status == Status::kPass && !whole ? Status::kPartlyRun : status;
}

std::string_view Label(const Finding& finding, const Run& run) {
  if (finding.waiver) return "waived";
  if (finding.guessed) return "guessed";
  return Name(Counts(finding, run) ? Severity::kFailure : finding.severity);
}

std::vector<const Finding*> FindingsByWeight(const Results& results,
                                             const std::function<bool(const Finding&)>& is_wanted) {
  std::vector<const Finding*> findings;
  for (const bool counts : {true, false}) {
    for (const Finding& finding : results.findings) {
      if ((!is_wanted || is_wanted(finding)) && Counts(finding, results.run) == counts) findings.push_back(&finding);
    }
  }
  return findings;
}

std::vector<Gap> GapsByReason(const Results& results) {
  std::vector<Gap> joined;
  for (const bool blocking : {true, false}) {
    for (const Gap& gap : results.gaps) {
      if (gap.blocking != blocking) continue;
      const auto known = std::ranges::find(joined, gap.reason, &Gap::reason);
      if (known == joined.end() || known->blocking != blocking || known->in_part != gap.in_part || known->op.empty() ||
          gap.op.empty()) {
        joined.push_back(gap);
      } else {
        if (!(", " + known->op + ",").ends_with(", " + gap.op + ",")) known->op += ", " + gap.op;
        known->cases += gap.cases;
      }
    }
  }
  return joined;
}

std::vector<std::string> Limitations(const Results& results) {
  std::vector<std::string> phrases;
  for (Shortfall& shortfall : ShortfallsOf(results)) {
    if (std::ranges::count(phrases, shortfall.phrase) == 0) phrases.push_back(std::move(shortfall.phrase));
  }
  return phrases;
}

std::string Headline(const Results& results) {
  switch (VerdictOf(results)) {
    case Verdict::kFails:
      return "Does not conform";
    case Verdict::kIncomplete:
      return "Incomplete";
    case Verdict::kConforms:
      break;
  }
  const bool waived = std::ranges::any_of(results.findings, [](const Finding& f) { return f.waiver.has_value(); });
  if (results.run.level == kProgramLevel)
    return fmt::format("Partial run: passes on the program's own calls{}", waived ? ", with waivers" : "");
  const bool has_values =
      results.table.empty() ||
      std::ranges::any_of(results.measurements.evidence, [](const auto& cell) { return cell.second.elements > 0; });
  return fmt::format("{}{}{}{}", Limitations(results).empty() ? "Conforms" : "Partial run: passes",
                     results.run.declared.empty() ? "" : " for the declared subset", waived ? ", with waivers" : "",
                     has_values ? "" : ", but values were not judged");
}

}  // namespace opconform::reports
