// One accuracy standard applied to the elements of one call.
#pragma once

#include <optional>
#include <string>

#include "harness/check/element_error.h"
#include "harness/check/judgement.h"

namespace opconform::harness {

struct Measured {
  Measured(const oracle::Inputs& input, const oracle::Number& output, const ElementMeter& meter)
      : x(input), y(output), reading(meter.Measure(input, output)) {}

  oracle::Inputs x;
  oracle::Number y;
  Reading reading;
  double flushed_ulps = 0;
  bool wrong_zero = false;

  double Actual(int part) const { return part == 0 ? y.real : y.imaginary; }
  double BestUlps() const { return std::min(flushed_ulps, reading.Ulps()); }
};

class LimitChecker {
 public:
  LimitChecker(const Limit& limit, const ElementMeter& meter, const DTypeInfo& output, bool vendor_inputs)
      : limit_(limit), meter_(meter), output_(output), vendor_inputs_(vendor_inputs) {}

  // Whether the element passes by itself. Correctly rounded ones always do, and need not be added.
  bool Add(const Measured& measured, int64_t times);

  // How the call as a whole misses a limit on a share or a mean, if it does.
  std::optional<std::string> OverallMiss(uint64_t elements) const;
  uint64_t Failures(uint64_t elements) const { return failures_ + (OverallMiss(elements) ? 1 : 0); }

  const Limit& limit() const { return limit_; }
  // "within 3 ULP"
  std::string Describe() const;
  // What a reproducer should check of the element at `index`.
  Claim ClaimFor(const Measured& measured, int64_t index) const;

 private:
  bool IsWithinUlps(const Measured& measured) const;
  bool AddWithTolerance(const Measured& measured, int64_t times);
  double Tolerance(double reference) const;

  Limit limit_;
  const ElementMeter& meter_;
  const DTypeInfo& output_;
  bool vendor_inputs_;
  uint64_t failures_ = 0;
  uint64_t outside_tolerance_ = 0;
  double relative_error_sum_ = 0;
};

}  // namespace opconform::harness
