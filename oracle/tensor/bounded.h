// Running error analysis: each value goes with a bound on what a library has lost by then.
//
// The values are computed with at least 11 more bits than the library's, by the same operations. So their own error
// is within the same bound divided by 2^11, which the unit of rounding makes up for.
#pragma once

#include "oracle/format.h"
#include "oracle/formula/operations.h"

namespace opconform::oracle {

// (value ± error) * exp(shift). The error is infinite if nothing can be said.
template <typename Real>
struct Bounded {
  Real value = 0;
  Real error = 0;
  Real shift = 0;  // nearly always zero

  bool IsZero() const { return value == 0 && error == 0; }
  bool HasDoubtfulSign() const { return error > 0 && !(std::abs(value) > error); }

  // In either direction, or flushed.
  Bounded PerhapsRounded(Format format) const {
    const auto size = static_cast<double>(std::abs(value) + error);
    if (!std::isfinite(value) || (error == 0 && Round(format, size) == size)) return *this;
    return {value, error + (size > MaxFinite(format) ? HUGE_VAL : size < MinNormal(format) ? size : Ulp(format, size))};
  }

  [[gnu::always_inline]] Bounded WithShift(Real other) const { return shift == other ? *this : Shifted(other); }

 private:
  [[gnu::noinline]] Bounded Shifted(Real other) const {
    if (IsZero() || !std::isfinite(value)) return {value, error, other};
    const Real factor = std::exp(shift - other);
    return {value * factor, std::isinf(error) ? error : error * factor, other};
  }
};

template <typename Real>
class BoundedArithmetic {
 public:
  using Value = Bounded<Real>;

  static constexpr Real kUnbounded = std::numeric_limits<Real>::infinity();
  // In units of rounding, each half an ULP. These are OpenCL's limits.
  static constexpr Real kDivision = 5;
  static constexpr Real kElementary = 6;  // sqrt, exp and log
  static constexpr Real kSpecial = 32;

  // Without a format it computes in integers. A rescaled value has no limits of range.
  BoundedArithmetic(std::optional<Format> working, bool rounds_to_nearest, bool is_rescaled)
      : is_float_(working == kFloat), is_rescaled_(is_rescaled) {
    if (!working) return;
    unit_ = std::ldexp(Real{1 + 0x1p-9}, (rounds_to_nearest ? 0 : 1) - working->precision);
    least_ = is_rescaled ? 0 : is_float_ ? MinNormal(kFloat) : Ulp(kDouble, 0);
    greatest_ = is_rescaled ? std::numeric_limits<Real>::max() : MaxFinite(*working);
    // Past this, the exponential of a difference from the maximum underflows.
    widest_gap_ = is_float_ ? 104 : 745;
  }

  Real unit() const { return unit_; }
  Real least() const { return least_; }
  Real greatest() const { return greatest_; }

  bool Holds(Real value) const {
    return unit_ == 0 || (is_float_ ? Real(static_cast<float>(value)) : Real(static_cast<double>(value))) == value;
  }

  Value Constant(Real value) const { return Holds(value) || std::isnan(value) ? Value{value} : Rounded(value, 0, 1); }

  [[gnu::always_inline]] Value Rounded(Real value, Real spread, Real roundings, Real shift = 0) const {
    return {value, spread + (std::abs(value) + spread) * unit_ * roundings + least_, shift};
  }

  // Every result of an operation on `a` and `b` goes through this.
  [[gnu::always_inline]] Value Limited(const Value& x, const Value& a, const Value& b) const {
    return x.shift == 0 && std::abs(x.value) + x.error <= greatest_ ? x : LimitedInFull(x, a, b);
  }

  [[gnu::always_inline]] Value Add(Value a, Value b) const {
    if (a.shift != b.shift) [[unlikely]] {
      const Real shift = a.IsZero() ? b.shift : b.IsZero() ? a.shift : std::max(a.shift, b.shift);
      a = a.WithShift(shift);
      b = b.WithShift(shift);
    }
    const Real sum = a.value + b.value;
    const Real spread = a.error + b.error;
    if (spread == 0 && sum - a.value == b.value && sum - b.value == a.value && IsKept(sum)) return {sum, 0, a.shift};
    return Rounded(sum, spread, 1, a.shift);
  }

  [[gnu::always_inline]] Value Multiply(const Value& a, const Value& b) const {
    const Real product = a.value * b.value;
    const Real spread = std::abs(a.value) * b.error + a.error * (std::abs(b.value) + b.error);
    if (spread == 0 && IsKept(product)) return {product, 0, product == 0 ? 0 : a.shift + b.shift};
    return Rounded(product, spread, 1, a.shift + b.shift);
  }

  [[gnu::always_inline]] Value Divide(const Value& a, const Value& b) const {
    const Real quotient = a.value / b.value;
    if (!(std::abs(b.value) > b.error)) return {quotient, kUnbounded};
    if (a.IsZero()) return {quotient};
    const Real spread = (a.error + std::abs(quotient) * b.error) / (std::abs(b.value) - b.error);
    return Rounded(quotient, spread, kDivision, a.shift - b.shift);
  }

  Value Sqrt(const Value& a) const {
    const Real root = std::sqrt(a.value);
    if (a.IsZero()) return {root};
    return Rounded(root, a.value > a.error ? a.error / root : std::sqrt(2 * a.error), kElementary);
  }

  // A library may subtract anything up to `top` first, and rounds the difference in up to three steps.
  Value Exp(const Value& a, Real top) const {
    if (std::isinf(a.value) && a.value < 0) return {0, a.error};
    const Real gap = std::min(std::max(std::abs(a.value), top - a.value), widest_gap_);
    const bool is_shifted = std::abs(a.value) >= kLeastShift && std::isfinite(a.value);
    const Real value = is_shifted ? 1 : std::exp(a.value);
    const Real growth = a.error < 0.5 ? a.error * (1 + a.error) : std::expm1(a.error);
    return Rounded(value, value * growth, kElementary + 3 * gap, is_shifted ? a.value : 0);
  }

  Value Log(const Value& a) const {
    const Real spread = a.value > a.error ? a.error / (a.value - a.error) : kUnbounded;
    return Rounded(std::log(a.value) + a.shift, spread, kElementary);
  }

  static Value Compare(Op op, const Value& a, const Value& b) {
    const Real spread = a.error + b.error;
    const Real holds = op == Op::kLess ? a.value < b.value : a.value == b.value;
    return {holds, std::isinf(spread) ? kUnbounded : Real(spread > 0 && std::abs(a.value - b.value) <= spread)};
  }

  static Value Select(const Value& condition, const Value& yes, const Value& no) {
    Value chosen = condition.value != 0 ? yes : no;
    if (!condition.HasDoubtfulSign()) return chosen;
    const Value other = (condition.value != 0 ? no : yes).WithShift(chosen.shift);
    const Real reach = std::abs(other.value - chosen.value) + other.error;
    chosen.error = std::isnan(reach) || std::isinf(condition.error) ? kUnbounded : std::max(chosen.error, reach);
    return chosen;
  }

  // Any other operation, by the balls of the element-wise oracle. It has one operand if `b` is null.
  Value Other(Op op, const Value& a, const Value* b) const {
    using Operations = ball::Operations<Real>;
    const auto apply = [&](bool with_errors) {
      const auto ball_of = [&](const Value& x) {
        const auto anchor = static_cast<double>(x.value);
        if (!std::isfinite(anchor)) return Operations::FromBall({anchor});
        return Operations::FromBall({anchor, x.value - anchor, with_errors ? x.error : 0});
      };
      Operations operations;
      return Operations::ToBall(b == nullptr ? operations.Unary(op, ball_of(a))
                                             : operations.Binary(op, ball_of(a), ball_of(*b)));
    };
    const ball::Ball<Real> exact = apply(false);
    const Real value = ball::Middle(exact);
    const Real errors = a.error + (b == nullptr ? 0 : b->error);
    const ball::Ball<Real> wide = errors == 0 ? exact : apply(true);
    if (ball::IsUnknown(wide) || std::isinf(errors)) return {value, kUnbounded};
    const Real spread = std::abs(ball::Middle(wide) - value) + wide.margin;
    const bool is_whole = op <= Op::kFloor && op != Op::kPow;
    return is_whole ? Value{value, spread} : Rounded(value, spread, kSpecial);
  }

 private:
  static constexpr Real kLeastShift = 200;

  [[gnu::noinline]] Value LimitedInFull(Value x, const Value& a, const Value& b) const {
    if (x.shift != 0 && (!is_rescaled_ || std::abs(x.shift) < kLeastShift)) {
      x = x.WithShift(0);
      x.error += least_;
    }
    if (std::abs(x.value) + x.error <= greatest_) return x;
    const bool is_new_nan = std::isnan(x.value) && !std::isnan(a.value) && !std::isnan(b.value);
    const bool is_exact = !std::isfinite(a.value) || !std::isfinite(b.value) || (std::isinf(x.value) && b.IsZero());
    const auto is_unsure = [&](const Value& operand) {
      return std::isinf(operand.error) || (!std::isnan(x.value) && operand.HasDoubtfulSign());
    };
    return {x.value, is_exact && !is_new_nan && !is_unsure(a) && !is_unsure(b) ? 0 : kUnbounded};
  }

  // Whether a library has it exactly.
  bool IsKept(Real value) const { return Holds(value) && (value == 0 || std::abs(value) >= least_); }

  bool is_float_;
  bool is_rescaled_;
  Real unit_ = 0;
  Real least_ = 0;
  Real greatest_ = std::ldexp(Real{1}, std::numeric_limits<Real>::digits) - 1;  // for integers, which stay exact
  Real widest_gap_ = 0;
};

}  // namespace opconform::oracle
