// Collects the outcome of one case while it runs.
#pragma once

#include <set>
#include <string>

#include "harness/base/case.h"
#include "harness/base/operator.h"
#include "harness/base/outcome.h"
#include "harness/base/support.h"
#include "harness/check/standards.h"

namespace opconform::harness {

inline std::vector<std::string> IdsOf(const RuleList& rules) {
  std::set<std::string> ids;
  for (const Rule* rule : rules) ids.emplace(rule->id);
  return {ids.begin(), ids.end()};
}

inline reports::Cell CellOf(const Call& call, reports::Aspect aspect) {
  return {call.op->name(), call.in_place, Name(LeadingDType(call)), aspect};
}

struct Criteria {
  Product product = Product::kAtlasA2;
  Standards standards;
  Support support;
  // A run makes fewer than 10^7 tests, so a correct library fails one of them less than once in 10^6 runs.
  double significance = 1e-13;
  bool hardware = false;         // the library drives a real device
  bool matched_by_name = false;  // see KernelScope
  // The worst errors that earlier cases have reported. Only one that exceeds them is worth measuring in full.
  std::map<reports::OperatorDtype, double> known_ulps;

  void Remember(const reports::Measurements& measured) {
    for (const auto& [row, accuracy] : measured.accuracy)
      known_ulps[row] = std::max(known_ulps[row], accuracy.worst.ulps);
  }
};

class Judgement {
 public:
  explicit Judgement(const Criteria& criteria, bool wants_peaks = false, bool wants_details = false)
      : criteria_(criteria), wants_peaks_(wants_peaks), wants_details_(wants_details) {
    outcome_.measurements.cases = 1;
  }

  // What follows concerns this step.
  void Focus(int step, const Call& call) { step_ = step, call_ = &call; }
  int step() const { return step_; }
  void BeginAction(int action) { action_ = action; }

  void Exercise(const Rule& rule) { outcome_.measurements.rule_cases[std::string(rule.id)][call_->op->name()] = 1; }

  reports::Evidence& EvidenceOf(reports::Aspect aspect) {
    return outcome_.measurements.evidence[CellOf(*call_, aspect)];
  }
  // Counts the call as judged in that aspect.
  reports::Evidence& CountCall(reports::Aspect aspect);
  // A checker calls this once for a result. Values that it does not count here have not been judged.
  void CountValues(uint64_t elements, uint64_t binades = 0);
  // Once for each excuse that a result needs.
  void ExcuseValues(Excuse excuse, uint64_t elements);

  // The new violation, for the caller to add to. It stays valid until the next.
  Violation& Violate(const Rule& rule, const char* symptom, std::string expected, std::string actual, Claim claim) {
    Exercise(rule);
    outcome_.violations.push_back({.rule = std::string(rule.id),
                                   .symptom = symptom,
                                   .expected = std::move(expected),
                                   .actual = std::move(actual),
                                   .claim = std::move(claim),
                                   .step = step_,
                                   .action = action_});
    return outcome_.violations.back();
  }

  // `rules` are those that the omitted part would have tested. Without an excuse, the run is incomplete.
  void Omit(std::string reason, const RuleList& rules, std::optional<Excuse> excuse = {}) {
    outcome_.omissions.push_back({std::move(reason), excuse, IdsOf(rules)});
  }

  bool wants_peaks() const { return wants_peaks_; }
  void AddPeak(double ulps, Literal input) { outcome_.peaks.push_back({ulps, step_, std::move(input)}); }

  bool wants_details() const { return wants_details_; }
  // That of the result which is being checked, or null if none is wanted.
  StepDetail* detail() { return outcome_.details.empty() ? nullptr : &outcome_.details.back(); }

  const Criteria& criteria() const { return criteria_; }
  reports::Measurements& measurements() { return outcome_.measurements; }
  Outcome& outcome() { return outcome_; }

 private:
  const Criteria& criteria_;
  bool wants_peaks_;
  bool wants_details_;
  Outcome outcome_;
  int step_ = 0;
  int action_ = 0;
  const Call* call_ = nullptr;
};

}  // namespace opconform::harness
