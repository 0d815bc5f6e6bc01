// Reductions of bounded values. Each takes the terms in turn, and its bound holds for any order.
#pragma once

#include <bit>

#include "oracle/tensor/bounded.h"
#include "oracle/tensor_formula.h"

namespace opconform::oracle {

// Any order of n terms loses at most (n - 1) u S, where S is the sum of their sizes (Jeannerod and Rump, 2013). Zeros
// add no rounding, so they do not count, and whole numbers lose nothing while S fits the significand. Eight more
// roundings allow for scaling the terms or the result.
template <typename Real>
class BoundedSum {
 public:
  using Value = Bounded<Real>;

  BoundedSum(Op op, const BoundedArithmetic<Real>& arithmetic, TensorFormula::Freedom freedom)
      : is_mean_(op == Op::kMean), arithmetic_(&arithmetic), freedom_(freedom) {}

  [[gnu::always_inline]] void Add(Value term) {
    ++count_;
    if (term.IsZero()) return;
    if (term.shift != sum_.shift) [[unlikely]] {
      if (nonzero_ == 0 || term.shift > sum_.shift) {
        size_ = Value{size_, 0, sum_.shift}.WithShift(term.shift).value;
        sum_ = sum_.WithShift(term.shift);
      }
      term = term.WithShift(sum_.shift);
    }
    ++nonzero_;
    sum_.value += term.value;
    sum_.error += std::isinf(term.value) ? BoundedArithmetic<Real>::kUnbounded : term.error;
    size_ += std::abs(term.value);
    if (is_whole_) is_whole_ = std::abs(term.value) < 0x1p62 && term.value == Real(static_cast<int64_t>(term.value));
  }

  // Compensated summation makes NaN of an infinite term, so only a NaN among finite terms settles the result.
  Value Result() const {
    const BoundedArithmetic<Real>& arithmetic = *arithmetic_;
    const Real divisor = is_mean_ ? count_ : 1;
    const Real value = sum_.value / divisor;
    if (std::isnan(size_) && sum_.error < arithmetic.kUnbounded) return {value};
    if (!(size_ + sum_.error <= arithmetic.greatest()) || divisor == 0) return {value, arithmetic.kUnbounded};
    const bool is_scaled = freedom_.is_scaled && !is_mean_;
    const bool is_exact = (nonzero_ <= 1 || (is_whole_ && size_ * arithmetic.unit() <= 1)) && sum_.error == 0 &&
                          !is_scaled && !freedom_.is_running && std::has_single_bit(static_cast<uint64_t>(divisor));
    if (nonzero_ == 0 || (is_exact && !(std::abs(value) < arithmetic.least()))) return {value, 0, sum_.shift};
    const Real roundings = (freedom_.is_running ? count_ : nonzero_) + 8;
    const Real error = sum_.error + roundings * arithmetic.unit() * (size_ + sum_.error);
    return {value, error / divisor + roundings * arithmetic.least(), sum_.shift};
  }

 private:
  bool is_mean_;
  const BoundedArithmetic<Real>* arithmetic_;
  TensorFormula::Freedom freedom_;
  Value sum_;
  Real size_ = 0;
  int64_t count_ = 0;
  int64_t nonzero_ = 0;
  bool is_whole_ = true;
};

// Relative errors add. Nothing is said if the factors above 1 overflow together, or those below 1 underflow.
template <typename Real>
class BoundedProduct {
 public:
  using Value = Bounded<Real>;

  explicit BoundedProduct(const BoundedArithmetic<Real>& arithmetic) : arithmetic_(&arithmetic) {}

  void Add(Value factor) {
    factor = factor.WithShift(0);
    const Real size = std::abs(factor.value);
    product_ *= factor.value;
    if (factor.IsZero() || (size == 1 && factor.error == 0)) return;
    (size < 1 ? below_ : above_) *= size;
    relative_ += factor.error / size + arithmetic_->unit();
  }

  Value Result() const {
    const BoundedArithmetic<Real>& arithmetic = *arithmetic_;
    const Real growth = relative_ == 0 ? 0 : std::expm1(relative_ + 8 * arithmetic.unit());
    const bool underflows = below_ * arithmetic.unit() < arithmetic.least();
    if (!(above_ * (1 + growth) <= arithmetic.greatest()) || underflows) return {product_, arithmetic.kUnbounded};
    return {product_, std::abs(product_) * growth};
  }

 private:
  const BoundedArithmetic<Real>* arithmetic_;
  Real product_ = 1;
  Real above_ = 1;
  Real below_ = 1;
  Real relative_ = 0;
};

// The greatest or least value, or its position. No page says what a NaN does to either.
template <typename Real>
class BoundedExtreme {
 public:
  using Value = Bounded<Real>;

  // `chosen` is the position that the library gives, if that is known.
  BoundedExtreme(Op op, std::optional<double> chosen)
      : sign_(op == Op::kGreatest || op == Op::kArgMax ? 1 : -1), is_position_(op >= Op::kArgMax), chosen_(chosen) {}

  void Add(Value term) {
    term = term.WithShift(0);
    const Real value = sign_ * term.value;
    const Real highest = value + term.error;
    is_unbounded_ |= std::isnan(value) || std::isinf(term.error);
    if (chosen_ == count_) at_chosen_ = highest;
    low_ = std::max(low_, value - term.error);
    second_high_ = std::max(second_high_, std::min(high_, highest));
    high_ = std::max(high_, highest);
    if (value > best_) {
      best_ = value;
      position_ = count_;
    }
    ++count_;
  }

  Value Result() const {
    const Real value = is_position_ ? position_ : sign_ * best_;
    if (is_unbounded_ || count_ == 0) return {value, kInfinity};
    if (!is_position_) return {value, std::isinf(best_) ? 0 : std::max(high_ - best_, best_ - low_)};
    if (!chosen_) return {value, count_ > 1 && second_high_ >= low_ ? kInfinity : 0};
    return {value, at_chosen_ >= low_ ? std::abs(*chosen_ - value) : 0};
  }

 private:
  static constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

  Real sign_;
  bool is_position_;
  std::optional<double> chosen_;
  Real best_ = -kInfinity;
  Real low_ = -kInfinity;  // the greatest value is between these two
  Real high_ = -kInfinity;
  Real second_high_ = -kInfinity;
  Real at_chosen_ = std::numeric_limits<Real>::quiet_NaN();
  int64_t position_ = 0;
  int64_t count_ = 0;
  bool is_unbounded_ = false;
};

}  // namespace opconform::oracle
