#include "reports/status.h"

#include <fmt/format.h>

#include <algorithm>

#include "reports/text.h"

namespace opconform::reports {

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
  const std::string& hash =
      target.sources_sha256.empty() && !target.files.empty() ? target.files[0].sha256 : target.sources_sha256;
  return hash.empty() ? target.name : fmt::format("{} (SHA-256 {})", target.name, hash.substr(0, 12));
}

std::set<std::string> DTypesOf(const Finding& finding) {
  if (finding.dtypes.empty()) return {finding.key.dtype};
  return {finding.dtypes.begin(), finding.dtypes.end()};
}

std::string InputDType(const OperatorDtype& op_dtype) { return op_dtype.dtype.substr(0, op_dtype.dtype.find("->")); }

std::string OutputDType(const OperatorDtype& op_dtype) { return op_dtype.dtype.substr(op_dtype.dtype.find('>') + 1); }

uint64_t ValidCalls(const Results& results, const std::string& op) {
  uint64_t total = 0;
  for (const auto& [op_dtype, calls] : EntriesOf(results.measurements.calls, op)) total += calls;
  for (const auto& [cell, evidence] : EntriesOf(results.measurements.evidence, op))
    total += cell.aspect == Aspect::kShapes ? evidence.failed : 0;
  return total;
}

uint64_t RuleCases(const Results& results, const std::string& rule, const std::string* op) {
  const auto found = results.measurements.rule_cases.find(rule);
  if (found == results.measurements.rule_cases.end()) return 0;
  if (op != nullptr) return found->second.contains(*op) ? found->second.at(*op) : 0;
  uint64_t total = 0;
  for (const auto& [name, cases] : found->second) total += cases;
  return total;
}

bool Misses(const Accuracy& accuracy, const Run& run) {
  return accuracy.failures.contains(run.accuracy) && accuracy.failures.at(run.accuracy) > 0;
}

const std::pair<const OperatorDtype, Accuracy>* WorstAccuracy(const Results& results, const std::string& op,
                                                              std::string_view input_dtype) {
  const std::pair<const OperatorDtype, Accuracy>* worst = nullptr;
  for (const auto& entry : EntriesOf(results.measurements.accuracy, op)) {
    const auto& [op_dtype, accuracy] = entry;
    if (!input_dtype.empty() && InputDType(op_dtype) != input_dtype) continue;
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

Status FindingStatus(const Finding& finding, const Run& run) {
  return Counts(finding, run)                 ? Status::kFail
         : finding.guessed && !finding.waiver ? Status::kIncomplete
                                              : Status::kNoted;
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

std::string_view Label(const Finding& finding, const Run& run) {
  if (finding.waiver) return "waived";
  if (finding.guessed) return "guessed";
  return Name(Counts(finding, run) ? Severity::kFailure : finding.severity);
}

std::vector<std::string> Limitations(const Results& results) {
  std::vector<std::string> phrases;
  for (Shortfall& shortfall : ShortfallsOf(results)) {
    if (std::ranges::count(phrases, shortfall.phrase) == 0) phrases.push_back(std::move(shortfall.phrase));
  }
  return phrases;
}

std::string Headline(const Results& results) {
  const Verdict verdict = VerdictOf(results);
  if (verdict == Verdict::kFails) return "Does not conform";
  if (verdict == Verdict::kIncomplete) return "Incomplete";
  const bool waived = std::ranges::any_of(results.findings, [](const Finding& f) { return f.waiver.has_value(); });
  if (IsOfAProgram(results.run))
    return fmt::format("Partial run: passes on the program's own calls{}", waived ? ", with waivers" : "");
  const bool has_values =
      results.table.empty() ||
      std::ranges::any_of(results.measurements.evidence, [](const auto& cell) { return cell.second.elements > 0; });
  return fmt::format("{}{}{}{}", Limitations(results).empty() ? "Conforms" : "Partial run: passes",
                     results.run.declared.empty() ? "" : " for the declared subset", waived ? ", with waivers" : "",
                     has_values ? "" : ", but values were not judged");
}

}  // namespace opconform::reports
