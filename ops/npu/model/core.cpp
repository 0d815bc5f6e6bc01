// A core's life, and its accesses to the Unified Buffer.
#include "ops/npu/model/core.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace opconform::ops::model {
namespace {

using AscendC::HardEvent;

thread_local Core* current = nullptr;

}  // namespace

void RaiseViolation(const char* rule, std::string detail) {
  throw Violation(Core::Current().chip().kernel, Core::Current().Diagnose(rule, std::move(detail)));
}

void RaiseIrregularity(const char* rule, std::string detail) {
  Core::Current().chip().Warn(Core::Current().Diagnose(rule, std::move(detail)));
}

void Chip::Warn(Diagnostic diagnostic) {
  if (options.strict) throw Violation(kernel, std::move(diagnostic));
  if (std::ranges::count(warnings.irregular, diagnostic.rule, &Diagnostic::rule) == 0)
    warnings.irregular.push_back(std::move(diagnostic));
}

const char* NameOf(Lane lane) {
  static constexpr std::array kNames = {"int8_t",  "uint8_t",  "int16_t", "uint16_t",   "int32_t", "uint32_t",
                                        "int64_t", "uint64_t", "half",    "bfloat16_t", "float",   "this type"};
  return kNames[static_cast<size_t>(lane)];
}

void RequireLane(const Local& tensor, std::initializer_list<Lane> supported) {
  if (tensor.buffer < 0) Fail(rule::kNoBuffer, "the tensor has no buffer");
  if (std::ranges::count(supported, tensor.lane) == 0) Fail(rule::kDtype, "it does not take {}", NameOf(tensor.lane));
}

Core::Core(Chip& chip, int64_t index) : chip_(chip), index_(index), pipes_(chip.options.auto_sync) { current = this; }

Core::~Core() { current = nullptr; }

Core& Core::Current() {
  if (current == nullptr) throw Violation("none", {rule::kResources, "an Ascend C call is made outside a launch"});
  return *current;
}

Core& Core::Enter(const char* call) {
  Core& core = Current();
  core.site_.call = call;
  return core;
}

Core& Core::Issue(const char* call, pipe_t pipe) {
  Core& core = Enter(call);
  core.now_ = core.pipes_.Issue(pipe);
  return core;
}

Core& Core::IssueVector(const char* call, int64_t count, int64_t lane_bytes) {
  Core& core = Issue(call, PIPE_V);
  if (count < 0) Fail(rule::kArgument, "the count is {}", count);
  ++core.counts_.vector_instructions;
  core.counts_.vector_repeats += CeilDiv(count * lane_bytes, kRepeatBytes);
  return core;
}

void Core::Finish() {
  site_.call = "return";
  if (closing_violation_) std::rethrow_exception(closing_violation_);
  pipes_.RequireNoFlagSet();
  if (registers_.atomic != Op::kCopy) Irregular(rule::kArgument, "atomic copies are left on for the next kernel");
}

Core::Buffer& Core::BufferOf(const Local& tensor) {
  if (tensor.buffer < 0) Fail(rule::kNoBuffer, "the tensor has no buffer");
  if (tensor.buffer >= std::ssize(buffers_)) Fail(rule::kUbLifetime, "the tensor has outlived its TPipe");
  return buffers_[tensor.buffer];
}

// What lies past a buffer's end reads as undefined, and a write there spoils the next buffer. So an overrun fails a
// lenient launch only if it matters.
std::byte* Core::Locate(const Local& tensor, int64_t bytes, int64_t alignment) {
  const Buffer& buffer = BufferOf(tensor);
  if (buffer.state == State::kFree || buffer.lease != tensor.lease)
    Irregular(rule::kUbLifetime, "the tensor was freed");
  if (buffer.state == State::kEnqueued) Irregular(rule::kQueueState, "the tensor is used between EnQue and DeQue");
  const int64_t end = tensor.begin + bytes;
  if (end > tensor.end) {
    const std::string detail =
        fmt::format("bytes {} to {} run past the tensor's end at {}", tensor.begin, end, tensor.end);
    if (buffer.address + end > kUbBytes) Fail(rule::kUbBounds, "{}, and past the Unified Buffer's", detail);
    Irregular(rule::kUbBounds, "{}", detail);
  }
  if (tensor.begin % alignment != 0 && !tensor.is_piece) {
    Fail(rule::kUbAlignment, "an operand starts at byte {}, not a multiple of {}", tensor.begin, alignment);
  }
  return memory_->bytes + buffer.address + tensor.begin;
}

Undefined Core::UndefinedIn(const Local& tensor, int64_t bytes) {
  const Buffer& buffer = buffers_[tensor.buffer];
  const int64_t inside = std::clamp<int64_t>(buffer.bytes - tensor.begin, 0, bytes);
  Undefined undefined;
  const auto copy_shadow = [&](int64_t begin, int64_t end) {
    const uint8_t* shadow = memory_->undefined + buffer.address + begin;
    if (shadow[0] == 0 && std::memcmp(shadow, shadow + 1, end - begin - 1) == 0) return;
    undefined.resize(bytes);
    std::copy_n(shadow, end - begin, undefined.begin() + (begin - tensor.begin));
  };
  buffer.history.ForEachDoubted(tensor.begin, tensor.begin + inside, std::ref(copy_shadow));
  if (inside < bytes) {
    undefined.resize(inside);
    undefined.resize(bytes, 0xff);
  }
  return undefined;
}

// All bits, if `bits` is null.
void Core::MarkUndefined(Buffer& buffer, int64_t begin, int64_t end, const uint8_t* bits) {
  end = std::min(end, buffer.bytes);
  if (begin >= end) return;
  buffer.history.Doubt(begin, end, bits == nullptr);
  uint8_t* shadow = memory_->undefined + buffer.address + begin;
  bits != nullptr ? std::copy_n(bits, end - begin, shadow) : std::fill_n(shadow, end - begin, 0xff);
}

Operand Core::Scan(const Local& tensor, int64_t bytes, int64_t alignment) {
  const std::byte* data = Locate(tensor, bytes, alignment);
  Buffer& buffer = buffers_[tensor.buffer];
  const int64_t end = std::min(tensor.begin + bytes, buffer.bytes);
  if (tensor.begin < end) buffer.history.Read(tensor.begin, end, now_);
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
  if (dst.buffer != src.buffer || dst.begin + dst_bytes <= src.begin || src.begin + bytes <= dst.begin) return;
  if (allowed == Overlap::kExact && dst.begin == src.begin && dst_bytes <= bytes) return;
  read.copy.assign(read.data, read.data + bytes);
  read.data = read.copy.data();
  if (allowed == Overlap::kAny) return;
  const std::string detail =
      fmt::format("the destination at byte {} overlaps a source at byte {}", dst.begin, src.begin);
  const bool trails = allowed != Overlap::kNone && dst.begin <= src.begin && dst.begin + dst_bytes <= src.begin + bytes;
  if (!trails && dst_bytes > kRepeatBytes) Fail(rule::kOperandOverlap, "{}", detail);
  Irregular(rule::kOperandOverlap, "{}", detail);
}

Operand Core::ReadFor(const Local& dst, int64_t dst_bytes, const Local& src, int64_t bytes, Overlap allowed) {
  Operand operand = Read(src, bytes);
  CheckOverlap(dst, dst_bytes, src, bytes, allowed, operand);
  return operand;
}

std::byte* Core::Write(const Local& tensor, int64_t bytes, const Undefined& undefined, int64_t alignment) {
  std::byte* data = Locate(tensor, bytes, alignment);
  Buffer& buffer = buffers_[tensor.buffer];
  const int64_t end = tensor.begin + bytes;
  if (tensor.begin < std::min(end, buffer.bytes)) buffer.history.Write(tensor.begin, std::min(end, buffer.bytes), now_);
  if (!undefined.empty()) MarkUndefined(buffer, tensor.begin, end, undefined.data());
  if (end > buffer.bytes) Clobber(buffer.address + std::max(tensor.begin, buffer.bytes), buffer.address + end);
  return data;
}

void Core::Forget(const Local& tensor, int64_t bytes) {
  MarkUndefined(BufferOf(tensor), tensor.begin, tensor.begin + bytes, nullptr);
}

void Core::UseAsScratch(const Local& tensor, int64_t bytes) {
  Locate(tensor, bytes);
  Clobber(BufferOf(tensor).address + tensor.begin, BufferOf(tensor).address + tensor.begin + bytes);
}

void Core::Clobber(int64_t begin, int64_t end) {
  for (Buffer& buffer : buffers_) {
    const int64_t first = std::max<int64_t>(begin - buffer.address, 0);
    const int64_t last = std::min(end - buffer.address, buffer.bytes);
    if (first < last) MarkUndefined(buffer, first, last, nullptr);
  }
}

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

uint64_t Core::LoadScalar(const Local& at) {
  Buffer& buffer = BufferOf(at);
  if (!options().auto_sync || at.begin >= buffer.bytes) return ToScalar(Read(at, at.lane_bytes, 1), at.lane_bytes);
  const Operand operand{Locate(at, at.lane_bytes, 1), UndefinedIn(at, at.lane_bytes)};
  buffer.history.AccessInOrder(at.begin, false, pipes_);
  Use(at, operand.undefined, 0, at.lane_bytes);
  return ToScalar(operand, at.lane_bytes);
}

void Core::StoreScalar(const Local& at, uint64_t bits) {
  Buffer& buffer = BufferOf(at);
  const bool in_order = options().auto_sync && at.begin < buffer.bytes;
  std::memcpy(in_order ? Locate(at, at.lane_bytes, 1) : Write(at, at.lane_bytes, {}, 1), &bits, at.lane_bytes);
  if (!in_order) return;
  buffer.history.AccessInOrder(at.begin, true, pipes_);
  std::fill_n(memory_->undefined + buffer.address + at.begin, at.lane_bytes, 0);
}

// From here on the tensor counts as defined, since the model cannot see what is stored through the pointer.
void* Core::Expose(const Local& tensor) {
  std::byte* data = Locate(tensor, 0, 1);
  const Buffer& buffer = buffers_[tensor.buffer];
  const Undefined undefined = UndefinedIn(Whole(tensor.buffer), buffer.bytes);
  for (size_t i = 0; i < undefined.size(); ++i) {
    if (undefined[i] == 0xff) memory_->bytes[buffer.address + i] = std::byte{options().garbage};
  }
  std::fill_n(memory_->undefined + buffer.address, buffer.bytes, 0);
  pipes_.Barrier(PIPE_ALL);
  return data;
}

Here Mark(const char* file, int line) {
  if (current != nullptr) current->site() = {current->site().call, file, line};
  return {};
}

int64_t CoreIndex() { return Core::Enter("GetBlockIdx").index(); }
int64_t CoreCount() { return Core::Enter("GetBlockNum").chip().cores; }

void Trap(const char* reason) {
  Core::Enter("Trap");
  Fail(rule::kTrap, "{}", reason);
}

uint64_t Load(const Local& at) { return Core::Issue("GetValue", PIPE_S).LoadScalar(at); }
void Store(const Local& at, uint64_t bits) { Core::Issue("SetValue", PIPE_S).StoreScalar(at, bits); }
void* Expose(const Local& tensor) { return Core::Enter("GetPhyAddr").Expose(tensor); }

void Barrier(pipe_t pipe) { Core::Enter("PipeBarrier").pipes().Barrier(pipe); }
void Set(HardEvent event, int32_t id) { Core::Enter("SetFlag").pipes().Set(event, id); }
void Wait(HardEvent event, int32_t id) { Core::Enter("WaitFlag").pipes().Wait(event, id); }
int8_t PeekEvent(HardEvent event) { return Core::Enter("FetchEventID").pipes().Peek(event); }
int8_t ReserveEvent(HardEvent event) { return Core::Enter("AllocEventID").pipes().Reserve(event); }
void ReleaseEvent(HardEvent event, int32_t id) { Core::Enter("ReleaseEventID").pipes().Release(event, id); }

}  // namespace opconform::ops::model
