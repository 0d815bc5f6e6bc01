#include "reports/measurements.h"

#include <tuple>

namespace opconform::reports {
namespace {

void Add(uint64_t& into, uint64_t more) { into += more; }

void Add(Tally& into, const Tally& more) {
  into.hits += more.hits;
  into.total += more.total;
}

void Add(Statistic& into, const Statistic& more) {
  const uint64_t runs = into.runs + more.runs;
  if (into.runs == 0 || (more.runs > 0 && std::tie(more.p_value, more.detail) < std::tie(into.p_value, into.detail))) {
    into = more;
  }
  into.runs = runs;
}

void Add(Times& into, const Times& more) {
  into.medians.insert(into.medians.end(), more.medians.begin(), more.medians.end());
  into.fastest.insert(into.fastest.end(), more.fastest.begin(), more.fastest.end());
}

// Two files may give one name to different calls. The first is kept.
void Add(Timing& into, const Timing& more) {
  if (into.call.empty()) {
    into = more;
  } else if (into.call == more.call) {
    for (const auto times : {&Timing::plan, &Timing::launch, &Timing::copy}) Add(into.*times, more.*times);
    into.load.insert(into.load.end(), more.load.begin(), more.load.end());
    into.by_events &= more.by_events;
  }
}

void Add(Excused& into, const Excused& more) {
  into.calls += more.calls;
  into.elements += more.elements;
}

void Add(SourceFile& into, const SourceFile& more) {
  into.text = more.text;
  for (const auto& [line, ran] : more.lines) into.lines[line] |= ran;
}

void Add(Evidence& into, const Evidence& more);
void Add(Accuracy& into, const Accuracy& more);
void Add(Distribution& into, const Distribution& more);

template <typename Key, typename Value>
void Add(std::map<Key, Value>& into, const std::map<Key, Value>& more) {
  for (const auto& [key, value] : more) Add(into[key], value);
}

void Add(Evidence& into, const Evidence& more) {
  into.AddCalls(more.calls, more.smallest, more.largest);
  into.elements += more.elements;
  into.binades |= more.binades;
  into.failed += more.failed;
  into.declined += more.declined;
  Add(into.excused, more.excused);
}

bool IsWorse(const Sample& a, const Sample& b) {
  if (a.ulps != b.ulps) return a.ulps > b.ulps;
  return std::tie(a.input, a.attributes, a.actual) < std::tie(b.input, b.attributes, b.actual);
}

// Joins the runs that meet.
void AddRuns(std::map<uint64_t, uint64_t>& into, const std::map<uint64_t, uint64_t>& more) {
  if (more.empty()) return;
  for (const auto& [first, end] : more) into[first] = std::max(into[first], end);
  for (auto run = into.begin(); std::next(run) != into.end();) {
    if (const auto next = std::next(run); next->first > run->second) {
      run = next;
    } else {
      run->second = std::max(run->second, next->second);
      into.erase(next);
    }
  }
}

void Add(Accuracy& into, const Accuracy& more) {
  into.domain = std::max(into.domain, more.domain);
  AddRuns(into.swept, more.swept);
  into.elements += more.elements;
  into.flushed += more.flushed;
  into.ulp_sum += more.ulp_sum;
  if (IsWorse(more.worst, into.worst)) into.worst = more.worst;
  for (size_t bin = 0; bin < into.histogram.size(); ++bin) into.histogram[bin] += more.histogram[bin];
  KeepLargest(into.worst_by_binade, more.worst_by_binade);
  Add(into.failures, more.failures);
}

void Add(Distribution& into, const Distribution& more) {
  into.samples += more.samples;
  into.sum += more.sum;
  into.sum_of_squares += more.sum_of_squares;
  Add(into.histogram, more.histogram);
  Add(into.tests, more.tests);
}

}  // namespace

void Merge(Measurements& into, const Measurements& more) {
  into.cases += more.cases;
  Add(into.calls, more.calls);
  Add(into.rule_cases, more.rule_cases);
  Add(into.evidence, more.evidence);
  Add(into.accuracy, more.accuracy);
  Add(into.distributions, more.distributions);
  Add(into.information, more.information);
  Add(into.timings, more.timings);
  Add(into.tiling_keys, more.tiling_keys);
  Add(into.sources, more.sources);
}

}  // namespace opconform::reports
