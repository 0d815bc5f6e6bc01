// Cast, and the conversions of `half`.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ops/npu/model/core.h"
#include "ops/npu/model/violation.h"

namespace opconform::ops::model {
namespace {

using AscendC::RoundMode;
using enum AscendC::RoundMode;

// Returns magnitude / 2^shift, rounded. The shift is at least 1.
template <typename Unsigned>
Unsigned ShiftRounded(Unsigned magnitude, int shift, bool negative, RoundMode mode) {
  const Unsigned kept = magnitude >> shift;
  const Unsigned lost = magnitude - (kept << shift);
  const Unsigned tie = Unsigned{1} << (shift - 1);
  switch (mode) {
    case CAST_FLOOR:
      return kept + (lost != 0 && negative);
    case CAST_CEIL:
      return kept + (lost != 0 && !negative);
    case CAST_ROUND:
      return kept + (lost >= tie);
    case CAST_TRUNC:
      return kept;
    case CAST_ODD:
      return kept | (lost != 0);
    default:
      return kept + (lost + (kept & 1) > tie);
  }
}

uint16_t HalfBits(float value, RoundMode mode) {
  constexpr int kLeastNormalExponent = 127 - 14;
  const uint32_t magnitude = std::bit_cast<uint32_t>(value) & 0x7fffffff;
  const bool negative = std::signbit(value);
  const int exponent = static_cast<int>(magnitude >> 23);
  uint32_t bits = 0x7e00;
  if (exponent < kLeastNormalExponent) {
    const uint32_t significand = (magnitude & 0x7fffff) | (exponent > 0 ? 0x800000 : 0);
    bits = ShiftRounded(significand, std::min(13 + kLeastNormalExponent - exponent, 26), negative, mode);
  } else if (!std::isnan(value)) {
    bits = std::min(ShiftRounded(magnitude - ((kLeastNormalExponent - 1) << 23), 13, negative, mode), 0x7c00U);
  }
  return bits | (negative ? 0x8000 : 0);
}

uint16_t Bfloat16Bits(float value, RoundMode mode) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return std::isnan(value) ? (bits >> 16) | 0x40 : ShiftRounded(bits, 16, std::signbit(value), mode);
}

float RoundToFloat(int64_t value, RoundMode mode) {
  const uint64_t magnitude = value < 0 ? -static_cast<uint64_t>(value) : value;
  if (magnitude <= 1 << 24 || mode <= CAST_RINT) return static_cast<float>(value);
  const int shift = static_cast<int>(std::bit_width(magnitude)) - 24;
  const float rounded = std::ldexp(static_cast<float>(ShiftRounded(magnitude, shift, value < 0, mode)), shift);
  return value < 0 ? -rounded : rounded;
}

float RoundToWhole(float value, RoundMode mode) {
  switch (mode) {
    case CAST_FLOOR:
      return std::floor(value);
    case CAST_CEIL:
      return std::ceil(value);
    case CAST_ROUND:
      return std::round(value);
    case CAST_TRUNC:
      return std::trunc(value);
    default:
      return std::rint(value);
  }
}

template <typename Integer, typename Wide>
Integer Saturate(Wide value) {
  using Limits = std::numeric_limits<Integer>;
  if (value >= static_cast<Wide>(Limits::max())) return Limits::max();
  if (value <= static_cast<Wide>(Limits::min())) return Limits::min();
  return std::isnan(value) ? 0 : static_cast<Integer>(value);
}

float Widened(half value) { return value; }
float Widened(bfloat16_t value) { return std::bit_cast<float>(uint32_t{value.bits} << 16); }

template <typename To, typename From>
To Converted(From value, RoundMode mode) {
  if constexpr (std::is_class_v<From> && std::is_same_v<To, float>) {
    return Widened(value);
  } else if constexpr (std::is_class_v<From>) {
    return Converted<To>(Widened(value), mode);
  } else if constexpr (std::is_same_v<To, half>) {
    return FromBits<half>(HalfBits(static_cast<float>(value), mode));
  } else if constexpr (std::is_same_v<To, bfloat16_t>) {
    return {Bfloat16Bits(value, mode)};
  } else if constexpr (std::is_same_v<To, float> && std::is_same_v<From, float>) {
    return value == 0 ? 0.0F : RoundToWhole(value, mode);  // The core loses the sign of -0.
  } else if constexpr (std::is_same_v<To, float>) {
    return RoundToFloat(value, mode);
  } else if constexpr (std::is_same_v<From, float>) {
    return Saturate<To>(RoundToWhole(value, mode));
  } else {
    return Saturate<To>(int64_t{value});
  }
}

constexpr unsigned Bit(RoundMode mode) { return 1U << static_cast<unsigned>(mode); }
constexpr unsigned kNone = Bit(CAST_NONE);
constexpr unsigned kRounding = Bit(CAST_RINT) | Bit(CAST_FLOOR) | Bit(CAST_CEIL) | Bit(CAST_ROUND) | Bit(CAST_TRUNC);

struct Route {
  Lane from;
  Lane to;
  unsigned modes;
  void (*convert)(std::byte* dst, const std::byte* src, int64_t count, RoundMode mode);
};

template <typename From, typename To>
constexpr Route MakeRoute(unsigned modes) {
  return {kLaneOf<From>, kLaneOf<To>, modes, [](std::byte* dst, const std::byte* src, int64_t count, RoundMode mode) {
            for (int64_t i = 0; i < count; ++i) {
              reinterpret_cast<To*>(dst)[i] = Converted<To>(reinterpret_cast<const From*>(src)[i], mode);
            }
          }};
}

constexpr Route kRoutes[] = {
    MakeRoute<int8_t, half>(kNone),
    MakeRoute<uint8_t, half>(kNone),
    MakeRoute<int16_t, half>(kRounding | kNone),
    MakeRoute<int16_t, float>(kNone),
    MakeRoute<int32_t, float>(kRounding | kNone),
    MakeRoute<int32_t, int16_t>(kNone),
    MakeRoute<int32_t, int64_t>(kNone),
    MakeRoute<int64_t, float>(kRounding),
    MakeRoute<int64_t, int32_t>(kNone),
    MakeRoute<half, float>(kNone),
    MakeRoute<half, int8_t>(kRounding | kNone),
    MakeRoute<half, uint8_t>(kRounding | kNone),
    MakeRoute<half, int16_t>(kRounding),
    MakeRoute<half, int32_t>(kRounding),
    MakeRoute<bfloat16_t, float>(kNone),
    MakeRoute<bfloat16_t, int32_t>(kRounding),
    MakeRoute<float, half>(kRounding | kNone | Bit(CAST_ODD)),
    MakeRoute<float, bfloat16_t>(kRounding),
    MakeRoute<float, int16_t>(kRounding),
    MakeRoute<float, int32_t>(kRounding),
    MakeRoute<float, int64_t>(kRounding),
    MakeRoute<float, float>(kRounding),
};

}  // namespace

void Convert(const Local& dst, const Local& src, RoundMode mode, int64_t count) {
  Core& core = Core::IssueVector("Cast", count, std::max(dst.lane_bytes, src.lane_bytes));
  const int64_t dst_bytes = count * dst.lane_bytes;
  const int64_t src_bytes = count * src.lane_bytes;
  const std::byte* from = core.Read(src, src_bytes);
  core.Locate(dst, dst_bytes);
  const Route* route =
      std::ranges::find_if(kRoutes, [&](const Route& r) { return r.from == src.lane && r.to == dst.lane; });
  if (route == std::end(kRoutes) || (route->modes & Bit(mode)) == 0) {
    Fail(rule::kDtype, "there is no cast from {} to {} in round mode {}", NameOf(src.lane), NameOf(dst.lane),
         static_cast<int>(mode));
  }
  RequireApart(dst, dst_bytes, src, src_bytes, dst_bytes <= src_bytes);
  route->convert(core.Write(dst, dst_bytes), from, count, mode);
}

}  // namespace opconform::ops::model

half::half(float value) : bits(opconform::ops::model::HalfBits(value, AscendC::RoundMode::CAST_RINT)) {}

half::operator float() const {
  const uint32_t magnitude = bits & 0x7fffU;
  float value = std::bit_cast<float>((magnitude << 13) + ((magnitude >= 0x7c00 ? 255U - 31 : 127U - 15) << 23));
  if (magnitude < 0x400) value = static_cast<float>(magnitude) * 0x1p-24F;
  return (bits & 0x8000) != 0 ? -value : value;
}
