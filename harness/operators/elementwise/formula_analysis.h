// Finds from a formula alone which inputs are worth testing. It works when first asked, and any thread may ask.
#pragma once

#include <map>
#include <mutex>
#include <variant>

#include "harness/operators/elementwise/elementwise.h"

namespace opconform::harness {

class FormulaAnalysis {
 public:
  struct DomainOf {
    std::vector<DType> dtypes;  // empty for all
    oracle::Function holds;
  };

  // `hints` are breakpoints that the formula does not show.
  FormulaAnalysis(oracle::Formula formula, size_t inputs, Numbers usual_attributes, std::vector<double> hints,
                  std::vector<DomainOf> domains = {})
      : formula_(std::move(formula)),
        inputs_(inputs),
        usual_attributes_(std::move(usual_attributes)),
        hints_(std::move(hints)),
        domains_(std::move(domains)) {}

  // Zeros, poles, the edges of domains and conditions, and where the result leaves the range of each format.
  HardInputs HardInputsOf(const Numbers& attributes, size_t input);

  // Of a few kinds of data, one that lies in the domains, and on which the results are moderate and differ most.
  Data SampleData(const DTypeInfo& type, uint64_t seed);

 private:
  // A range to draw from, or a few values.
  using SampleKind = std::variant<Interval, std::array<double, 4>>;

  static Data DataOfKind(const SampleKind& kind, const DTypeInfo& type, uint64_t seed);
  bool IsInDomains(const oracle::Inputs& inputs, const DTypeInfo& type) const;
  std::vector<SampleKind> SampleKinds(const DTypeInfo& type) const;
  double Distinctness(const SampleKind& kind, const DTypeInfo& type) const;

  oracle::Formula formula_;
  size_t inputs_;
  Numbers usual_attributes_;
  std::vector<double> hints_;
  std::vector<DomainOf> domains_;

  std::mutex mutex_;
  std::map<std::vector<uint64_t>, HardInputs> hard_inputs_;
  std::map<DType, SampleKind> sample_kinds_;
};

}  // namespace opconform::harness
