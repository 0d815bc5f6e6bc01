// IEEE 754 binary16, as bits. Both functions assume the default floating-point mode.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace opconform::ops {

inline float WidenFloat16(uint16_t bits) {
  const uint32_t shifted = uint32_t{bits & 0x7FFFU} << 13;
  const bool finite = (bits & 0x7C00) != 0x7C00;
  const float magnitude = std::bit_cast<float>(finite ? shifted : shifted | 0x7F800000) * 0x1p112F;
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

// Rounds to nearest even.
inline uint16_t NarrowToFloat16(float value) {
  const uint32_t sign = std::bit_cast<uint32_t>(value) >> 16 & 0x8000;
  const float magnitude = std::abs(value);
  const auto bits = std::bit_cast<uint32_t>(magnitude);
  if (std::isnan(value)) return sign | 0x7E00 | (bits >> 13 & 0x3FF);
  // A float near 0.5 has the spacing of binary16's subnormals, so this sum does their rounding.
  if (magnitude < 0x1p-14F) return sign | (std::bit_cast<uint32_t>(magnitude + 0.5F) & 0x7FF);
  const uint32_t rounded = (bits + 0xFFF + (bits >> 13 & 1)) >> 13;
  return sign | std::min(rounded - (112 << 10), 0x7C00U);
}

}  // namespace opconform::ops
