// erfc(x) for float and double.
//
// With a = |x|, erfc(a) = exp(L(a) - a^2), where L is smooth and is fitted in sixteen pieces. The exponent is in the
// hundreds, yet must be right to a fraction of an ULP of 1. So its large terms are kept on a grid where they add
// exactly, and a^2 comes off in one fused step after the range reduction. A negative x gives 2 - erfc(a).
#if defined(OPCONFORM_OPS_HOST_SIMD_ERFC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_ERFC_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_ERFC_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_ERFC_INL_H
#endif

#include <numbers>

#include "ops/host/simd/exp-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// For numbers in the first kPieces pieces.
template <typename T, size_t kPieces>
struct ErfcOfPieces {
  using C = ErfcConstants<T>;
  using E = ExpConstants<T>;
  enum Column { kValueHigh, kValueLow, kSlope, kPolynomial };
  static constexpr Table kTable{C::kValueHigh, C::kValueLow, C::kSlope, C::kPolynomial};
  // Where the result may be subnormal, all is scaled up so that only the last step can underflow.
  static constexpr int kBias = kPieces > 8 ? 64 : 0;
  static constexpr T kFactor = kBias > 0 ? 0x1p64 : 1;

  // L(a) = log(erfc(a)) + a^2. The high part is a multiple of E::kGrid.
  static HWY_INLINE Sum<T> SmoothPart(Vec<T> a) {
    // Rounding a + 2 to three significant bits gives both the piece and its centre.
    constexpr int kShift = kMantissaBits<T> - 2;
    const Words<T> bits = hn::Add(As<Word<T>>(a + Splat<T>(2)), Splat(Word<T>{1} << (kShift - 1)));
    const Words<T> piece = hn::ShiftRight<kShift>(bits);
    const Vec<T> t = a - (As<T>(hn::ShiftLeft<kShift>(piece)) - Splat<T>(2));

    const Row<T, std::size(kTable.columns), kPieces> row(kTable, piece);
    const Vec<T> curve =
        sizeof(T) == 4 ? row.Horner(t, kPolynomial) : Fma(row.HornerInFours(t, kPolynomial + 1), t, row[kPolynomial]);
    const Vec<T> slope = row[kSlope];
    const Vec<T> to_grid = Splat(kRounder<T> * E::kGrid);
    const Vec<T> drop = NegFma(slope, t, to_grid) - to_grid;
    return {row[kValueHigh] - drop, Fma(curve, t, Fma(slope, t, drop) + row[kValueLow])};
  }

  HWY_INLINE Vec<T> operator()(Vec<T> x) const {
    const Vec<T> a = hn::Abs(x);
    const auto [high, low] = SmoothPart(a);

    // The exponent is n * log(2) / 16 + r.
    const Vec<T> rounded = Fma(NegFma(a, a, high) + low, Splat(16 * std::numbers::log2e_v<T>), Splat(kRounder<T>));
    const Vec<T> n = rounded - Splat(kRounder<T>);
    const Vec<T> r = NegFma(a, a, NegFma(n, Splat(E::kStepHigh), high)) + NegFma(n, Splat(E::kStepLow), low);
    const Power<T> power = SixteenthPowerOfTwo<T, kBias>(rounded);
    const Vec<T> growth = r + Fma(r * r, Horner(r, E::kPolynomial), power.error);

    // base + scale * (1 + growth)
    const Vec<T> scale = hn::CopySignToAbs(power.value, x);
    const Vec<T> base = Splat(kFactor) - hn::CopySignToAbs(Splat(kFactor), x);
    const Vec<T> sum = base + scale;
    const Vec<T> y = sum + Fma(scale, growth, (base - sum) + scale);
    return kBias == 0 ? y : y * Splat<T>(1 / kFactor);
  }
};

template <typename T>
struct ErfcFunction {
#if HWY_TARGET == HWY_AVX2
  // The ninth piece starts at 5.5, less what a + 2 may round up by.
  struct Shortcut : ErfcOfPieces<T, 8> {
    static HWY_INLINE bool Covers(const T* x) {
      using Bits = hwy::MakeUnsigned<T>;
      return AllWithin<kLanes<T>>(x, Bits{0}, std::bit_cast<Bits>(T{5.49}), hwy::LimitsMax<Bits>() >> 1);
    }
  };
#endif

  HWY_INLINE Vec<T> operator()(Vec<T> x) const {
    const Vec<T> limit = Splat(ErfcConstants<T>::kLimit);
    const Vec<T> y = ErfcOfPieces<T, 16>()(hn::IfThenElse(hn::Abs(x) < limit, x, hn::CopySignToAbs(limit, x)));
    return hn::IfThenElse(hn::IsNaN(x), x + x, y);
  }
};

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
