// opbase's 16-bit floats, in which host code puts a scalar into the tiling data.
#pragma once

#include <type_traits>

#include "ops/npu/model/api/numbers.h"

namespace Ops::Base {

struct fp16_t {
  fp16_t() = default;
  // An unsigned 16-bit number is taken as the bits.
  fp16_t(uint16_t bits) : val(bits) {}
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  fp16_t(T number) : val(__builtin_bit_cast(uint16_t, half(static_cast<float>(number)))) {}
  operator float() const { return static_cast<float>(__builtin_bit_cast(half, val)); }
  float toFloat() const { return *this; }
  double toDouble() const { return toFloat(); }

  uint16_t val = 0;
};

struct bfloat16 {
  bfloat16(float number = 0) : value(__builtin_bit_cast(uint16_t, bfloat16_t(number))) {}
  operator float() const { return static_cast<float>(__builtin_bit_cast(bfloat16_t, value)); }

  uint16_t value;
};

}  // namespace Ops::Base
