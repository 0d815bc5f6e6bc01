// Turns counts and sums into p-values, and p-values into a verdict; docs/rules.md derives the threshold.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/check/judgement.h"
#include "reports/measurements.h"

namespace opconform::harness {

// Rounding leaves a probability known only to lie in a range.
struct Chance {
  double low;
  double high;
};

// The two-sided p-value of a binomial count, at the probability in the range that suits it best.
double PValueOfCount(double hits, double trials, Chance chance);

struct TestResult {
  std::string name;      // as the report shows it; many results share one
  std::string quantity;  // "the variance of z"
  double p_value;
  double observed;
  double expected;
  Claim claim;                           // the probe and its arguments; the bounds are filled in from the above
  std::function<std::string()> summary;  // of its failure, in plain words
};

// Records tests, and reports the least probable result that fails, under the rule that it was added with.
class TestBattery {
 public:
  TestBattery(reports::Distribution& distribution, const Criteria& criteria)
      : distribution_(distribution), significance_(criteria.significance) {}

  double significance() const { return significance_; }

  void Add(const Rule& rule, TestResult result);
  // A rule that was added earlier wins, since a wrong variance also fails the fit, and a bad fit the independence.
  bool Passed() const { return !failure_; }
  void Conclude(Judgement& judgement);

 private:
  reports::Distribution& distribution_;
  double significance_;
  std::vector<const Rule*> rules_;
  std::optional<std::pair<const Rule*, TestResult>> failure_;
};

}  // namespace opconform::harness
