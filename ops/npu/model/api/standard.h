// Ascend C's counterpart of the standard library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#include "ops/npu/model/api/instructions.h"

namespace AscendC {

// NOLINTBEGIN(misc-unused-using-decls): kernels use them
namespace Std {
using std::add_const, std::add_cv, std::add_lvalue_reference, std::add_pointer, std::add_rvalue_reference;
using std::add_const_t, std::add_cv_t, std::add_lvalue_reference_t, std::add_pointer_t, std::add_rvalue_reference_t;
using std::add_volatile, std::add_volatile_t, std::decay, std::decay_t, std::declval, std::forward, std::move;
using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t;
using std::get, std::make_tuple, std::tie, std::tuple, std::tuple_element, std::tuple_size, std::tuple_size_v;
using std::index_sequence, std::integer_sequence, std::make_index_sequence, std::make_integer_sequence;
using std::is_array, std::is_base_of, std::is_const, std::is_convertible, std::is_integral, std::is_pointer;
using std::is_array_v, std::is_base_of_v, std::is_const_v, std::is_convertible_v, std::is_integral_v, std::is_pointer_v;
using std::is_reference, std::is_reference_v, std::is_same, std::is_same_v, std::is_void, std::is_void_v;
using std::remove_const, std::remove_cv, std::remove_pointer, std::remove_reference, std::remove_volatile;
using std::remove_const_t, std::remove_cv_t, std::remove_pointer_t, std::remove_reference_t, std::remove_volatile_t;

template <typename T>
inline constexpr bool is_floating_point_v = std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, half>;
template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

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
  return a > 0 ? a : static_cast<T>(0 - a);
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

template <typename T>
struct NumericLimits {
// Each limit as a scalar, and as a fill of a tensor.
#define OPCONFORM_LIMIT(Name, value, half_bits)                                                         \
  static constexpr T Name() {                                                                           \
    if constexpr (std::is_same_v<T, half>) {                                                            \
      return __builtin_bit_cast(T, uint16_t{half_bits});                                                \
    } else {                                                                                            \
      static_assert(std::numeric_limits<T>::is_specialized, "NumericLimits does not take this type");   \
      return value;                                                                                     \
    }                                                                                                   \
  }                                                                                                     \
  __aicore__ static void Name(const LocalTensor<T>& dst, uint32_t count, model::Here = model::Mark()) { \
    model::Fill(dst.range(), model::BitsOf(Name()), count);                                             \
  }
  OPCONFORM_LIMIT(Max, std::numeric_limits<T>::max(), 0x7bff)
  OPCONFORM_LIMIT(Lowest, std::numeric_limits<T>::lowest(), 0xfbff)
  OPCONFORM_LIMIT(Min, std::numeric_limits<T>::min(), 0x0400)
  OPCONFORM_LIMIT(Infinity, std::numeric_limits<T>::infinity(), 0x7c00)
  OPCONFORM_LIMIT(NegativeInfinity, -std::numeric_limits<T>::infinity(), 0xfc00)
  OPCONFORM_LIMIT(QuietNaN, std::numeric_limits<T>::quiet_NaN(), 0x7e00)
  OPCONFORM_LIMIT(SignalingNaN, std::numeric_limits<T>::signaling_NaN(), 0x7d00)
  OPCONFORM_LIMIT(DeNormMin, std::numeric_limits<T>::denorm_min(), 0x0001)
#undef OPCONFORM_LIMIT
};

}  // namespace AscendC
