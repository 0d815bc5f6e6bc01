// A core's accesses to the Unified Buffer.
#include <algorithm>
#include <cstring>

#include "ops/npu/model/core.h"

namespace opconform::ops::model {

Core::Buffer& Core::BufferOf(const Local& tensor) {
  if (tensor.buffer < 0) Fail(rule::kNoBuffer, "the tensor has no buffer");
  if (tensor.buffer >= std::ssize(buffers_)) Fail(rule::kUbLifetime, "the tensor comes from another core or launch");
  return buffers_[tensor.buffer];
}

// What lies past a buffer's end reads as undefined until it is written through that buffer, and such a write spoils the
// next buffer. So an overrun fails a lenient launch only if it matters.
std::byte* Core::Locate(const Local& tensor, int64_t bytes, int64_t alignment) {
  const Buffer& buffer = BufferOf(tensor);
  if (tensor.buffer < first_live_buffer_ && buffer.pool >= 0)
    Irregular(rule::kUbLifetime, "the tensor has outlived its TPipe");
  if (buffer.state == State::kFree || buffer.lease != tensor.lease)
    Irregular(rule::kUbLifetime, "the tensor was freed");
  if (buffer.state == State::kEnqueued) Irregular(rule::kQueueState, "the tensor is used between EnQue and DeQue");
  chip_.accesses += 1 + bytes / kRepeatBytes;
  const int64_t end = tensor.begin + bytes;
  if (bytes > 0 && buffer.address + end > kUbBytes) {
    if (end > buffer.bytes)
      Fail(rule::kUbBounds, "bytes {} to {} run past the end of the Unified Buffer", tensor.begin, end);
    const Site use = std::exchange(site_, buffer.made);
    Fail(rule::kResources, "it needs {} bytes of a Unified Buffer of {}; {}{} uses bytes past the end",
         buffer.address + buffer.bytes, kUbBytes, use.call, PlaceOf(use, site_));
  }
  if (end > tensor.end)
    Irregular(rule::kUbBounds, "bytes {} to {} run past the tensor's end at {}", tensor.begin, end, tensor.end);
  if (tensor.begin % alignment != 0 && !tensor.is_piece) {
    Fail(rule::kUbAlignment, "an operand starts at byte {}, not a multiple of {}", tensor.begin, alignment);
  }
  return memory_->bytes + buffer.address + tensor.begin;
}

const std::byte* Core::Peek(const Local& at, int64_t bytes) {
  const int64_t address = BufferOf(at).address + at.begin;
  return address + bytes <= kUbBytes ? memory_->bytes + address : nullptr;
}

// Order is checked only here. An overrun may race with the next buffer's use, but it spoils those bytes anyway.
LocalHistory::Range Core::InsideBuffer(const Local& tensor, int64_t bytes) const {
  const Buffer& buffer = buffers_[tensor.buffer];
  return {buffer.address + tensor.begin, buffer.address + std::min(tensor.begin + bytes, buffer.bytes)};
}

Undefined Core::UndefinedIn(const Local& tensor, int64_t bytes) {
  const Buffer& buffer = buffers_[tensor.buffer];
  const int64_t first = buffer.address + tensor.begin;
  Undefined undefined;
  const auto copy_shadow = [&](LocalHistory::Range range, bool owned) {
    const uint8_t* shadow = memory_->undefined + range.begin;
    const int64_t size = range.end - range.begin;
    if (owned && shadow[0] == 0 && std::memcmp(shadow, shadow + 1, size - 1) == 0) return;
    undefined.resize(bytes);
    const auto to = undefined.begin() + (range.begin - first);
    owned ? std::copy_n(shadow, size, to) : std::fill_n(to, size, 0xff);
  };
  history_.ForEachDoubted({first, first + bytes}, buffer.owner, std::ref(copy_shadow));
  return undefined;
}

// Each byte gets `fill` if `bits` is null.
void Core::SetShadow(LocalHistory::Range range, Owner owner, const uint8_t* bits, uint8_t fill) {
  const int64_t size = std::min(range.end, kUbBytes) - range.begin;
  if (size <= 0) return;
  history_.Doubt({range.begin, range.begin + size}, owner, bits == nullptr);
  if (owner == kNoOwner) return;
  uint8_t* shadow = memory_->undefined + range.begin;
  bits != nullptr ? std::copy_n(bits, size, shadow) : std::fill_n(shadow, size, fill);
}

// A buffer keeps its bytes when it is allocated again. A kernel that first reads it counts on that. If it first writes,
// what is left of the old contents is an earlier tile's, and holds no value.
void Core::SettleStale(const Local& tensor, int64_t bytes, bool reads) {
  Buffer& buffer = buffers_[tensor.buffer];
  if (bytes == 0 || !std::exchange(buffer.is_stale, false)) return;
  if (!reads || options().strict) return Clobber(buffer.address, buffer.address + buffer.bytes);
  if (!AnyOf(UndefinedIn(tensor, 1), 0, 1))
    Irregular(rule::kUbLifetime,
              "it reads bytes not written since AllocTensor, which hold what the buffer had before it was freed");
}

Operand Core::Scan(const Local& tensor, int64_t bytes, int64_t alignment) {
  const std::byte* data = Locate(tensor, bytes, alignment);
  SettleStale(tensor, bytes, true);
  const LocalHistory::Range inside = InsideBuffer(tensor, bytes);
  if (inside.begin < inside.end) history_.Read(inside, now_);
  return {data, UndefinedIn(tensor, bytes)};
}

void Core::Use(const Local& tensor, const Undefined& undefined, int64_t first, int64_t bytes) const {
  if (!options().strict || !AnyOf(undefined, first, bytes)) return;
  while (undefined[first] == 0) ++first;
  Fail(rule::kUndefinedRead, "byte {} of buffer {} holds no value", tensor.begin + first, tensor.buffer);
}

Operand Core::Read(const Local& tensor, int64_t bytes, int64_t alignment) {
  Operand operand = Scan(tensor, bytes, alignment);
  Use(tensor, operand.undefined, 0, bytes);
  return operand;
}

// The core reads a repeat before it writes it, so an overlap does no harm unless a write reaches a later repeat's
// source.
void Core::CheckOverlap(const Local& dst, int64_t dst_bytes, const Local& src, int64_t bytes, Overlap allowed,
                        Operand& read) {
  // Two buffers may share addresses, and an operand may run on into the next buffer.
  const int64_t to = BufferOf(dst).address + dst.begin;
  const int64_t from = BufferOf(src).address + src.begin;
  if (to + dst_bytes <= from || from + bytes <= to) return;
  if (allowed == Overlap::kExact && to == from && dst_bytes <= bytes) return;
  read.copy.assign(read.data, read.data + bytes);
  read.data = read.copy.data();
  if (allowed == Overlap::kAny) return;
  // A source that runs on past its buffer loses nothing there, unless it holds values.
  const bool is_past_source = dst.buffer != src.buffer && to >= BufferOf(src).address + BufferOf(src).bytes;
  if (is_past_source && std::ssize(read.undefined) > to - from &&
      std::find(read.undefined.begin() + (to - from), read.undefined.end(), 0) == read.undefined.end())
    return;
  const bool overruns = dst.buffer != src.buffer &&
                        (dst.begin + dst_bytes > BufferOf(dst).bytes || src.begin + bytes > BufferOf(src).bytes);
  const char* broken = overruns ? rule::kUbBounds : rule::kOperandOverlap;
  const std::string detail = overruns ? "one operand runs past its buffer, into another operand"
                                      : fmt::format("the destination at byte {} overlaps a source at byte {}",
                                                    dst.begin, dst.begin + from - to);
  const bool trails = allowed != Overlap::kNone && to <= from && to + dst_bytes <= from + bytes;
  if (!trails && dst_bytes > kRepeatBytes) Fail(broken, "{}", detail);
  Irregular(broken, "{}", detail);
}

Operand Core::ReadFor(const Local& dst, int64_t dst_bytes, const Local& src, int64_t bytes, Overlap allowed) {
  Operand operand = Read(src, bytes);
  CheckOverlap(dst, dst_bytes, src, bytes, allowed, operand);
  return operand;
}

std::byte* Core::Write(const Local& tensor, int64_t bytes, const Undefined& undefined, int64_t alignment) {
  std::byte* data = Locate(tensor, bytes, alignment);
  SettleStale(tensor, bytes, false);
  const Owner owner = buffers_[tensor.buffer].owner;
  const LocalHistory::Range inside = InsideBuffer(tensor, bytes);
  if (inside.begin < inside.end) {
    for (const auto& [range, reader, tick] : history_.Write(inside, owner, now_)) {
      overwrites_.push_back({range.begin,
                             {memory_->bytes + range.begin, memory_->bytes + range.end},
                             Diagnose(rule::kMissingSync, DescribeHazard(reader, false, now_.pipe, true))});
      if (options().strict) SettleOverwrites();
    }
  }
  const int64_t end = inside.begin + bytes;
  if (undefined.empty()) {
    SetShadow({std::max(inside.begin, inside.end), end}, owner, nullptr, 0);
  } else {
    SetShadow({inside.begin, end}, owner, undefined.data(), 0);
  }
  return data;
}

// A write that changes no byte is harmless to a read that is still going on.
void Core::SettleOverwrites() {
  for (auto& [address, before, diagnostic] : std::exchange(overwrites_, {})) {
    if (options().strict || !std::equal(before.begin(), before.end(), memory_->bytes + address))
      throw Violation(chip_.kernel, std::move(diagnostic));
    diagnostic.detail += ", though the values stay the same";
    chip_.Warn(std::move(diagnostic));
  }
}

void Core::Forget(const Local& tensor, int64_t bytes) {
  const int64_t address = BufferOf(tensor).address + tensor.begin;
  Clobber(address, address + bytes);
}

void Core::RequireScratch(const Local& tensor, int64_t bytes) {
  const Buffer& buffer = BufferOf(tensor);
  const int64_t room = (buffer.pool < 0 ? tensor.end : buffer.bytes) - tensor.begin;
  if (room < bytes) Fail(rule::kUbBounds, "it needs {} bytes of scratch, and has {}", bytes, room);
}

void Core::UseAsScratch(const Local& tensor, int64_t bytes) {
  Locate(tensor, bytes);
  Forget(tensor, bytes);
}

void Core::Clobber(int64_t begin, int64_t end) { SetShadow({begin, end}, kNoOwner, nullptr, 0); }

uint64_t Core::ToScalar(const Operand& operand, int64_t bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, operand.data, bytes);
  if (!AnyOf(operand.undefined, 0, bytes)) return bits;
  uint64_t undefined = 0;
  std::memcpy(&undefined, operand.undefined.data(), bytes);
  if (!chip_.warnings.undefined_scalar)
    chip_.warnings.undefined_scalar = Diagnose(rule::kUndefinedRead, "it reads memory that nothing has written");
  return (bits & ~undefined) | (options().garbage * 0x0101010101010101U & undefined);
}

uint64_t Core::ToScalar(ResultRegister result) {
  if (!result.defined && options().strict) Fail(rule::kUndefinedRead, "the register holds no value");
  return ToScalar({reinterpret_cast<const std::byte*>(&result.bits), Undefined(result.defined ? 0 : 8, 0xff)}, 8);
}

uint64_t Core::LoadScalar(const Local& at) {
  Buffer& buffer = BufferOf(at);
  if (!options().auto_sync || at.begin >= buffer.bytes) return ToScalar(Read(at, at.lane_bytes, 1), at.lane_bytes);
  const std::byte* data = Locate(at, at.lane_bytes, 1);
  SettleStale(at, at.lane_bytes, true);
  const Operand operand{data, UndefinedIn(at, at.lane_bytes)};
  history_.AccessInOrder(buffer.address + at.begin, false, pipes_);
  Use(at, operand.undefined, 0, at.lane_bytes);
  return ToScalar(operand, at.lane_bytes);
}

void Core::StoreScalar(const Local& at, uint64_t bits) {
  Buffer& buffer = BufferOf(at);
  const bool in_order = options().auto_sync && at.begin < buffer.bytes;
  std::memcpy(in_order ? Locate(at, at.lane_bytes, 1) : Write(at, at.lane_bytes, {}, 1), &bits, at.lane_bytes);
  if (!in_order) return;
  SettleStale(at, at.lane_bytes, false);
  const int64_t address = buffer.address + at.begin;
  history_.AccessInOrder(address, true, pipes_);
  // Taking over all that the tensor does not own yet spares a loop of stores from making a run for each.
  bool owned = true;
  history_.ForEachDoubted({address, address + at.lane_bytes}, buffer.owner,
                          [&](auto, bool is_owned) { owned &= is_owned; });
  if (!owned) {
    const int64_t rest = std::max<int64_t>(std::min(at.end, kUbBytes - buffer.address) - at.begin, at.lane_bytes);
    std::vector<LocalHistory::Range> ranges;
    history_.ForEachDoubted(InsideBuffer(at, rest), buffer.owner, [&](LocalHistory::Range range, bool is_owned) {
      if (!is_owned) ranges.push_back(range);
    });
    for (const LocalHistory::Range& range : ranges) SetShadow(range, buffer.owner, nullptr, 0xff);
  }
  std::fill_n(memory_->undefined + address, at.lane_bytes, 0);
}

}  // namespace opconform::ops::model
