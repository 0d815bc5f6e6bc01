// The calls that move bytes without looking at them: the copy engines, the scalar unit's loads and stores, and Gather.
#include <algorithm>
#include <cstring>

#include "ops/npu/model/core.h"
#include "ops/npu/model/violation.h"

namespace opconform::ops::model {
namespace {

using AscendC::TPosition;

constexpr int64_t kMaxBursts = 4095;
constexpr int64_t kMaxBurstBytes = 2'097'151;
constexpr int64_t kMaxRepeats = 255;

Local Advanced(Local tensor, int64_t bytes) {
  tensor.begin += bytes;
  return tensor;
}

void CheckBursts(const Local& local, const Bursts& bursts) {
  if (local.buffer >= 0 && local.lane == Lane::kOther) Fail(rule::kDtype, "it does not take this type");
  if (bursts.count > kMaxBursts) Fail(rule::kArgument, "blockCount {} is over {}", bursts.count, kMaxBursts);
  if (bursts.length > kMaxBurstBytes) Fail(rule::kArgument, "blockLen {} is over {}", bursts.length, kMaxBurstBytes);
  const int64_t unit = bursts.whole_blocks ? kBlockBytes : local.lane_bytes;
  if (bursts.length % unit != 0) {
    Fail(rule::kArgument, "{} bytes is not a multiple of {}, and the rest is dropped", bursts.length, unit);
  }
}

void CheckPadding(const Local& dst, const Padding& padding) {
  if (std::max(padding.left, padding.right) * int64_t{dst.lane_bytes} > kBlockBytes) {
    Fail(rule::kArgument, "paddings of {} and {} elements exceed 32 bytes", padding.left, padding.right);
  }
  if (dst.lane_bytes == 8 && padding.value != 0) Fail(rule::kArgument, "64-bit types can only be padded with 0");
}

Core& IssueCopy(pipe_t pipe, const Local& local, const Global& global, const Bursts& bursts) {
  Core& core = Core::Issue(bursts.whole_blocks ? "DataCopy" : "DataCopyPad", pipe);
  CheckBursts(local, bursts);
  if (bursts.whole_blocks && global.begin % local.lane_bytes != 0) {
    Fail(rule::kArgument, "global address {:#x} is not aligned to its element", global.begin);
  }
  ++core.counts().copy_instructions;
  core.counts().copy_bursts += bursts.count;
  (pipe == PIPE_MTE2 ? core.counts().bytes_in : core.counts().bytes_out) += bursts.count * bursts.length;
  return core;
}

// Calls access(tensor, bytes) for each burst, or once if they adjoin.
template <typename Access>
void ForEachBurst(const Local& tensor, int64_t count, int64_t length, int64_t pitch, Access access) {
  if (pitch == length) {
    access(tensor, count * length);
  } else {
    for (int64_t i = 0; i < count; ++i) access(Advanced(tensor, i * pitch), length);
  }
}

void MoveBursts(std::byte* dst, int64_t dst_pitch, const std::byte* src, int64_t src_pitch, const Bursts& bursts) {
  for (int64_t i = 0; i < bursts.count; ++i) std::memmove(dst + i * dst_pitch, src + i * src_pitch, bursts.length);
}

void Repeat(std::byte* begin, std::byte* end, const void* element, int64_t size) {
  if (size == 1) {
    std::fill(begin, end, *static_cast<const std::byte*>(element));
  } else {
    for (; begin < end; begin += size) std::memcpy(begin, element, size);
  }
}

template <typename T>
void GatherLanes(std::byte* dst, const std::byte* src, const uint32_t* offsets, int64_t count) {
  for (int64_t i = 0; i < count; ++i) std::memcpy(dst + i * sizeof(T), src + offsets[i], sizeof(T));
}

}  // namespace

void Copy(const Local& dst, const Global& src, const Bursts& bursts, const Padding& padding) {
  Core& core = IssueCopy(PIPE_MTE2, dst, src, bursts);
  CheckPadding(dst, padding);
  if (core.InQueue(dst, TPosition::VECOUT)) Fail(rule::kPosition, "a VECOUT queue does not order copies into it");
  if (bursts.count == 0 || bursts.length == 0) return;

  const int64_t data_begin = padding.left * int64_t{dst.lane_bytes};
  const int64_t data_end = data_begin + bursts.length;
  const int64_t slot = RoundUp(data_end + padding.right * int64_t{dst.lane_bytes}, kBlockBytes);
  const int64_t pitch = slot + bursts.destination_gap;
  const int64_t source_pitch = bursts.length + bursts.source_gap;
  const std::byte* from = core.Touch(src, false, bursts.length, source_pitch, bursts.count);
  ForEachBurst(dst, bursts.count, slot, pitch, [&](const Local& at, int64_t bytes) { core.Write(at, bytes); });
  std::byte* to = core.Locate(dst, 0);
  MoveBursts(to + data_begin, pitch, from, source_pitch, bursts);

  const bool padded = padding.left > 0 || padding.right > 0;
  for (int64_t at = 0; at < bursts.count * pitch; at += pitch) {
    if (padded && !padding.defined) {
      core.Forget(Advanced(dst, at), data_begin);
      core.Forget(Advanced(dst, at + data_end), slot - data_end);
      continue;
    }
    const void* filler = padded ? static_cast<const void*>(&padding.value) : to + at;
    Repeat(to + at, to + at + data_begin, filler, dst.lane_bytes);
    Repeat(to + at + data_end, to + at + slot, filler, dst.lane_bytes);
  }
}

void Copy(const Global& dst, const Local& src, const Bursts& bursts) {
  Core& core = IssueCopy(PIPE_MTE3, src, dst, bursts);
  if (bursts.count == 0 || bursts.length == 0) return;
  const int64_t source_pitch = RoundUp(bursts.length, kBlockBytes) + bursts.source_gap;
  const int64_t pitch = bursts.length + bursts.destination_gap;
  const std::byte* from = core.Locate(src, (bursts.count - 1) * source_pitch + bursts.length);
  // One scan of the whole range spares a check of each burst, unless the range has holes.
  if (bursts.source_gap > 0 || !core.Scan(src, (bursts.count - 1) * source_pitch + bursts.length)) {
    ForEachBurst(src, bursts.count, bursts.length, source_pitch,
                 [&](const Local& at, int64_t bytes) { core.Read(at, bytes); });
  }
  MoveBursts(core.Touch(dst, true, bursts.length, pitch, bursts.count), pitch, from, source_pitch, bursts);
}

void Copy(const Local& dst, const Local& src, const Bursts& bursts) {
  Core& core = Core::IssueVector("DataCopy", bursts.count, bursts.length);
  CheckBursts(dst, bursts);
  if (bursts.count == 0 || bursts.length == 0) return;
  const int64_t source_pitch = bursts.length + bursts.source_gap;
  const int64_t pitch = bursts.length + bursts.destination_gap;
  RequireApart(dst, bursts.count * pitch - bursts.destination_gap, src, bursts.count * source_pitch - bursts.source_gap,
               pitch == source_pitch);
  ForEachBurst(src, bursts.count, bursts.length, source_pitch,
               [&](const Local& at, int64_t bytes) { core.Read(at, bytes); });
  ForEachBurst(dst, bursts.count, bursts.length, pitch, [&](const Local& at, int64_t bytes) { core.Write(at, bytes); });
  MoveBursts(core.Locate(dst, 0), pitch, core.Locate(src, 0), source_pitch, bursts);
}

uint64_t Load(const Local& at) {
  uint64_t bits = 0;
  std::memcpy(&bits, Core::Issue("GetValue", PIPE_S).Read(at, at.lane_bytes, 1), at.lane_bytes);
  return bits;
}

void Store(const Local& at, uint64_t bits) {
  std::memcpy(Core::Issue("SetValue", PIPE_S).Write(at, at.lane_bytes, 1), &bits, at.lane_bytes);
}

uint64_t Load(const Global& at, int32_t bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, Core::Issue("GetValue", PIPE_S).Touch(at, false, bytes), bytes);
  return bits;
}

void Store(const Global& at, int32_t bytes, uint64_t bits) {
  std::memcpy(Core::Issue("SetValue", PIPE_S).Touch(at, true, bytes), &bits, bytes);
}

void Collect(const Local& dst, const Local& src, const Local& offsets, int64_t base, int64_t count) {
  using enum Lane;
  const int64_t size = dst.lane_bytes;
  Core& core = Core::IssueVector("Gather", count, size);
  RequireLane(dst, {kInt16, kUint16, kHalf, kBfloat16, kInt32, kUint32, kFloat});
  if (count * size > kMaxRepeats * kRepeatBytes) {
    Fail(rule::kArgument, "{} elements need over {} repeats, and the repeat count wraps", count, kMaxRepeats);
  }
  if (base % size != 0) Fail(rule::kArgument, "the base {} is not aligned to an element", base);
  if (count == 0) return;

  const auto* table = reinterpret_cast<const uint32_t*>(core.Read(offsets, count * 4));
  uint32_t lowest = UINT32_MAX;
  uint32_t highest = 0;
  uint32_t any_bits = 0;
  for (int64_t i = 0; i < count; ++i) {
    lowest = std::min(lowest, table[i]);
    highest = std::max(highest, table[i]);
    any_bits |= table[i];
  }
  if (any_bits % size != 0) Fail(rule::kArgument, "an offset is not aligned to an element");
  const std::byte* from = core.Locate(src, base + highest + size) + base;
  const Local reach = Advanced(src, base + lowest);
  const int64_t reach_bytes = highest - lowest + size;
  if (!core.Scan(reach, reach_bytes)) {
    for (int64_t i = 0; i < count; ++i) core.RequireDefined(Advanced(src, base + table[i]), size);
  }
  RequireApart(dst, count * size, reach, reach_bytes, false);
  RequireApart(dst, count * size, offsets, count * 4, size == 4);
  (size == 2 ? GatherLanes<uint16_t> : GatherLanes<uint32_t>)(core.Write(dst, count * size), from, table, count);
}

}  // namespace opconform::ops::model
