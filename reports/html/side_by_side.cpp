// The table that sets several libraries side by side.
#include <fmt/core.h>

#include "reports/finding_text.h"
#include "reports/html/view.h"
#include "reports/output.h"
#include "reports/speed_text.h"

namespace opconform::reports {
namespace {

Views SpeedRows(std::span<const Entry> entries) {
  std::map<OperatorDtype, Views> ratios;
  for (size_t i = 0; i < entries.size(); ++i) {
    for (const auto& [op_dtype, change] : AgainstTheFirst(entries, i).groups) {
      const double ratio = change.ratio;
      ratios.try_emplace(op_dtype, entries.size(), CellOf({})).first->second[i] = CellOf({Mark(
          Object({{"tone", "plain"}, {"word", RatioText(ratio)}}), AnchorPrefix(entries, i) + SpeedAnchor(op_dtype),
          fmt::format("{} {}: {} times the cost", op_dtype.op, op_dtype.dtype, RatioText(ratio)))});
    }
  }
  return Each(ratios, [](const auto& row) {
    return Object({{"name", row.first.op + " " + row.first.dtype}, {"cells", row.second}});
  });
}

View FindingCell(const ResultsIndex& index, const FindingKey& key, const std::string& prefix) {
  const Finding* finding = index.Find(key);
  if (finding == nullptr) return CellOf({});
  Views marks = {
      Mark(FindingBadge(*finding, index.results().run), prefix + FindingAnchor(*finding, key.dtype), Title(*finding))};
  if (!Reliability(*finding).empty()) marks.push_back(Mark(Badge(Status::kNoted, Reliability(*finding)), "", ""));
  return CellOf(marks);
}

}  // namespace

View SideBySide(std::span<const Entry> entries, std::span<const ResultsIndex> indexes) {
  std::map<std::string, std::set<std::string, decltype(&DTypeBefore)>> cells;
  std::set<FindingKey> keys;
  Views libraries;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Results& results = entries[i].results;
    for (const auto& [cell, calls] : results.measurements.calls) {
      cells.try_emplace(cell.op, DTypeBefore).first->second.insert(cell.dtype);
    }
    for (const Findings& group : indexes[i].groups()) keys.insert(group[0]->key);
    libraries.push_back(Object({{"name", results.target.name},
                                {"href", AnchorPrefix(entries, i) + "summary"},
                                {"number", std::to_string(i + 1)},
                                {"terms", fmt::format("{}, {}, {}", results.target.product,
                                                      LevelsText(results.run.levels), results.run.accuracy)},
                                {"badge", Badge(RunStatus(results), Headline(results))}}));
  }
  const auto row = [&](const std::string& name, const auto& subject, auto to_cell) {
    Views its_cells;
    for (size_t i = 0; i < entries.size(); ++i)
      its_cells.push_back(to_cell(indexes[i], subject, AnchorPrefix(entries, i)));
    return Object({{"name", name}, {"cells", its_cells}});
  };
  Views groups;
  const auto add = [&](const std::string& name, const Views& rows) {
    if (!rows.empty()) groups.push_back(Object({{"group", name}, {"rows", rows}}));
  };
  add("findings", Each(keys, [&](const FindingKey& key) { return row(Title(key), key, FindingCell); }));
  add("speed", SpeedRows(entries));
  const auto grid_cell = [](const auto&... arguments) { return GridCell(arguments...); };
  for (const auto& of_operator : cells) {
    add(of_operator.first, Each(of_operator.second, [&](const std::string& dtype) {
          return row(dtype, OperatorDtype{of_operator.first, dtype}, grid_cell);
        }));
  }
  return Object({{"columns", libraries}, {"groups", groups}, {"span", std::to_string(entries.size() + 1)}});
}

}  // namespace opconform::reports
