// The section on speed.
#include <fmt/core.h>

#include <algorithm>

#include "reports/html/plots.h"
#include "reports/html/view.h"
#include "reports/speed_text.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

struct Marks {
  std::map<std::string, std::string> cliffs;
  const SpeedComparison& comparison;
};

View RowOf(const std::string& name, const Timing& timing, const Marks& marks) {
  const auto change = marks.comparison.changes.find(name);
  const bool compared = change != marks.comparison.changes.end();
  Views flags;
  if (compared && !change->second.slowdown.empty())
    flags.push_back(Object({{"badge", Badge(Status::kFail, "slower")}, {"why", change->second.slowdown}}));
  if (marks.cliffs.contains(name))
    flags.push_back(Object({{"badge", Badge(Status::kNoted, "cliff")}, {"why", marks.cliffs.at(name)}}));
  return Object({{"layout", timing.layout},
                 {"call", name + ": " + timing.call},
                 {"cells", Texts(TimingCells(timing))},
                 {"ratio", compared ? RatioText(change->second.ratio) : ""},
                 {"flags", flags}});
}

// A line for each layout, and last the copies that go with the first.
std::vector<Series> SeriesOf(const TimingGroup& group, const Marks& marks) {
  std::vector<Series> lines;
  Series copy{.name = "a copy of as many bytes", .is_guide = true};
  for (const auto* entry : group) {
    const Timing& timing = entry->second;
    if (Cost(timing) == 0 || timing.elements == 0) continue;
    if (lines.empty() || lines.back().name != timing.layout) lines.push_back({timing.layout});
    lines.back().points.push_back({timing.elements, Cost(timing), marks.cliffs.contains(entry->first)});
    if (lines.size() == 1 && Median(timing.copy) > 0) copy.points.push_back({timing.elements, Median(timing.copy)});
  }
  if (!copy.points.empty()) lines.push_back(std::move(copy));
  return lines;
}

View GroupOf(const OperatorDtype& op_dtype, const TimingGroup& group, const Marks& marks) {
  const std::vector<Series> lines = SeriesOf(group, marks);
  Views legend;
  legend.reserve(lines.size());
  for (size_t i = 0; i < lines.size(); ++i)
    legend.push_back(Object({{"style", SeriesStyle(lines[i], i)}, {"name", lines[i].name}}));
  const auto count = [&](const auto& holds) {
    const auto number = std::ranges::count_if(group, [&](const auto* entry) { return holds(entry->first); });
    return number > 0 ? std::to_string(number) : "";
  };
  const auto& changes = marks.comparison.changes;
  const auto whole = marks.comparison.groups.find(op_dtype);
  const bool compared = whole != marks.comparison.groups.end();
  const Timing& shown = Representative(group);
  return Object({
      {"anchor", SpeedAnchor(op_dtype)},
      {"dtype", op_dtype.dtype},
      {"cells", Texts(TimingCells(shown))},
      {"group_ratio", compared ? RatioText(whole->second.ratio) : ""},
      {"group_slowdown", compared ? whole->second.slowdown : ""},
      {"cliff_count", count([&](const std::string& name) { return marks.cliffs.contains(name); })},
      {"slower_count",
       count([&](const std::string& name) { return changes.contains(name) && !changes.at(name).slowdown.empty(); })},
      {"plot", CostPlot(lines, !shown.counts)},
      {"legend", legend},
      {"rows", Each(group, [&](const auto* entry) { return RowOf(entry->first, entry->second, marks); })},
  });
}

}  // namespace

std::string SpeedAnchor(const OperatorDtype& op_dtype) { return Slug("speed " + op_dtype.op + " " + op_dtype.dtype); }

SpeedComparison AgainstTheFirst(std::span<const Entry> entries, size_t index) {
  SpeedComparison comparison = CompareSpeed(entries[index].results, entries[0].results, kDefaultSlowdownPercent);
  // One library is no baseline for another.
  for (auto& [name, change] : comparison.changes) change.slowdown.clear();
  for (auto& [op_dtype, change] : comparison.groups) change.slowdown.clear();
  return comparison;
}

View SpeedOf(std::span<const Entry> entries, size_t index) {
  const Entry& entry = entries[index];
  const Measurements& measurements = entry.results.measurements;
  if (measurements.timings.empty()) return {false};
  const SpeedComparison comparison = entry.comparison ? entry.comparison->speed
                                     : index > 0      ? AgainstTheFirst(entries, index)
                                                      : SpeedComparison();
  const Marks marks{Cliffs(measurements), comparison};
  std::map<std::string, std::map<std::string, View, decltype(&DTypeBefore)>> operators;
  for (const auto& [op_dtype, group] : GroupTimings(measurements))
    operators.try_emplace(op_dtype.op, DTypeBefore)
        .first->second.emplace(op_dtype.dtype, GroupOf(op_dtype, group, marks));
  const auto card = [](const auto& op) {
    return Object({{"op", op.first}, {"groups", Each(op.second, [](const auto& dtype) { return dtype.second; })}});
  };
  const Timing& any = measurements.timings.begin()->second;
  const auto by_events = [](const auto& named) { return named.second.by_events; };
  return Object({
      {"is_model", any.counts.has_value()},
      {"by_events", std::ranges::all_of(measurements.timings, by_events)},
      {"machine", entry.results.run.machine},
      {"cliff_factor", fmt::format("{:g}", kCliffFactor)},
      {"versus", comparison.changes.empty() ? ""
                 : entry.comparison         ? "the baseline"
                                            : entries[0].results.target.name},
      {"headings", Texts(TimingHeadings(any))},
      {"timed_operators", Each(operators, card)},
  });
}

}  // namespace opconform::reports
