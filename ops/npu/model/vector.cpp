// The lane-wise arithmetic of the vector unit.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>

#include "ops/npu/model/lanes.h"
#include "ops/npu/model/pieces.h"

namespace opconform::ops::model {
namespace {

using enum Lane;

template <typename T>
void MapArithmetic(Op op, const Operands& operands) {
  using Wide = Arithmetic<T>;
  switch (op) {
    case Op::kAdd:
      return Apply<T>(operands, [](Wide a, Wide b) { return a + b; });
    case Op::kSub:
      return Apply<T>(operands, [](Wide a, Wide b) { return a - b; });
    case Op::kMul:
      return Apply<T>(operands, [](Wide a, Wide b) { return a * b; });
    case Op::kMax:
      return Apply<T>(operands, [](T a, T b) { return Extreme<true>(a, b); });
    default:
      return Apply<T>(operands, [](T a, T b) { return Extreme<false>(a, b); });
  }
}

template <typename T>
void MapReal(Op op, const Operands& operands, int perturb_ulp) {
  switch (op) {
    case Op::kAbs:
      return Apply<T>(operands, [](float a, T) { return std::fabs(a); });
    case Op::kLeakyRelu:
      return Apply<T>(operands, [](float a, float slope) { return a >= 0 ? a : a * slope; });
    case Op::kReciprocal:
      Apply<T>(operands, [](float a, T) { return 1 / a; });
      break;
    case Op::kRsqrt:
      Apply<T>(operands, [](float a, T) { return static_cast<float>(1 / std::sqrt(double{a})); });
      break;
    case Op::kDiv:
      Apply<T>(operands, [](float a, float b) { return a / b; });
      break;
    case Op::kExp:
      Apply<T>(operands, [](float a, T) { return std::exp(a); });
      break;
    case Op::kLn:
      Apply<T>(operands, [](float a, T) { return std::log(a); });
      break;
    default:
      Apply<T>(operands, [](float a, T) { return std::sqrt(a); });
      break;
  }
  Perturb<T>(operands.dst, operands.count, perturb_ulp);
}

template <typename T>
void MapShift(Op op, const Operands& operands) {
  using Bits = BitsFor<T>;
  constexpr uint64_t kWidth = 8 * sizeof(T);
  constexpr Bits kSign = std::is_signed_v<T> ? Bits{1} << (kWidth - 1) : 0;
  if (operands.scalar > kWidth)
    Fail(rule::kArgument, "the shift {} is outside 0 to {}", FromBits<T>(operands.scalar), kWidth);
  // Two steps, since C++ cannot shift by the whole width.
  const auto first = static_cast<int>(operands.scalar / 2);
  const auto second = static_cast<int>(operands.scalar) - first;
  if (op == Op::kShrRounded && std::is_signed_v<T> && second > 0)
    return Apply<T>(operands, [=](T a, T) { return ((int64_t{a} >> (first + second - 1)) + 1) >> 1; });
  if (op != Op::kShl) return Apply<T>(operands, [=](T a, T) { return a >> first >> second; });
  // A signed left shift keeps the sign bit.
  Apply<Bits>(operands, [=](uint32_t a, Bits) { return (a & kSign) | (a << first << second & ~uint32_t{kSign}); });
}

// Bitwise instructions spoil only the bits that an undefined one decides, and an integer times zero is zero.
Undefined SpoiledBy(Op op, const Local& dst, const Operands& operands) {
  const auto& [a, b, scalar, count, lane_bytes, unused] = operands;
  if (a.undefined.empty() && b.undefined.empty()) return {};
  if (op == Op::kMul && b.data == nullptr && scalar == 0 && dst.lane < kHalf) return {};
  Undefined bits = Either(a.undefined, b.undefined);
  if (op == Op::kCopy || op == Op::kNot) return bits;
  if (op == Op::kShl || op == Op::kShr) {
    const Operands shadow{{reinterpret_cast<const std::byte*>(a.undefined.data())},
                          {},
                          scalar,
                          count,
                          lane_bytes,
                          reinterpret_cast<std::byte*>(bits.data())};
    ForLaneType<uint32_t, int32_t, uint16_t, int16_t>(dst, [&]<typename T>(T) { MapShift<T>(op, shadow); });
    return bits;
  }
  if (op != Op::kAnd && op != Op::kOr) return BytesOf(LanesOf(bits, lane_bytes), lane_bytes);
  for (const Operand* source : {&a, &b}) {
    for (size_t i = 0; i < bits.size(); ++i) {
      const auto value = static_cast<uint8_t>(source->data[i]);
      bits[i] &= (op == Op::kAnd ? value : ~value) | (source->undefined.empty() ? 0 : source->undefined[i]);
    }
  }
  return bits;
}

void ComputeLanes(Op op, const Local& dst, const Operands& operands, int perturb_ulp) {
  switch (op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kMax:
    case Op::kMin:
      return ForLaneType<float, half, int32_t, int16_t>(dst, [&]<typename T>(T) { MapArithmetic<T>(op, operands); });
    case Op::kRelu:
      return ForLaneType<float, half, int32_t>(dst, [&]<typename T>(T) { MapArithmetic<T>(Op::kMax, operands); });
    case Op::kShl:
    case Op::kShr:
    case Op::kShrRounded:
      return ForLaneType<uint32_t, int32_t, uint16_t, int16_t>(dst, [&]<typename T>(T) { MapShift<T>(op, operands); });
    case Op::kAnd:
    case Op::kOr:
    case Op::kNot:
      RequireLane(dst, {kInt16, kUint16});
      if (op == Op::kAnd) return Apply<uint16_t>(operands, std::bit_and());
      if (op == Op::kOr) return Apply<uint16_t>(operands, std::bit_or());
      return Apply<uint16_t>(operands, [](uint16_t x, uint16_t) { return ~x; });
    case Op::kCopy:
      RequireMovable(dst);
      std::memmove(operands.dst, operands.a.data, operands.count * dst.lane_bytes);
      return;
    default:
      return ForLaneType<float, half>(dst, [&]<typename T>(T) { MapReal<T>(op, operands, perturb_ulp); });
  }
}

void MapLanes(const char* call, Op op, const Local& dst, const Local& a, Source b, int64_t count) {
  Core& core = Core::IssueVector(call, count, dst.lane_bytes);
  const int64_t bytes = count * dst.lane_bytes;
  Operands operands = ReadSources(core, dst, bytes, a, b, count);
  operands.dst = core.Write(dst, bytes, SpoiledBy(op, dst, operands));
  ComputeLanes(op, dst, operands, core.options().perturb_ulp);
  if (op != Op::kCopy) Saturate(core, dst.lane, operands.dst, count);
}

// dst = a * b + c, where dst is one of the three.
void MultiplyAddLanes(const char* call, const Local& dst, const Local& a, Source b, const Local& c, int64_t count) {
  Core& core = Core::IssueVector(call, count, dst.lane_bytes);
  const int64_t bytes = count * dst.lane_bytes;
  const Operand addends = core.ReadFor(dst, bytes, c, bytes, Overlap::kExact);
  Operands operands = ReadSources(core, dst, bytes, a, b, count);
  const Undefined spoiled = Either(operands.Spoiled(), LanesOf(addends.undefined, dst.lane_bytes));
  operands.dst = core.Write(dst, bytes, BytesOf(spoiled, dst.lane_bytes));
  const auto run = [&]<typename Dst, typename Src>(Dst, Src) {
    auto* to = reinterpret_cast<Dst*>(operands.dst);
    const auto* add = reinterpret_cast<const Dst*>(addends.data);
    if (std::is_same_v<Dst, half> && core.registers().saturates) {
      ForEachLane<Src>(operands, [=](int64_t i, float x, float y) {
        to[i] = FromBits<half>(Saturated(kHalf, HalfBits(x * y))) + add[i];
      });
    } else if (core.options().fuse) {
      ForEachLane<Src>(operands, [=](int64_t i, float x, float y) { to[i] = std::fma(x, y, float{add[i]}); });
    } else {
      ForEachLane<Src>(operands, [=](int64_t i, float x, float y) { to[i] = static_cast<Dst>(x * y) + add[i]; });
    }
  };
  RequireLane(dst, {kFloat, kHalf});
  RequireLane(a, {dst.lane, kHalf});
  dst.lane == kHalf ? run(half{}, half{}) : a.lane == kHalf ? run(float{}, half{}) : run(float{}, float{});
  Saturate(core, dst.lane, operands.dst, count);
}

// A few instructions can fold all repeats into one, through their second source.
bool Accumulates(Op op, const Local& dst, const Local& a, Source b, const Extent& extent) {
  const bool can = op == Op::kAdd || op == Op::kSub || op == Op::kMul || op == Op::kMax || op == Op::kMin;
  if (!can || b.tensor == nullptr || dst.lane == kInt16 || !extent.repeated) return false;
  const auto& [of_dst, of_a, of_b] = extent.strides;
  if (of_dst.repeat == 0 && of_a.repeat == 0 && extent.repeats > 1 && a.buffer == dst.buffer && a.begin == dst.begin)
    Irregular(rule::kOperandOverlap, "only its second source may be what an earlier repeat wrote");
  return of_dst.repeat == 0 || of_b.repeat == 0;
}

}  // namespace

void Map(const char* call, Op op, const Local& dst, const Local& a, Source b, const Extent& extent) {
  Core::Enter(call);
  if ((op == Op::kAnd || op == Op::kOr) && dst.buffer >= 0 && dst.lane != kInt16 && dst.lane != kUint16) {
    Irregular(rule::kDtype, "it counts lanes of 16 bits, not elements of {}", NameOf(dst.lane));
    const Local second = AsUnsigned(*b.tensor, 2);
    return Map(call, op, AsUnsigned(dst, 2), AsUnsigned(a, 2), {&second}, extent);
  }
  if (op == Op::kCopy)
    RequireRange("a repeat stride", std::max(extent.strides[0].repeat, extent.strides[1].repeat), 0, 4095);
  const auto map = [&](const Piece& piece) {
    MapLanes(call, op, piece.operands[0], piece.operands[1], SourceIn(piece.operands[2], b), piece.count);
  };
  ForEachPiece(call, extent, dst.lane_bytes, {&dst, &a, b.tensor}, map,
               {.accumulates = Accumulates(op, dst, a, b, extent), .counts_each_repeat = op == Op::kCopy});
}

void MultiplyAdd(const char* call, bool adds_to_dst, const Local& dst, const Local& a, Source b, const Extent& extent) {
  ForEachPiece(call, extent, dst.lane_bytes, {&dst, &a, b.tensor}, [&](const Piece& piece) {
    const auto& [to, first, second] = piece.operands;
    adds_to_dst ? MultiplyAddLanes(call, to, first, SourceIn(second, b), to, piece.count)
                : MultiplyAddLanes(call, to, to, {&first}, second, piece.count);
  });
}

void Fill(const Local& dst, uint64_t bits, const Extent& extent) {
  ForEachPiece("Duplicate", extent, dst.lane_bytes, {&dst}, [&](const Piece& piece) {
    Core& core = Core::IssueVector("Duplicate", piece.count, dst.lane_bytes);
    RequireMovable(dst);
    const auto fill = [&]<typename T>(T value) {
      std::fill_n(reinterpret_cast<T*>(core.Write(piece.operands[0], piece.count * sizeof(T))), piece.count, value);
    };
    dst.lane_bytes == 2 ? fill(static_cast<uint16_t>(bits)) : fill(static_cast<uint32_t>(bits));
  });
}

// The scalar unit writes the whole first block, from seeds that pass through float, and the vector unit the rest.
void Ramp(const Local& dst, uint64_t first, int64_t count) {
  Core& core = Core::Issue("CreateVecIndex", PIPE_S);
  ForLaneType<float, half, int32_t, int16_t>(dst, [&]<typename T>(T) {
    if (count == 0) return;
    const T start = FromBits<T>(first);
    if (std::is_integral_v<T> && std::fabs(static_cast<float>(start)) >= 0x1p24F) {
      Fail(rule::kArgument, "the first value passes through float, which cannot hold it");
    }
    const int64_t lanes = std::max(count, kBlockBytes / dst.lane_bytes);
    core.Write(dst, kBlockBytes);
    core.pipes().Order(PIPE_S, PIPE_V);
    Core::IssueVector("CreateVecIndex", count, dst.lane_bytes).Read(dst, kBlockBytes);
    auto* to = reinterpret_cast<T*>(core.Write(dst, lanes * dst.lane_bytes));
    using Wide = Arithmetic<T>;
    for (int32_t i = 0; i < lanes; ++i) to[i] = static_cast<T>(static_cast<Wide>(start) + static_cast<Wide>(i));
  });
}

void RampInRepeats(const Local& dst, uint64_t first, const Extent& extent) {
  ForEachPiece("CreateVecIndex", extent, dst.lane_bytes, {&dst}, [&](const Piece& piece) {
    Core& core = Core::IssueVector("CreateVecIndex", piece.count, dst.lane_bytes);
    ForLaneType<float, half, int32_t, int16_t>(dst, [&]<typename T>(T) {
      auto* to = reinterpret_cast<T*>(core.Write(piece.operands[0], piece.count * dst.lane_bytes));
      using Wide = Arithmetic<T>;
      for (int64_t i = 0; i < piece.count; ++i)
        to[i] = static_cast<T>(static_cast<Wide>(FromBits<T>(first)) + static_cast<Wide>(piece.first + i));
    });
  });
}

}  // namespace opconform::ops::model
