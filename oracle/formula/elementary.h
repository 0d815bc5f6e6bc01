// The functions of one real argument, from Boost.Math: at a point, and over a ball.
//
// Where a function nears a simple value, that value is the anchor: 1 for cos near 0, and x itself for sin.
#pragma once

#include <boost/math/constants/constants.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <numbers>

#include "oracle/formula/arithmetic.h"
#include "oracle/formula/bessel.h"
#include "oracle/formula/program.h"
#include "oracle/formula/reduced.h"
#include "oracle/policy.h"

namespace opconform::oracle::ball {

using std::cos, std::sin;

// Up to this size of x, exp(x) lies between Negligible and its reciprocal.
template <typename Real>
inline constexpr double kExpRange = std::is_same_v<Real, double> ? 600 : 10000;

// 0 where it is negligible in every type.
template <typename Real>
Real Decay(const Real& x) {
  return x > 2 * kExpRange<long double> ? Real(0) : Exp<Real>(-x);
}

// For x above 0.4. Boost.Math's continued fraction takes seconds in 750 digits, so many digits get the trapezoidal rule
// with step 1/k (Matta and Reichel, 1971). With t = k x, and to within about x exp(-(pi k)^2) of its value,
//   erfc(x) = t exp(-x^2) / pi * (sum of exp(-(n / k)^2) / (n^2 + t^2) over all integers n) - 2 / (exp(2 pi t) - 1),
// where the last term is left out past x = pi k.
template <typename Real>
Real Erfc(const Real& x) {
  if (x > 110) return 0;
  if constexpr (std::is_floating_point_v<Real>) {
    return boost::math::erfc(x, Policy());
  } else {
    const double reach = std::sqrt((std::numeric_limits<Real>::digits + 16) * std::numbers::ln2);
    const auto k = static_cast<int>(std::ceil(reach / std::numbers::pi));
    const Real& pi = boost::math::constants::pi<Real>();
    const Real t = k * x;
    const Real square = t * t;
    static const Real kFirstRatio = Exp<Real>(Real(-1) / (k * k));
    Real ratio = kFirstRatio;
    const Real ratio_step = ratio * ratio;
    Real weight = 2;
    // One fraction, since a division costs as much as ten products.
    Real numerator = 1;
    Real denominator = square;
    for (int n = 1; n < reach * k; ++n) {
      weight *= ratio;
      ratio *= ratio_step;
      const Real divisor = n * n + square;
      numerator = numerator * divisor + weight * denominator;
      denominator *= divisor;
    }
    const Real sum = t * Exp<Real>(-x * x) * numerator / (pi * denominator);
    return x < pi * k ? Real(sum - 2 / Expm1<Real>(2 * pi * t)) : sum;
  }
}

// Newton's method from a long double. Boost.Math's own would run before main in every type that it is compiled for,
// which takes seconds in 750 digits.
template <typename Real>
Real ErfInv(const Real& x) {
  if constexpr (std::is_floating_point_v<Real>) {
    return boost::math::erf_inv(x, Policy());
  } else {
    const Real size = abs(x);
    const Real tail = 1 - size;
    Real y = size < 0.5 ? ErfInv(static_cast<long double>(size))
                        : boost::math::erfc_inv(static_cast<long double>(tail), Policy());
    for (int bits = 40; bits < std::numeric_limits<Real>::digits; bits *= 2) {
      const Real excess = size < 0.5 ? Real(boost::math::erf(y, Policy()) - size) : Real(tail - Erfc(y));
      y -= excess * Exp<Real>(y * y) * boost::math::constants::root_pi<Real>() / 2;
    }
    return x < 0 ? Real(-y) : y;
  }
}

template <typename Real>
Real Sinh(const Real& x) {
  const Real t = Expm1<Real>(abs(x));
  return (t + t / (t + 1)) / (x < 0 ? -2 : 2);
}

// The function is x + c x^power + ..., with so small an x that the type cannot see the next term.
template <typename Real>
std::optional<Ball<Real>> NearIdentity(Op op, const Real& x) {
  const bool is_odd = op != Op::kExpm1 && op != Op::kLog1p;
  const Real scale = is_odd ? Real(x * x) : x;
  if (!(abs(scale) < Epsilon<Real>())) return std::nullopt;
  int inverse = 0;  // of c
  if (op == Op::kExpm1 || op == Op::kLog1p) inverse = op == Op::kExpm1 ? 2 : -2;
  if (op == Op::kAtanh || op == Op::kAtan || op == Op::kTanh) inverse = op == Op::kAtanh ? 3 : -3;
  if (op == Op::kSinh || op == Op::kAsin) inverse = 6;
  if (op == Op::kSin || op == Op::kAsinh) inverse = -6;
  if (inverse == 0) return std::nullopt;
  const auto anchor = static_cast<double>(x);
  return x == 0 ? Exactly<Real>(anchor) : Near<Real>(anchor, (x - anchor) + x * scale / inverse);
}

template <typename Real>
Ball<Real> ExponentialAt(Op op, const Real& x) {
  const Real size = abs(x);
  const double sign = x < 0 ? -1 : 1;
  if (x == 0) return Exactly<Real>(1);
  if (size == kInfinity) {
    if (op == Op::kTanh || op == Op::kSinh) return Exactly<Real>(op == Op::kTanh ? sign : sign * kInfinity);
    return Exactly<Real>(x > 0 || op == Op::kCosh ? kInfinity : op == Op::kExp ? 0 : -1);
  }
  if (op == Op::kTanh) {
    if (size > 1) return Near<Real>(sign, -2 * sign / (1 / Decay<Real>(2 * size) + 1));
    const Real t = Expm1<Real>(2 * size);
    return Near<Real>(0, sign * t / (t + 2));
  }
  if (x < -1 && (op == Op::kExp || op == Op::kExpm1)) return Near<Real>(op == Op::kExp ? 0 : -1, Decay(size));
  if (size > 2 * kExpRange<long double>) return Unknown<Real>();
  if (op == Op::kExp) return size < 0.5 ? Near<Real>(1, Expm1(x)) : Near<Real>(0, Exp(x));
  if (op != Op::kCosh) return Near<Real>(0, op == Op::kSinh ? Sinh(x) : Expm1(x));
  const Real t = Expm1(size);
  return Near<Real>(1, t * (t / (t + 1)) / 2);
}

template <typename Real>
Ball<Real> CircularAt(Op op, const Real& x) {
  const Real size = abs(x);
  if (size == kInfinity) return Exactly<Real>(kNan);
  if (x == 0) return Exactly<Real>(1);
  if (op == Op::kCos && size < 0.5) {
    const Real half = sin(x / 2);
    return Near<Real>(1, -2 * half * half);
  }
  // The C library reduces the argument exactly. The multiprecision routines promise less.
  const Real reduction = std::is_floating_point_v<Real> || size < 1 ? Real(0) : Real(size * Slack<Real>());
  if (reduction > 1) return {0, 0, 2};
  return Near<Real>(0, op == Op::kSin ? Real(sin(x)) : Real(cos(x)), reduction);
}

template <typename Real>
Ball<Real> InverseAt(Op op, const Real& x) {
  const Real size = abs(x);
  const double sign = x < 0 ? -1 : 1;
  const Real& half_pi = boost::math::constants::half_pi<Real>();
  if (op == Op::kAtan) return Near<Real>(0, size == kInfinity ? Real(sign * half_pi) : Atan(x));
  if (op == Op::kAsinh) return size == kInfinity ? Exactly<Real>(sign * kInfinity) : Near<Real>(0, sign * Asinh(size));
  if (op == Op::kAcosh || op == Op::kLog1p) {
    const int least = op == Op::kAcosh ? 1 : -1;
    if (x <= least) return Exactly<Real>(x < least ? kNan : op == Op::kAcosh ? 0 : -kInfinity);
    if (x == kInfinity) return Exactly<Real>(kInfinity);
    return Near<Real>(0, op == Op::kAcosh ? Acosh(x) : Log1p(x));
  }
  if (size > 1) return Exactly<Real>(kNan);
  if (op == Op::kAsin) return Near<Real>(0, 2 * Atan<Real>(x / (1 + sqrt((1 - x) * (1 + x)))));
  if (op == Op::kAcos) {
    if (size == 1) return x > 0 ? Exactly<Real>(0) : Near<Real>(0, 2 * half_pi);
    return Near<Real>(0, 2 * Atan<Real>(sqrt((1 - x) / (1 + x))));
  }
  if (size == 1 || x == 0) return Exactly<Real>(size == 1 ? sign * kInfinity : static_cast<double>(x));
  if (op == Op::kAtanh) return Near<Real>(0, sign * Log1p<Real>(2 * size / (1 - size)) / 2);
  return Near<Real>(0, ErfInv(x));
}

template <typename Real>
Ball<Real> ErrorFunctionAt(Op op, const Real& x) {
  const Real size = abs(x);
  const double sign = x < 0 ? -1 : 1;
  const bool is_erf = op == Op::kErf;
  if (x == 0) return Exactly<Real>(is_erf ? static_cast<double>(x) : 1);
  if (size < 0.5) return Near<Real>(is_erf ? 0 : 1, (is_erf ? 1 : -1) * boost::math::erf(x, Policy()));
  const double limit = is_erf ? sign : 1 - sign;
  return size == kInfinity ? Exactly<Real>(limit) : Near<Real>(limit, (is_erf ? -sign : sign) * Erfc(size));
}

// Near their zeros these are differences of larger terms, so their errors are absolute.
template <typename Real>
Ball<Real> GammaAt(Op op, const Real& x) {
  const bool is_log = op == Op::kLgamma;
  if (x == kInfinity) return Exactly<Real>(kInfinity);
  if (x <= 0 && x == floor(x)) return Exactly<Real>(is_log ? kInfinity : x == 0 ? -1 / static_cast<double>(x) : kNan);
  if (is_log && (x == 1 || x == 2)) return Exactly<Real>(0);
  Real terms = std::is_floating_point_v<Real> ? 0 : 16;
  if (x < 0) terms += is_log ? Real(-x) : Real(log(3 - x));
  if (is_log) return Near<Real>(0, boost::math::lgamma(x, Policy()), terms * Slack<Real>());
  if (x > 0) return Near<Real>(0, boost::math::digamma(x, Policy()), terms * Slack<Real>());
  // Boost.Math's own reflection rounds 1 - x before it reduces it.
  const Real& pi = boost::math::constants::pi<Real>();
  const Real angle = pi * (x - floor(x + 0.5));
  return Near<Real>(0, boost::math::digamma(1 - x, Policy()) - pi * cos(angle) / sin(angle), terms * Slack<Real>());
}

template <typename Real>
Ball<Real> BesselOver(Op op, const Real& x, const Real& radius) {
  const auto near = static_cast<long double>(x);
  if (near != x && !std::isnormal(near)) return Unknown<Real>();
  const Real moved = near == x ? Real(0) : Real(abs(x) * Epsilon<long double>());
  const Ball<long double> value = Bessel(op, near, static_cast<long double>(radius + moved));
  if (value.rest == 0) return {value.anchor, 0, static_cast<Real>(value.margin)};
  const auto rest = static_cast<Real>(value.rest);
  const Real rounding = std::is_same_v<Real, double> ? Real(abs(rest) * Epsilon<Real>() + Underflow<Real>()) : Real(0);
  return {value.anchor, rest, static_cast<Real>(value.margin) + rounding};
}

template <typename Real>
Ball<Real> At(Op op, const Real& x) {
  if (op >= Op::kJ0) return BesselOver<Real>(op, x, 0);
  if (const auto series = NearIdentity(op, x)) return *series;
  switch (op) {
    case Op::kExp:
    case Op::kExpm1:
    case Op::kSinh:
    case Op::kCosh:
    case Op::kTanh:
      return ExponentialAt(op, x);
    case Op::kSin:
    case Op::kCos:
      return CircularAt(op, x);
    case Op::kErf:
    case Op::kErfc:
      return ErrorFunctionAt(op, x);
    case Op::kLgamma:
    case Op::kDigamma:
      return GammaAt(op, x);
    default:
      return InverseAt(op, x);
  }
}

// A bound on the slope near x, for the functions that are not monotonic, and for those whose bound is cheap.
template <typename Real>
std::optional<Real> Slope(Op op, const Real& x, const Real& radius, const Ball<Real>& value) {
  const Real size = abs(Middle(value)) + value.margin;
  if (op == Op::kSin || (op == Op::kAtan && abs(x) < 2 * radius)) return 1;
  if (op == Op::kCos) return std::min<Real>(1, abs(x) + radius);
  if (op == Op::kAtan) return 1 / (1 + x * x / 4);
  if (op == Op::kCosh) return radius < 0.5 ? Real(2 * size * std::min<Real>(1, abs(x) + radius)) : Real(kInfinity);
  if (op == Op::kLgamma) {
    const Ball<Real> slopes = Hull(At<Real>(Op::kDigamma, x - radius), At<Real>(Op::kDigamma, x + radius));
    return abs(Middle(slopes)) + slopes.margin;
  }
  if (radius > 0.5 || abs(x) > kExpRange<Real>) return std::nullopt;
  if (op == Op::kExp) return 2 * size;
  if (op == Op::kExpm1) return 2 * (value.anchor == -1 ? value.rest : Real(1 + size));
  return std::nullopt;
}

template <typename Real>
Ball<Real> Over(Op op, const Ball<Real>& x) {
  if (IsUnknown(x) || std::isnan(x.anchor)) return x;
  const Real middle = Middle(x);
  if (Radius(x) == 0) return At(op, middle);
  const Real radius = Radius(x) + abs(middle) * Epsilon<Real>();
  if (op >= Op::kJ0) return BesselOver(op, middle, radius);
  const Real low = middle - radius;
  const Real high = middle + radius;
  if (op >= Op::kLgamma && low <= 0 && floor(high) >= low) return Unknown<Real>();
  Ball<Real> value = At(op, middle);
  if (const std::optional<Real> slope = Slope(op, middle, radius, value)) {
    // Rounded up: a margin that reaches just to the anchor would otherwise absorb a much smaller radius.
    value.margin = (value.margin + *slope * radius + Underflow<Real>()) * (1 + 2 * Epsilon<Real>());
    return value;
  }
  // Both ends may be outside the domain, with all of it between them.
  const Ball<Real> hull = Hull(At(op, low), At(op, high));
  return std::isnan(hull.anchor) && low < 0 && high > 0 ? Unknown<Real>() : hull;
}

// x = 2^k (1 + u), with 1 + u in [sqrt(1/2), sqrt(2)).
template <typename Real>
Ball<Real> Logarithm(const Ball<Real>& x, bool base_two) {
  const std::optional<double> sign = Representative(x);
  if (!sign) return Unknown<Real>();
  if (!(*sign > 0) || IsSpecial(x)) return Exactly<Real>(std::log(*sign));
  int k = 0;
  if constexpr (std::is_floating_point_v<Real>) {
    if (base_two && IsDouble(x)) {
      const double half = frexp(x.anchor, &k);
      const int doubled = half < std::numbers::sqrt2 / 2 ? 1 : 0;
      return half == 0.5 ? Exactly<Real>(k - 1) : Near<Real>(k - doubled, std::log2(Real(half * (1 + doubled))));
    }
  }
  Real fraction = frexp(Middle(x), &k);
  if (fraction < std::numbers::sqrt2 / 2) fraction *= 2, --k;
  Ball<Real> u{0, fraction - 1};
  if (!IsDouble(x)) u = k == 0 ? Subtract(x, Exactly<Real>(1)) : Ball<Real>{0, fraction - 1, ldexp(Radius(x), -k)};
  if (IsZero(u) && (base_two || k == 0)) return Exactly<Real>(k);
  if (k == 0 && !base_two && Radius(u) == 0) return At(Op::kLog1p, Middle(u));
  if (!(Radius(u) < 0.25)) return Unknown<Real>();
  const Real& ln_two = boost::math::constants::ln_two<Real>();
  const Real rest = Log1p(Middle(u));
  return base_two ? Near<Real>(k, rest / ln_two, 4 * Radius(u)) : Near<Real>(0, k * ln_two + rest, 3 * Radius(u));
}

}  // namespace opconform::oracle::ball
