// Ascend C's scalar functions.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/machine.h"

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

namespace AscendC {

constexpr int32_t DivCeil(int32_t value, int32_t unit) { return (value + unit - 1) / unit; }
constexpr int32_t CeilDivision(int32_t value, int32_t unit) { return unit == 0 ? 0 : DivCeil(value, unit); }
constexpr uint32_t Ceil(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit; }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return Ceil(value, unit) * unit; }

template <int kBit>
constexpr int64_t GetBitCount(uint64_t value) {
  static_assert(kBit == 0 || kBit == 1);
  return __builtin_popcountll(kBit == 1 ? value : ~value);
}
// The place of the lowest such bit, or -1.
template <int kBit>
constexpr int64_t GetSFFValue(uint64_t value) {
  static_assert(kBit == 0 || kBit == 1);
  return __builtin_ffsll(static_cast<int64_t>(kBit == 1 ? value : ~value)) - 1;
}
constexpr int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
constexpr int64_t CountBitsCntSameAsSignBit(int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

__aicore__ inline float Cast(const bfloat16_t& value) { return model::FromBits<float>(uint64_t{value.bits} << 16); }
__aicore__ inline bfloat16_t Cast(const float& value) {
  return model::FromBits<bfloat16_t>(model::Bfloat16Bits(value));
}
template <typename From, typename To, RoundMode kMode>
__aicore__ inline To Cast(From value, model::Here = model::Mark()) {
  return model::FromBits<To>(
      model::ConvertScalar(model::kLaneOf<To>, model::kLaneOf<From>, model::BitsOf(value), kMode));
}
template <typename From, typename To = uint64_t>
__aicore__ inline To GetScalarBitcodeValue(From value) {
  return model::FromBits<To>(model::BitsOf(value));
}

// The same, by their names before CANN 9.
template <int kBit>
constexpr int64_t ScalarGetCountOfValue(uint64_t value) {
  return GetBitCount<kBit>(value);
}
template <int kBit>
constexpr int64_t ScalarGetSFFValue(uint64_t value) {
  return GetSFFValue<kBit>(value);
}
constexpr int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }
__aicore__ inline float ToFloat(const bfloat16_t& value) { return Cast(value); }
__aicore__ inline bfloat16_t ToBfloat16(float value) { return Cast(value); }
template <typename From, typename To, RoundMode kMode>
__aicore__ inline To ScalarCast(From value, model::Here here = model::Mark()) {
  return Cast<From, To, kMode>(value, here);
}

}  // namespace AscendC
