// Celu for float: x where x >= 0, and alpha * expm1(x / alpha) elsewhere.
//
// An error in x / alpha is magnified by up to 200, and the quotient can underflow where the result does not. Double
// lanes cure both, for every alpha: x / alpha = (n + f) * log(2) / 16, and with s = 2^(n / 16),
// expm1 = (s - 1) + s * (2^(f / 16) - 1).
#if defined(OPCONFORM_OPS_HOST_SIMD_CELU_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_CELU_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_CELU_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_CELU_INL_H
#endif

#include <algorithm>
#include <numbers>

#include "ops/host/simd/exp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

class CeluFunction {
 public:
  // Celu tends to the identity as alpha grows, and has got there long before 1e100.
  explicit CeluFunction(float alpha)
      : alpha_(std::clamp<double>(alpha, -1e100, 1e100)),
        scale_(16 * std::numbers::log2e / alpha_),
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
    const Vec<double> s = SixteenthPowerOfTwo<double>(rounded) * Splat(alpha_);
    return Fma(s * f, Horner(f, CeluConstants::kPolynomial), s - Splat(alpha_));
  }

  double alpha_;
  double scale_;
  double floor_;  // below this x, the result is -alpha or has overflowed
};

// The usual alpha, 1, has no quotient to go wrong. Float lanes will do, if the leading terms keep their rounding
// errors.
struct UnitCeluFunction {
  HWY_INLINE Vec<float> operator()(Vec<float> x) const {
    using E = ExpConstants<float>;
    const Vec<float> bounded = hn::Max(x, Splat(-20.0F));  // expm1 has long since rounded to -1
    const Vec<float> rounded = Fma(bounded, Splat(16 * std::numbers::log2e_v<float>), Splat(kRounder<float>));
    const Vec<float> n = rounded - Splat(kRounder<float>);
    const Vec<float> r_high = NegFma(n, Splat(E::kStepHigh), bounded);  // exact
    const Vec<float> r_low = NegFma(n, Splat(E::kStepLow), Lookup(E::kPowerError, As<int32_t>(rounded)));
    const Vec<float> r = r_high + r_low;

    // (s - 1) + s * r_high + s * rest
    const Vec<float> s = SixteenthPowerOfTwo<float>(rounded);
    const Vec<float> rest = Fma(r * r, Horner(r, E::kPolynomial), r_low);
    const Vec<float> step = s - Splat(1.0F);
    const Vec<float> high = Fma(s, r_high, step);
    const Vec<float> errors = Fma(s, r_high, step - high) + (s - (step + Splat(1.0F)));
    return hn::IfThenElse(x < Splat(0.0F), high + Fma(s, rest, errors), x);
  }
};

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
