// The table step of the exponential, which Celu and Erfc share.
#if defined(OPCONFORM_OPS_HOST_SIMD_EXP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_EXP_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_EXP_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_EXP_INL_H
#endif

#include <bit>

#include "ops/host/simd/coefficients.h"
#include "ops/host/simd/table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// 2^(n / 16) * 2^kBias = value * (1 + error)
template <typename T>
struct Power {
  Vec<T> value;
  Vec<T> error;
};

// `rounded` is n + kRounder. The value must be a normal number.
template <typename T, int kBias = 0>
HWY_INLINE Power<T> SixteenthPowerOfTwo(Vec<T> rounded) {
  // Shifting n into the exponent drags its four index bits into the mantissa, so the table has those taken off.
  constexpr int kShift = kMantissaBits<T> - 4;
  static constexpr auto kTable = [] {
    T powers[16] = {};
    for (Word<T> i = 0; i < 16; ++i) {
      powers[i] = std::bit_cast<T>(std::bit_cast<Word<T>>(ExpConstants<T>::kPower[i]) +
                                   (16 * kBias - i) * (Word<T>{1} << kShift));
    }
    return Table(powers, ExpConstants<T>::kPowerError);
  }();
  const Words<T> n = As<Word<T>>(rounded);
  const Row row(kTable, n);
  return {As<T>(hn::Add(As<Word<T>>(row[0]), hn::ShiftLeft<kShift>(n))), row[1]};
}

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
