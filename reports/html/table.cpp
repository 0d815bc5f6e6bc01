// The section that shows what was judged, excused and not judged.
#include <fmt/format.h>

#include <array>
#include <map>

#include "reports/html/view.h"
#include "reports/reasons.h"
#include "reports/table_text.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

// The cells of one operator, form and aspect, in all dtypes.
struct CellSum {
  std::map<CellState, std::vector<std::string>> dtypes;
  Evidence evidence;
};

View SumView(const CellSum& sum) {
  if (sum.dtypes.empty()) return Object({});
  constexpr Status kTones[] = {Status::kIncomplete, Status::kNotRun, Status::kPass};
  const auto state = [&](const auto& entry) {
    const auto& [its_state, dtypes] = entry;
    const bool is_named = its_state == CellState::kNotJudged && dtypes.size() <= 2;
    const std::string word = is_named ? fmt::format("{} {}", fmt::join(dtypes, ", "), Name(its_state))
                                      : fmt::format("{} {}", dtypes.size(), Name(its_state));
    return Object({{"badge", Badge(kTones[static_cast<int>(its_state)], word)},
                   {"hint", fmt::to_string(fmt::join(dtypes, ", "))}});
  };
  return Object(
      {{"states", Each(sum.dtypes, state)}, {"evidence", sum.evidence.calls > 0 ? Describe(sum.evidence) : ""}});
}

}  // namespace

View TableOf(const Results& results) {
  std::map<std::pair<std::string, bool>, std::array<CellSum, kAspects.size()>> sums;
  for (const auto& [cell, demand] : results.table) {
    CellSum& sum = sums[{cell.op, cell.in_place}][static_cast<size_t>(cell.aspect)];
    const Evidence& evidence = EvidenceOf(cell, results);
    sum.dtypes[ResultOf(cell, results).state].push_back(cell.dtype);
    sum.evidence.AddCalls(evidence.calls, evidence.smallest, evidence.largest);
    sum.evidence.elements += evidence.elements;
  }
  const auto row = [](const auto& entry) {
    const auto& [op, in_place] = entry.first;
    return Object({{"op", op}, {"form", FormName(in_place)}, {"sums", Each(entry.second, SumView)}});
  };
  const auto unjudged = [](const Unjudged& group) {
    return Object({{"badge", Badge(group.blocking ? Status::kIncomplete : Status::kPartlyRun, "not judged")},
                   {"cells", Texts(group.cells)},
                   {"reason", group.reason}});
  };
  const auto excuse = [](const UsedExcuse& used) {
    return Object({{"id", used.id},
                   {"statement", used.excuse.statement},
                   {"source", used.excuse.source},
                   {"makes_partial", used.excuse.makes_partial},
                   {"extent", used.extent}});
  };
  return Object({{"aspects", Each(kAspects, [](Aspect aspect) { return View(std::string(Name(aspect))); })},
                 {"rows", Each(sums, row)},
                 {"unjudged", Each(UnjudgedByReason(results), unjudged)},
                 {"excuses", Each(ExcusesUsed(results), excuse)}});
}

}  // namespace opconform::reports
