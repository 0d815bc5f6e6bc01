#include "reports/table_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>

#include "reports/scope.h"
#include "reports/text.h"

namespace opconform::reports {

std::string_view Name(Aspect aspect) {
  constexpr std::string_view kNames[] = {"statuses", "values", "shapes", "layouts", "memory", "protocol"};
  return kNames[static_cast<int>(aspect)];
}

std::string_view Name(CellState state) {
  constexpr std::string_view kNames[] = {"not judged", "excused", "judged"};
  return kNames[static_cast<int>(state)];
}

std::string_view FormName(bool in_place) { return in_place ? "in-place" : "out-of-place"; }

std::string Title(const Cell& cell) {
  return fmt::format("{} in {}{}: {}", cell.op, cell.dtype, cell.in_place ? ", in place" : "", Name(cell.aspect));
}

std::string Describe(const Evidence& evidence) {
  if (evidence.calls == 0) return "no call";
  if (evidence.largest == 0) return Counted(evidence.calls, "call");
  return fmt::format("{} of {} to {} elements{}", Counted(evidence.calls, "call"), Grouped(evidence.smallest),
                     Grouped(evidence.largest),
                     evidence.elements > 0 ? ", " + Counted(evidence.elements, "value") : "");
}

std::string Basis(const Results& results) {
  if (results.table.empty()) return "These results have no table of what was judged; a new run makes one.";
  const char* opening = VerdictOf(results) == Verdict::kConforms ? "The pass rests on" : "Judged:";
  if (IsOfAProgram(results.run)) {
    const uint64_t launches = EvidenceOf(results.table.begin()->first, results).calls;
    return fmt::format("{} {} of a kernel. Values count only through the program's exit status.", opening,
                       Counted(launches, "call"));
  }
  std::map<CellState, uint64_t> cells;
  for (const auto& [cell, demand] : results.table) ++cells[ResultOf(cell, results).state];
  Evidence valid;
  uint64_t invalid = 0;
  for (const auto& [cell, evidence] : results.measurements.evidence) {
    if (cell.aspect == Aspect::kShapes) valid.AddCalls(evidence.calls, evidence.smallest, evidence.largest);
    if (cell.aspect == Aspect::kStatuses) invalid += evidence.calls;
    valid.elements += evidence.elements;
  }
  const uint64_t excused_cells = cells[CellState::kExcused];
  std::string text = fmt::format("{} {} of {}{}, from {}", opening, Grouped(cells[CellState::kJudged]),
                                 Counted(results.table.size(), "cell"),
                                 excused_cells > 0 ? " (" + Grouped(excused_cells) + " excused)" : "", Describe(valid));
  if (valid.calls > 0 && valid.elements == 0) text += ", no value";
  if (invalid > 0) text += ", and " + Counted(invalid, "invalid call");
  return text + ".";
}

std::vector<UsedExcuse> ExcusesUsed(const Results& results) {
  struct Use {
    uint64_t cells = 0;
    Excused excused;
  };
  std::map<std::string, Use> uses;
  for (const auto& [cell, demand] : results.table) {
    if (ResultOf(cell, results).state == CellState::kExcused) ++uses[demand.excuse].cells;
  }
  for (const auto& [cell, evidence] : results.measurements.evidence) {
    for (const auto& [id, excused] : evidence.excused) {
      uses[id].excused.calls += excused.calls;
      uses[id].excused.elements += excused.elements;
    }
  }
  for (const Gap& gap : results.gaps) {
    if (!gap.excuse.empty()) uses.try_emplace(gap.excuse);
  }

  std::vector<UsedExcuse> used;
  for (const auto& [id, use] : uses) {
    const auto [calls, elements] = use.excused;
    std::vector<std::string> counts;
    if (use.cells > 0) counts.push_back(Counted(use.cells, "cell"));
    if (calls > 0)
      counts.push_back((elements > 0 ? Counted(elements, "element") + " in " : "") + Counted(calls, "call"));
    used.push_back({id, results.excuses.contains(id) ? results.excuses.at(id) : Excuse(),
                    fmt::to_string(fmt::join(counts, ", "))});
  }
  return used;
}

std::string CellGroup::Title() const {
  std::vector<std::string_view> names;
  std::ranges::transform(aspects, std::back_inserter(names), [](Aspect aspect) { return Name(aspect); });
  return fmt::format("{} of {} in {}", fmt::join(names, ", "), op, fmt::join(dtypes, ", "));
}

std::vector<CellGroup> UnjudgedGroups(const Results& results) {
  std::map<std::tuple<bool, std::string, std::string>, CellGroup> groups;
  for (const auto& [cell, result] : UnjudgedCells(results)) {
    const auto& [state, reason, blocking] = result;
    CellGroup& group =
        groups.try_emplace({!blocking, cell.op, reason}, CellGroup{cell.op, reason, blocking}).first->second;
    group.aspects.insert(cell.aspect);
    group.dtypes.insert(cell.dtype + (cell.in_place ? " in place" : ""));
  }
  std::vector<CellGroup> all;
  all.reserve(groups.size());
  for (auto& [key, group] : groups) all.push_back(std::move(group));
  return all;
}

}  // namespace opconform::reports
