// A reference that gives each element's true value, and how far from it a correct library's steps may end.
#pragma once

#include "harness/check/reference.h"

namespace opconform::harness {

struct Expected {
  long double real = 0;
  long double imaginary = 0;
  double allowance = 0;  // subtracted from the error before a standard's limit applies; infinite if nothing can be said
  double least_size = 0;  // a smaller result is measured in the unit of one this large
};

// All the rules by which such a reference judges.
RuleList BoundedRules();

class BoundedReference : public Reference {
 public:
  BoundedReference(const CallResult& result, size_t output, const Terms& terms, const Criteria& criteria);

  void Measure(int64_t first, std::span<const std::byte> actual, ElementJudge& judge) final;
  ElementText Describe(const KeptElement& element) const final;
  Bytes Rounded() final;

 protected:
  // For the elements from number `first` on. `actual` has the library's, or is empty.
  virtual void Compute(int64_t first, std::span<const std::byte> actual, std::span<Expected> expected) = 0;
  // The inputs that the element comes from, such as "x[2, :] = {1, 0.5}".
  virtual std::string DescribeInputs(int64_t /*index*/) const { return "these inputs"; }
  // Of that many runs of elements, only the first is judged.
  void JudgeOneRunIn(int64_t runs, int64_t run_length) {
    runs_ = runs;
    run_length_ = run_length;
  }

 private:
  void MeasureRun(int64_t first, std::span<const std::byte> actual, ElementJudge& judge);
  ElementKind KindOf(const Expected& expected) const;
  Reading ReadInteger(const Expected& expected, const oracle::Number& y) const;
  Measured MeasureFloating(const Expected& expected, const oracle::Number& y) const;

  bool saturates_;
  double direction_slack_;  // in ULP
  int64_t runs_ = 1;
  int64_t run_length_ = 1024;
  std::vector<Expected> expected_;
  std::vector<double> values_;
};

}  // namespace opconform::harness
