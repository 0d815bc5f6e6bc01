// Ball arithmetic on estimates, over double, long double or a multiprecision type.
//
// Anchors are added and multiplied without error, and only the rests are rounded. So 1 + erf(-20) keeps all its digits
// in any precision. A step that overflows gives an unknown result, and the caller then asks a wider type.
#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <type_traits>

#include "oracle/function.h"

namespace opconform::oracle::ball {

using std::abs, std::signbit, std::sqrt;

template <typename Real>
using Ball = Estimate<Real>;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <typename Real>
Real Epsilon() {
  return std::numeric_limits<Real>::epsilon();
}

// The relative error allowed to one library function and the few operations around it. The tests check it against
// MPFR. The multiprecision routines lose more, as where erfc rounds x^2 before it takes exp(-x^2).
template <typename Real>
Real Slack() {
  return (std::is_floating_point_v<Real> ? 16 : 0x1p20) * Epsilon<Real>();
}

// Far below the least value of any format that the type is used to judge, and far above the type's own underflow.
template <typename Real>
Real Negligible() {
  if constexpr (std::is_same_v<Real, double>) return 0x1p-900;
  return Real(0x1p-15000L);
}

// Covers what a few operations lose to underflow.
template <typename Real>
Real Underflow() {
  return 4 * std::numeric_limits<Real>::min();
}

template <typename Real>
Ball<Real> Exactly(double value) {
  return {.anchor = value};
}

template <typename Real>
Ball<Real> Unknown() {
  return {.margin = kInfinity};
}

// For a rest that is truly nonzero, even if it has underflowed to a signed zero.
template <typename Real>
Ball<Real> Near(double anchor, const Real& rest, const Real& extra_margin = 0) {
  const Real least = Negligible<Real>();
  if (abs(rest) < least) return {anchor, signbit(rest) ? Real(-least) : least, least + extra_margin};
  return {anchor, rest, abs(rest) * Slack<Real>() + extra_margin};
}

template <typename Real>
bool IsUnknown(const Ball<Real>& x) {
  return !(x.margin < kInfinity);
}

// Whether it is just its anchor, as NaN and the infinities always are.
template <typename Real>
bool IsDouble(const Ball<Real>& x) {
  return x.rest == 0 && x.margin == 0;
}

template <typename Real>
bool IsZero(const Ball<Real>& x) {
  return x.anchor == 0 && IsDouble(x);
}

// Zero, NaN or infinite.
template <typename Real>
bool IsSpecial(const Ball<Real>& x) {
  return !std::isfinite(x.anchor) || IsZero(x);
}

template <typename Real>
Real Middle(const Ball<Real>& x) {
  return x.rest == 0 ? Real(x.anchor) : Real(x.anchor + x.rest);
}

// Around the middle, which has been rounded.
template <typename Real>
Real Radius(const Ball<Real>& x) {
  return x.anchor == 0 || x.rest == 0 ? x.margin : Real(x.margin + abs(Middle(x)) * Epsilon<Real>());
}

// A double with the same sign that is zero, NaN or infinite only if the value is. Nothing if the sign is in doubt.
template <typename Real>
inline std::optional<double> Representative(const Ball<Real>& x) {
  if (IsDouble(x)) return x.anchor;
  const Real middle = Middle(x);
  if (IsUnknown(x) || abs(middle) < Radius(x)) return std::nullopt;
  return middle == 0 ? 0 : middle < 0 ? -1 : 1;
}

// IEEE 754 decides an operation on a special operand, by the other's sign alone.
template <typename Real>
Ball<Real> BySigns(const Ball<Real>& x, const Ball<Real>& y, double (*operation)(double, double)) {
  const std::optional<double> a = Representative(x);
  const std::optional<double> b = Representative(y);
  if (std::isnan(x.anchor) || std::isnan(y.anchor)) return Exactly<Real>(kNan);
  if (a && b) return Exactly<Real>(operation(*a, *b));
  const bool is_zero = !IsUnknown(x) && !IsUnknown(y) && operation(a.value_or(0), b.value_or(0)) == 0;
  return is_zero ? Ball<Real>{.margin = Negligible<Real>()} : Unknown<Real>();
}

template <typename Real>
Ball<Real> Negate(const Ball<Real>& x) {
  return {-x.anchor, -x.rest, x.margin};
}

// An exact rest that stands alone becomes the anchor, if a double holds it.
template <typename Real>
Ball<Real> Normalized(const Ball<Real>& x) {
  if (x.margin != 0 || x.rest == 0 || x.anchor != 0) return x;
  const auto rest = static_cast<double>(x.rest);
  return rest == x.rest ? Exactly<Real>(rest) : x;
}

// What the rounded sum of a and b lacks, exactly.
template <typename Real>
Real RoundingOfSum(const Real& a, const Real& b, const Real& sum) {
  return abs(a) < abs(b) ? Real(a - (sum - b)) : Real(b - (sum - a));
}

template <typename Real>
void AddToRest(Ball<Real>& x, const Real& term) {
  const Real sum = x.rest + term;
  if (x.rest != 0) x.margin += abs(RoundingOfSum(x.rest, term, sum));
  x.rest = sum;
}

template <typename Real>
Ball<Real> Add(const Ball<Real>& x, const Ball<Real>& y) {
  const double sum = x.anchor + y.anchor;
  if (!std::isfinite(x.anchor) || !std::isfinite(y.anchor))
    return std::isnan(sum) || !(IsUnknown(x) || IsUnknown(y)) ? Exactly<Real>(sum) : Unknown<Real>();
  Ball<Real> result{std::isinf(sum) ? 0 : sum, x.rest, x.margin + y.margin};
  AddToRest(result, y.rest);
  if (std::isinf(sum)) {
    for (const double anchor : {x.anchor, y.anchor}) AddToRest<Real>(result, anchor);
    return abs(result.rest) < kInfinity ? result : Unknown<Real>();
  }
  AddToRest<Real>(result, RoundingOfSum(x.anchor, y.anchor, sum));
  return abs(result.rest) < kInfinity ? Normalized(result) : Unknown<Real>();
}

template <typename Real>
Ball<Real> Subtract(const Ball<Real>& x, const Ball<Real>& y) {
  return Add(x, Negate(y));
}

// Outside this range, the rounding error of a product of doubles may not be a double.
inline bool IsModerate(double x) { return abs(x) > 0x1p-960 && abs(x) < kInfinity; }

template <typename Real>
Ball<Real> Multiply(const Ball<Real>& x, const Ball<Real>& y) {
  if (IsSpecial(x) || IsSpecial(y)) return BySigns(x, y, [](double a, double b) { return a * b; });
  const double product = x.anchor * y.anchor;
  const bool anchored = IsModerate(product);
  const double anchor = anchored ? product : 0;
  const Real lost = anchored ? Real(std::fma(x.anchor, y.anchor, -product)) : Real(Real(x.anchor) * y.anchor);
  // The multiprecision types hold any product of two doubles.
  if ((anchored || !std::is_floating_point_v<Real>) && IsDouble(x) && IsDouble(y)) return {anchor, lost};

  const Real first = x.anchor * y.rest;
  const Real second = x.rest * y.anchor;
  const Real third = x.rest * y.rest;
  const Real rest = lost + first + second + third;
  const Real margin = 3 * Epsilon<Real>() * (abs(lost) + abs(first) + abs(second) + abs(third)) +
                      x.margin * (abs(Middle(y)) + y.margin) + y.margin * abs(Middle(x));
  // An exact factor leaves the value on the same side of its anchor.
  const Ball<Real>& inexact = IsDouble(x) ? y : x;
  if ((IsDouble(x) || IsDouble(y)) && lost == 0 && inexact.rest != 0 && abs(inexact.rest) >= inexact.margin &&
      (anchored || inexact.anchor == 0))
    return abs(rest) < Negligible<Real>()
               ? Near<Real>(anchor, IsDouble(x) ? first : second, abs(rest))
               : Ball<Real>{anchor, rest, margin < kInfinity && margin > abs(rest) ? Real(abs(rest)) : margin};
  return {anchor, rest, margin + Underflow<Real>()};
}

template <typename Real>
Ball<Real> Divide(const Ball<Real>& x, const Ball<Real>& y) {
  if (IsSpecial(x) || IsSpecial(y)) return BySigns(x, y, [](double a, double b) { return a / b; });
  const Real divisor = Middle(y);
  const Real radius = Radius(y);
  if (IsUnknown(x) || !(abs(divisor) > radius)) return Unknown<Real>();
  const auto quotient = static_cast<double>(Middle(x) / divisor);
  const double anchor = IsModerate(quotient) ? quotient : 0;
  const Ball<Real> remainder = anchor == 0 ? x : Subtract(x, Multiply(Exactly<Real>(anchor), y));
  if (IsZero(remainder)) return Exactly<Real>(anchor);
  const Real rest = Middle(remainder) / divisor;
  const Real spread = (Radius(remainder) + abs(rest) * radius) / (abs(divisor) - radius);
  return {anchor, rest, spread + (abs(rest) + 4 * spread) * Epsilon<Real>() + Underflow<Real>()};
}

// sqrt(x) = s + (x - s^2) / (s + sqrt(x)), for the nearest double s.
template <typename Real>
Ball<Real> Sqrt(const Ball<Real>& x) {
  const std::optional<double> sign = Representative(x);
  if (!sign) return Unknown<Real>();
  if (!(*sign > 0) || IsSpecial(x)) return Exactly<Real>(std::sqrt(*sign));
  const Real root = sqrt(Middle(x));
  const auto nearest = static_cast<double>(root);
  const double anchor = IsModerate(nearest * nearest) ? nearest : 0;
  if (anchor == 0) return Near<Real>(0, root, Radius(x) / root);
  const Ball<Real> remainder = Subtract(x, Multiply(Exactly<Real>(anchor), Exactly<Real>(anchor)));
  if (IsZero(remainder)) return Exactly<Real>(anchor);
  const Real rest = Middle(remainder) / (anchor + root);
  const Real spread = Radius(remainder) / anchor + abs(rest) * (Radius(x) / Middle(x) + 4 * Epsilon<Real>());
  return {anchor, rest, spread + Underflow<Real>()};
}

// A ball that holds both.
template <typename Real>
Ball<Real> Hull(const Ball<Real>& x, const Ball<Real>& y) {
  if (std::isnan(x.anchor) && std::isnan(y.anchor)) return x;
  if (x.anchor == y.anchor && x.rest == y.rest && x.margin == y.margin) return x;
  if (!std::isfinite(x.anchor) || !std::isfinite(y.anchor) || IsUnknown(x) || IsUnknown(y)) return Unknown<Real>();
  const Ball<Real> other = Subtract(y, Exactly<Real>(x.anchor));
  const Real low = std::min<Real>(x.rest - x.margin, Middle(other) - Radius(other));
  const Real high = std::max<Real>(x.rest + x.margin, Middle(other) + Radius(other));
  return {x.anchor, low / 2 + high / 2, (high - low) / 2 + 2 * Epsilon<Real>() * (abs(low) + abs(high))};
}

}  // namespace opconform::oracle::ball
