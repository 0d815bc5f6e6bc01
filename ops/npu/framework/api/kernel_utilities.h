// The helpers that opbase gives to kernels. Unlike the host's, they divide by zero if they are asked to.
#pragma once

#include "kernel_operator.h"

namespace Ops::Base {

template <typename T>
constexpr T FloorDiv(T value, T unit) {
  return value / unit;
}
template <typename T>
constexpr T FloorAlign(T value, T unit) {
  return value / unit * unit;
}
// The sum is unsigned, and wide enough not to overflow for any narrower type.
template <typename T>
constexpr T CeilDiv(T value, T unit) {
  return static_cast<T>((static_cast<uint64_t>(value) + unit - 1) / unit);
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

constexpr uint32_t GetUbBlockSize() { return 32; }
constexpr uint32_t GetVRegSize() { return 256; }

}  // namespace Ops::Base
