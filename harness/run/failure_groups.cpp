#include "harness/run/failure_groups.h"

#include <utility>

#include "harness/base/tensor.h"
#include "harness/check/attribution.h"
#include "harness/check/values.h"

namespace opconform::harness {

reports::Measurements Withhold(Outcome& outcome) {
  if (std::ranges::none_of(outcome.violations, &Violation::MayBeMisplaced)) return {};
  return {.accuracy = std::exchange(outcome.measurements.accuracy, {})};
}

FailureGroup GroupOf(std::span<const Case> history, const Violation& violation, std::string log, uint64_t occurrences,
                     reports::Measurements withheld) {
  return {history,
          violation,
          std::move(log),
          occurrences,
          {{OperatorDtypeOf(history.back().steps[violation.step]).dtype, violation.ulps}},
          {},
          std::move(withheld)};
}

FailureGroups::Key FailureGroups::KeyOf(const Case& test_case, const Violation& violation, Product product) {
  const Call& call = test_case.steps[violation.step];
  return {{call.op->name(), violation.symptom, violation.rule, RuleToFileUnder(test_case, violation, product),
           violation.severity, violation.far_off, IsInaccurateAtAnExtreme(test_case, violation),
           MayBeAWrongGuess(test_case, violation)},
          LeadingDType(call)};
}

void FailureGroups::Add(FailureGroup group, Product product) {
  const Key key = KeyOf(group.history.back(), group.violation, product);
  Add(key, std::move(group));
}

void FailureGroups::Add(const Key& key, FailureGroup group) {
  const auto place = groups_.find(key);
  if (place == groups_.end()) {
    groups_.emplace(key, std::move(group));
    return;
  }
  FailureGroup& kept = place->second;

  // Keep the largest error among inaccurate values, and otherwise the smallest case; but of a race, the one that gives
  // it most chances.
  const auto rank = [](const FailureGroup& s) {
    const Case& last = s.history.back();
    return std::tuple(HasConcurrentSteps(last) ? -CallCount(last) : 0, s.violation.far_off ? 0 : -s.violation.ulps,
                      Size(last));
  };
  if (rank(group) < rank(kept)) std::swap(kept, group);
  Recount(key, group);
}

void FailureGroups::Merge(const FailureGroups& more) {
  for (const auto& [key, group] : more.groups_) Add(key, group);
}

bool FailureGroups::Recount(const Key& key, const FailureGroup& more) {
  const auto known = groups_.find(key);
  if (known == groups_.end()) return false;
  known->second.occurrences += more.occurrences;
  reports::KeepLargest(known->second.worst_ulps, more.worst_ulps);
  known->second.cases.insert(more.cases.begin(), more.cases.end());
  reports::Merge(known->second.withheld, more.withheld);
  return true;
}

}  // namespace opconform::harness
