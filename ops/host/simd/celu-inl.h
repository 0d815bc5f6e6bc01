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

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
