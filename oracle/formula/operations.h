// Each operation of a program, on values that are already known.
#pragma once

#include <bit>
#include <utility>
#include <vector>

#include "oracle/formula/cost.h"
#include "oracle/formula/scaled.h"
#include "oracle/work_budget.h"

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
    if constexpr (!std::is_floating_point_v<Real>) {
      if (op >= Op::kExp) return Remembered(op, x);
    }
    return Computed(op, x);
  }

  [[gnu::noinline]] Value Binary(Op op, const Value& x, const Value& y) {
    WorkBudget::Spend(StepsOf<Real>(op));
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
      case Op::kBitAnd:
      case Op::kFloorDivide:
      case Op::kGcd:
        return {OnWholeNumbers(op, Unscaled(x), Unscaled(y))};
      default:
        return Compare(op, x, y);
    }
  }

 private:
  // The parts of a complex value, and the other answers that an element may have, mostly share their operands. In many
  // digits it pays to keep the latest values of the functions.
  Value Remembered(Op op, const Value& x) {
    struct Entry {
      Op op = Op::kConstant;
      Value operand;
      Value result;
    };
    thread_local std::vector<Entry> latest(16);
    thread_local size_t next = 0;
    const auto is_same = [](const Ball<Real>& a, const Ball<Real>& b) {
      return std::bit_cast<uint64_t>(a.anchor) == std::bit_cast<uint64_t>(b.anchor) && a.rest == b.rest &&
             a.margin == b.margin;
    };
    WorkBudget::Spend(StepsOf<Real>(Op::kAdd));
    for (const Entry& entry : latest) {
      if (entry.op == op && is_same(entry.operand.factor, x.factor) && is_same(entry.operand.exponent, x.exponent))
        return entry.result;
    }
    const Value result = Computed(op, x);
    latest[next++ % latest.size()] = {op, x, result};
    return result;
  }

  Value Computed(Op op, const Value& x) {
    WorkBudget::Spend(StepsOf<Real>(op));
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

  // NaN unless both are whole. A narrow ball that holds a whole number stands for it, since a product of 64-bit
  // integers has a margin. Below 2^100, an anchor and a rest in double hold any result.
  Ball<Real> OnWholeNumbers(Op op, const Ball<Real>& x, const Ball<Real>& y) {
    using Integer = __int128_t;
    std::array<Integer, 2> operands{};
    for (const size_t i : {0U, 1U}) {
      const Ball<Real>& z = i == 0 ? x : y;
      if (!std::isfinite(z.anchor)) return Exactly<Real>(kNan);
      if (!(z.margin < 0x1p-10 && abs(z.anchor) < 0x1p100 && abs(z.rest) < 0x1p52)) return Unknown<Real>();
      const double whole = std::round(z.anchor);
      const Real rest = (z.anchor - whole) + z.rest;
      const double step = std::round(static_cast<double>(rest));
      if (abs(rest - step) > z.margin) return Exactly<Real>(kNan);
      was_in_doubt_ |= z.margin > 0;
      operands[i] = static_cast<Integer>(whole) + static_cast<Integer>(step);
    }
    auto [a, b] = operands;
    if (op == Op::kBitAnd) a &= b;
    if (op == Op::kFloorDivide) {
      if (b == 0) return Exactly<Real>(kNan);
      a = a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    }
    if (op == Op::kGcd) {
      while (b != 0) a = std::exchange(b, a % b);
      a = a < 0 ? -a : a;
    }
    const auto anchor = static_cast<double>(a);
    return {anchor, Real(static_cast<double>(a - static_cast<Integer>(anchor)))};
  }

  bool was_in_doubt_ = false;
};

}  // namespace opconform::oracle::ball
