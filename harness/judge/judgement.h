// What the judges say of one case.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/judge/standards.h"
#include "harness/operators/product.h"
#include "harness/operators/rule.h"
#include "reports/results.h"

namespace opconform::harness {

// Part of a finding's key, so they never change.
namespace symptoms {
inline constexpr const char* kCrash = "crash";
inline constexpr const char* kHang = "hang";
inline constexpr const char* kDeviceError = "device-error";
inline constexpr const char* kRefused = "refused";
inline constexpr const char* kAccepted = "accepted";
inline constexpr const char* kWrongStatus = "wrong-status";
inline constexpr const char* kNoExecutor = "no-executor";
inline constexpr const char* kStrayWrite = "stray-write";
inline constexpr const char* kWrongValue = "wrong-value";
inline constexpr const char* kGrossError = "gross-error";
inline constexpr const char* kDiffers = "differs";
inline constexpr const char* kImprobable = "improbable";
}  // namespace symptoms

// What a reproducer checks: that probe(step, arguments...) lies between two bounds, or is NaN if they are.
// The probes are defined in reproducer.mustache. Without one, it is enough that the program ends.
struct Claim {
  std::string probe;
  std::vector<int64_t> arguments;
  double low = 0;
  double high = 0;
};

struct Violation {
  std::string rule;
  std::string symptom;
  std::string expected;
  std::string actual;
  Claim claim;
  reports::Severity severity = reports::Severity::kFailure;
  // The cause may be anything about the call, so the rule is only a fallback: see RuleToFileUnder.
  bool cause_unknown = false;
  // Another value altogether, not an inaccurate one. Kept apart so that a known inaccuracy cannot hide a layout bug.
  bool far_off = false;
  double ulps = 0;
  std::optional<Literal> input;  // the element that came out wrong, for the shrinker
  int step = 0;
};

// A part of a case that could not be judged.
struct Omission {
  std::string reason;
  bool blocking = false;
};

inline reports::Gap GapOf(const Case& test_case, const Omission& omission) {
  return {test_case.steps[0].op, omission.reason, 1, test_case.name, omission.blocking};
}

struct Outcome {
  std::vector<Violation> violations;
  std::vector<Omission> omissions;
  reports::Measurements measurements;
  bool refused = false;  // by phase 1, in the last step
  bool out_of_memory = false;
  bool device_lost = false;  // the next case needs a new process
};

struct Criteria {
  Product product = Product::kAtlasA2;
  Standards standards;
  // A run makes fewer than 10^7 tests, so a correct library fails one of them less than once in 10^6 runs.
  double significance = 1e-13;
};

class Judgement {
 public:
  explicit Judgement(const Criteria& criteria) : criteria_(criteria) { outcome_.measurements.cases = 1; }

  // What follows concerns this step.
  void Focus(int step, const std::string& op) { step_ = step, op_ = op; }

  void Exercise(const Rule& rule) { outcome_.measurements.rule_cases[std::string(rule.id)][op_] = 1; }

  // The new violation, for the caller to add to. It stays valid until the next.
  Violation& Violate(const Rule& rule, const char* symptom, std::string expected, std::string actual, Claim claim) {
    Exercise(rule);
    outcome_.violations.push_back({.rule = std::string(rule.id),
                                   .symptom = symptom,
                                   .expected = std::move(expected),
                                   .actual = std::move(actual),
                                   .claim = std::move(claim),
                                   .step = step_});
    return outcome_.violations.back();
  }

  void Omit(std::string reason, bool blocking = false) { outcome_.omissions.push_back({std::move(reason), blocking}); }

  const Criteria& criteria() const { return criteria_; }
  reports::Measurements& measurements() { return outcome_.measurements; }
  Outcome& outcome() { return outcome_; }

 private:
  const Criteria& criteria_;
  Outcome outcome_;
  int step_ = 0;
  std::string op_;
};

}  // namespace opconform::harness
