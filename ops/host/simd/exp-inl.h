// The table step of the exponential, which Celu and Erfc share.
#if defined(OPCONFORM_OPS_HOST_SIMD_EXP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_EXP_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_EXP_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_EXP_INL_H
#endif

#include <array>
#include <bit>

#include "ops/host/simd/coefficients.h"
#include "ops/host/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// 2^(n / 16) * 2^kBias, rounded, where `rounded` is n + kRounder. The result must be a normal number.
template <typename T, int kBias = 0>
HWY_INLINE Vec<T> SixteenthPowerOfTwo(Vec<T> rounded) {
  // Shifting n into the exponent drags its four index bits into the mantissa, so the table has those taken off.
  constexpr int kShift = kMantissaBits<T> - 4;
  alignas(64) static constexpr auto kTable = [] {
    std::array<T, 16> table{};
    for (Word<T> i = 0; i < 16; ++i) {
      table[i] = std::bit_cast<T>(std::bit_cast<Word<T>>(ExpConstants<T>::kPower[i]) +
                                  (16 * kBias - i) * (Word<T>{1} << kShift));
    }
    return table;
  }();
  const Words<T> n = As<Word<T>>(rounded);
  return As<T>(hn::Add(As<Word<T>>(Lookup(kTable.data(), n)), hn::ShiftLeft<kShift>(n)));
}

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
