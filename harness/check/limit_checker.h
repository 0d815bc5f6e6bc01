// One accuracy standard applied to the elements of one call.
#pragma once

#include <optional>
#include <string>

#include "harness/check/judgement.h"
#include "harness/check/measured.h"

namespace opconform::harness {

class LimitChecker {
 public:
  enum class Verdict {
    kPasses,
    kFails,
    kDeviates,
    kExcused,  // by its reading
    kNarrowDoubt,
    kWideDoubt,
  };

  LimitChecker(const Limit& limit, const Units& units, const DTypeInfo& output, bool vendor_inputs)
      : limit_(limit), units_(units), output_(output), vendor_inputs_(vendor_inputs) {}

  // The verdict on the element by itself. Correctly rounded ones always pass, and need not be added.
  Verdict Add(const Measured& measured, int64_t times);

  // How the call as a whole misses a limit on a share or a mean, if it does.
  std::optional<std::string> OverallMiss(uint64_t elements) const;
  uint64_t Failures(uint64_t elements) const { return failures_ + (OverallMiss(elements) ? 1 : 0); }

  const Limit& limit() const { return limit_; }
  // What the element was held to: "within 3 ULP".
  std::string Describe(const Measured& measured) const;
  // What a reproducer should check of the element at `index`.
  Claim ClaimFor(const Measured& measured, int64_t index) const;

 private:
  // From the truth, as the standards that are not in ULP see it.
  struct Miss {
    double distance = 0;
    double size = 0;
  };

  Miss MissOf(const Measured& measured) const;
  bool IsWithinOwnLimit(const Measured& measured) const;
  bool IsWithinUlps(double ulps) const { return limit_.exclusive ? ulps < limit_.ulps : ulps <= limit_.ulps; }
  bool IsSurelyWithin(const Reading& reading) const;
  double Tolerance(double reference) const;
  // The error that no standard lets the element exceed, if it does.
  std::optional<double> ExceededCeiling(const Measured& measured) const;

  Limit limit_;
  const Units& units_;
  const DTypeInfo& output_;
  bool vendor_inputs_;
  uint64_t failures_ = 0;
  uint64_t outside_tolerance_ = 0;
  double relative_error_sum_ = 0;
};

}  // namespace opconform::harness
