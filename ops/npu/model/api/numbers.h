// Ascend C's 16-bit floating types.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/types.h"

namespace opconform::ops::model {

// Returns magnitude / 2^shift, rounded. The shift is at least 1.
template <typename Unsigned>
constexpr Unsigned ShiftRounded(Unsigned magnitude, int shift, bool negative, AscendC::RoundMode mode) {
  const Unsigned kept = magnitude >> shift;
  const Unsigned lost = magnitude - (kept << shift);
  const Unsigned tie = Unsigned{1} << (shift - 1);
  switch (mode) {
    case AscendC::RoundMode::CAST_FLOOR:
      return kept + (lost != 0 && negative);
    case AscendC::RoundMode::CAST_CEIL:
      return kept + (lost != 0 && !negative);
    case AscendC::RoundMode::CAST_ROUND:
      return kept + (lost >= tie);
    case AscendC::RoundMode::CAST_TRUNC:
      return kept;
    case AscendC::RoundMode::CAST_ODD:
      return kept | (lost != 0);
    default:
      return kept + (lost + (kept & 1) > tie);
  }
}

constexpr uint16_t HalfBits(float value, AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT) {
  constexpr int kLeastNormalExponent = 127 - 14;
  constexpr uint32_t kInfinity = 0x7c00;
  const uint32_t magnitude = __builtin_bit_cast(uint32_t, value) & 0x7fffffff;
  const bool negative = __builtin_bit_cast(int32_t, value) < 0;
  const int exponent = static_cast<int>(magnitude >> 23);
  uint32_t bits = 0x7e00;
  if (exponent < kLeastNormalExponent) {
    const uint32_t significand = (magnitude & 0x7fffff) | (exponent > 0 ? 0x800000 : 0);
    const int shift = 13 + kLeastNormalExponent - exponent;
    bits = ShiftRounded(significand, shift < 26 ? shift : 26, negative, mode);
  } else if (magnitude <= 0x7f800000) {
    bits = ShiftRounded(magnitude - ((kLeastNormalExponent - 1) << 23), 13, negative, mode);
    bits = bits < kInfinity ? bits : kInfinity;
  }
  return bits | (negative ? 0x8000 : 0);
}

constexpr uint16_t Bfloat16Bits(float value, AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT) {
  const auto bits = __builtin_bit_cast(uint32_t, value);
  return (bits & 0x7fffffff) > 0x7f800000 ? (bits >> 16) | 0x40 : ShiftRounded(bits, 16, bits >> 31 != 0, mode);
}

}  // namespace opconform::ops::model

struct half {
  half() = default;
  constexpr half(float value) : bits(opconform::ops::model::HalfBits(value)) {}
  constexpr operator float() const {
    const uint32_t magnitude = bits & 0x7fffU;
    float value = __builtin_bit_cast(float, (magnitude << 13) + ((magnitude >= 0x7c00 ? 255U - 31 : 127U - 15) << 23));
    if (magnitude < 0x400) value = static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F;
    return (bits & 0x8000) != 0 ? -value : value;
  }
  constexpr half& operator+=(float other) { return *this = *this + other; }
  constexpr half& operator-=(float other) { return *this = *this - other; }
  constexpr half& operator*=(float other) { return *this = *this * other; }
  constexpr half& operator/=(float other) { return *this = *this / other; }

  uint16_t bits;
};

// The scalar unit cannot cast this type, so the conversions lack __aicore__ and the language check refuses them.
struct bfloat16_t {
  bfloat16_t() = default;
  bfloat16_t(float value) : bits(opconform::ops::model::Bfloat16Bits(value)) {}
  operator float() const { return __builtin_bit_cast(float, uint32_t{bits} << 16); }

  uint16_t bits;
};

namespace AscendC {
// Two share a byte, with the first in its low half. Only Cast, AscendAntiQuant and the copies take it.
struct int4b_t {
  uint8_t storage;
};
}  // namespace AscendC

using float16_t = half;
using float32_t = float;
