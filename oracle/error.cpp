#include "oracle/error.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <limits>

namespace opconform::oracle {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
// In ULP.
constexpr double kWidestMargin = 1.0 / 16;
constexpr double kMarginInFull = 0x1p-40;
// Past this, an infinite result is simply wrong, not an overflow that came a little early.
constexpr double kGrossUlps = 0x1p20;

// The double next to anchor + rest on the side away from zero, or the sum itself. It has the sum's unit.
template <typename Real>
double RoundedOutward(double anchor, Real rest) {
  const auto sum = static_cast<double>(anchor + rest);
  if (std::isinf(sum)) return std::numeric_limits<double>::max();
  const Real remainder = (anchor - Real{sum}) + rest;
  const bool short_of_it = remainder != 0 && (remainder > 0) == (sum > 0);
  return std::bit_cast<double>(std::bit_cast<uint64_t>(std::abs(sum)) + (short_of_it ? 1 : 0));
}

inline double Unit(const Formats& formats, double value) {
  value = std::max(std::abs(value), formats.least_size);
  const double unit = Ulp(formats.output, value);
  return formats.input == formats.output ? unit : std::max(unit, Ulp(formats.input, value));
}

// How far the true value may be from `truth`, which is the estimate rounded to double, and a little more.
template <typename Real>
double DoubtOf(const Estimate<Real>& estimate, double truth) {
  return static_cast<double>(estimate.margin) + std::abs(truth) * 0x1p-50;
}

bool DoubleMayDo(const Formats& formats) { return LessPrecise(formats.input, formats.output) != kDouble; }

// Whether the margin is at most that many ULP, or that share of the value.
template <typename Real>
bool IsWithin(const Estimate<Real>& estimate, const Formats& formats, double ulps, double share) {
  const Real size = std::abs(estimate.anchor + estimate.rest);
  const auto least = static_cast<double>(std::clamp<Real>(size - estimate.margin, 0, DBL_MAX));
  return estimate.margin <= size * share || estimate.margin / Unit(formats, least) <= ulps;
}

// Whether the estimate is close enough to settle the error. `widest` is the margin, in ULP, that will do.
template <typename Real>
bool Measure(const Estimate<Real>& estimate, double actual, const Formats& formats, std::span<const double> limits,
             double widest, Error& error) {
  const bool exact = estimate.margin == 0 && estimate.rest == 0;
  const Real sum = estimate.anchor + estimate.rest;
  error = {.truth = exact ? estimate.anchor : static_cast<double>(sum),
           .exact = exact,
           .has_sign = exact || std::abs(sum) >= estimate.margin,
           .known = std::isfinite(estimate.margin)};
  if (!error.known) return false;
  if (!std::isfinite(estimate.anchor) || std::isnan(actual)) {
    const bool same = actual == estimate.anchor || (std::isnan(actual) && std::isnan(estimate.anchor));
    error.ulps = same ? 0 : kInfinity;
    // The result is surely wrong, but the finding still has to say what is right.
    return !std::isfinite(estimate.anchor) || IsWithin(estimate, formats, widest, kMarginInFull);
  }

  Real result = actual;
  if (std::isinf(actual)) {
    const int top = std::min(formats.input.MaxExponent(), formats.output.MaxExponent()) + 1;
    result = std::copysign(std::ldexp(Real{1}, top), result);
    if (sum / result - estimate.margin / std::abs(result) >= 1) return true;
  }
  if (!std::isfinite(sum)) return false;

  // The exact steps are needed only near a power of two or a limit. Their branches are hard to predict.
  const double doubt = DoubtOf(estimate, error.truth);
  const double least_unit = Unit(formats, std::max(std::abs(error.truth) - doubt, 0.0));
  const bool has_one_unit = std::isfinite(doubt) && least_unit == Unit(formats, std::abs(error.truth) + doubt);
  const double unit = has_one_unit ? least_unit : Unit(formats, RoundedOutward(estimate.anchor, estimate.rest));
  const Real whole = (result - estimate.anchor) / unit;
  const Real rest = estimate.rest / unit;
  const Real margin = estimate.margin / unit;
  error.ulps = std::abs(static_cast<double>(whole - rest));

  bool settled = margin <= widest || margin <= std::min(std::abs(whole - rest), std::abs(sum / unit)) * 0x1p-40;
  if (!has_one_unit && error.ulps > 0.25) {
    settled &= Unit(formats, RoundedOutward(estimate.anchor, estimate.rest - estimate.margin)) ==
               Unit(formats, RoundedOutward(estimate.anchor, estimate.rest + estimate.margin));
  }
  const double reach = static_cast<double>(margin) + std::abs(static_cast<double>(whole)) * 0x1p-50;
  for (const double limit : limits) {
    if (std::abs(error.ulps - limit) > 2 * reach + limit * 0x1p-50) continue;
    const Real excess = whole < rest ? (-whole - limit) + rest : (whole - limit) - rest;
    settled &= std::abs(excess) >= margin;
    if (error.ulps == limit && excess != 0) error.ulps = std::nextafter(limit, excess > 0 ? kInfinity : 0);
  }
  if (std::isinf(actual) && error.ulps > kGrossUlps) error.ulps = kInfinity;
  return settled;
}

template <typename Real>
inline void MeasureRounding(const Estimate<Real>& estimate, double actual, const Formats& formats, double limit,
                            Error& error) {
  const Real sum = estimate.anchor + estimate.rest;
  error.exact = estimate.margin == 0 && estimate.rest == 0;
  error.truth = error.exact ? estimate.anchor : static_cast<double>(sum);
  if (!std::isfinite(actual)) {
    error.ulps = 0;
    error.known = error.exact && (actual == error.truth || (std::isnan(actual) && std::isnan(error.truth)));
    return;
  }
  const double doubt = DoubtOf(estimate, error.truth);
  const double least = std::abs(error.truth) - doubt;
  const double unit = Unit(formats, least > 0 ? least : 0);
  // If the truth may lie in either of two binades, the smaller unit can double an error.
  const double largest = unit == Unit(formats, std::abs(error.truth) + doubt) ? 0.5 : kWidestMargin / 2;
  const auto margin = static_cast<double>(estimate.margin / unit);
  error.ulps = std::abs(static_cast<double>((actual - sum) / unit));
  error.known = error.ulps <= largest && margin <= kWidestMargin && error.ulps + margin < limit &&
                std::abs(sum) >= estimate.margin && std::signbit(actual) == std::signbit(error.truth);
}

// The least error that the estimate allows, and how much more it may be. The middle of a wide estimate is no truth.
void GiveBenefitOfDoubt(const Estimate<long double>& estimate, const Formats& formats, Error& error) {
  if (!error.known || !IsWithin(estimate, formats, kNarrowDoubt / 2, 0x1p-30)) {
    error = {.truth = error.truth, .has_sign = false, .known = false};
    return;
  }
  if (std::isinf(error.ulps)) return;
  const double inner = Unit(formats, RoundedOutward(estimate.anchor, estimate.rest));
  const double outer =
      Unit(formats, RoundedOutward(estimate.anchor, estimate.rest + std::copysign(estimate.margin, error.truth)));
  const long double least = (error.ulps * static_cast<long double>(inner) - estimate.margin) / std::max(inner, outer);
  const double finest =
      Unit(formats, std::max(std::min(std::abs(error.truth), DBL_MAX) - DoubtOf(estimate, error.truth), 0.0));
  const long double most = (error.ulps * static_cast<long double>(inner) + estimate.margin) / finest;
  error.ulps = std::nextafter(static_cast<double>(std::max(least, 0.0L)), 0);
  error.doubt = std::nextafter(static_cast<double>(most), kInfinity) - error.ulps;
}

// Whether the estimate is close enough to tell.
template <typename Real>
bool ReadWhole(const Estimate<Real>& estimate, std::optional<long double>& value) {
  const long double whole = std::round(estimate.anchor);
  const long double rest = (estimate.anchor - whole) + estimate.rest;
  if (!(std::abs(whole + rest) - estimate.margin < 0x1p64L)) return std::isfinite(estimate.margin);
  if (!(estimate.margin < 0x1p-10)) return false;
  if (std::abs(rest - std::round(rest)) <= estimate.margin) value = whole + std::round(rest);
  return true;
}

// Between FLOAT16 and BF16 neither format holds the other, so the second rounding adds to the first.
void AllowForRoundingTwice(Error& error, double actual, const Formats& formats) {
  if (formats.input.width != formats.output.width || formats.input == formats.output || error.ulps <= 0.5) return;
  const double unit = Ulp(formats.input, error.truth);
  for (const double side : {-unit / 2, unit / 2}) {
    const double on_the_way = Round(formats.input, error.truth + side);
    const double first_error = std::abs(on_the_way - error.truth) / unit;
    if (Round(formats.output, on_the_way) == actual && first_error < 0.75) {
      error.ulps = std::min(error.ulps, first_error);
    }
  }
}

}  // namespace

Error MeasureError(const Function& function, const Argument& argument, double actual, const Formats& formats,
                   std::span<const double> limits, bool in_full) {
  Error error;
  const auto settles = [&](const auto& estimate) {
    return Measure(estimate, actual, formats, limits, in_full ? kMarginInFull : kWidestMargin, error);
  };
  const bool cheaply = !in_full && ((DoubleMayDo(formats) && settles(function.InDouble(argument))) ||
                                    settles(function.InLongDouble(argument)));
  if (!cheaply && !settles(function.In50Digits(argument))) {
    const Estimate<long double> last = function.In750Digits(argument);
    if (!settles(last)) GiveBenefitOfDoubt(last, formats, error);
  }
  AllowForRoundingTwice(error, actual, formats);
  return error;
}

void MeasureRoundings(const Function& function, std::span<const Argument> arguments, std::span<const double> actual,
                      const Formats& formats, double limit, std::span<Error> errors) {
  const auto measure = [&]<typename Real>(Real /*type*/) {
    thread_local std::array<Estimate<Real>, kBatch> estimates;
    function.Roughly(arguments, estimates);
    for (size_t i = 0; i < arguments.size(); ++i) MeasureRounding(estimates[i], actual[i], formats, limit, errors[i]);
  };
  DoubleMayDo(formats) ? measure(0.0) : measure(0.0L);
}

uint64_t CorrectlyRounded(const Function& function, const Argument& argument, Format format) {
  Estimate<long double> estimate = function.In50Digits(argument);
  if (!(estimate.margin <= Ulp(kDouble, estimate.anchor) * static_cast<long double>(kMarginInFull)))
    estimate = function.In750Digits(argument);
  if (estimate.rest == 0) return Encode(format, estimate.anchor);
  if (estimate.anchor == 0) return Encode(format, static_cast<double>(estimate.rest));
  // Rounding to odd first makes the second rounding give what a single one would.
  const bool step = format != kDouble && std::bit_cast<uint64_t>(estimate.anchor) % 2 == 0;
  return Encode(format,
                step ? std::nextafter(estimate.anchor, estimate.rest > 0 ? kInfinity : -kInfinity) : estimate.anchor);
}

Whole FindWhole(const Function& function, const Argument& argument) {
  std::optional<long double> value;
  const bool known =
      ReadWhole(function.InDouble(argument), value) || ReadWhole(function.InLongDouble(argument), value) ||
      ReadWhole(function.In50Digits(argument), value) || ReadWhole(function.In750Digits(argument), value);
  return {value, known};
}

}  // namespace opconform::oracle
