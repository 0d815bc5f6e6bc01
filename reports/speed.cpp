#include "reports/speed.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "reports/text.h"

namespace opconform::reports {
namespace {

// Tensors within this factor of each other are of one size.
constexpr uint64_t kSameSize = 4;
// With fewer, the noise is unknown.
constexpr size_t kFewestRounds = 5;
// Phase 1 is short, and depends on what the launch before it left in the caches.
constexpr double kLeastSlowdownOfAPlan = 2;
constexpr size_t kFewestCallsOfAGroup = 8;
// A shorter time is mostly the cost of taking it.
constexpr double kLeastSlowdownNs = 1000;

double Ratio(uint64_t a, uint64_t b) { return static_cast<double>(a) / static_cast<double>(b); }

// Noise only ever adds time, so the least is the steadiest figure.
uint64_t LeastCost(const Timing& timing) { return timing.counts ? Cost(timing) : Quantile(timing.launch.fastest, 0); }

// What the timing would cost if it went like its neighbour. A smaller call may still pay the same fixed costs.
uint64_t Suggested(const Timing& neighbour, const Timing& timing) {
  const double growth = std::max(Ratio(timing.elements, std::max<uint64_t>(neighbour.elements, 1)), 1.0);
  return static_cast<uint64_t>(std::min(static_cast<double>(LeastCost(neighbour)) * growth, 0x1p63));
}

std::string CliffOf(const Timing& timing, const TimingGroup& group) {
  std::vector<uint64_t> same_size;
  const Timing* smaller = nullptr;
  for (const auto* entry : group) {
    const Timing& other = entry->second;
    if (&other == &timing || LeastCost(other) == 0) continue;
    const auto [least, most] = std::minmax(other.elements, timing.elements);
    if (most / kSameSize <= least) {
      same_size.push_back(Suggested(other, timing));
    } else if (other.layout == timing.layout && other.elements < timing.elements) {
      smaller = &other;
    }
  }
  const auto beyond = [&](uint64_t suggested, const std::string& neighbours) {
    const double factor = Ratio(LeastCost(timing), suggested);
    return factor > kCliffFactor ? fmt::format("costs {:.1f} times as much per element as {}", factor, neighbours) : "";
  };
  std::string cliff = same_size.empty() ? "" : beyond(Quantile(same_size, 0.5), "the other calls of its size");
  if (!cliff.empty() || smaller == nullptr) return cliff;
  return beyond(Suggested(*smaller, timing), "with " + Counted(smaller->elements, "element"));
}

struct Round {
  double load;
  double time;  // of its fastest call
};

// From the quietest to the busiest.
std::vector<Round> RoundsOf(const Timing& timing, Times Timing::* phase = &Timing::launch) {
  const std::vector<uint64_t>& times = (timing.*phase).fastest;
  const auto positive = [](uint64_t figure) { return std::max(static_cast<double>(figure), 1.0); };
  std::vector<Round> rounds(std::min(times.size(), timing.load.size()));
  for (size_t i = 0; i < rounds.size(); ++i) rounds[i] = {positive(timing.load[i]), positive(times[i])};
  std::ranges::sort(rounds, {}, &Round::load);
  return rounds;
}

// What the earlier round might have taken under the later one's load. A lighter load is not held against the library.
double AllowedTime(const Round& before, const Round& now) {
  return before.time * std::max(now.load / before.load, 1.0);
}

double RatioQuantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[static_cast<size_t>(share * static_cast<double>(values.size()))];
}

// The median over the rounds, each against the earlier one whose load was nearest.
double RatioAtLikeLoad(const Timing& now, const Timing& before) {
  const std::vector<Round> earlier = RoundsOf(before);
  std::vector<double> ratios;
  for (const Round& round : earlier.empty() ? earlier : RoundsOf(now)) {
    const auto distance = [&](const Round& other) { return std::abs(std::log(other.load / round.load)); };
    ratios.push_back(round.time / AllowedTime(std::ranges::min(earlier, {}, distance), round));
  }
  return ratios.empty() ? Ratio(Cost(now), Cost(before)) : RatioQuantile(ratios, 0.5);
}

// Whether every round is slower than the earlier one of the same rank in load. No one lucky round can cause that.
bool IsAlwaysSlower(const std::vector<Round>& now, const std::vector<Round>& before, double allowed) {
  if (std::min(now.size(), before.size()) < kFewestRounds) return false;
  for (size_t i = 0; i < now.size(); ++i) {
    const double excused = AllowedTime(before[i * before.size() / now.size()], now[i]);
    if (now[i].time <= std::max(allowed * excused, excused + kLeastSlowdownNs)) return false;
  }
  return true;
}

double AllowedRatio(const SpeedComparison& comparison) {
  return (1 + comparison.threshold_percent / 100) * comparison.machine_ratio;
}

// Together, the calls of an operator and dtype show a slowdown that noise hides in each.
SpeedChange ChangeOfGroup(const std::vector<double>& ratios, const SpeedComparison& comparison) {
  SpeedChange change{RatioQuantile(ratios, 0.5)};
  if (comparison.obstacle.empty() && ratios.size() >= kFewestCallsOfAGroup && change.ratio > AllowedRatio(comparison) &&
      RatioQuantile(ratios, 0.25) > comparison.machine_ratio)
    change.slowdown =
        fmt::format("the median of its {} calls costs {:.0f}% more", ratios.size(), 100 * (change.ratio - 1));
  return change;
}

std::string SlowdownOf(const Timing& now, const Timing& before, const SpeedComparison& comparison) {
  const double allowed = AllowedRatio(comparison);
  if (now.counts) {
    return Ratio(Cost(now), Cost(before)) > allowed
               ? fmt::format("{} in place of {}", Counted(Cost(now), "instruction"), Grouped(Cost(before)))
               : "";
  }
  std::vector<std::string> phases;
  for (const auto& [name, times] : {std::pair{"phase 1", &Timing::plan}, std::pair{"the launch", &Timing::launch}}) {
    const double least = times == &Timing::plan ? std::max(allowed, kLeastSlowdownOfAPlan) : allowed;
    if (!IsAlwaysSlower(RoundsOf(now, times), RoundsOf(before, times), least)) continue;
    phases.push_back(
        fmt::format("{} takes {} in place of {}", name, TimeText(Median(now.*times)), TimeText(Median(before.*times))));
  }
  return fmt::to_string(fmt::join(phases, ", and "));
}

using TimingPairs = std::map<std::string, std::pair<const Timing*, const Timing*>>;

TimingPairs InCommon(const Results& results, const Results& baseline) {
  TimingPairs pairs;
  for (const auto& [name, now] : results.measurements.timings) {
    const auto found = baseline.measurements.timings.find(name);
    if (found == baseline.measurements.timings.end()) continue;
    const Timing& before = found->second;
    if (now.call == before.call && now.counts.has_value() == before.counts.has_value() && Cost(now) > 0 &&
        Cost(before) > 0)
      pairs[name] = {&now, &before};
  }
  return pairs;
}

// The copies do not go through the operators, so they show how the machine changed.
double MachineRatio(const TimingPairs& pairs) {
  std::vector<double> ratios = {1};
  for (const auto& [name, pair] : pairs) {
    const uint64_t before = Quantile(pair.second->copy.fastest, 0.5);
    if (before > 0) ratios.push_back(Ratio(Quantile(pair.first->copy.fastest, 0), before));
  }
  return std::max(RatioQuantile(ratios, 0.5), 1.0);
}

std::string ObstacleTo(const TimingPairs& pairs, const Run& run, const Run& baseline) {
  if (pairs.empty()) return "the baseline timed none of these calls";
  if (run.machine != baseline.machine)
    return fmt::format("the baseline was timed on {}, and this run on {}", baseline.machine, run.machine);
  const auto can_tell = [](const auto& named) {
    const auto [now, before] = named.second;
    return now->counts || std::min(now->launch.fastest.size(), before->launch.fastest.size()) >= kFewestRounds;
  };
  return std::ranges::any_of(pairs, can_tell) ? "" : fmt::format("both runs need at least {} rounds", kFewestRounds);
}

}  // namespace

uint64_t Median(const Times& times) { return Quantile(times.medians, 0.5); }

double Spread(const Times& times) {
  return Ratio(Quantile(times.medians, 0.75) - Quantile(times.medians, 0.25), std::max<uint64_t>(Median(times), 1)) / 2;
}

uint64_t Cost(const Timing& timing) {
  return timing.counts ? timing.counts->vector_instructions + timing.counts->copy_instructions : Median(timing.launch);
}

std::map<OperatorDtype, TimingGroup> GroupTimings(const Measurements& measurements) {
  std::map<OperatorDtype, TimingGroup> groups;
  for (const auto& entry : measurements.timings) groups[{entry.second.op, entry.second.dtype}].push_back(&entry);
  for (auto& [op_dtype, group] : groups) {
    std::ranges::sort(group, {}, [](const auto* entry) {
      const Timing& timing = entry->second;
      return std::tuple(timing.layout != "dense", timing.layout, timing.elements, entry->first);
    });
  }
  return groups;
}

const Timing& Representative(const TimingGroup& group) {
  const auto is_other = [&](const auto* entry) { return entry->second.layout != group[0]->second.layout; };
  return (*std::prev(std::ranges::find_if(group, is_other)))->second;
}

std::string TimingTitle(const Timing& timing) {
  return OneLine(
      fmt::format("{} {}, {}, {}", timing.op, timing.dtype, timing.layout, Counted(timing.elements, "element")));
}

std::map<std::string, std::string> Cliffs(const Measurements& measurements) {
  std::map<std::string, std::string> cliffs;
  for (const auto& [op_dtype, group] : GroupTimings(measurements)) {
    for (const auto* entry : group) {
      if (std::string cliff = CliffOf(entry->second, group); !cliff.empty()) cliffs[entry->first] = std::move(cliff);
    }
  }
  return cliffs;
}

SpeedComparison CompareSpeed(const Results& results, const Results& baseline, double threshold_percent) {
  SpeedComparison comparison{threshold_percent};
  if (results.measurements.timings.empty()) return comparison;
  const TimingPairs pairs = InCommon(results, baseline);
  comparison.obstacle = ObstacleTo(pairs, results.run, baseline.run);
  comparison.machine_ratio = MachineRatio(pairs);
  std::map<OperatorDtype, std::vector<double>> ratios;
  for (const auto& [name, pair] : pairs) {
    const auto [now, before] = pair;
    SpeedChange& change = comparison.changes[name];
    change.ratio = RatioAtLikeLoad(*now, *before);
    if (comparison.obstacle.empty()) change.slowdown = SlowdownOf(*now, *before, comparison);
    if (!change.slowdown.empty()) comparison.slowdowns.push_back(TimingTitle(*now) + ": " + change.slowdown);
    ratios[{now->op, now->dtype}].push_back(change.ratio);
  }
  auto place = comparison.slowdowns.begin();
  for (const auto& [group, its_ratios] : ratios) {
    const SpeedChange& change = comparison.groups[group] = ChangeOfGroup(its_ratios, comparison);
    if (!change.slowdown.empty())
      place = comparison.slowdowns.insert(place, OneLine(group.op + " " + group.dtype) + ": " + change.slowdown) + 1;
  }
  return comparison;
}

}  // namespace opconform::reports
