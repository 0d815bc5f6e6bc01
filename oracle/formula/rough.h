// The operations on plain balls, a middle and a radius, for a first look at many results. They are several times as
// fast as those with anchors, but lose to cancellation, and most of them give up on NaN and the infinities.
#pragma once

#include <bit>

#include "oracle/formula/operations.h"

namespace opconform::oracle::ball {

template <typename RealType>
class RoughOperations {
 public:
  using Real = RealType;

  // Exact if the radius is 0, and unknown unless it is finite.
  struct Value {
    Real middle;
    Real radius;
  };

  static Value FromBall(const Ball<Real>& x) {
    if (IsDouble(x)) return {x.anchor, 0};
    return abs(Middle(x)) < kInfinity ? Value{Middle(x), Radius(x)} : kUnknown;
  }

  static Ball<Real> ToBall(const Value& x) {
    if (x.radius == 0) return x.middle != 0 && abs(x.middle) < kInfinity ? Normalized<Real>({0, x.middle}) : Special(x);
    return x.radius < kInfinity ? Ball<Real>{0, x.middle, x.radius} : Unknown<Real>();
  }

  static std::optional<double> Sign(const Value& x) {
    if (x.radius != 0 && !(abs(x.middle) >= x.radius && x.radius < kInfinity)) return std::nullopt;
    return static_cast<double>(x.middle > 0 ? 1 : x.middle < 0 ? -1 : x.middle);
  }

  // A doubt makes the value unknown.
  static bool TakeDoubt() { return false; }
  static Value Either(const Value& /*x*/, const Value& /*y*/) { return kUnknown; }

  // Each function's second term is the radius times a bound on its slope. The rarer ones take the long way.
  [[gnu::always_inline]] static Value Unary(Op op, const Value& x) {
    const auto [a, radius] = x;
    if (!(radius < kInfinity)) return kUnknown;
    switch (op) {
      case Op::kNegate:
        return {-a, radius};
      case Op::kIsNan:
      case Op::kIsInf:
        return Truth(op == Op::kIsNan ? std::isnan(a) : std::isinf(a));
      case Op::kSignBit:
        return radius == 0 || abs(a) >= radius ? Truth(signbit(a)) : kUnknown;
      case Op::kSqrt:
        if (a > radius) return Rounded(sqrt(a), radius / sqrt(a));
        break;
      case Op::kLog:
      case Op::kLog2:
        if (a < -radius) return {kNan, 0};
        // A power of two may have an exact logarithm.
        if (a > 2 * radius && std::bit_cast<uint64_t>(static_cast<double>(a)) << 12 != 0)
          return Computed(op == Op::kLog ? log(a) : std::log2(a), 3 * radius / a);
        break;
      case Op::kExp:
      case Op::kExpm1:
        if (op == Op::kExpm1 && a + radius < -50) return {-1, Epsilon<Real>()};
        if (radius < 0.5 && abs(a) < kExpRange<Real> && a != 0) {
          const Real value = op == Op::kExp ? exp(a) : Expm1(a);
          return Computed(value, 2 * radius * (op == Op::kExp ? value : value + 1 + Slack<Real>()));
        }
        break;
      case Op::kErfc:
        if (radius == 0 && a < 24 && a != 0 && a > -kInfinity) return Computed(std::erfc(a), 0);
        break;
      case Op::kSin:
      case Op::kCos:
      case Op::kAtan:
        if (a != 0) return Computed(op == Op::kSin ? sin(a) : op == Op::kCos ? cos(a) : atan(a), radius);
        break;
      default:
        break;
    }
    return InFull(op, x);
  }

  [[gnu::always_inline]] static Value Binary(Op op, const Value& x, const Value& y) {
    const auto [a, a_radius] = x;
    const auto [b, b_radius] = y;
    switch (op) {
      case Op::kAdd:
        return Rounded(a + b, a_radius + b_radius);
      case Op::kMultiply:
        return Rounded(a * b, abs(a) * b_radius + a_radius * (abs(b) + b_radius));
      case Op::kDivide:
        return abs(b) > b_radius ? Rounded(a / b, (a_radius + abs(a / b) * b_radius) / (abs(b) - b_radius)) : kUnknown;
      case Op::kLess:
      case Op::kEqual:
        if (a_radius + b_radius != 0 && !(abs(a - b) > 2 * (a_radius + b_radius))) return kUnknown;
        return Truth(op == Op::kLess ? a < b : a == b);
      default:
        return FromScaled(Full().Binary(op, {ToBall(x)}, {ToBall(y)}));
    }
  }

 private:
  using Full = Operations<Real>;
  static constexpr Value kUnknown{0, kInfinity};

  static Ball<Real> Special(const Value& x) { return Exactly<Real>(static_cast<double>(x.middle)); }
  static Value FromScaled(const Scaled<Real>& x) { return FromBall(Unscaled(x)); }
  [[gnu::noinline]] static Value InFull(Op op, const Value& x) { return FromScaled(Full().Unary(op, {ToBall(x)})); }
  static Value Truth(bool holds) { return {static_cast<Real>(holds), 0}; }

  // The radius also covers the rounding of the middle, its own roundings, and underflow.
  static Value Rounded(Real middle, Real spread) {
    return {middle, spread + (abs(middle) + 4 * spread) * Epsilon<Real>() + Negligible<Real>()};
  }
  static Value Computed(Real middle, Real spread) { return Rounded(middle, spread + abs(middle) * Slack<Real>()); }
};

}  // namespace opconform::oracle::ball
