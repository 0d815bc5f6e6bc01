// The arithmetic of the vector unit. Each call checks its operands once and then runs a plain loop.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <type_traits>
#include <vector>

#include "ops/npu/model/core.h"
#include "ops/npu/model/violation.h"

namespace opconform::ops::model {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;
using enum Lane;

// A float has over twice the digits of a half, so computing in float and rounding again gives the half's own result.
// Integers are computed unsigned, to wrap.
template <typename T>
using Arithmetic = std::conditional_t<std::is_integral_v<T>, uint32_t, float>;
template <typename T>
using BitsFor = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;

struct Operands {
  std::byte* dst;
  const std::byte* a;
  const std::byte* b;  // Null if the second source is `scalar`.
  uint64_t scalar;
  int64_t count;
};

Operands Bind(Core& core, const Local& dst, int64_t dst_bytes, const Local& a, Source b, int64_t count) {
  const auto read = [&](const Local& src) {
    const std::byte* data = core.Read(src, count * src.lane_bytes);
    RequireApart(dst, dst_bytes, src, count * src.lane_bytes, dst.lane_bytes <= src.lane_bytes);
    return data;
  };
  const std::byte* first = read(a);
  const std::byte* second = b.tensor != nullptr ? read(*b.tensor) : nullptr;
  return {core.Write(dst, dst_bytes), first, second, b.scalar, count};
}

// Calls body(i, a[i], b[i]).
template <typename T, typename Body>
void ForEachLane(const Operands& operands, Body body) {
  const auto* a = reinterpret_cast<const T*>(operands.a);
  const auto* b = reinterpret_cast<const T*>(operands.b);
  const int64_t count = operands.count;
  if (b != nullptr) {
    for (int64_t i = 0; i < count; ++i) body(i, a[i], b[i]);
  } else {
    const T scalar = FromBits<T>(operands.scalar);
    for (int64_t i = 0; i < count; ++i) body(i, a[i], scalar);
  }
}

template <typename T, typename Function>
void Apply(const Operands& operands, Function function) {
  ForEachLane<T>(operands, [dst = reinterpret_cast<T*>(operands.dst), function](int64_t i, T a, T b) {
    dst[i] = static_cast<T>(function(a, b));
  });
}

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

// Moves each finite, non-zero result up or down, as a hash of its bits decides.
template <typename T>
void Perturb(const Operands& operands, int32_t ulp) {
  using Bits = BitsFor<T>;
  constexpr int32_t kInfinity = sizeof(T) == 2 ? 0x7c00 : 0x7f800000;
  constexpr uint32_t kSign = 1U << (8 * sizeof(T) - 1);
  auto* lanes = reinterpret_cast<Bits*>(operands.dst);
  for (int64_t i = 0; i < operands.count; ++i) {
    const auto magnitude = static_cast<int32_t>(lanes[i] & ~kSign);
    if (magnitude == 0 || magnitude >= kInfinity) continue;
    const bool up = (lanes[i] * 0x9e3779b1U) >> 31 != 0;
    lanes[i] = (lanes[i] & kSign) | std::clamp(magnitude + (up ? ulp : -ulp), 1, kInfinity - 1);
  }
}

template <typename T>
void MapReal(Op op, const Operands& operands, int perturb_ulp) {
  switch (op) {
    case Op::kAbs:
      return Apply<T>(operands, [](float a, T) { return std::fabs(a); });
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
  if (perturb_ulp > 0) Perturb<T>(operands, perturb_ulp);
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
  if (op == Op::kShr) return Apply<T>(operands, [=](T a, T) { return a >> first >> second; });
  // A signed left shift keeps the sign bit.
  Apply<Bits>(operands, [=](uint32_t a, Bits) { return (a & kSign) | (a << first << second & ~uint32_t{kSign}); });
}

// Calls visit(T{}) for the type among Ts that the tensor has, and refuses any other.
template <typename... Ts, typename Visitor>
void ForLaneType(const Local& tensor, Visitor visit) {
  RequireLane(tensor, {kLaneOf<Ts>...});
  ((tensor.lane == kLaneOf<Ts> ? visit(Ts{}) : void()), ...);
}

template <typename T, typename Relation>
void PackTests(const Operands& operands, Relation relation) {
  std::vector<uint8_t> truths(operands.count);
  ForEachLane<T>(operands, [to = truths.data(), relation](int64_t i, T a, T b) { to[i] = relation(a, b); });
  for (int64_t i = 0; i < operands.count / 8; ++i) {
    uint64_t eight = 0;
    std::memcpy(&eight, &truths[i * 8], 8);
    operands.dst[i] = static_cast<std::byte>(eight * 0x0102040810204080 >> 56);  // Byte k becomes bit k.
  }
}

template <typename T>
void TestReal(CMPMODE mode, const Operands& operands) {
  switch (mode) {
    case CMPMODE::LT:
      return PackTests<T>(operands, std::less<float>());
    case CMPMODE::GT:
      return PackTests<T>(operands, std::greater<float>());
    case CMPMODE::EQ:
      return PackTests<T>(operands, std::equal_to<float>());
    case CMPMODE::LE:
      return PackTests<T>(operands, std::less_equal<float>());
    case CMPMODE::GE:
      return PackTests<T>(operands, std::greater_equal<float>());
    // Unlike IEEE 754's, it is false for NaN.
    case CMPMODE::NE:
      return PackTests<T>(operands, [](float a, float b) { return std::islessgreater(a, b); });
  }
}

}  // namespace

void Map(const char* call, Op op, const Local& dst, const Local& a, Source b, int64_t count) {
  Core& core = Core::IssueVector(call, count, dst.lane_bytes);
  const Operands operands = Bind(core, dst, count * dst.lane_bytes, a, b, count);
  switch (op) {
    case Op::kAdd:
    case Op::kSub:
    case Op::kMul:
    case Op::kMax:
    case Op::kMin:
      return ForLaneType<float, half, int32_t, int16_t>(dst, [&]<typename T>(T) { MapArithmetic<T>(op, operands); });
    case Op::kAbs:
    case Op::kDiv:
    case Op::kExp:
    case Op::kLn:
    case Op::kSqrt:
      return ForLaneType<float, half>(
          dst, [&]<typename T>(T) { MapReal<T>(op, operands, core.chip().options.perturb_ulp); });
    case Op::kShl:
    case Op::kShr:
      return ForLaneType<uint32_t, int32_t, uint16_t, int16_t>(dst, [&]<typename T>(T) { MapShift<T>(op, operands); });
    case Op::kAnd:
    case Op::kOr:
    case Op::kNot:
      // 32-bit lanes compile, but the core then processes only half of them.
      RequireLane(dst, {kInt16, kUint16});
      if (op == Op::kAnd) return Apply<uint16_t>(operands, std::bit_and());
      if (op == Op::kOr) return Apply<uint16_t>(operands, std::bit_or());
      return Apply<uint16_t>(operands, [](uint16_t x, uint16_t) { return ~x; });
  }
}

void MultiplyAdd(const char* call, const Local& dst, const Local& a, Source b, const Local& c, int64_t count) {
  Core& core = Core::IssueVector(call, count, dst.lane_bytes);
  const int64_t bytes = count * dst.lane_bytes;
  const std::byte* addends = core.Read(c, bytes);
  RequireApart(dst, bytes, c, bytes, true);
  const Operands operands = Bind(core, dst, bytes, a, b, count);
  const auto run = [&]<typename Dst, typename Src>(Dst, Src) {
    auto* to = reinterpret_cast<Dst*>(operands.dst);
    const auto* add = reinterpret_cast<const Dst*>(addends);
    if (core.chip().options.fuse) {
      ForEachLane<Src>(operands, [=](int64_t i, float x, float y) { to[i] = std::fma(x, y, float{add[i]}); });
    } else {
      ForEachLane<Src>(operands, [=](int64_t i, float x, float y) { to[i] = static_cast<Dst>(x * y) + add[i]; });
    }
  };
  RequireLane(dst, {kFloat, kHalf});
  RequireLane(a, {dst.lane, kHalf});
  if (dst.lane == kHalf) return run(half{}, half{});
  a.lane == kHalf ? run(float{}, half{}) : run(float{}, float{});
}

void Fill(const Local& dst, uint64_t bits, int64_t count) {
  Core& core = Core::IssueVector("Duplicate", count, dst.lane_bytes);
  RequireLane(dst, {kInt16, kUint16, kHalf, kBfloat16, kInt32, kUint32, kFloat});
  std::byte* to = core.Write(dst, count * dst.lane_bytes);
  if (dst.lane_bytes == 2) {
    std::fill_n(reinterpret_cast<uint16_t*>(to), count, static_cast<uint16_t>(bits));
  } else {
    std::fill_n(reinterpret_cast<uint32_t*>(to), count, static_cast<uint32_t>(bits));
  }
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
    const int8_t id = core.pipes().Peek(AscendC::HardEvent::S_V);
    core.pipes().Set(AscendC::HardEvent::S_V, id);
    core.pipes().Wait(AscendC::HardEvent::S_V, id);
    Core::IssueVector("CreateVecIndex", count, dst.lane_bytes).Read(dst, kBlockBytes);
    auto* to = reinterpret_cast<T*>(core.Write(dst, lanes * dst.lane_bytes));
    using Wide = Arithmetic<T>;
    for (int32_t i = 0; i < lanes; ++i) to[i] = static_cast<T>(static_cast<Wide>(start) + static_cast<Wide>(i));
  });
}

void Test(const char* call, const Local& mask, const Local& a, Source b, CMPMODE mode, int64_t count) {
  Core& core = Core::IssueVector(call, count, a.lane_bytes);
  RequireLane(mask, {kUint8, kInt8});
  RequireLane(a, {kFloat, kHalf, mode == CMPMODE::EQ ? kInt32 : kFloat});
  if (count * a.lane_bytes % kRepeatBytes != 0) {
    Fail(rule::kArgument, "{} elements are not whole repeats of {} bytes, and the rest is skipped", count,
         kRepeatBytes);
  }
  const Operands operands = Bind(core, mask, count / 8, a, b, count);
  if (a.lane == kInt32) return PackTests<int32_t>(operands, std::equal_to<int32_t>());
  a.lane == kHalf ? TestReal<half>(mode, operands) : TestReal<float>(mode, operands);
}

void Choose(const Local& dst, const Local& mask, const Local& a, Source b, SELMODE mode, int64_t count) {
  constexpr int64_t kScratchBytes = 8192;
  Core& core = Core::IssueVector("Select", count, dst.lane_bytes);
  RequireLane(mask, {kUint8, kUint16, kUint32, kUint64});
  if ((b.tensor == nullptr) != (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE)) {
    Fail(rule::kArgument, "the mode does not match the second source");
  }
  if (mode != SELMODE::VSEL_CMPMASK_SPR && core.ub_used() > kUbBytes - kScratchBytes) {
    Fail(rule::kResources, "it overwrites the top {} bytes of the Unified Buffer, which are in use", kScratchBytes);
  }
  // The first mode applies the mask of one repeat to all.
  const int64_t mask_bits = mode == SELMODE::VSEL_CMPMASK_SPR ? std::min(count, kRepeatBytes / dst.lane_bytes) : count;
  const int64_t mask_bytes = CeilDiv(mask_bits, 8);
  const std::byte* bits = core.Read(mask, mask_bytes);
  RequireApart(dst, count * dst.lane_bytes, mask, mask_bytes, false);
  const Operands operands = Bind(core, dst, count * dst.lane_bytes, a, b, count);

  std::vector<uint64_t> spread(CeilDiv(count, 8));  // Bit k of a mask byte lands in byte k.
  for (int64_t i = 0, from = 0; i < std::ssize(spread); ++i, from = from + 1 == mask_bytes ? 0 : from + 1) {
    spread[i] = static_cast<uint64_t>(bits[from]) * 0x0101010101010101 & 0x8040201008040201;
  }
  ForLaneType<float, half>(dst, [&]<typename T>(T) {
    using Bits = BitsFor<T>;
    ForEachLane<Bits>(
        operands, [to = reinterpret_cast<Bits*>(operands.dst), picks = reinterpret_cast<const uint8_t*>(spread.data())](
                      int64_t i, Bits x, Bits y) { to[i] = picks[i] != 0 ? x : y; });
  });
}

}  // namespace opconform::ops::model
