// The first screen of a library.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/caveats.h"
#include "reports/finding_text.h"
#include "reports/html/view.h"
#include "reports/reasons.h"
#include "reports/table_text.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

// More than these fit the width of the report only in a smaller type.
constexpr size_t kDTypesInARow = 10;

std::vector<std::string> GridDTypes(const Results& results) {
  std::vector<std::string> dtypes;
  const auto add = [&](const std::string& dtype) {
    if (std::ranges::count(dtypes, dtype) == 0) dtypes.push_back(dtype);
  };
  for (const auto& [cell, calls] : results.measurements.calls) add(cell.dtype);
  for (const auto& [cell, evidence] : results.measurements.evidence) {
    if (evidence.failed > 0 && cell.aspect == Aspect::kShapes) add(cell.dtype);
  }
  std::ranges::sort(dtypes, DTypeBefore);
  return dtypes;
}

Views Figures(const ResultsIndex& index) {
  const Results& results = index.results();
  const auto figure = [](uint64_t number, std::string_view name, const char* href, Status status) {
    return Object(
        {{"number", Grouped(number)}, {"name", name}, {"href", href}, {"tone", number > 0 ? Slug(Name(status)) : ""}});
  };
  const uint64_t failures = index.CountFailures();
  const uint64_t others = index.groups().size() - failures;
  const auto rules = static_cast<uint64_t>(std::ranges::count_if(
      results.rules, [&](const Rule& rule) { return index.RuleStatus(rule.id) != Status::kNotRun; }));
  const std::vector<Gap> gaps = GapsByReason(results);
  const auto uncounted = static_cast<uint64_t>(std::ranges::count(gaps, uint64_t{0}, &Gap::cases));
  const auto [whole, in_part] = CountGapCases(results);
  Views figures = {
      figure(failures, failures == 1 ? "failure" : "failures", "findings", Status::kFail),
      figure(others, others == 1 ? "other finding" : "other findings", "findings", Status::kNoted),
      figure(results.measurements.cases, results.measurements.cases == 1 ? "case run" : "cases run",
             results.cases.empty() ? "rules" : "cases", Status::kNotRun),
  };
  if (in_part > 0) figures.push_back(figure(in_part, "of them in part", "not-run", Status::kIncomplete));
  figures.push_back(figure(whole, "not run", "not-run", Status::kIncomplete));
  if (uncounted > 0)
    figures.push_back(figure(uncounted, uncounted == 1 ? "kind of call left out" : "kinds of call left out", "not-run",
                             Status::kIncomplete));
  figures.push_back(figure(rules, fmt::format("of {} rules run", results.rules.size()), "rules", Status::kNotRun));
  if (!results.measurements.timings.empty()) {
    const size_t cliffs = Cliffs(results.measurements).size();
    figures.push_back(figure(cliffs, cliffs == 1 ? "speed cliff" : "speed cliffs", "speed", Status::kNoted));
  }
  return figures;
}

View WaiverRow(const ResultsIndex& index, const Finding* finding) {
  const Finding& first = *index.GroupOf(*finding)[0];
  return Object({{"links", FindingLinks({finding})},
                 {"still_fails", Counts(first, index.results().run) ? FindingLink(first) : View(false)},
                 {"reason", *finding->waiver},
                 {"limit", WaiverLimit(*finding)},
                 {"expiry", WaiverExpiry(*finding)}});
}

}  // namespace

bool DTypeBefore(const std::string& a, const std::string& b) {
  constexpr std::string_view kOrder[] = {"FLOAT16", "BF16",  "FLOAT", "DOUBLE", "COMPLEX32", "COMPLEX64", "COMPLEX128",
                                         "BOOL",    "UINT8", "INT8",  "INT16",  "INT32",     "INT64"};
  return std::pair(std::ranges::find(kOrder, a), a) < std::pair(std::ranges::find(kOrder, b), b);
}

View CellOf(const Views& marks) { return Object({{"marks", marks}}); }

View Mark(const View& badge, const std::string& href, const std::string& hint) {
  return Object({{"badge", badge}, {"href", href}, {"hint", hint}});
}

// The number is the worst error, has the colour of that, and opens it. A finding of another cause has a mark of its
// own.
View GridCell(const ResultsIndex& index, const OperatorDtype& cell, const std::string& prefix, bool lacks_evidence) {
  const Results& results = index.results();
  if (index.CellStatus(cell) == Status::kNotRun && !lacks_evidence) return CellOf({});
  const auto calls = results.measurements.calls.find(cell);
  const std::string hint =
      fmt::format("{} {}: {}", cell.op, cell.dtype,
                  Counted(calls == results.measurements.calls.end() ? 0 : calls->second, "valid call"));
  const auto* worst = WorstAccuracy(results, cell.op, cell.dtype);
  Findings others;
  std::set<const Findings*> causes;
  for (const Finding* finding : index.FindingsOf(cell)) {
    const bool is_shown = IsOfAccuracy(finding->key) && worst != nullptr && Misses(worst->second, results.run);
    if (causes.insert(&index.GroupOf(*finding)).second && !is_shown) others.push_back(finding);
  }
  Views marks;
  if (worst != nullptr) {
    marks.push_back(Mark(Badge(index.AccuracyStatus(*worst), UlpText(worst->second.worst.ulps)),
                         prefix + AccuracyAnchor(worst->first),
                         hint + ", worst error " + WorstErrorText(worst->second)));
  } else if (others.empty() && !lacks_evidence) {
    const bool has_plot = results.measurements.distributions.contains(cell);
    marks.push_back(Mark(Badge(Status::kPass), has_plot ? prefix + DistributionAnchor(cell) : "", hint));
  }
  if (!others.empty()) {
    const Finding& first = *others[0];
    const FindingKey& cause = index.GroupOf(first)[0]->key;
    const std::string word = cause.op != cell.op           ? "from " + cause.op
                             : cause.rule == kUnknownCause ? "unknown"
                                                           : cause.rule.substr(0, cause.rule.find('.'));
    marks.push_back(Mark(Badge(index.BlameOf(first), word), prefix + FindingAnchor(first, cell.dtype),
                         Title(first) + (others.size() > 1 ? fmt::format(", and {} more", others.size() - 1) : "")));
  }
  if (lacks_evidence && others.empty())
    marks.push_back(Mark(Badge(Status::kPartlyRun, "not judged"), prefix + "judged", hint + ", and not all is judged"));
  return CellOf(marks);
}

View OverviewOf(const ResultsIndex& index, const std::string& prefix) {
  const Results& results = index.results();
  const std::vector<std::string> dtypes = GridDTypes(results);
  std::set<OperatorDtype> unjudged;
  for (const auto& [cell, result] : UnjudgedCells(results)) unjudged.insert({cell.op, cell.dtype});
  const auto row = [&](const std::string& op) {
    return Object(
        {{"op", op}, {"badge", Badge(index.OperatorStatus(op))}, {"cells", Each(dtypes, [&](const std::string& dtype) {
                                                                    return GridCell(index, {op, dtype}, prefix,
                                                                                    unjudged.contains({op, dtype}));
                                                                  })}});
  };
  // Where they do not all fit on the first screen, the worst come first, and a line counts them.
  std::vector<std::string> operators = index.operators();
  std::string tally;
  if (HasManyOperators(index)) {
    std::map<Status, std::vector<std::string>, std::greater<>> by_status;
    for (const std::string& op : std::exchange(operators, {})) by_status[index.OperatorStatus(op)].push_back(op);
    for (const auto& [status, names] : by_status) {
      operators.insert(operators.end(), names.begin(), names.end());
      tally += fmt::format("{}{}: {}", tally.empty() ? "" : "; ", Name(status), Counted(names.size(), "operator"));
    }
  }
  const Findings waived = index.FindingsOf(nullptr, [](const Finding& finding) { return finding.waiver.has_value(); });
  return Object({
      {"headline", Headline(results)},
      {"tone", Slug(Name(RunStatus(results)))},
      {"description", results.target.description},
      {"basis", Basis(results)},
      {"limitations", Texts(Limitations(results))},
      {"caveats", Texts(Caveats(results))},
      {"standards_that_hold", StandardsThatHold(results)},
      {"tally", tally},
      {"figures", Figures(index)},
      {"dtypes", Texts(dtypes)},
      {"rows", Each(operators, row)},
      {"has_many_dtypes", dtypes.size() > kDTypesInARow},
      {"waivers", Each(waived, [&](const Finding* finding) { return WaiverRow(index, finding); })},
      {"record", RecordOf(results)},
  });
}

}  // namespace opconform::reports
