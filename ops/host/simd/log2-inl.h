// log2(x) for float and double.
//
// x = 2^k * z, with z in one of sixteen equal pieces of [1, 2). The table's inverse for that piece has five bits, so
// r = z * inverse - 1 is exact, and log2(x) = k - log2(inverse) + log2(1 + r). The first two terms add exactly. The
// third is rounded by itself, but is either in the result's binade, where the last sum is exact, or in a lower one. So
// the roundings come to at most 0.75 ULP.
#if defined(OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H
#endif

#include <bit>

#include "ops/host/simd/coefficients.h"
#include "ops/host/simd/half-inl.h"
#include "ops/host/simd/log2_table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

template <typename T>
HWY_INLINE Vec<T> Log2OfParts(Vec<T> k, Vec<T> z) {
  using C = Log2Constants<T>;
  const Words<T> piece = As<Word<T>>(hn::ShiftRight<kMantissaBits<T> - 4>(As<hwy::MakeUnsigned<T>>(z)));
  const Row row(kLog2Table<C>, piece);
  const Vec<T> r = Fma(z, row[kInverse], Splat<T>(-1));
  const Vec<T> rest = Fma(r, Horner(r, C::kPolynomial), row[kLogLow]);
  return (k + row[kLogHigh]) + Fma(r, Splat(C::kSlope), rest);
}

#if HWY_TARGET == HWY_AVX3
// These instructions split subnormals too, and give the right result for every special value.
template <typename T>
struct Log2Function {
  HWY_INLINE Vec<T> operator()(Vec<T> x) const {
    constexpr auto kPositiveOrNan = static_cast<_MM_MANTISSA_SIGN_ENUM>(3);
    // The unmasked forms start from an undefined vector, of which GCC warns.
    if constexpr (sizeof(T) == 4) {
      return Log2OfParts<T>({_mm512_maskz_getexp_ps(0xFFFF, x.raw)},
                            {_mm512_maskz_getmant_ps(0xFFFF, x.raw, _MM_MANT_NORM_1_2, kPositiveOrNan)});
    } else {
      return Log2OfParts<T>({_mm512_maskz_getexp_pd(0xFF, x.raw)},
                            {_mm512_maskz_getmant_pd(0xFF, x.raw, _MM_MANT_NORM_1_2, kPositiveOrNan)});
    }
  }
};

// Log2 is so quick that separate passes to widen and narrow would show.
template <typename Format>
struct HalfLog2Function {
  HWY_INLINE Halves operator()(Halves x) const { return Format::Narrow(Log2Function<float>()(Format::Widen(x))); }
};
#else
// log2(x) - excess, for a positive normal x.
template <typename T>
HWY_INLINE Vec<T> Log2OfNormal(Vec<T> x, Vec<T> excess) {
  constexpr T kWhole = Word<T>{1} << kMantissaBits<T>;  // its last bit is worth 1
  const Vec<T> exponent = As<T>(hn::ShiftRight<kMantissaBits<T>>(As<hwy::MakeUnsigned<T>>(x)));
  const Vec<T> offset = Splat<T>(kWhole + std::numeric_limits<T>::max_exponent - 1) + excess;
  return Log2OfParts<T>(hn::Or(exponent, Splat(kWhole)) - offset, Significand<T>(x));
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
#endif

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
