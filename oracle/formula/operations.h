// Each operation of a program, on values that are already known.
#pragma once

#include <utility>

#include "oracle/formula/scaled.h"

namespace opconform::oracle::ball {

template <typename RealType>
class Operations {
 public:
  using Real = RealType;
  using Value = Scaled<Real>;

  static Value FromBall(const Ball<Real>& x) { return {x}; }

  static Ball<Real> ToBall(const Value& x) {
    if (x.IsPlain()) return x.factor;
    return IsHuge(x) ? Exactly<Real>(Middle(x.factor) < 0 ? -kInfinity : kInfinity) : Unscaled(x);
  }

  static std::optional<double> Sign(const Value& x) { return Representative(x.factor); }

  // Whether a condition or a floor was in doubt since the last call.
  bool TakeDoubt() { return std::exchange(was_in_doubt_, false); }

  Value Either(const Value& x, const Value& y) {
    was_in_doubt_ = true;
    return {Hull(Unscaled(x), Unscaled(y))};
  }

  [[gnu::noinline]] Value Unary(Op op, const Value& x) {
    switch (op) {
      case Op::kNegate:
        return Negate(x);
      case Op::kIsNan:
      case Op::kIsInf:
        if (IsUnknown(x.factor)) return Truth(std::nullopt);
        return Truth(op == Op::kIsNan ? std::isnan(x.factor.anchor) : std::isinf(x.factor.anchor));
      case Op::kSignBit: {
        const std::optional<double> sign = Representative(x.factor);
        return Truth(sign ? std::optional(std::signbit(*sign)) : std::nullopt);
      }
      case Op::kFloor:
        return Floor(Unscaled(x));
      case Op::kSqrt:
        return Sqrt(x);
      case Op::kLog:
      case Op::kLog2:
        return Logarithm(x, op == Op::kLog2);
      default:
        return Apply(op, x);
    }
  }

  [[gnu::noinline]] Value Binary(Op op, const Value& x, const Value& y) {
    switch (op) {
      case Op::kAdd:
        return Add(x, y);
      case Op::kMultiply:
        return Multiply(x, y);
      case Op::kDivide:
        return Divide(x, y);
      case Op::kPow:
        return Power(x, Unscaled(y));
      case Op::kFmod:
        return Fmod(Unscaled(x), Unscaled(y));
      default:
        return Compare(op, x, y);
    }
  }

 private:
  Value Truth(std::optional<bool> holds) {
    return holds ? Value{Exactly<Real>(*holds ? 1 : 0)} : Either({Exactly<Real>(0)}, {Exactly<Real>(1)});
  }

  Value Compare(Op op, const Value& x, const Value& y) {
    const auto compare = [&](double a, double b) { return op == Op::kLess ? a < b : a == b; };
    if (x.IsPlain() && y.IsPlain() && IsDouble(x.factor) && IsDouble(y.factor))
      return Truth(compare(x.factor.anchor, y.factor.anchor));
    const std::optional<double> difference = Representative(Add(x, Negate(y)).factor);
    return Truth(difference ? std::optional(compare(*difference, 0)) : std::nullopt);
  }

  Value Floor(const Ball<Real>& x) {
    if (IsUnknown(x)) return {x};
    if (IsDouble(x)) return {Exactly<Real>(std::floor(x.anchor))};
    const double whole = std::trunc(x.anchor);
    const Ball<Real> fraction{x.anchor - whole, x.rest, x.margin};
    const auto plus_floor_of = [&](const Real& end) {
      return Add(Exactly<Real>(whole), Normalized<Real>({0, floor(end)}));
    };
    const Real low = Middle(fraction) - Radius(fraction);
    const Real high = Middle(fraction) + Radius(fraction);
    // The upper end is excluded, unless the value is exact.
    const bool one_step = floor(low) == floor(high) || (high > low && high == floor(low) + 1);
    return one_step ? Value{plus_floor_of(low)} : Either({plus_floor_of(low)}, {plus_floor_of(high)});
  }

  // A long double holds every double and every 64-bit integer, and its remainder is exact.
  Value Fmod(const Ball<Real>& x, const Ball<Real>& y) {
    const auto exactly = [](const Ball<Real>& z) {
      const long double sum = z.rest == 0 ? z.anchor : z.anchor + static_cast<long double>(z.rest);
      return z.margin == 0 && (z.rest == 0 || Real(sum - z.anchor) == z.rest) ? std::optional(sum) : std::nullopt;
    };
    if (exactly(x) && exactly(y)) {
      const long double remainder = std::fmod(*exactly(x), *exactly(y));
      const auto anchor = static_cast<double>(remainder);
      if (std::isinf(anchor)) return {Unknown<Real>()};
      return {{anchor, std::isfinite(anchor) ? Real(remainder - anchor) : Real(0)}};
    }
    if (std::isinf(y.anchor)) return {x};
    const Ball<Real> quotient = Divide(x, y);
    const Ball<Real> whole = Middle(quotient) < 0 ? Negate(Floor(Negate(quotient)).factor) : Floor(quotient).factor;
    return {Subtract(x, Multiply(whole, y))};
  }

  bool was_in_doubt_ = false;
};

}  // namespace opconform::oracle::ball
