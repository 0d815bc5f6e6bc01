// DataCopy and DataCopyPad.
#include <algorithm>
#include <cstring>

#include "ops/npu/model/core.h"

namespace opconform::ops::model {
namespace {

constexpr int64_t kMaxBursts = 4095;
constexpr int64_t kMaxBurstBytes = 2'097'151;

// DataCopy moves whole blocks, and drops the rest of a count.
Bursts Checked(const Local& local, Bursts bursts) {
  if (local.buffer >= 0 && local.lane == Lane::kOther) Irregular(rule::kDtype, "it does not take this type");
  if (bursts.count > kMaxBursts) Fail(rule::kArgument, "blockCount {} is over {}", bursts.count, kMaxBursts);
  if (bursts.length > kMaxBurstBytes) Fail(rule::kArgument, "blockLen {} is over {}", bursts.length, kMaxBurstBytes);
  if (bursts.whole_blocks && bursts.length % kBlockBytes != 0) {
    Irregular(rule::kArgument, "{} bytes is not a multiple of 32, and the rest is dropped", bursts.length);
    bursts.length -= bursts.length % kBlockBytes;
  } else if (bursts.length % local.lane_bytes != 0) {
    Irregular(rule::kArgument, "{} bytes is not a whole number of elements", bursts.length);
  }
  return bursts;
}

void CheckPadding(const Local& dst, const Padding& padding) {
  if (std::max(padding.left, padding.right) * int64_t{dst.lane_bytes} > kBlockBytes) {
    Fail(rule::kArgument, "paddings of {} and {} elements exceed 32 bytes", padding.left, padding.right);
  }
  if (dst.lane_bytes == 8 && padding.defined && padding.value != 0)
    Fail(rule::kArgument, "64-bit types can only be padded with 0");
}

Core& IssueCopy(pipe_t pipe, const Local& local, const Global& global, Bursts& bursts) {
  Core& core = Core::Issue(bursts.whole_blocks ? "DataCopy" : "DataCopyPad", pipe);
  bursts = Checked(local, bursts);
  // DataCopy's page asks for this, and the page of general constraints does not.
  if (bursts.whole_blocks && global.begin % local.lane_bytes != 0)
    Irregular(rule::kArgument, "the global address is not aligned to its element");
  ++core.counts().copy_instructions;
  core.counts().copy_bursts += bursts.count;
  (pipe == PIPE_MTE2 ? core.counts().bytes_in : core.counts().bytes_out) += bursts.count * bursts.length;
  return core;
}

// Calls access(offset, bytes) for each burst, or once if they adjoin.
template <typename Access>
void ForEachBurst(int64_t count, int64_t length, int64_t pitch, Access access) {
  if (pitch == length) {
    access(0, count * length);
  } else {
    for (int64_t i = 0; i < count; ++i) access(i * pitch, length);
  }
}

// One scan of the whole range spares one of each burst, unless other instructions may be using the gaps.
Operand ReadBursts(Core& core, const Local& src, const Bursts& bursts, int64_t pitch) {
  const int64_t span = (bursts.count - 1) * pitch + bursts.length;
  const bool is_dense = bursts.source_gap == 0 && bursts.length >= kBlockBytes;
  Operand whole = is_dense ? core.Scan(src, span) : Operand{core.Locate(src, span)};
  if (is_dense && whole.undefined.empty()) return whole;
  ForEachBurst(bursts.count, bursts.length, pitch, [&](int64_t at, int64_t bytes) {
    const Undefined undefined = core.Read(Advanced(src, at), bytes).undefined;
    if (undefined.empty()) return;
    whole.undefined.resize(span);
    std::ranges::copy(undefined, whole.undefined.begin() + at);
  });
  return whole;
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

}  // namespace

void Copy(const Local& dst, const Global& src, const Bursts& asked, const Padding& given) {
  Bursts bursts = asked;
  Core& core = IssueCopy(PIPE_MTE2, dst, src, bursts);
  Padding padding = given;
  if (const auto value = core.registers().padding; value && !given.defined)
    padding = {true, given.left, given.right, *value};
  CheckPadding(dst, padding);
  if (bursts.count == 0 || bursts.length == 0) return;

  const int64_t data_begin = padding.left * int64_t{dst.lane_bytes};
  const int64_t data_end = data_begin + bursts.length;
  const int64_t slot = RoundUp(data_end + padding.right * int64_t{dst.lane_bytes}, kBlockBytes);
  const int64_t pitch = slot + bursts.destination_gap;
  const int64_t source_pitch = bursts.length + bursts.source_gap;
  const Operand from = core.ReadGlobal(src, {bursts.length, source_pitch, bursts.count});
  Undefined undefined(from.undefined.empty() ? 0 : bursts.count * pitch);
  for (int64_t i = 0; i < bursts.count && !undefined.empty(); ++i)
    std::copy_n(&from.undefined[i * bursts.length], bursts.length, &undefined[i * pitch + data_begin]);
  ForEachBurst(bursts.count, slot, pitch,
               [&](int64_t at, int64_t bytes) { core.Write(Advanced(dst, at), bytes, Slice(undefined, at, bytes)); });
  std::byte* to = core.Locate(dst, 0);
  MoveBursts(to + data_begin, pitch, from.data, source_pitch, bursts);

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

void Copy(const Global& dst, const Local& src, const Bursts& asked) {
  Bursts bursts = asked;
  Core& core = IssueCopy(PIPE_MTE3, src, dst, bursts);
  if (bursts.count == 0 || bursts.length == 0) return;
  const int64_t source_pitch = RoundUp(bursts.length, kBlockBytes) + bursts.source_gap;
  const Operand from = ReadBursts(core, src, bursts, source_pitch);
  core.WriteGlobal(dst, {bursts.length, bursts.length + bursts.destination_gap, bursts.count}, from, source_pitch);
}

void Copy(const Local& dst, const Local& src, const Bursts& asked) {
  Core& core = Core::IssueVector("DataCopy", asked.count, asked.length);
  const Bursts bursts = Checked(dst, asked);
  if (bursts.count == 0 || bursts.length == 0) return;
  const int64_t source_pitch = bursts.length + bursts.source_gap;
  const int64_t pitch = bursts.length + bursts.destination_gap;
  Operand from = ReadBursts(core, src, bursts, source_pitch);
  core.CheckOverlap(dst, bursts.count * pitch - bursts.destination_gap, src,
                    bursts.count * source_pitch - bursts.source_gap,
                    pitch == source_pitch ? Overlap::kExact : Overlap::kLaneWise, from);
  for (int64_t i = 0; i < bursts.count; ++i)
    core.Write(Advanced(dst, i * pitch), bursts.length, Slice(from.undefined, i * source_pitch, bursts.length));
  MoveBursts(core.Locate(dst, 0), pitch, from.data, source_pitch, bursts);
}

void SetPadding(uint64_t bits) { Core::Enter("SetPadValue").registers().padding = bits; }

}  // namespace opconform::ops::model
