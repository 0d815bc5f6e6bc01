// log2(x) for float and double.
//
// x = 2^k * z, with z within a factor of sqrt(2) of 1. With s = (z - 1) / (z + 1), log2(z) is an odd series in s whose
// first term is 99% of it, so only the error of s needs a correction. log2(z) is rounded by itself, but is either the
// result or in a lower binade. So the last two roundings come to at most 0.75 ULP, and all else to under 0.06.
#if defined(OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H
#endif

#include <bit>
#include <numbers>

#include "ops/host/simd/coefficients.h"
#include "ops/host/simd/half-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// The bits above the mantissa, as a signed number.
template <typename T>
HWY_INLINE Vec<T> ExponentField(Vec<hwy::MakeUnsigned<T>> bits) {
  if constexpr (sizeof(T) == 4) {
    return hn::ConvertTo(hn::ScalableTag<T>(), hn::ShiftRight<kMantissaBits<T>>(As<Word<T>>(bits)));
  } else {  // AVX2 has neither that shift nor that conversion
    const Vec<T> offset = Splat<T>(0x1p52 + 0x800);
    return hn::Xor(As<T>(hn::ShiftRight<kMantissaBits<T>>(bits)), offset) - offset;
  }
}

// log2(x) - excess, for a positive normal x.
template <typename T>
HWY_INLINE Vec<T> Log2OfNormal(Vec<T> x, Vec<T> excess) {
  using C = Log2Constants<T>;
  using Bits = hwy::MakeUnsigned<T>;
  // Rounded up, so that |log2(z)| is under 1/2.
  constexpr T kRoot = std::numbers::sqrt2_v<T>;
  constexpr Bits kFirstZ = std::bit_cast<Bits>(kRoot / 2) + (kRoot < std::numbers::sqrt2_v<long double> ? 1 : 0);
  const Vec<Bits> above = hn::Sub(As<Bits>(x), Splat(kFirstZ));
  const Vec<T> z = As<T>(hn::Add(hn::And(above, Splat((Bits{1} << kMantissaBits<T>)-1)), Splat(kFirstZ)));
  const Vec<T> k = ExponentField<T>(above) - excess;

  const Vec<T> r = z - Splat<T>(1);
  const Vec<T> s = r / (z + Splat<T>(1));
  // What the division left of r adds remainder / (1 + s) / log(2) to the result.
  const Vec<T> remainder = NegFma(s, r, NegFma(s, Splat<T>(2), r));
  const Vec<T> correction = remainder * Splat(std::numbers::log2e_v<T>);
  return k + Fma(s, Splat(C::kSlope), Fma(s, Horner(s * s, C::kPolynomial) - correction, correction));
}

template <typename T>
struct Log2Function {
  using Limits = std::numeric_limits<T>;

  struct Shortcut {
    static HWY_INLINE bool Covers(const T* x) {
      using Bits = hwy::MakeUnsigned<T>;
      return AllWithin<kLanes<T>>(x, std::bit_cast<Bits>(Limits::min()), std::bit_cast<Bits>(Limits::max()));
    }
    HWY_INLINE Vec<T> operator()(Vec<T> x) const { return Log2OfNormal<T>(x, Splat<T>(0)); }
  };

  HWY_INLINE Vec<T> operator()(Vec<T> x) const {
    const Vec<T> zero = Splat<T>(0);
    const auto tiny = x < Splat(Limits::min());
    const Vec<T> excess = hn::IfThenElseZero(tiny, Splat<T>(64));
    Vec<T> y = Log2OfNormal<T>(hn::IfThenElse(tiny, x * Splat<T>(0x1p64), x), excess);
    y = hn::IfThenElse(x == zero, Splat(-Limits::infinity()), y);
    y = hn::IfThenElse(x < zero, Splat(-Limits::quiet_NaN()), y);
    return hn::IfThenElse(x <= Splat(Limits::max()), y, x + x);
  }
};

template <typename Format>
struct HalfLog2Function {
  struct Shortcut {
    static HWY_INLINE bool Covers(const uint16_t* x) {
      return AllWithin<kLanes<float>>(x, Format::kFirstNormalFloat, Format::kLargest);
    }
    HWY_INLINE Halves operator()(Halves x) const {
      return Format::NarrowNumber(Log2Function<float>::Shortcut()(Format::Widen(x)));
    }
  };

  HWY_INLINE Halves operator()(Halves x) const { return Format::Narrow(Log2Function<float>()(Format::Widen(x))); }
};

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
