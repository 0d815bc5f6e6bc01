// The instructions that move lanes within the Unified Buffer without looking at them.
#include <algorithm>
#include <cstring>

#include "ops/npu/model/pieces.h"

namespace opconform::ops::model {
namespace {

using enum Lane;

template <int64_t kSize>
void GatherLanes(void* dst, const void* src, const uint32_t* offsets, uint32_t base, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    std::memcpy(static_cast<char*>(dst) + i * kSize, static_cast<const char*>(src) + (offsets[i] - base), kSize);
}

// Lane i of `dst` gets the lane that is offsets[i] bytes into `src`.
void Pick(Core& core, const Local& dst, const Local& src, const uint32_t* offsets, int64_t count, Overlap allowed) {
  if (count == 0) return;
  const int64_t size = dst.lane_bytes;
  const auto gather = size == 1 ? GatherLanes<1> : size == 2 ? GatherLanes<2> : GatherLanes<4>;
  uint32_t lowest = UINT32_MAX;
  uint32_t highest = 0;
  for (int64_t i = 0; i < count; ++i) {
    lowest = std::min(lowest, offsets[i]);
    highest = std::max(highest, offsets[i]);
  }
  const Local reach = Advanced(src, lowest);
  const int64_t reach_bytes = int64_t{highest} - lowest + size;
  Operand from = core.Scan(reach, reach_bytes, 1);
  core.CheckOverlap(dst, count * size, reach, reach_bytes, allowed, from);
  Undefined undefined(from.undefined.empty() ? 0 : count * size);
  for (int64_t i = 0; i < count && !undefined.empty(); ++i) {
    core.Use(reach, from.undefined, offsets[i] - lowest, size);
    std::copy_n(&from.undefined[offsets[i] - lowest], size, &undefined[i * size]);
  }
  gather(core.Write(dst, count * size, undefined), from.data, offsets, lowest, count);
}

void CollectLanes(const Local& dst, const Local& src, const Local& offsets, int64_t base, int64_t count) {
  const int64_t size = dst.lane_bytes;
  Core& core = Core::IssueVector("Gather", count, size);
  RequireMovable(dst);
  if (count * size > kMostRepeats * kRepeatBytes) {
    Fail(rule::kArgument, "{} elements need over {} repeats, and the repeat count wraps", count, kMostRepeats);
  }
  if (base % size != 0) Fail(rule::kArgument, "the base {} is not aligned to an element", base);
  if (count == 0) return;

  const Operand indices =
      core.ReadFor(dst, count * size, offsets, count * 4, size == 4 ? Overlap::kExact : Overlap::kLaneWise);
  if (!indices.undefined.empty()) Fail(rule::kUndefinedRead, "an offset comes from memory that nothing has written");
  const auto* table = reinterpret_cast<const uint32_t*>(indices.data);
  uint32_t any_bits = 0;
  for (int64_t i = 0; i < count; ++i) any_bits |= table[i];
  if (any_bits % size != 0) Fail(rule::kArgument, "an offset is not aligned to an element");
  core.Locate(src, 0);
  Pick(core, dst, Advanced(src, base), table, count, Overlap::kNone);
}

}  // namespace

void Collect(const Local& dst, const Local& src, const Local& offsets, int64_t base, const Extent& extent) {
  Core::Enter("Gather").Locate(offsets, 0);
  ForEachPiece("Gather", extent, dst.lane_bytes, {&dst}, [&](const Piece& piece) {
    Local own = Advanced(offsets, piece.first * offsets.lane_bytes);
    own.is_piece = true;
    CollectLanes(piece.operands[0], src, own, base, piece.count);
  });
}

uint64_t Compress(const Local& dst, const Local& src, Source pattern, bool by_count, int64_t count,
                  const AscendC::GatherMaskParams& params) {
  // Bit k says whether lanes k, k + 4, ... are kept.
  constexpr std::array<uint8_t, 8> kBuiltIn = {0, 0b0101, 0b1010, 0b0001, 0b0010, 0b0100, 0b1000, 0b1111};
  const int64_t lanes = by_count ? count : kRepeatBytes / dst.lane_bytes;
  Core& core = Core::IssueVector("GatherMask", lanes * params.repeatTimes, dst.lane_bytes);
  RequireMovable(dst);
  core.Locate(src, 0);
  if (pattern.tensor == nullptr && (pattern.scalar < 1 || pattern.scalar > 7))
    Fail(rule::kArgument, "the built-in patterns are 1 to 7, not {}", pattern.scalar);
  if (pattern.tensor != nullptr && pattern.tensor->lane != (dst.lane_bytes == 2 ? kUint16 : kUint32))
    Irregular(rule::kDtype, "the pattern is of {}, not of an unsigned type as wide as the data",
              NameOf(pattern.tensor->lane));
  core.registers().mask_is_count = false;
  if (lanes > kUbBytes) Fail(rule::kArgument, "it asks for {} lanes", lanes);
  std::vector<uint32_t> offsets;
  for (int64_t repeat = 0; repeat < params.repeatTimes && std::ssize(offsets) <= kUbBytes; ++repeat) {
    Operand bits;
    if (pattern.tensor != nullptr)
      bits = core.Read(Advanced(*pattern.tensor, repeat * params.src1RepeatStride * kBlockBytes), CeilDiv(lanes, 8));
    for (int64_t lane = 0; lane < lanes; ++lane) {
      if (!bits.undefined.empty() && (bits.undefined[lane / 8] >> lane % 8) % 2 == 1)
        Fail(rule::kUndefinedRead, "a bit of the pattern comes from memory that nothing has written");
      const int kept = bits.data != nullptr ? static_cast<int>(bits.data[lane / 8]) >> lane % 8
                                            : kBuiltIn[pattern.scalar] >> lane % 4;
      const int64_t byte = lane * dst.lane_bytes;
      const int64_t block = repeat * params.src0RepeatStride + byte / kBlockBytes * params.src0BlockStride;
      if (kept % 2 == 1) offsets.push_back(block * kBlockBytes + byte % kBlockBytes);
    }
  }
  // A compression in place writes no lane ahead of its source.
  const bool in_place = dst.buffer == src.buffer && dst.begin == src.begin;
  Pick(core, dst, src, offsets.data(), std::ssize(offsets), in_place ? Overlap::kAny : Overlap::kLaneWise);
  return core.registers().lanes_kept = std::ssize(offsets);
}

int64_t LanesKept() { return Core::Enter("GetRsvdCnt").registers().lanes_kept; }

void FillBlocks(const Local& dst, const Local& src, int64_t repeats, Strides strides) {
  Core& core = Core::IssueVector("Brcb", repeats, kRepeatBytes);
  RequireMovable(dst);
  RequireRange("repeatTime", repeats, 0, kMostRepeats);
  RequireRange("dstBlkStride", strides.block, 1, UINT16_MAX);
  const int64_t size = dst.lane_bytes;
  const int64_t end = src.begin + 8 * repeats * size;
  const Operand from = core.Read(src, end - src.begin);
  const std::vector<std::byte> lanes(from.data, from.data + (end - src.begin));
  for (int64_t i = 0; i < 8 * repeats; ++i) {
    const Local block = Advanced(dst, (i / 8 * strides.repeat + i % 8 * strides.block) * kBlockBytes);
    if (block.buffer == src.buffer && block.begin < end && src.begin < block.begin + kBlockBytes) {
      const int64_t unread = src.begin + RoundUp(i + 1, 8) * size;
      if (unread < std::min(end, block.begin + kBlockBytes))
        Fail(rule::kOperandOverlap, "it overwrites the source of a later repeat");
      Irregular(rule::kOperandOverlap, "the destination overlaps the source");
    }
    std::byte* to =
        core.Write(block, kBlockBytes, Undefined(AnyOf(from.undefined, i * size, size) ? kBlockBytes : 0, 0xff));
    for (int64_t at = 0; at < kBlockBytes; at += size) std::memcpy(to + at, &lanes[i * size], size);
  }
}

void Expand(const Local& dst, const Local& src, const Local* scratch, const int64_t dst_shape[2],
            const int64_t src_shape[2]) {
  const int64_t count = dst_shape[0] * dst_shape[1];
  Core& core = Core::IssueVector("Broadcast", count, dst.lane_bytes);
  if (dst.lane_bytes > 4) Fail(rule::kDtype, "it does not take {}", NameOf(dst.lane));
  for (const int axis : {0, 1}) {
    if (src_shape[axis] != 1 && src_shape[axis] != dst_shape[axis])
      Fail(rule::kArgument, "an axis of {} cannot be broadcast to {}", src_shape[axis], dst_shape[axis]);
  }
  core.Locate(dst, count * dst.lane_bytes);
  core.Locate(src, 0);
  std::vector<uint32_t> offsets(count);
  for (int64_t i = 0; i < count; ++i)
    offsets[i] = (i / dst_shape[1] % src_shape[0] * src_shape[1] + i % dst_shape[1] % src_shape[1]) * dst.lane_bytes;
  // In place, whole rows leave the first as it is.
  const bool keeps_source = dst.buffer == src.buffer && dst.begin == src.begin && src_shape[1] == dst_shape[1];
  if (keeps_source) Irregular(rule::kOperandOverlap, "the destination is the source");
  Pick(core, dst, src, offsets.data(), count, keeps_source ? Overlap::kAny : Overlap::kNone);
  if (scratch != nullptr) core.UseAsScratch(*scratch, kBlockBytes);
}

}  // namespace opconform::ops::model
