// The findings of a library, and the cases from files that showed them.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "reports/finding_text.h"
#include "reports/html/plots.h"
#include "reports/html/view.h"
#include "reports/output.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

// Beyond these the report links to the files in findings/, and so stays small enough to mail.
constexpr size_t kMaxListingBytes = 16'000;
constexpr size_t kMaxTextBytes = 10'000;
constexpr size_t kShortTextBytes = 3'000;  // once the report's budget is spent
constexpr size_t kMaxListedCases = 3'000;

std::string Clipped(const std::string& text, size_t& budget) {
  const size_t kept = std::min(text.size(), std::clamp(budget, kShortTextBytes, kMaxTextBytes));
  budget -= std::min(budget, kept);
  if (kept == text.size()) return text;
  return fmt::format("{}\n[{} left out; see results.json]\n{}", text.substr(0, kept - kept / 4),
                     Counted(text.size() - kept, "byte"), text.substr(text.size() - kept / 4));
}

std::string_view Listing(const std::string& text, size_t& budget) {
  if (text.size() > std::min(kMaxListingBytes, budget)) return {};
  budget -= text.size();
  return text;
}

View PictureOf(const ElementPicture& picture) {
  const auto entry = [](const auto& meaning) {
    return Object({{"style", MarkStyle(meaning.first)}, {"meaning", meaning.second}});
  };
  return Object({{"plot", ElementsPlot(picture)}, {"caption", picture.caption}, {"key", Each(KeyTo(picture), entry)}});
}

View PartOf(const FindingPart& part, const Finding& finding, size_t& budget) {
  std::string label(part.label);
  label[0] = static_cast<char>(std::toupper(label[0]));
  const bool is_prose =
      part.label == "problem" || part.label == "seen" || part.label == "cause" || part.label == "waived";
  return Object({{"label", label},
                 {"text", Clipped(part.text, budget)},
                 {"style", part.label == "expected" ? "pass"
                           : part.label == "got"    ? "fail"
                                                    : part.label},
                 {"is_prose", is_prose},
                 {"is_command", part.label == "replay"},
                 {"errors_plot", part.label == "problem" ? RangePlot(finding.explanation) : ""},
                 {"picture", part.label == "elements" ? PictureOf(finding.explanation.picture) : View(false)}});
}

// The plots that show the same fault.
View FiguresLink(const Finding& finding, const Results& results) {
  const OperatorDtype cell{finding.key.op, finding.key.dtype};
  if (finding.key.symptom == "improbable" && results.measurements.distributions.contains(cell))
    return Object({{"anchor", DistributionAnchor(cell)}, {"name", "Its Q-Q plot and tests"}});
  const auto* worst = IsOfAccuracy(finding.key) ? WorstAccuracy(results, cell.op, cell.dtype) : nullptr;
  return worst == nullptr ? View(false)
                          : Object({{"anchor", AccuracyAnchor(worst->first)}, {"name", "Errors over all inputs"}});
}

Views OtherDTypes(const Finding& finding, size_t& budget) {
  std::vector<std::string> dtypes = finding.dtypes;
  std::erase(dtypes, finding.key.dtype);
  std::ranges::sort(dtypes, DTypeBefore);
  return Each(dtypes, [&](const std::string& dtype) {
    const auto found = finding.examples.find(dtype);
    const Example example = found == finding.examples.end() ? Example() : found->second;
    return Object({{"dtype", dtype},
                   {"anchor", FindingAnchor(finding, dtype)},
                   {"call", Clipped(example.call, budget)},
                   {"expected", Clipped(example.expected, budget)},
                   {"actual", Clipped(example.actual, budget)},
                   {"why_none", found == finding.examples.end() ? kNoExample : ""}});
  });
}

bool IsNew(const Finding& finding, const Entry& entry) {
  return entry.comparison && entry.comparison->added.contains(finding.key);
}

// "7 more symptoms, with stray-write"; empty for a finding that stands alone.
std::string SymptomsText(const Findings& group) {
  if (group.size() == 1) return "";
  std::set<std::string> kinds;
  for (const Finding* finding : group) kinds.insert(finding->key.symptom);
  kinds.erase(group[0]->key.symptom);
  return fmt::format("{}{}{}", Counted(group.size() - 1, "more symptom"), kinds.empty() ? "" : ", with ",
                     fmt::join(kinds, ", "));
}

View CardOf(const Finding& finding, const Entry& entry, const std::string& folder, size_t& budget) {
  const Results& results = entry.results;
  const auto rule = std::ranges::find(results.rules, finding.key.rule, &Rule::id);
  const std::string stem = FindingStem(finding.key);
  return Object({
      {"stem", stem},
      {"file", folder + "findings/" + stem},
      {"badge", FindingBadge(finding, results.run)},
      {"severity", Label(finding, results.run)},
      {"is_new", IsNew(finding, entry)},
      {"reliability", Reliability(finding)},
      {"op", finding.key.op},
      {"dtype", finding.key.dtype},
      {"more_dtypes", finding.dtypes.size() > 1 ? Counted(finding.dtypes.size() - 1, "more dtype") : ""},
      {"symptom", finding.key.symptom},
      {"rule", finding.key.rule},
      {"rule_anchor", rule == results.rules.end() ? "" : RuleAnchor(rule->id)},
      {"statement", rule == results.rules.end() ? "" : rule->statement},
      {"parts", Each(PartsOf(finding), [&](const FindingPart& part) { return PartOf(part, finding, budget); })},
      {"other_dtypes", OtherDTypes(finding, budget)},
      {"figures_link", FiguresLink(finding, results)},
      {"has_program", !finding.reproducer.empty()},
      {"reproducer", Listing(finding.reproducer, budget)},
      {"case", Listing(finding.case_json, budget)},
  });
}

}  // namespace

std::string FindingAnchor(const Finding& finding, const std::string& dtype) {
  return FindingStem(finding.key) + (dtype == finding.key.dtype ? "" : "-" + Slug(dtype));
}

View FindingLink(const Finding& finding) {
  return Object({{"title", Title(finding)}, {"stem", FindingStem(finding.key)}});
}

Views FindingLinks(const Findings& findings) {
  return Each(findings, [](const Finding* finding) { return FindingLink(*finding); });
}

Views FindingCards(const Entry& entry, const ResultsIndex& index, const std::string& folder, size_t listing_bytes) {
  const auto card = [&](const Finding* finding) { return CardOf(*finding, entry, folder, listing_bytes); };
  // What is new since the baseline comes first.
  std::vector<Findings> groups;
  for (const bool is_new : {true, false}) {
    std::ranges::copy_if(index.groups(), std::back_inserter(groups),
                         [&](const Findings& group) { return IsNew(*group[0], entry) == is_new; });
  }
  return Each(groups, [&](const Findings& group) {
    const View first = card(group[0]);
    return Object({{"first", first},
                   {"open", &group == groups.data()},
                   {"count", SymptomsText(group)},
                   {"symptoms", Each(std::span(group).subspan(1), card)}});
  });
}

View CasesOf(const ResultsIndex& index) {
  const Results& results = index.results();
  if (results.cases.empty()) return false;
  std::multimap<Status, const CaseResult*, std::greater<>> worst_first;
  for (const CaseResult& result : results.cases) {
    const Status status = index.CaseStatus(result);
    worst_first.emplace(status == Status::kNotRun ? Status::kPartlyRun : status, &result);
  }
  Views rows;
  for (const auto& [weight, result] : worst_first) {
    if (rows.size() == kMaxListedCases) break;
    rows.push_back(Object(
        {{"name", result->name},
         {"op", result->op},
         {"badge", Badge(index.CaseStatus(*result))},
         {"time", result->was_run ? TimeText(static_cast<uint64_t>(std::clamp(result->seconds, 0.0, 1e9) * 1e9)) : ""},
         {"reason", result->reason},
         {"links", FindingLinks(index.FindingsOf(*result))}}));
  }
  const size_t left_out = results.cases.size() - rows.size();
  return Object({{"rows", rows}, {"left_out", left_out > 0 ? Counted(left_out, "more case") : ""}});
}

}  // namespace opconform::reports
