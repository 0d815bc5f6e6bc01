// log2(x) as a sum of two numbers, for those who compute on with it. Normal's stream depends on every bit of this.
//
// x = 2^k * z, with z within 1/32 of one of sixteen centres in [1, 2). The table's inverse of that centre has five
// bits, so r = z * inverse - 1 is exact, and log2(x) = k - log2(inverse) + log2(1 + r). The leading terms are added
// with their rounding error kept, so the sum rounds to within 0.57 ULP.
#if defined(OPCONFORM_OPS_HOST_SIMD_PRECISE_LOG2_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_PRECISE_LOG2_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_PRECISE_LOG2_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_PRECISE_LOG2_INL_H
#endif

#include <bit>

#include "ops/host/simd/coefficients.h"
#include "ops/host/simd/table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// x must be positive and normal.
template <typename T>
HWY_INLINE Sum<T> PreciseLog2(Vec<T> x) {
  using C = PreciseLog2Constants<T>;
  constexpr int kBits = kMantissaBits<T>;
  constexpr Word<T> kFirstZ = std::bit_cast<Word<T>>(T{1}) - (Word<T>{1} << (kBits - 5));

  const Words<T> above = hn::Sub(As<Word<T>>(x), Splat(kFirstZ));
  const Words<T> index = hn::ShiftRight<kBits - 4>(above);  // 16 * k + the centre's number
  const Vec<T> z = As<T>(hn::Add(hn::And(above, Splat((Word<T>{1} << kBits) - 1)), Splat(kFirstZ)));
  enum Column { kInverse, kLogHigh, kLogLow };
  static constexpr Table kTable(C::kInverse, C::kLogHigh, C::kLogLow);
  const Row row(kTable, index);
  const Vec<T> r = Fma(z, row[kInverse], Splat<T>(-1));

  // k - log2(inverse), to a precision at which this is exact
  const Vec<T> base = Fma(hn::ConvertTo(hn::ScalableTag<T>(), index), Splat<T>(0.0625), row[kLogHigh]);
  const Vec<T> high = Fma(r, Splat(C::kSlope), base);
  const Vec<T> high_error = Fma(r, Splat(C::kSlope), base - high);
  return {high, Fma(r, Horner(r, C::kPolynomial), row[kLogLow] + high_error)};
}

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
