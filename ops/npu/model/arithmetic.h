// The core's arithmetic on one lane.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "ops/npu/model/api/machine.h"

namespace opconform::ops::model {

// A float has over twice the digits of a half, so computing in float and rounding again gives the half's own result.
// Integers are computed unsigned, to wrap.
template <typename T>
using Arithmetic = std::conditional_t<std::is_integral_v<T>, uint32_t, float>;
template <typename T>
using BitsFor = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

// NaN wins, and -0 is below +0.
template <bool kGreatest, typename T>
T Extreme(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return kGreatest ? std::max(a, b) : std::min(a, b);
  } else {
    const auto x = std::bit_cast<uint32_t>(float{a});
    const auto y = std::bit_cast<uint32_t>(float{b});
    // One order picks a on a tie or a NaN and the other picks b, so combining their bits settles both.
    const uint32_t first = (kGreatest ? a < b : b < a) ? y : x;
    const uint32_t second = (kGreatest ? b < a : a < b) ? x : y;
    const uint32_t sign = (kGreatest ? first & second : first | second) & 0x80000000;
    return std::bit_cast<float>(sign | ((first | second) & 0x7fffffff));
  }
}

// `op` is kAdd, kMax or kMin.
template <typename T>
T Combined(Op op, T a, T b) {
  if (op == Op::kAdd) return static_cast<T>(static_cast<Arithmetic<T>>(a) + static_cast<Arithmetic<T>>(b));
  return op == Op::kMax ? Extreme<true>(a, b) : Extreme<false>(a, b);
}

// What the saturation mode makes of a 16-bit float: the largest finite value for an infinity, and 0 for NaN.
constexpr uint16_t Saturated(Lane lane, uint16_t bits) {
  const uint16_t infinity = lane == Lane::kHalf ? 0x7c00 : 0x7f80;
  const uint16_t magnitude = bits & 0x7fff;
  return magnitude < infinity ? bits : magnitude == infinity ? bits - 1 : 0;
}

// Moves each finite, non-zero result up or down, as a hash of its bits decides.
template <typename T>
void Perturb(std::byte* results, int64_t count, int32_t ulp) {
  using Bits = BitsFor<T>;
  constexpr int32_t kInfinity = sizeof(T) == 2 ? 0x7c00 : 0x7f800000;
  constexpr uint32_t kSign = 1U << (8 * sizeof(T) - 1);
  auto* lanes = reinterpret_cast<Bits*>(results);
  for (int64_t i = 0; i < count && ulp > 0; ++i) {
    const auto magnitude = static_cast<int32_t>(lanes[i] & ~kSign);
    if (magnitude == 0 || magnitude >= kInfinity) continue;
    const bool up = (lanes[i] * 0x9e3779b1U) >> 31 != 0;
    lanes[i] = (lanes[i] & kSign) | std::clamp(magnitude + (up ? ulp : -ulp), 1, kInfinity - 1);
  }
}

}  // namespace opconform::ops::model
