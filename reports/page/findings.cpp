// The findings of a library, and the cases from files that showed them.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "reports/finding_text.h"
#include "reports/output.h"
#include "reports/page/plots.h"
#include "reports/page/view.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

// Beyond these the page links to the files in findings/, and so stays small enough to mail.
constexpr size_t kMaxListingBytes = 16'000;
constexpr size_t kMaxTextBytes = 10'000;
constexpr size_t kShortTextBytes = 3'000;  // once the page's budget is spent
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
  const bool is_prose = part.label == "problem" || part.label == "seen" || part.label == "waived";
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

}  // namespace

View FindingLink(const Finding& finding) {
  return Object({{"title", Title(finding)}, {"stem", FindingStem(finding.key)}});
}

Views FindingCards(const Entry& entry, const std::string& folder, size_t listing_bytes) {
  const Results& results = entry.results;
  bool is_first = true;
  return Each(FindingsByWeight(results), [&](const Finding* finding) {
    const auto rule = std::ranges::find(results.rules, finding->key.rule, &Rule::id);
    const std::string stem = FindingStem(finding->key);
    return Object({
        {"stem", stem},
        {"file", folder + "findings/" + stem},
        {"open", std::exchange(is_first, false)},
        {"badge", FindingBadge(*finding, results.run)},
        {"severity", Label(*finding, results.run)},
        {"is_new", entry.comparison && entry.comparison->added.contains(finding->key)},
        {"reliability", Reliability(*finding)},
        {"op", finding->key.op},
        {"dtype", finding->key.dtype},
        {"symptom", finding->key.symptom},
        {"rule", finding->key.rule},
        {"rule_anchor", RuleAnchor(finding->key.rule)},
        {"statement", rule == results.rules.end() ? "" : rule->statement},
        {"parts",
         Each(PartsOf(*finding), [&](const FindingPart& part) { return PartOf(part, *finding, listing_bytes); })},
        {"figures_link", FiguresLink(*finding, results)},
        {"has_program", !finding->reproducer.empty()},
        {"reproducer", Listing(finding->reproducer, listing_bytes)},
        {"case", Listing(finding->case_json, listing_bytes)},
    });
  });
}

View CasesOf(const Results& results) {
  if (results.cases.empty()) return false;
  std::multimap<Status, const CaseResult*, std::greater<>> worst_first;
  for (const CaseResult& result : results.cases) {
    const Status status = CaseStatus(results, result);
    worst_first.emplace(status == Status::kNotRun ? Status::kPartlyRun : status, &result);
  }
  Views rows;
  for (const auto& [weight, result] : worst_first) {
    if (rows.size() == kMaxListedCases) break;
    rows.push_back(Object(
        {{"name", result->name},
         {"op", result->op},
         {"badge", Badge(CaseStatus(results, *result))},
         {"time", result->was_run ? TimeText(static_cast<uint64_t>(std::clamp(result->seconds, 0.0, 1e9) * 1e9)) : ""},
         {"reason", result->reason},
         {"links", Each(FindingsOf(*result, results), [](const Finding* finding) { return FindingLink(*finding); })}}));
  }
  const size_t left_out = results.cases.size() - rows.size();
  return Object({{"rows", rows}, {"left_out", left_out > 0 ? Counted(left_out, "more case") : ""}});
}

}  // namespace opconform::reports
