// Values of any size, as factor * exp(exponent). So log(1 + exp(1e30)) is 1e30, though no type holds what lies between.
#pragma once

#include "oracle/formula/elementary.h"

namespace opconform::oracle::ball {

template <typename Real>
struct Scaled {
  Ball<Real> factor;
  Ball<Real> exponent;  // nearly always zero

  bool IsPlain() const { return IsZero(exponent) || IsSpecial(factor) || IsUnknown(factor); }
};

// Whether its size is surely past both DOUBLE's range and the reciprocal of Negligible.
template <typename Real>
bool IsHuge(const Scaled<Real>& x) {
  if (x.IsPlain() || IsUnknown(x.exponent) || !(abs(Middle(x.factor)) > Radius(x.factor))) return false;
  return Middle(x.exponent) - Radius(x.exponent) + RoughLog<Real>(abs(Middle(x.factor)) - Radius(x.factor)) >
         std::max(720.0, 1.04 * kExpRange<Real>);
}

// Unknown if it is huge.
template <typename Real>
Ball<Real> Unscaled(const Scaled<Real>& x) {
  if (x.IsPlain()) return x.factor;
  const Real highest =
      Middle(x.exponent) + Radius(x.exponent) + RoughLog<Real>(abs(Middle(x.factor)) + Radius(x.factor));
  if (!(highest < -1.04 * kExpRange<Real>)) return Multiply(x.factor, Over(Op::kExp, x.exponent));
  const std::optional<double> sign = Representative(x.factor);
  return sign ? Near<Real>(0, std::copysign(0.5, *sign) * Negligible<Real>())
              : Ball<Real>{.margin = Negligible<Real>()};
}

template <typename Real>
Scaled<Real> Add(const Scaled<Real>& x, const Scaled<Real>& y) {
  if (x.IsPlain() && y.IsPlain()) return {Add(x.factor, y.factor)};
  if (IsZero(x.factor) || IsZero(y.factor)) return IsZero(x.factor) ? y : x;
  if (IsSpecial(x.factor) || IsSpecial(y.factor)) return {Add(x.factor, y.factor)};
  const Ball<Real> gap = Subtract(y.exponent, x.exponent);
  if (Middle(gap) > 0) return {Add(y.factor, Unscaled<Real>({x.factor, Negate(gap)})), y.exponent};
  return {Add(x.factor, Unscaled<Real>({y.factor, gap})), x.exponent};
}

template <typename Real>
Scaled<Real> Negate(const Scaled<Real>& x) {
  return {Negate(x.factor), x.exponent};
}

template <typename Real>
Scaled<Real> Multiply(const Scaled<Real>& x, const Scaled<Real>& y) {
  if (x.IsPlain() && y.IsPlain()) return {Multiply(x.factor, y.factor)};
  return {Multiply(x.factor, y.factor), Add(x.exponent, y.exponent)};
}

template <typename Real>
Scaled<Real> Divide(const Scaled<Real>& x, const Scaled<Real>& y) {
  if (x.IsPlain() && y.IsPlain()) return {Divide(x.factor, y.factor)};
  return {Divide(x.factor, y.factor), Subtract(x.exponent, y.exponent)};
}

template <typename Real>
Scaled<Real> Sqrt(const Scaled<Real>& x) {
  return {Sqrt(x.factor), Multiply(x.exponent, Exactly<Real>(0.5))};
}

template <typename Real>
Scaled<Real> Logarithm(const Scaled<Real>& x, bool base_two) {
  const Ball<Real> logarithm = Logarithm(x.factor, base_two);
  if (x.IsPlain()) return {logarithm};
  return {Add(logarithm, base_two ? Divide(x.exponent, Logarithm(Exactly<Real>(2), false)) : x.exponent)};
}

// Past this, erfc is too small for a ball.
inline constexpr double kErfcRange = 100;

// erfc(x) = exp(-x^2) / (x sqrt(pi)) * (1 - 1 / (2x^2) + 1 * 3 / (2x^2)^2 - ...). The error of a partial sum is less
// than the next term, and the terms fall to exp(-x^2). The factor's relative change is less than that of x.
template <typename Real>
Scaled<Real> ErfcOfLarge(const Ball<Real>& x) {
  const Real middle = Middle(x);
  const Real ratio = -1 / (2 * middle * middle);
  Real series = 0;
  Real term = ratio;
  for (int odd = 3; abs(term) > Epsilon<Real>(); odd += 2) {
    series += term;
    term *= odd * ratio;
  }
  const Real factor = (1 + series) / middle / boost::math::constants::root_pi<Real>();
  return {Near<Real>(0, factor, 2 * factor * Radius(x) / (middle - Radius(x))), Negate(Multiply(x, x))};
}

// Any function that Over takes.
template <typename Real>
Scaled<Real> Apply(Op op, const Scaled<Real>& argument) {
  if (IsHuge(argument)) {
    if (op == Op::kLog1p) return Logarithm(Add(argument, {Exactly<Real>(1)}), false);
    // These near their limits too slowly.
    if (op >= Op::kJ0) return {Unknown<Real>()};
    Ball<Real> limit = At<Real>(op, Middle(argument.factor) < 0 ? -kInfinity : kInfinity);
    limit.margin += Negligible<Real>();
    return {std::isfinite(limit.anchor) ? limit : Unknown<Real>()};
  }
  const Ball<Real> x = Unscaled(argument);
  // In double, erfc is merely negligible there. That is enough unless it is scaled up again, and much faster.
  if constexpr (!std::is_same_v<Real, double>) {
    if (op == Op::kErfc && !IsSpecial(x) && Middle(x) - Radius(x) > kErfcRange) return ErfcOfLarge(x);
  }
  const bool is_exponential = op == Op::kExp || op == Op::kExpm1 || op == Op::kSinh || op == Op::kCosh;
  if (!is_exponential || IsSpecial(x) || !(abs(Middle(x)) - Radius(x) > kExpRange<Real>)) return {Over(op, x)};
  const bool negative = Middle(x) < 0;
  if (op == Op::kExp) return {Exactly<Real>(1), x};
  if (op == Op::kExpm1) return Add<Real>({Exactly<Real>(1), x}, Scaled<Real>{Exactly<Real>(-1)});
  return {{op == Op::kSinh && negative ? -0.5 : 0.5, 0, Negligible<Real>()}, negative ? Negate(x) : x};
}

// For a positive base. Small whole powers are multiplied out, which keeps them exact.
template <typename Real>
Scaled<Real> FinitePower(const Scaled<Real>& x, const Ball<Real>& y) {
  constexpr double kMostFactors = 64;
  const bool plain = x.IsPlain() && IsDouble(x.factor) && IsDouble(y);
  const bool whole = IsDouble(y) && y.anchor == std::floor(y.anchor);
  int binade = 0;
  if (plain && whole && std::frexp(x.factor.anchor, &binade) == 0.5 && abs((binade - 1) * y.anchor) < 1000)
    return {Exactly<Real>(std::ldexp(1, static_cast<int>((binade - 1) * y.anchor)))};
  if (whole && abs(y.anchor) <= kMostFactors) {
    Scaled<Real> power{Exactly<Real>(1)};
    const auto factors = static_cast<unsigned>(abs(y.anchor));
    for (unsigned bit = std::bit_floor(factors); bit > 0; bit /= 2) {
      power = Multiply(power, power);
      if ((factors & bit) != 0) power = Multiply(power, x);
    }
    const bool in_range = !IsUnknown(power.factor) && abs(Middle(power.factor)) > Negligible<Real>();
    if (in_range) return y.anchor < 0 ? Divide<Real>(Scaled<Real>{Exactly<Real>(1)}, power) : power;
  }
  if constexpr (std::is_floating_point_v<Real>) {
    const Real power = plain ? std::pow(Real(x.factor.anchor), Real(y.anchor)) : 0;
    if (power > Negligible<Real>() && power < kInfinity) return {Near<Real>(0, power)};
  }
  return Apply(Op::kExp, Multiply(Logarithm(x, false), {y}));
}

template <typename Real>
Scaled<Real> Power(const Scaled<Real>& x, const Ball<Real>& y) {
  if (IsZero(y) || (x.IsPlain() && IsDouble(x.factor) && x.factor.anchor == 1)) return {Exactly<Real>(1)};
  const std::optional<double> base = Representative(x.factor);
  if (!base && y.anchor == 2 && IsDouble(y)) return Multiply(x, x);
  const std::optional<double> exponent = Representative(y);
  if (!base || !exponent) return {Unknown<Real>()};

  const Real fraction = (y.anchor - std::floor(y.anchor)) + (y.rest - floor(y.rest));
  const bool whole = y.margin == 0 && fraction == 0;
  const bool odd = whole && (std::fmod(y.anchor, 2) != 0) != (floor(y.rest / 2) != y.rest / 2);
  const bool may_be_whole = y.margin > 0 && abs(fraction - floor(fraction + 0.5)) <= Radius(y);
  if (std::isinf(y.anchor) && !IsSpecial(x.factor)) {
    const auto above_one = Representative(Add(*base < 0 ? Negate(x) : x, {Exactly<Real>(-1)}).factor);
    return {above_one ? Exactly<Real>(std::pow(*above_one == 0  ? 1
                                               : *above_one > 0 ? 2
                                                                : 0.5,
                                               y.anchor))
                      : Unknown<Real>()};
  }
  if (std::signbit(*base) && may_be_whole) return {Unknown<Real>()};
  if (IsSpecial(x.factor) || IsSpecial(y))
    return {Exactly<Real>(std::pow(*base, IsSpecial(y) ? y.anchor : std::copysign(odd ? 1 : 2, *exponent)))};
  if (*base > 0) return FinitePower(x, y);
  if (!whole) return {Exactly<Real>(kNan)};
  return odd ? Negate(FinitePower(Negate(x), y)) : FinitePower(Negate(x), y);
}

}  // namespace opconform::oracle::ball
