// Celu for float: x where x >= 0, and alpha * expm1(x / alpha) elsewhere.
#if defined(OPCONFORM_OPS_HOST_SIMD_CELU_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_CELU_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_CELU_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_CELU_INL_H
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <numbers>

#include "ops/host/simd/coefficients.h"
#include "ops/host/simd/table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// For any alpha. An error in x / alpha is magnified by up to 200, and the quotient can underflow where the result does
// not. Double lanes cure both: x / alpha = (n + f) * log(2), and with s = 2^n, expm1 = (s - 1) + s * (2^f - 1).
class WideCeluFunction {
 public:
  // Celu tends to the identity as alpha grows, and has got there long before 1e100.
  explicit WideCeluFunction(float alpha)
      : alpha_(std::clamp<double>(alpha, -1e100, 1e100)),
        scale_(std::numbers::log2e / alpha_),
        floor_(-256 * std::abs(alpha_)) {}

  using Floats = hn::Rebind<float, hn::ScalableTag<double>>;

  HWY_INLINE hn::Vec<Floats> operator()(hn::Vec<Floats> x) const {
    const auto y = hn::DemoteTo(Floats(), Negative(hn::PromoteTo(hn::ScalableTag<double>(), x)));
    return hn::IfThenElse(x < hn::Zero(Floats()), y, x);
  }

 private:
  // Garbage for a positive x.
  HWY_INLINE Vec<double> Negative(Vec<double> unbounded) const {
    const Vec<double> x = hn::Max(unbounded, Splat(floor_));
    const Vec<double> rounded = Fma(x, Splat(scale_), Splat(kRounder<double>));
    const Vec<double> f = Fma(x, Splat(scale_), Splat(kRounder<double>) - rounded);
    const Vec<double> s =
        As<double>(hn::Add(As<int64_t>(Splat(alpha_)), hn::ShiftLeft<kMantissaBits<double>>(As<int64_t>(rounded))));
    return Fma(s * f, Horner(f, CeluConstants<double>::kPolynomial), s - Splat(alpha_));
  }

  double alpha_;
  double scale_;
  double floor_;  // below this x, the result is -alpha or has overflowed
};

// Float lanes will do for a positive alpha of ordinary size, if no quotient is formed. x = n * step + r, where
// step = alpha * log(2) / 16, and the result is (s * alpha - alpha) + s * alpha * expm1(r / alpha). The second term is
// rounded by itself, but is smaller than the result, so the roundings come to at most 0.75 ULP.
class CeluFunction {
  using C = CeluConstants<float>;

 public:
  static bool Covers(float alpha) { return alpha >= 0x1p-20F && alpha <= 0x1p20F; }

  explicit CeluFunction(float alpha) : alpha_(alpha) {
    const double inverse = 1.0 / alpha;
    const double step = alpha * (std::numbers::ln2 / 16);
    scale_ = static_cast<float>(16 * std::numbers::log2e * inverse);
    // A little short, so that |r| never exceeds |x| and is exact.
    step_high_ = static_cast<float>(step * (1 - 0x1p-22));
    step_low_ = static_cast<float>(step - step_high_);
    double power = inverse;
    for (size_t i = 0; i < std::size(polynomial_); ++i, power *= inverse)
      polynomial_[i] = static_cast<float>(C::kPolynomial[i] * power);
    for (size_t i = 0; i < std::size(power_errors_); ++i) power_errors_[i] = C::kPowerError[i] * alpha;
  }

  HWY_INLINE Vec<float> operator()(Vec<float> x) const {
    const Vec<float> alpha = Splat(alpha_);
    const Vec<float> bounded = hn::Max(x, Splat(-20 * alpha_));  // expm1 has long since rounded to -1
    const Vec<float> rounded = Fma(bounded, Splat(scale_), Splat(kRounder<float>));
    const Vec<float> n = rounded - Splat(kRounder<float>);
    const Vec<float> r_high = NegFma(n, Splat(step_high_), bounded);
    const Vec<float> r_low = NegFma(n, Splat(step_low_), Lookup(power_errors_, As<int32_t>(rounded)));
    const Vec<float> r = r_high + r_low;
    const Vec<float> rest = Fma(r * r, Horner(r, polynomial_), r_low);

    const Vec<float> s = SixteenthPowerOfTwo(As<int32_t>(rounded));
    const Vec<float> base = s * alpha - alpha;
    const Vec<float> base_error = Fma(s, alpha, Splat(-alpha_) - base);
    return hn::IfThenElse(x < Splat(0.0F), base + Fma(s, r_high, Fma(s, rest, base_error)), x);
  }

 private:
  // 2^(n / 16), for the n in the low bits.
  static HWY_INLINE Vec<float> SixteenthPowerOfTwo(Words<float> n) {
    // Shifting n into the exponent drags its four index bits into the mantissa, so the table has those taken off.
    constexpr int kShift = kMantissaBits<float> - 4;
    alignas(64) static constexpr auto kPowers = [] {
      std::array<float, 16> powers{};
      for (int i = 0; i < 16; ++i)
        powers[i] = std::bit_cast<float>(std::bit_cast<int32_t>(C::kPower[i]) - (i << kShift));
      return powers;
    }();
    return As<float>(hn::Add(As<int32_t>(Lookup(kPowers.data(), n)), hn::ShiftLeft<kShift>(n)));
  }

  alignas(64) float power_errors_[16];
  float polynomial_[std::size(C::kPolynomial)];
  float alpha_;
  float scale_;
  float step_high_;
  float step_low_;
};

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
