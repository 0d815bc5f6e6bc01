#include "harness/check/limit_checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace opconform::harness {
namespace {

using enum Limit::Kind;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// The vendor's cap is its figure or this many ULP, whichever is more.
constexpr double kCapUlps = 32;
constexpr double kWorstOverMean = 10;
// No standard lets a result be off by more than half of a true value above this.
constexpr double kOrdinarySize = 0x1p-10;

}  // namespace

LimitChecker::Verdict LimitChecker::Add(const Measured& measured, int64_t times) {
  using enum Verdict;
  const Reading& reading = measured.Under(limit_);
  if (!reading.IsJudged()) return reading.excuse ? kExcused : kWideDoubt;
  const bool passes = IsWithinOwnLimit(measured) && !ExceededCeiling(measured);
  if (reading.dispute != nullptr) return passes ? kPasses : kDeviates;
  if (const Miss miss = limit_.kind == kUlp ? Miss() : MissOf(measured); std::isfinite(miss.distance)) {
    if (limit_.kind == kRelative)
      relative_error_sum_ += static_cast<double>(times) * miss.distance / (miss.size + limit_.atol);
    outside_tolerance_ += miss.distance > Tolerance(miss.size) ? times : 0;
  }
  failures_ += passes ? 0 : times;
  if (!passes || IsSurelyWithin(reading)) return passes ? kPasses : kFails;
  return reading.MostUlps() - reading.Ulps() <= oracle::kNarrowDoubt ? kNarrowDoubt : kWideDoubt;
}

double LimitChecker::Tolerance(double reference) const {
  if (limit_.kind == kRelative) return limit_.rtol * (std::abs(reference) + limit_.atol);
  return limit_.atol + limit_.rtol * std::abs(reference);
}

// These standards compare with a reference that was itself rounded to the output's dtype, and complex numbers by their
// distance.
LimitChecker::Miss LimitChecker::MissOf(const Measured& measured) const {
  Miss miss;
  for (int part = 0; part < output_.Parts(); ++part) {
    const oracle::Error& error = measured.reading.parts[part];
    const double reference = oracle::Round(output_.format, error.truth);
    if (std::isfinite(reference)) miss.size = part == 0 ? std::abs(reference) : std::hypot(miss.size, reference);
    // A tie may round either way.
    if (error.ulps <= 0.501) continue;
    const double difference = std::max(std::abs(measured.Actual(part) - reference) - measured.reading.allowance, 0.0);
    miss.distance = part == 0 ? difference : std::hypot(miss.distance, difference);
  }
  return miss;
}

bool LimitChecker::IsWithinOwnLimit(const Measured& measured) const {
  if (limit_.kind == kUlp) {
    if (limit_.signed_zeros && measured.wrong_zero) return false;
    const double ulps = measured.Under(limit_).Ulps();
    if (limit_.exact_results && measured.reading.parts[measured.reading.WorstPart()].exact && ulps > 0.5) return false;
    return IsWithinUlps(ulps);
  }
  const auto [distance, size] = MissOf(measured);
  if (!std::isfinite(distance)) return false;
  if (limit_.kind == kRelative) return distance < kWorstOverMean * Tolerance(size);
  return distance <= (limit_.kind == kClose ? Tolerance(size) : std::max(limit_.cap, kCapUlps * units_.At(size)));
}

// For an element that passes with the least error that the oracle allows.
bool LimitChecker::IsSurelyWithin(const Reading& reading) const {
  const double most = reading.MostUlps();
  if (most == reading.Ulps() || most <= 0.501) return true;
  const double truth = reading.parts[reading.WorstPart()].truth;
  return limit_.kind == kUlp ? IsWithinUlps(most) : most * units_.At(truth) <= Tolerance(truth);
}

std::optional<double> LimitChecker::ExceededCeiling(const Measured& measured) const {
  const Reading& reading = measured.Under(limit_);
  // In the coarsest format, half of a value is 64 ULP.
  if (reading.Ulps() <= 16 || !output_.IsFloating()) return std::nullopt;
  const double ulps = std::max(limit_.ulps, limit_.opencl_ulps);
  const bool is_flushed = measured.Kindest().Ulps() < measured.reading.Ulps() && measured.BestUlps() <= ulps;
  if (limit_.kind != kUlp && is_flushed) return std::nullopt;
  const auto distance = [&](const oracle::Error& part) {
    return part.ulps * units_.At(std::max(std::abs(part.truth), reading.least_size));
  };
  const double size = std::hypot(reading.parts[0].truth, reading.parts[1].truth);
  const double ceiling = std::max(size / 2, std::min(ulps * units_.At(reading.least_size), reading.least_size / 2));
  const bool exceeds =
      size > kOrdinarySize && std::hypot(distance(reading.parts[0]), distance(reading.parts[1])) > ceiling;
  return exceeds ? std::optional(ceiling) : std::nullopt;
}

std::optional<std::string> LimitChecker::OverallMiss(uint64_t elements) const {
  if (!vendor_inputs_) return std::nullopt;
  const double share = static_cast<double>(outside_tolerance_) / static_cast<double>(elements);
  const double mean = relative_error_sum_ / static_cast<double>(elements);
  if (limit_.kind == kMostly && share > limit_.share) return fmt::format("{:.3g}% of the elements miss", 100 * share);
  if (limit_.kind == kRelative && mean >= limit_.rtol) return fmt::format("the mean relative error is {:.3g}", mean);
  return std::nullopt;
}

std::string LimitChecker::Describe(const Measured& measured) const {
  if (!output_.IsFloating()) return "exactly";
  if (const auto ceiling = ExceededCeiling(measured); ceiling && IsWithinOwnLimit(measured))
    return fmt::format("within {:.3g}, since no standard allows an error of over half the value", *ceiling);
  switch (limit_.kind) {
    case kUlp:
      return fmt::format("{} {} ULP{}", limit_.exclusive ? "within less than" : "within", limit_.ulps,
                         limit_.exact_results ? ", and exact where it can be" : "");
    case kClose:
      return fmt::format("within {:.3g} + {:.3g} * |reference|", limit_.atol, limit_.rtol);
    case kMostly:
      return fmt::format("always within {:.3g}, and for all but {}% within {:.3g} + {:.3g} * |reference|", limit_.cap,
                         100 * limit_.share, limit_.atol, limit_.rtol);
    default:
      return fmt::format("with a relative error under {:.3g} on average and ten times that at worst", limit_.rtol);
  }
}

Claim LimitChecker::ClaimFor(const Measured& measured, int64_t index) const {
  if (!output_.IsFloating()) {
    const long double whole = measured.reading.parts[0].truth + static_cast<long double>(measured.reading.parts[0].low);
    return {"HasBits", {index, static_cast<int64_t>(whole < 0x1p63L ? whole : whole - 0x1p64L)}, 1, 1};
  }
  if (measured.wrong_zero && limit_.signed_zeros) {
    const bool real_part =
        measured.y.real == 0 && std::signbit(measured.y.real) != std::signbit(measured.reading.parts[0].truth);
    const double sign = std::copysign(1, measured.reading.parts[real_part ? 0 : 1].truth);
    return {"Sign", {index * output_.Parts() + (real_part ? 0 : 1)}, sign, sign};
  }
  const int part = measured.reading.WorstPart();
  const oracle::Error& error = measured.reading.parts[part];
  Claim claim{"Value", {index * output_.Parts() + part}, error.truth, error.truth};
  if (!std::isfinite(error.truth) || (limit_.exact_results && error.exact)) return claim;

  const double unit = units_.At(std::max(std::abs(error.truth), measured.reading.least_size));
  double allowed = limit_.kind == kUlp ? limit_.ulps * unit : std::max(Tolerance(error.truth), unit / 2);
  if (const auto ceiling = ExceededCeiling(measured))
    allowed = IsWithinOwnLimit(measured) ? *ceiling : std::min(allowed, *ceiling);
  allowed += measured.reading.allowance;
  claim.low -= allowed;
  claim.high += allowed;
  if (claim.low < -units_.max_finite) claim.low = -kInfinity;
  if (claim.high > units_.max_finite) claim.high = kInfinity;
  if (limit_.may_flush && std::abs(error.truth) < units_.min_normal) {
    std::tie(claim.low, claim.high) = std::pair(std::min(claim.low, 0.0), std::max(claim.high, 0.0));
  }
  // Rounding the bounds to double can let in a result that is only just out.
  const double actual = measured.Actual(part);
  if (actual >= claim.low && actual < error.truth) claim.low = std::nextafter(actual, kInfinity);
  if (actual <= claim.high && actual > error.truth) claim.high = std::nextafter(actual, -kInfinity);
  return claim;
}

}  // namespace opconform::harness
