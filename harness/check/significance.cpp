#include "harness/check/significance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "oracle/distributions.h"

namespace opconform::harness {

double PValueOfCount(double hits, double trials, Chance chance) {
  const double low = std::clamp(chance.low, 0.0, 1.0);
  const double high = std::clamp(chance.high, 0.0, 1.0);
  if (hits < trials * low) return std::min(2 * oracle::BinomialAtMost(hits, trials, low), 1.0);
  if (hits > trials * high) return std::min(2 * oracle::BinomialAtLeast(hits, trials, high), 1.0);
  return 1;
}

void TestBattery::Add(const Rule& rule, TestResult result) {
  if (rules_.empty() || rules_.back() != &rule) rules_.push_back(&rule);
  reports::Statistic& statistic = distribution_.tests[result.name];
  statistic.threshold = significance_;
  if (++statistic.runs == 1 || result.p_value < statistic.p_value) {
    statistic.p_value = result.p_value;
    statistic.detail = fmt::format("{} is {:.6g}, against {:.6g}", result.quantity, result.observed, result.expected);
  }
  if (result.p_value >= significance_) return;
  if (!failure_ || (failure_->first == &rule && result.p_value < failure_->second.p_value))
    failure_ = {&rule, std::move(result)};
}

void TestBattery::Conclude(Judgement& judgement) {
  for (const Rule* rule : rules_) judgement.Exercise(*rule);
  if (!failure_) return;
  auto& [rule, result] = *failure_;
  // The result is over seven standard deviations out, so nine tenths of the way is still beyond a correct library.
  const double allowed = 0.9 * std::abs(result.observed - result.expected);
  result.claim.low = result.expected - allowed;
  result.claim.high = result.expected + allowed;
  judgement
      .Violate(*rule, symptoms::kImprobable,
               fmt::format("{} near {:.6g}, where z = (out - mean) / std", result.quantity, result.expected),
               fmt::format("{:.6g}, which has a probability of {}", result.observed,
                           result.p_value > 0 ? fmt::format("{:.2g}", result.p_value) : "under 1e-300"),
               result.claim)
      .summary = result.summary();
}

}  // namespace opconform::harness
