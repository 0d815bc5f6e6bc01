// Compare and Select, which write and read a bit for each lane.
#include <cmath>
#include <cstring>
#include <functional>

#include "ops/npu/model/lanes.h"
#include "ops/npu/model/pieces.h"

namespace opconform::ops::model {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;
using enum Lane;

void PackBits(const uint8_t* truths, int64_t count, void* bits) {
  for (int64_t i = 0; i < count / 8; ++i) {
    uint64_t eight = 0;
    std::memcpy(&eight, &truths[i * 8], 8);
    static_cast<uint8_t*>(bits)[i] = (eight & 0x0101010101010101) * 0x0102040810204080 >> 56;  // Byte k becomes bit k.
  }
}

// A byte for each of `count` lanes, from bit `first` on. After `period` bytes the bits begin again.
std::vector<uint8_t> SpreadBits(const void* bits, int64_t period, int64_t first, int64_t count) {
  std::vector<uint8_t> spread(RoundUp(first + count, 8));
  for (int64_t i = 0, from = 0; i < std::ssize(spread); i += 8, from = from + 1 == period ? 0 : from + 1) {
    const uint64_t eight = static_cast<const uint8_t*>(bits)[from] * 0x0101010101010101U & 0x8040201008040201;
    std::memcpy(&spread[i], &eight, 8);
  }
  spread.erase(spread.begin(), spread.begin() + first);
  return spread;
}

template <typename T, typename Relation>
void PackTests(const Operands& operands, Relation relation) {
  std::vector<uint8_t> truths(operands.count);
  ForEachLane<T>(operands, [to = truths.data(), relation](int64_t i, T a, T b) { to[i] = relation(a, b); });
  PackBits(truths.data(), operands.count, operands.dst);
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

void TestLanes(const char* call, const Local& mask, const Local& a, Source b, CMPMODE mode, int64_t count) {
  Core& core = Core::IssueVector(call, count, a.lane_bytes);
  RequireLane(a, {kFloat, kHalf, mode == CMPMODE::EQ ? kInt32 : kFloat});
  if (mask.lane_bytes != 1) Irregular(rule::kDtype, "the mask is of {}, not of bytes", NameOf(mask.lane));
  Operands operands = ReadSources(core, mask, count / 8, a, b, count);
  const Undefined spoiled = operands.Spoiled();
  Undefined bits(spoiled.size() / 8);
  PackBits(spoiled.data(), std::ssize(spoiled), bits.data());
  operands.dst = core.Write(mask, count / 8, bits);
  if (a.lane == kInt32) return PackTests<int32_t>(operands, std::equal_to<int32_t>());
  a.lane == kHalf ? TestReal<half>(mode, operands) : TestReal<float>(mode, operands);
}

void ChooseLanes(const Local& dst, Local mask, const Local& a, Source b, SELMODE mode, int64_t first, int64_t count) {
  Core& core = Core::IssueVector("Select", count, dst.lane_bytes);
  if (count == 0) return;
  // The first mode applies the mask of one repeat to all.
  const int64_t lanes = kRepeatBytes / dst.lane_bytes;
  const bool repeats_mask = mode == SELMODE::VSEL_CMPMASK_SPR;
  if (!repeats_mask) mask = Advanced(mask, first / 8);
  mask.is_piece = true;
  first %= repeats_mask ? lanes : 8;
  const int64_t mask_bytes = CeilDiv(repeats_mask ? std::min(first + count, lanes) : first + count, 8);
  const int64_t bytes = count * dst.lane_bytes;
  const Operand bits = core.ReadFor(dst, bytes, mask, mask_bytes, Overlap::kLaneWise);
  Operands operands = ReadSources(core, dst, bytes, a, b, count);
  const std::vector<uint8_t> picks = SpreadBits(bits.data, mask_bytes, first, count);

  Undefined undefined;
  if (!bits.undefined.empty() || !operands.a.undefined.empty() || !operands.b.undefined.empty()) {
    undefined = bits.undefined.empty() ? Undefined() : SpreadBits(bits.undefined.data(), mask_bytes, first, count);
    undefined.resize(count);
    for (int64_t i = 0; i < count; ++i) {
      const Undefined& picked = (picks[i] != 0 ? operands.a : operands.b).undefined;
      undefined[i] = undefined[i] != 0 || AnyOf(picked, i * dst.lane_bytes, dst.lane_bytes) ? 0xff : 0;
    }
  }
  operands.dst = core.Write(dst, bytes, BytesOf(undefined, dst.lane_bytes));
  ForLaneType<float, half>(dst, [&]<typename T>(T) {
    using Bits = BitsFor<T>;
    ForEachLane<Bits>(operands, [to = reinterpret_cast<Bits*>(operands.dst), pick = picks.data()](
                                    int64_t i, Bits x, Bits y) { to[i] = pick[i] != 0 ? x : y; });
  });
}

}  // namespace

// Whole repeats are compared: the core ignores a mask, and skips the rest of a count.
void Test(const char* call, const Local& mask, const Local& a, Source b, CMPMODE mode, const Extent& extent) {
  Core::Enter(call).Locate(mask, 0);
  const int64_t lanes = kRepeatBytes / a.lane_bytes;
  if (extent.count % lanes != 0) {
    Irregular(rule::kArgument, "{} elements are not whole repeats of {} bytes, and the rest is skipped", extent.count,
              kRepeatBytes);
  }
  Extent whole = extent;
  whole.count -= extent.count > 0 ? extent.count % lanes : 0;
  const auto test = [&](const Piece& piece) {
    Local bits = Advanced(mask, piece.first / 8);
    bits.is_piece = true;
    TestLanes(call, bits, piece.operands[1], SourceIn(piece.operands[2], b), mode, piece.count / 8 * 8);
  };
  ForEachPiece(call, whole, a.lane_bytes, {nullptr, &a, b.tensor}, test, {.ignores_mask = true});
}

void Choose(const Local& dst, const Local& mask, const Local& a, Source b, SELMODE mode, const Extent& extent) {
  constexpr int64_t kScratchBegin = kUbBytes - 8192;
  Core& core = Core::Enter("Select");
  core.Locate(mask, 0);
  if (mask.lane != kUint8 && mask.lane != kUint16 && mask.lane != kUint32 && mask.lane != kUint64)
    Irregular(rule::kDtype, "the mask is of {}, not of an unsigned type", NameOf(mask.lane));
  if (b.tensor != nullptr && mode == SELMODE::VSEL_TENSOR_SCALAR_MODE)
    Fail(rule::kArgument, "the mode does not match the second source");
  if (b.tensor == nullptr && mode != SELMODE::VSEL_TENSOR_SCALAR_MODE) {
    Irregular(rule::kArgument, "the mode does not match the second source");
    mode = SELMODE::VSEL_TENSOR_SCALAR_MODE;
  }
  if (mode != SELMODE::VSEL_CMPMASK_SPR && core.ub_used() > kScratchBegin) {
    Irregular(rule::kResources, "it overwrites bytes in the top 8 KiB of the Unified Buffer, which are in use");
    // The vendor reserves all of it. The scalar, or the mask's address, takes only the first block.
    core.Clobber(kScratchBegin, kScratchBegin + kBlockBytes);
  }
  Extent masked = extent;
  masked.sets_mask = true;  // It ignores isSetMask.
  ForEachPiece("Select", masked, dst.lane_bytes, {&dst, &a, b.tensor}, [&](const Piece& piece) {
    const auto& [to, first, second] = piece.operands;
    ChooseLanes(to, mask, first, SourceIn(second, b), mode, piece.first, piece.count);
  });
}

}  // namespace opconform::ops::model
