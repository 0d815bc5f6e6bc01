// log2(x + iy) for doubles.
//
// The real part is log2(x^2 + y^2) / 2, with that sum kept to twice the precision. The angle comes from atan(t), where
// t is the smaller of |x| and |y| over the larger; that is fitted in sixteen pieces, and its leading terms keep their
// rounding errors. Where the squares would leave the range, or cancel against 1, the C library takes over.
#if defined(OPCONFORM_OPS_HOST_SIMD_COMPLEX_LOG2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_COMPLEX_LOG2_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_COMPLEX_LOG2_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_COMPLEX_LOG2_INL_H
#endif

#include <algorithm>
#include <complex>
#include <numbers>

#include "ops/host/simd/precise_log2-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// For a >= b >= 0. NaN where the method does not hold.
HWY_INLINE Vec<double> Log2OfModulus(Vec<double> a, Vec<double> b) {
  const Vec<double> p = a * a;
  const Vec<double> q = b * b;
  const Vec<double> square = p + q;
  const Vec<double> error = ((p - square) + q) + (Fma(a, a, hn::Neg(p)) + Fma(b, b, hn::Neg(q)));
  const auto [high, low] = PreciseLog2<double>(square);
  const Vec<double> y = (high + Fma(error / square, Splat(std::numbers::log2e), low)) * Splat(0.5);

  const auto in_range =
      hn::And(hn::And(a > Splat(0x1p-450), a < Splat(0x1p450)), hn::Or(b > Splat(0x1p-450), b == Splat(0.0)));
  // The sum is good to 2^-104, so this leaves 64 bits.
  const auto holds = hn::And(in_range, hn::Abs(square - Splat(1.0)) > Splat(0x1p-40));
  return hn::IfThenElse(holds, y, Splat(std::numeric_limits<double>::quiet_NaN()));
}

// quarters * pi / 2 + sign * atan(b / a), all over log(2).
HWY_INLINE Vec<double> AngleOverLn2(Vec<double> a, Vec<double> b, Vec<double> quarters, Vec<double> sign) {
  using C = AngleConstants;
  const Vec<double> inverse = Splat(1.0) / a;
  const Vec<double> t = b * inverse;
  const Vec<double> t_error = NegFma(t, a, b) * inverse;
  const Vec<double> rounded = Fma(t, Splat(1 / C::kStep), Splat(kRounder<double>));
  const Words<double> piece = As<int64_t>(rounded);
  const Vec<double> h = NegFma(rounded - Splat(kRounder<double>), Splat(C::kStep), t);  // exact

  enum Column { kValueHigh, kValueLow, kSlope, kPolynomial };
  static constexpr Table kTable(C::kValueHigh, C::kValueLow, C::kSlope, C::kPolynomial);
  const Row row(kTable, piece);
  const Vec<double> slope = row[kSlope];
  const Vec<double> rest = Fma(h, row.Horner(h, kPolynomial), Fma(t_error, slope, row[kValueLow]));
  const Vec<double> base = Fma(quarters, Splat(C::kQuarterHigh), sign * row[kValueHigh]);  // exact
  const Vec<double> high = Fma(sign * h, slope, base);
  const Vec<double> high_error = Fma(sign * h, slope, base - high);
  return high + Fma(sign, rest, Fma(quarters, Splat(C::kQuarterLow), high_error));
}

// Of one vector of numbers. Says whether the method held for all; a real part is NaN where it did not.
HWY_INLINE bool TryComplexLog2(const std::complex<double>* in, std::complex<double>* out) {
  const hn::ScalableTag<double> d;
  Vec<double> x;
  Vec<double> y;
  hn::LoadInterleaved2(d, reinterpret_cast<const double*>(in), x, y);
  const auto steep = hn::Abs(y) > hn::Abs(x);
  const auto left = x < Splat(0.0);
  const Vec<double> a = hn::Abs(hn::IfThenElse(steep, y, x));
  const Vec<double> b = hn::Abs(hn::IfThenElse(steep, x, y));
  const Vec<double> quarters = hn::IfThenElse(steep, Splat(1.0), hn::IfThenElseZero(left, Splat(2.0)));
  const Vec<double> sign = hn::IfThenElse(hn::Xor(steep, left), Splat(-1.0), Splat(1.0));
  const Vec<double> real = Log2OfModulus(a, b);
  hn::StoreInterleaved2(real, hn::CopySign(AngleOverLn2(a, b, quarters, sign), y), d, reinterpret_cast<double*>(out));
  return hn::AllFalse(d, hn::IsNaN(real));
}

inline void ComplexLog2(const std::complex<double>* in, std::complex<double>* out, size_t count) {
  constexpr size_t kWidth = kLanes<double>;
  std::complex<double> tail[kWidth];
  std::complex<double> results[kWidth];
  for (size_t i = 0; i < count; i += kWidth) {
    const size_t width = std::min(kWidth, count - i);
    if (width < kWidth) std::fill(std::copy_n(in + i, width, tail), tail + kWidth, 2);
    const bool held = TryComplexLog2(width < kWidth ? tail : in + i, results);
    // clog is good to a few ULP, near the unit circle too, so one size up is all but correctly rounded.
    for (size_t j = 0; !held && j < width; ++j) {
      if (!std::isnan(results[j].real())) continue;
      results[j] = std::log(std::complex<long double>(in[i + j])) * std::numbers::log2e_v<long double>;
    }
    width < kWidth ? std::copy_n(results, width, out + i) : std::copy_n(results, kWidth, out + i);
  }
}

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
