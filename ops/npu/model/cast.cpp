// Cast.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "ops/npu/model/computation.h"
#include "ops/npu/model/lanes.h"
#include "ops/npu/model/pieces.h"

namespace opconform::ops::model {
namespace {

using AscendC::RoundMode;
using enum AscendC::RoundMode;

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
Integer Clamped(Wide value) {
  using Limits = std::numeric_limits<Integer>;
  if (value >= static_cast<Wide>(Limits::max())) return Limits::max();
  if (value <= static_cast<Wide>(Limits::min())) return Limits::min();
  return std::isnan(value) ? 0 : static_cast<Integer>(value);
}

template <typename To, typename From>
To Converted(From value, RoundMode mode) {
  if constexpr (std::is_class_v<From> && std::is_same_v<To, float>) {
    return value;
  } else if constexpr (std::is_class_v<From>) {
    return Converted<To>(float{value}, mode);
  } else if constexpr (std::is_same_v<To, half>) {
    return FromBits<half>(HalfBits(static_cast<float>(value), mode));
  } else if constexpr (std::is_same_v<To, bfloat16_t>) {
    return FromBits<bfloat16_t>(Bfloat16Bits(value, mode));
  } else if constexpr (std::is_same_v<To, float> && std::is_same_v<From, float>) {
    return value == 0 ? 0.0F : RoundToWhole(value, mode);  // The core loses the sign of -0.
  } else if constexpr (std::is_same_v<To, float>) {
    return RoundToFloat(value, mode);
  } else if constexpr (std::is_same_v<From, float>) {
    return Clamped<To>(RoundToWhole(value, mode));
  } else {
    return Clamped<To>(int64_t{value});
  }
}

constexpr unsigned Bit(RoundMode mode) { return 1U << static_cast<unsigned>(mode); }
constexpr unsigned kNone = Bit(CAST_NONE);
constexpr unsigned kRounding = Bit(CAST_RINT) | Bit(CAST_FLOOR) | Bit(CAST_CEIL) | Bit(CAST_ROUND) | Bit(CAST_TRUNC);

struct CastRoute {
  Lane from;
  Lane to;
  unsigned modes;
  void (*convert)(std::byte* dst, const std::byte* src, int64_t count, RoundMode mode);
};

template <typename From, typename To>
constexpr CastRoute MakeRoute(unsigned modes) {
  return {kLaneOf<From>, kLaneOf<To>, modes, [](std::byte* dst, const std::byte* src, int64_t count, RoundMode mode) {
            for (int64_t i = 0; i < count; ++i) {
              reinterpret_cast<To*>(dst)[i] = Converted<To>(reinterpret_cast<const From*>(src)[i], mode);
            }
          }};
}

constexpr CastRoute kRoutes[] = {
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

void ConvertNibbles(const Piece& piece, RoundMode mode) {
  const Local& dst = piece.operands[0];
  const Local& src = piece.operands[1];
  const bool packs = dst.lane == Lane::kInt4;
  Computation call("Cast", piece.count, 2, Overlap::kExact);
  if ((packs ? src : dst).lane != Lane::kHalf || mode > (packs ? CAST_TRUNC : CAST_NONE))
    Fail(rule::kDtype, "there is no cast from {} to {} in this mode", NameOf(src.lane), NameOf(dst.lane));
  if (piece.first % 2 != 0 || piece.count % 2 != 0) Fail(rule::kArgument, "it must take both int4b_t of a byte");
  if (!packs) return static_cast<void>(call.Write(dst, Nibbles(call.Read(AsUnsigned(src), piece.count / 2))));
  const Matrix nibbles = Zip(call.Read(src, piece.count), 0, [&](double x, double) {
    return std::clamp<int>(Converted<int8_t>(static_cast<float>(x), mode), -8, 7) & 0xf;
  });
  call.Write(AsUnsigned(dst), {1, piece.count / 2, [&](int64_t, int64_t i) {
                                 const Number low = nibbles[2 * i];
                                 const Number high = nibbles[2 * i + 1];
                                 return Number{low.value + 16 * high.value,
                                               (low.undefined & 0x0f) | (high.undefined & 0xf0)};
                               }});
}

void ConvertLanes(const Local& dst, const Local& src, RoundMode mode, int64_t count) {
  Core& core = Core::IssueVector("Cast", count, std::max(dst.lane_bytes, src.lane_bytes));
  const int64_t dst_bytes = count * dst.lane_bytes;
  const Operand from = core.ReadFor(dst, dst_bytes, src, count * src.lane_bytes, Overlap::kExact);
  std::byte* to = core.Write(dst, dst_bytes, BytesOf(LanesOf(from.undefined, src.lane_bytes), dst.lane_bytes));
  if (src.lane == Lane::kInt32 && dst.lane == Lane::kHalf) {
    const std::optional<half> scale = core.registers().cast_scale;
    if (!scale) Fail(rule::kDtype, "a cast from int32_t to half needs SetDeqScale");
    const auto* lanes = reinterpret_cast<const int32_t*>(from.data);
    std::transform(lanes, lanes + count, reinterpret_cast<half*>(to),
                   [&](int32_t value) { return static_cast<float>(value) * *scale; });
    return Saturate(core, dst.lane, to, count);
  }
  const CastRoute* route =
      std::ranges::find_if(kRoutes, [&](const CastRoute& r) { return r.from == src.lane && r.to == dst.lane; });
  if (route == std::end(kRoutes) || (route->modes & Bit(mode)) == 0) {
    constexpr std::array kModes = {"NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"};
    Fail(rule::kDtype, "there is no cast from {} to {} in the mode CAST_{}", NameOf(src.lane), NameOf(dst.lane),
         kModes[static_cast<size_t>(mode)]);
  }
  route->convert(to, from.data, count, mode);
  Saturate(core, dst.lane, to, count);
}

}  // namespace

void Convert(const Local& dst, const Local& src, RoundMode mode, const Extent& extent) {
  ForEachPiece("Cast", extent, std::max(dst.lane_bytes, src.lane_bytes), {&dst, &src}, [&](const Piece& piece) {
    if (dst.lane == Lane::kInt4 || src.lane == Lane::kInt4) return ConvertNibbles(piece, mode);
    ConvertLanes(piece.operands[0], piece.operands[1], mode, piece.count);
  });
}

uint64_t ConvertScalar(Lane to, Lane from, uint64_t bits, RoundMode mode) {
  Core::Enter("Cast");
  const auto value = FromBits<float>(bits);
  if (from == Lane::kFloat && to == Lane::kHalf && mode == CAST_ODD) return HalfBits(value, mode);
  if (from == Lane::kFloat && to == Lane::kInt32 && mode >= CAST_RINT && mode <= CAST_ROUND)
    return BitsOf(Converted<int32_t>(value, mode));
  Fail(rule::kDtype, "the scalar unit has no cast from {} to {} in this mode", NameOf(from), NameOf(to));
}

void SetCastScale(half scale) { Core::Enter("SetDeqScale").registers().cast_scale = scale; }

}  // namespace opconform::ops::model
