// A core's accesses to global memory: their bounds, what they define, and atomics.
#include <algorithm>
#include <cstring>

#include "ops/npu/model/arithmetic.h"
#include "ops/npu/model/core.h"

namespace opconform::ops::model {
namespace {

using Content = DeviceMemory::Content;
using Role = DeviceMemory::Role;

template <typename T>
void CombineLanes(Op op, std::byte* to, const std::byte* from, int64_t bytes) {
  for (int64_t at = 0; at + int64_t{sizeof(T)} <= bytes; at += sizeof(T)) {
    T lanes[2];
    std::memcpy(&lanes[0], to + at, sizeof(T));
    std::memcpy(&lanes[1], from + at, sizeof(T));
    lanes[0] = Combined(op, lanes[0], lanes[1]);
    std::memcpy(to + at, &lanes[0], sizeof(T));
  }
}

template <typename Visitor>
void ForAtomicType(Lane lane, Visitor visit) {
  ForLaneType<float, half, bfloat16_t, int32_t, int16_t, int8_t>({.buffer = 0, .lane = lane}, visit);
}

// Most bursts are, and this is many times faster than a loop over their bytes.
bool IsUniform(const Content* contents, int64_t bytes) {
  return bytes > 0 && std::memcmp(contents, contents + 1, bytes - 1) == 0;
}

// Updates the contents of one burst that is about to be stored, and returns whether it replaces a value with another.
bool NoteContents(const DeviceMemory::Allocation& allocation, int64_t offset, int64_t bytes, const std::byte* from,
                  const uint8_t* undefined, bool atomic) {
  if (allocation.contents == nullptr) return true;
  Content* contents = allocation.contents + offset;
  const std::byte* old = allocation.bytes + offset;
  bytes = std::min(bytes, static_cast<int64_t>(allocation.used) - offset);
  if (undefined == nullptr && !atomic && IsUniform(contents, bytes)) {
    const Content before = contents[0];
    std::fill_n(contents, bytes, Content::kDefined);
    return before == Content::kUndefined || (before != Content::kUnwritten && std::memcmp(old, from, bytes) != 0);
  }
  uint8_t changes = 0;
  for (int64_t i = 0; i < bytes; ++i) {
    const Content before = std::min(contents[i], Content::kDefined);
    const bool defined = (undefined == nullptr || undefined[i] == 0) && (!atomic || before == Content::kDefined);
    const Content now = defined ? Content::kDefined : Content::kUndefined;
    changes |= static_cast<uint8_t>(before != Content::kUnwritten) &
               static_cast<uint8_t>(static_cast<int>(before != now) | static_cast<int>(old[i] != from[i]));
    contents[i] = now;
  }
  return changes != 0 || atomic;
}

}  // namespace

std::shared_ptr<DeviceMemory::Allocation> Core::RequireGlobal(uint64_t address, uint64_t bytes,
                                                              const char* verb) const {
  if (auto allocation = chip_.memory.Find(address, bytes)) return allocation;
  const auto nearest = chip_.memory.Nearest(address);
  if (!nearest || nearest->role == Role::kAny)
    Fail(rule::kGmBounds, "no allocation holds the {} bytes at {:#x}", bytes, address);
  if (address == 0) Fail(rule::kGmBounds, "it {} through a null pointer", verb);
  Fail(rule::kGmBounds, "it {} {} bytes from {} on, which has {} bytes and {} of padding", verb, bytes,
       nearest->Describe(address), nearest->used, nearest->size - nearest->used);
}

// Returns the allocation that holds the bytes. A loop that advances soon widens some span, so one that does not is
// stopped before its log fills the host's memory. The limit allows some passes over each byte, as in a sort.
const DeviceMemory::Allocation& Core::Reach(uint64_t address, uint64_t bytes, bool writes) {
  constexpr uint64_t kMostAccessesInPlace = 1 << 20;
  constexpr uint64_t kMostForEachByte = 4;
  auto span = std::ranges::find_if(spans_, [&](const Span& known) { return known.allocation->Holds(address, bytes); });
  if (span == spans_.end()) {
    const auto allocation = RequireGlobal(address, bytes, writes ? "writes" : "reads");
    chip_.in_use.insert(allocation);
    span = spans_.insert(spans_.begin(), {allocation.get(), address, address});
  }
  const Span wider{span->allocation, std::min(span->begin, address), std::max(span->end, address + bytes)};
  const uint64_t growth = (span->begin - wider.begin) + (wider.end - span->end);
  *span = wider;
  bytes_spanned_ += growth;
  accesses_in_place_ = growth > 0 ? 0 : accesses_in_place_ + (writes || now_.pipe != PIPE_S ? 1 : 0);
  if (accesses_in_place_ > kMostAccessesInPlace + kMostForEachByte * bytes_spanned_) {
    Fail(rule::kDeadlock, "its loop does not advance: {} copies and stores in a row reach no new global memory",
         accesses_in_place_);
  }
  return *wider.allocation;
}

GlobalHistory::Access Core::Touch(const Global& tensor, const Rows& rows, bool writes) {
  const uint64_t span = (rows.count - 1) * rows.pitch + rows.length;
  const DeviceMemory::Allocation* allocation = &Reach(tensor.begin, span, writes);
  chip_.accesses += rows.count * (1 + rows.length / kRepeatBytes);
  if (writes && allocation->role == Role::kInput)
    Fail(rule::kInputWrite, "it writes {}, which is an input", allocation->Describe(tensor.begin));
  const uint64_t end = tensor.begin + span - allocation->address;
  if (writes && end > allocation->used) {
    Irregular(allocation->role == Role::kWorkspace ? rule::kGmBounds : rule::kGmPadding,
              "it writes up to byte {} of {}, which has {}; only padding takes the rest", end, allocation->name,
              allocation->used);
  } else if (tensor.begin + span > tensor.end && end <= allocation->used) {
    Irregular(rule::kGmBounds, "the {} bytes from {} on run past the size given to SetGlobalBuffer", span,
              allocation->Describe(tensor.begin));
  }
  return {site_,
          index_,
          seen_,
          now_,
          allocation,
          tensor.begin,
          static_cast<uint64_t>(rows.length),
          static_cast<uint64_t>(rows.pitch),
          static_cast<uint64_t>(rows.count),
          writes};
}

// The result's `undefined` has the rows side by side.
Operand Core::ReadGlobal(const Global& tensor, const Rows& rows) {
  if (now_.pipe == PIPE_MTE2) NoteCopyIn(tensor, rows);
  const GlobalHistory::Access access = Touch(tensor, rows, false);
  const DeviceMemory::Allocation& allocation = *access.allocation;
  if (allocation.role != Role::kInput) chip_.history.Record(access);
  const auto first = static_cast<int64_t>(tensor.begin - allocation.address);
  Operand operand{allocation.bytes + first};
  for (int64_t row = 0; row < rows.count && allocation.role != Role::kAny; ++row) {
    const int64_t offset = first + row * rows.pitch;
    const int64_t used = std::clamp<int64_t>(static_cast<int64_t>(allocation.used) - offset, 0, rows.length);
    const bool is_defined =
        allocation.contents == nullptr || used == 0 ||
        (IsUniform(allocation.contents + offset, used) && allocation.contents[offset] >= Content::kDefined);
    for (int64_t i = is_defined ? used : 0; i < rows.length; ++i) {
      if (i < used && allocation.contents[offset + i] >= Content::kDefined) continue;
      operand.undefined.resize(rows.count * rows.length);
      operand.undefined[row * rows.length + i] = 0xff;
    }
  }
  return operand;
}

void Core::WriteGlobal(const Global& tensor, const Rows& rows, const Operand& from, int64_t from_pitch, bool cached) {
  GlobalHistory::Access access = Touch(tensor, rows, true);
  const DeviceMemory::Allocation& allocation = *access.allocation;
  access.cached = cached;
  access.atomic = now_.pipe != PIPE_S && registers_.atomic != Op::kCopy;
  for (int64_t row = 0; row < rows.count; ++row) {
    const auto offset = static_cast<int64_t>(tensor.begin - allocation.address) + row * rows.pitch;
    const std::byte* source = from.data + row * from_pitch;
    // Another core's copy of the cache line lacks a byte that is new.
    const bool is_new = cached && allocation.contents != nullptr && static_cast<uint64_t>(offset) < allocation.used &&
                        allocation.contents[offset] == Content::kUnwritten;
    if (NoteContents(allocation, offset, rows.length, source,
                     from.undefined.empty() ? nullptr : &from.undefined[row * from_pitch], access.atomic) ||
        is_new)
      access.NoteChange(allocation.address + offset, allocation.address + offset + rows.length);
    if (access.atomic) {
      ForAtomicType(registers_.atomic_lane, [&]<typename T>(T) {
        CombineLanes<T>(registers_.atomic, allocation.bytes + offset, source, rows.length);
      });
    } else {
      std::memcpy(allocation.bytes + offset, source, rows.length);
    }
  }
  chip_.history.Record(access);
}

void Store(const Global& at, int32_t bytes, uint64_t bits, bool cached) {
  Core& core = Core::Issue(cached ? "SetValue" : "WriteGmByPassDCache", PIPE_S);
  if (core.registers().store_atomic_type != 0) Refuse("SetValue", "scalar stores after SetStoreAtomicConfig");
  core.WriteGlobal(at, {bytes}, {reinterpret_cast<const std::byte*>(&bits)}, 0, cached);
}

bool Peek(const Global& at, void* to, int32_t bytes) {
  const auto allocation = Core::Enter("DumpTensor").chip().memory.Find(at.begin, bytes);
  if (allocation) std::memcpy(to, allocation->bytes + (at.begin - allocation->address), bytes);
  return allocation != nullptr;
}

// It fills the free Unified Buffer, and copies that out.
void FillGlobal(const char* call, const Global& dst, Lane lane, int32_t lane_bytes, uint64_t bits, int64_t count) {
  Core::Enter(call).pipes().Order(PIPE_V, PIPE_MTE3);
  Core& core = Core::Issue(call, PIPE_MTE3);
  RequireMovable({.buffer = 0, .lane = lane});
  if (count == 0) return;
  if (core.ub_used() >= kUbBytes) Irregular(rule::kResources, "it works in the free Unified Buffer, and none is left");
  core.registers().ResetMask();
  core.RequireGlobal(dst.begin, count * lane_bytes, "writes");
  std::vector<std::byte> bytes(count * lane_bytes);
  for (int64_t i = 0; i < count; ++i) std::memcpy(&bytes[i * lane_bytes], &bits, lane_bytes);
  core.WriteGlobal(dst, {count * lane_bytes}, {bytes.data()}, 0);
  core.pipes().Barrier(PIPE_MTE3);
}

void SetAtomic(Op op) { Core::Enter("SetAtomic").registers().atomic = op; }

void SetAtomicLane(Lane lane) {
  Registers& registers = Core::Enter("SetAtomic").registers();
  ForAtomicType(lane, [](auto /*type*/) {});
  registers.atomic_lane = lane;
}

uint16_t& StoreAtomicType() { return Core::Enter("SetStoreAtomicConfig").registers().store_atomic_type; }

}  // namespace opconform::ops::model
