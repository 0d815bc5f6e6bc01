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
#include "ops/host/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// log2(x) - excess, for a positive normal x.
template <typename T>
HWY_INLINE Vec<T> Log2OfNormal(Vec<T> x, Word<T> excess = 0) {
  using C = Log2Constants<T>;
  constexpr int kBits = kMantissaBits<T>;
  constexpr Word<T> kFirstZ = std::bit_cast<Word<T>>(T{1}) - (Word<T>{1} << (kBits - 5));

  const Words<T> above = hn::Sub(As<Word<T>>(x), Splat(kFirstZ));
  const Words<T> index = hn::ShiftRight<kBits - 4>(above);
  const Vec<T> k = hn::ConvertTo(hn::ScalableTag<T>(), hn::Sub(hn::ShiftRight<kBits>(above), Splat(excess)));
  const Vec<T> z = As<T>(hn::Add(hn::And(above, Splat((Word<T>{1} << kBits) - 1)), Splat(kFirstZ)));
  const Vec<T> r = Fma(z, Lookup(C::kInverse, index), Splat<T>(-1));

  const Vec<T> base = k + Lookup(C::kLogHigh, index);  // exact
  const Vec<T> high = Fma(r, Splat(C::kSlope), base);
  const Vec<T> high_error = Fma(r, Splat(C::kSlope), base - high);
  return high + Fma(r, Horner(r, C::kPolynomial), Lookup(C::kLogLow, index) + high_error);
}

template <typename T>
struct Log2Function {
  using Limits = std::numeric_limits<T>;

  HWY_INLINE Vec<T> operator()(Vec<T> x) const {
    const auto normal = hn::And(x >= Splat(Limits::min()), x <= Splat(Limits::max()));
    return HWY_LIKELY(hn::AllTrue(hn::ScalableTag<T>(), normal)) ? Log2OfNormal<T>(x) : General(x);
  }

  static HWY_INLINE Vec<T> General(Vec<T> x) {
    const Vec<T> zero = Splat<T>(0);
    const auto tiny = x < Splat(Limits::min());
    const Vec<T> magnitude = hn::Abs(x);
    const Vec<T> scaled = Log2OfNormal<T>(magnitude * Splat<T>(0x1p64), 64);
    Vec<T> y = hn::IfThenElse(tiny, scaled, Log2OfNormal<T>(magnitude));
    y = hn::IfThenElse(x == zero, Splat(-Limits::infinity()), y);
    y = hn::IfThenElse(x < zero, Splat(Limits::quiet_NaN()), y);
    return hn::IfThenElse(x <= Splat(Limits::max()), y, x + x);
  }
};

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
