// log2(x) for float and double.
//
// x = 2^k * z, with z within 1/32 of one of sixteen centres in [1, 2). The table's inverse of that centre has five
// bits, so r = z * inverse - 1 is exact, and log2(x) = k - log2(inverse) + log2(1 + r). The leading terms are added
// with their rounding error kept, which leaves little more than the last rounding.
#if defined(OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_LOG2_INL_H
#endif

#include <bit>

#include "ops/host/simd/coefficients.h"
#include "ops/host/simd/half-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// log2(x) - excess, for a positive normal x.
template <typename T>
HWY_INLINE Vec<T> Log2OfNormal(Vec<T> x, Words<T> excess) {
  using C = Log2Constants<T>;
  constexpr int kBits = kMantissaBits<T>;
  constexpr Word<T> kFirstZ = std::bit_cast<Word<T>>(T{1}) - (Word<T>{1} << (kBits - 5));

  const Words<T> above = hn::Sub(As<Word<T>>(x), Splat(kFirstZ));
  // 16 * k + the centre's number
  const Words<T> index = hn::Sub(hn::ShiftRight<kBits - 4>(above), hn::ShiftLeft<4>(excess));
  const Vec<T> z = As<T>(hn::Add(hn::And(above, Splat((Word<T>{1} << kBits) - 1)), Splat(kFirstZ)));
  const Vec<T> r = Fma(z, Lookup(C::kInverse, index), Splat<T>(-1));

  // k - log2(inverse), to a precision at which this is exact
  const Vec<T> base = Fma(hn::ConvertTo(hn::ScalableTag<T>(), index), Splat<T>(0.0625), Lookup(C::kLogHigh, index));
  const Vec<T> high = Fma(r, Splat(C::kSlope), base);
  const Vec<T> high_error = Fma(r, Splat(C::kSlope), base - high);
  return high + Fma(r, Horner(r, C::kPolynomial), Lookup(C::kLogLow, index) + high_error);
}

// Whether a step's worth of numbers, read as unsigned bits, all lie in [first, last].
template <size_t kWidth, typename Bits>
HWY_INLINE bool AllWithin(const void* numbers, Bits first, Bits last) {
  const hn::CappedTag<Bits, kChains * kWidth> d;
  auto farthest = hn::Zero(d);
#pragma GCC unroll 4
  for (size_t i = 0; i < kChains * kWidth; i += hn::MaxLanes(d)) {
    farthest = hn::Max(
        farthest, hn::Sub(LoadBytes(d, static_cast<const std::byte*>(numbers) + i * sizeof(Bits)), hn::Set(d, first)));
  }
  return hn::AllFalse(d, hn::Gt(farthest, hn::Set(d, static_cast<Bits>(last - first))));
}

template <typename T>
struct Log2Function {
  using Limits = std::numeric_limits<T>;

  struct Shortcut {
    static HWY_INLINE bool Covers(const T* x) {
      using Bits = hwy::MakeUnsigned<T>;
      return AllWithin<kLanes<T>>(x, std::bit_cast<Bits>(Limits::min()), std::bit_cast<Bits>(Limits::max()));
    }
    HWY_INLINE Vec<T> operator()(Vec<T> x) const { return Log2OfNormal<T>(x, Splat<Word<T>>(0)); }
  };

  HWY_INLINE Vec<T> operator()(Vec<T> x) const {
    const Vec<T> zero = Splat<T>(0);
    const auto tiny = x < Splat(Limits::min());
    const Words<T> excess = hn::IfThenElseZero(hn::RebindMask(hn::ScalableTag<Word<T>>(), tiny), Splat<Word<T>>(64));
    Vec<T> y = Log2OfNormal<T>(hn::IfThenElse(tiny, x * Splat<T>(0x1p64), x), excess);
    y = hn::IfThenElse(x == zero, Splat(-Limits::infinity()), y);
    y = hn::IfThenElse(x < zero, Splat(Limits::quiet_NaN()), y);
    return hn::IfThenElse(x <= Splat(Limits::max()), y, x + x);
  }
};

// The same in a 16-bit format. Log2 is so quick that separate passes to widen and narrow would show.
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
