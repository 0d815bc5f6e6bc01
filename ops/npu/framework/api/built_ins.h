// The functions that the vendor's compiler gives device code outside any namespace.
#pragma once

#include "kernel_operator.h"

using AscendC::Std::max, AscendC::Std::min;  // NOLINT(misc-unused-using-decls)
// Templates, so that they can stand beside those of <math.h>.
template <typename = void>
inline float sqrt(float value) {
  return __builtin_sqrtf(value);
}
template <typename T>
inline std::enable_if_t<std::is_arithmetic_v<T>, T> abs(T value) {
  return AscendC::Std::abs(value);
}
