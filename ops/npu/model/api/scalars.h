// Ascend C's type traits, scalar functions and assertions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "ops/npu/model/api/machine.h"

// Only the vendor's CPU debugger compiles these.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define KERNEL_LOG(...)

#define ascendc_assert(condition, ...) \
  ((condition) ? void() : (AscendC::model::Mark(), AscendC::model::Trap("ascendc_assert(" #condition ") fails")))
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

namespace AscendC {

// NOLINTBEGIN(misc-unused-using-decls): kernels use them
namespace Std {
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::false_type, std::true_type;
using std::integral_constant, std::is_floating_point, std::is_floating_point_v, std::is_integral, std::is_integral_v;
using std::is_same, std::is_same_v, std::remove_const, std::remove_cv, std::remove_cv_t, std::remove_reference;

template <typename T, typename U>
constexpr T min(T a, U b) {
  return a < b ? a : b;
}
template <typename T, typename U>
constexpr T max(T a, U b) {
  return a > b ? a : b;
}
template <typename T>
constexpr T abs(T a) {
  return a < 0 ? -a : a;
}
}  // namespace Std
// NOLINTEND(misc-unused-using-decls)

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;
template <bool kCondition, typename T, typename U>
using Conditional = std::conditional<kCondition, T, U>;
template <typename T, typename... Ts>
constexpr bool SupportType() {
  return (std::is_same_v<T, Ts> || ...);
}

constexpr int32_t DivCeil(int32_t value, int32_t unit) { return (value + unit - 1) / unit; }
constexpr int32_t CeilDivision(int32_t value, int32_t unit) { return unit == 0 ? 0 : DivCeil(value, unit); }
constexpr uint32_t Ceil(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit; }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return Ceil(value, unit) * unit; }

__aicore__ inline float ToFloat(const bfloat16_t& value) { return model::FromBits<float>(uint64_t{value.bits} << 16); }
__aicore__ inline bfloat16_t ToBfloat16(float value) { return model::FromBits<bfloat16_t>(model::Bfloat16Bits(value)); }
template <typename T>
__aicore__ inline uint64_t GetScalarBitcodeValue(T value) {
  return model::BitsOf(value);
}

__aicore__ inline void Trap(model::Here = model::Mark()) { model::Trap("the kernel stops itself"); }

template <typename... Values>
inline void printf(const char* format, Values... values) {
  __builtin_printf(format, static_cast<std::conditional_t<std::is_class_v<Values>, float, Values>>(values)...);
}
template <typename... Values>
inline void PRINTF(const char* format, Values... values) {
  printf(format, values...);
}
template <typename Tensor>
inline void DumpTensor(const Tensor& tensor, uint32_t label, uint32_t count) {
  printf("DumpTensor %u:", label);
  for (uint32_t i = 0; i < count && i < tensor.GetSize(); ++i) printf(" %g", static_cast<float>(tensor.GetValue(i)));
  printf("\n");
}

}  // namespace AscendC
