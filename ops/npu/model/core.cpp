#include "ops/npu/model/core.h"

#include <algorithm>
#include <array>

#include "ops/npu/model/violation.h"

namespace opconform::ops::model {
namespace {

using AscendC::HardEvent;
using AscendC::TPosition;

constexpr size_t kMaxBuffers = 64;
constexpr int32_t kMaxQueueBuffers = 8;

thread_local Core* current = nullptr;

HardEvent FilledEvent(TPosition queue) { return queue == TPosition::VECIN ? HardEvent::MTE2_V : HardEvent::V_MTE3; }
HardEvent FreedEvent(TPosition queue) { return queue == TPosition::VECIN ? HardEvent::V_MTE2 : HardEvent::MTE3_V; }

}  // namespace

const char* NameOf(Lane lane) {
  static constexpr std::array kNames = {"int8_t",  "uint8_t",  "int16_t", "uint16_t",   "int32_t", "uint32_t",
                                        "int64_t", "uint64_t", "half",    "bfloat16_t", "float",   "this type"};
  return kNames[static_cast<size_t>(lane)];
}

void RequireLane(const Local& tensor, std::initializer_list<Lane> supported) {
  if (tensor.buffer < 0) Fail(rule::kNoBuffer, "the tensor has no buffer");
  if (std::ranges::count(supported, tensor.lane) == 0) Fail(rule::kDtype, "it does not take {}", NameOf(tensor.lane));
}

void RequireApart(const Local& dst, int64_t dst_bytes, const Local& src, int64_t src_bytes, bool may_coincide) {
  if (dst.buffer != src.buffer || dst.begin + dst_bytes <= src.begin || src.begin + src_bytes <= dst.begin) return;
  if (may_coincide && dst.begin == src.begin) return;
  Fail(rule::kOperandOverlap, "the destination at byte {} overlaps a source at byte {}", dst.begin, src.begin);
}

Core::Core(Chip& chip, int64_t index) : chip_(chip), index_(index), pipes_(chip.options.auto_sync) { current = this; }

Core::~Core() { current = nullptr; }

Core& Core::Enter(const char* call) {
  if (current == nullptr) Fail(rule::kResources, "{} is called outside a launch", call);
  current->call_ = call;
  return *current;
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
  call_ = "return";
  if (closing_violation_) std::rethrow_exception(closing_violation_);
  pipes_.RequireNoFlagSet();
}

Core::Buffer& Core::BufferOf(const Local& tensor) {
  if (tensor.buffer < 0) Fail(rule::kNoBuffer, "the tensor has no buffer");
  if (tensor.buffer >= std::ssize(buffers_)) Fail(rule::kUbLifetime, "the tensor has outlived its TPipe");
  return buffers_[tensor.buffer];
}

std::byte* Core::Locate(const Local& tensor, int64_t bytes, int64_t alignment) {
  const Buffer& buffer = BufferOf(tensor);
  if (buffer.state == State::kFree || buffer.lease != tensor.lease) Fail(rule::kUbLifetime, "the tensor was freed");
  if (buffer.state == State::kEnqueued) Fail(rule::kQueueState, "the tensor is used between EnQue and DeQue");
  if (tensor.begin + bytes > tensor.end) {
    Fail(rule::kUbBounds, "bytes {} to {} run past the tensor's end at {}", tensor.begin, tensor.begin + bytes,
         tensor.end);
  }
  if (tensor.begin % alignment != 0) {
    Fail(rule::kUbAlignment, "an operand starts at byte {}, not a multiple of {}", tensor.begin, alignment);
  }
  return chip_.unified_buffer + buffer.address + tensor.begin;
}

void Core::RequireDefined(const Local& tensor, int64_t bytes) const {
  if (const auto hole = buffers_[tensor.buffer].history.FindUndefined(tensor.begin, tensor.begin + bytes)) {
    Fail(rule::kUndefinedRead, "byte {} of buffer {} holds no value", *hole, tensor.buffer);
  }
}

const std::byte* Core::Read(const Local& tensor, int64_t bytes, int64_t alignment) {
  const std::byte* data = Locate(tensor, bytes, alignment);
  if (bytes > 0) buffers_[tensor.buffer].history.Read(tensor.begin, tensor.begin + bytes, now_);
  RequireDefined(tensor, bytes);
  return data;
}

bool Core::Scan(const Local& tensor, int64_t bytes) {
  Locate(tensor, bytes, 1);
  BufferHistory& history = buffers_[tensor.buffer].history;
  history.Read(tensor.begin, tensor.begin + bytes, now_);
  return !history.FindUndefined(tensor.begin, tensor.begin + bytes);
}

std::byte* Core::Write(const Local& tensor, int64_t bytes, int64_t alignment) {
  std::byte* data = Locate(tensor, bytes, alignment);
  if (bytes > 0) buffers_[tensor.buffer].history.Write(tensor.begin, tensor.begin + bytes, now_);
  return data;
}

void Core::Forget(const Local& tensor, int64_t bytes) {
  BufferOf(tensor).history.Forget(tensor.begin, tensor.begin + bytes);
}

std::byte* Core::Touch(const Global& tensor, bool writes, int64_t length, int64_t pitch, int64_t bursts) {
  const uint64_t span = (bursts - 1) * pitch + length;
  const auto allocation = chip_.memory.Find(tensor.begin, span);
  if (!allocation) Fail(rule::kGmBounds, "no allocation holds the {} bytes at {:#x}", span, tensor.begin);
  if (tensor.begin + span > tensor.end) {
    Fail(rule::kGmBounds, "the {} bytes at {:#x} run past the size given to SetGlobalBuffer", span, tensor.begin);
  }
  GlobalHistory::Access access{call_,
                               index_,
                               now_,
                               writes,
                               allocation->address,
                               tensor.begin,
                               static_cast<uint64_t>(length),
                               static_cast<uint64_t>(pitch),
                               static_cast<uint64_t>(bursts)};
  if (writes && now_.pipe == PIPE_S) {
    constexpr uint64_t kCacheLine = 64;  // The scalar cache writes back whole lines.
    access.address -= access.address % kCacheLine;
    access.length = kCacheLine;
  }
  chip_.history.Record(access);
  std::byte* data = allocation->bytes.get() + (tensor.begin - allocation->address);
  chip_.in_use.insert(allocation);
  return data;
}

void Core::OpenPipe(void* pipe) {
  if (pipe_ != nullptr) Fail(rule::kResources, "another TPipe is alive");
  pipe_ = pipe;
}

void Core::ClosePipe() noexcept {
  if (std::uncaught_exceptions() > 0) return;
  try {
    current->ReleaseBuffers();
  } catch (...) {
    current->closing_violation_ = std::current_exception();
  }
}

void Core::ReleaseBuffers() {
  for (Buffer& buffer : buffers_) {
    const Pool& pool = pools_[buffer.pool];
    if (pool.depth == 0) continue;
    if (buffer.state != State::kFree) Fail(rule::kLeak, "a tensor of queue {} is never freed", buffer.pool);
    Await(buffer, FreedEvent(pool.position));
  }
  pipes_.Barrier(PIPE_ALL);
  pipe_ = nullptr;
  pools_.clear();
  buffers_.clear();
  ub_used_ = 0;
}

int32_t Core::NewPool(TPosition position, int32_t depth, int32_t buffers, int64_t bytes) {
  if (buffers == 0 || bytes == 0) Fail(rule::kArgument, "it asks for {} buffers of {} bytes", buffers, bytes);
  bytes = RoundUp(bytes, kBlockBytes);
  if (ub_used_ + buffers * bytes > kUbBytes) {
    Fail(rule::kResources, "it needs {} bytes of a Unified Buffer of {}", ub_used_ + buffers * bytes, kUbBytes);
  }
  if (buffers_.size() + buffers > kMaxBuffers) Fail(rule::kResources, "a kernel has at most {} buffers", kMaxBuffers);
  int32_t queued = buffers;
  for (const Pool& pool : pools_) queued += pool.depth > 0 && pool.position == position ? pool.buffers : 0;
  if (depth > 0 && queued > kMaxQueueBuffers) {
    Fail(rule::kResources, "the queues of one position have at most {} buffers", kMaxQueueBuffers);
  }

  const auto pool = static_cast<int32_t>(pools_.size());
  pools_.push_back({position, depth, static_cast<int32_t>(buffers_.size()), buffers});
  for (int32_t i = 0; i < buffers; ++i, ub_used_ += bytes) {
    buffers_.push_back(
        {pool, ub_used_, bytes, BufferHistory(bytes), depth > 0 ? State::kFree : State::kAllocated, ++leases_});
  }
  return pool;
}

Core::Pool& Core::PoolAt(int32_t pool) {
  if (pool < 0 || pool >= std::ssize(pools_)) Fail(rule::kNoBuffer, "InitBuffer has not been called for it");
  return pools_[pool];
}

Core::Buffer& Core::MemberOf(int32_t pool, const Local& tensor) {
  PoolAt(pool);
  Buffer& buffer = BufferOf(tensor);
  if (buffer.pool != pool) Fail(rule::kQueueState, "the tensor does not come from this queue");
  return buffer;
}

Local Core::Whole(int32_t buffer) const { return {buffer, buffers_[buffer].lease, 0, buffers_[buffer].bytes}; }

bool Core::InQueue(const Local& tensor, TPosition position) {
  const Pool& pool = pools_[BufferOf(tensor).pool];
  return pool.depth > 0 && pool.position == position;
}

void Core::Signal(Buffer& buffer, HardEvent event) {
  buffer.flag = pipes_.Reserve(event);
  pipes_.Set(event, *buffer.flag);
}

void Core::Await(Buffer& buffer, HardEvent event) {
  if (!buffer.flag) return;
  pipes_.Wait(event, *buffer.flag);
  pipes_.Release(event, *buffer.flag);
  buffer.flag.reset();
}

Local Core::Scratch(int32_t pool, int64_t offset, int64_t bytes) {
  Local tensor = Whole(PoolAt(pool).first);
  tensor.begin = offset;
  Locate(tensor, bytes);
  tensor.end = offset + bytes;
  return tensor;
}

Local Core::Allocate(int32_t pool) {
  Pool& queue = PoolAt(pool);
  for (int32_t tried = 0; tried < queue.buffers; ++tried) {
    const int32_t index = queue.first + queue.next;
    queue.next = (queue.next + 1) % queue.buffers;
    Buffer& buffer = buffers_[index];
    if (buffer.state != State::kFree) continue;
    Await(buffer, FreedEvent(queue.position));
    buffer.state = State::kAllocated;
    buffer.lease = ++leases_;
    buffer.history.Forget(0, buffer.bytes);
    return Whole(index);
  }
  Fail(rule::kResources, "none of the queue's {} buffers is free, so the call never returns", queue.buffers);
}

void Core::Enqueue(int32_t pool, const Local& tensor) {
  Buffer& buffer = MemberOf(pool, tensor);
  Pool& queue = pools_[pool];
  if (buffer.state != State::kAllocated || buffer.lease != tensor.lease) {
    Fail(rule::kQueueState, "the tensor is not fresh from AllocTensor");
  }
  if (std::ssize(queue.enqueued) == queue.depth) Fail(rule::kResources, "the queue's depth is {}", queue.depth);
  buffer.state = State::kEnqueued;
  queue.enqueued.push_back(tensor.buffer);
  Signal(buffer, FilledEvent(queue.position));
}

Local Core::Dequeue(int32_t pool) {
  Pool& queue = PoolAt(pool);
  if (queue.enqueued.empty()) Fail(rule::kQueueState, "the queue is empty");
  const int32_t index = queue.enqueued.front();
  queue.enqueued.pop_front();
  buffers_[index].state = State::kDequeued;
  Await(buffers_[index], FilledEvent(queue.position));
  return Whole(index);
}

void Core::Free(int32_t pool, const Local& tensor) {
  Buffer& buffer = MemberOf(pool, tensor);
  if (buffer.state == State::kFree || buffer.lease != tensor.lease) Fail(rule::kDoubleFree, "the tensor was freed");
  if (buffer.state == State::kEnqueued) Fail(rule::kQueueState, "the tensor is still in the queue");
  buffer.state = State::kFree;
  Signal(buffer, FreedEvent(pools_[pool].position));
}

int64_t CoreIndex() { return Core::Enter("GetBlockIdx").index(); }
int64_t CoreCount() { return Core::Enter("GetBlockNum").chip().cores; }

void OpenPipe(void* pipe) { Core::Enter("TPipe").OpenPipe(pipe); }
void ClosePipe() noexcept { Core::ClosePipe(); }

void* OpenedPipe() {
  void* pipe = Core::Enter("GetTPipePtr").pipe();
  if (pipe == nullptr) Fail(rule::kNoBuffer, "no TPipe is alive");
  return pipe;
}

int32_t NewQueue(TPosition position, int32_t depth, int32_t buffers, uint32_t bytes) {
  Core& core = Core::Enter("InitBuffer");
  if (position != TPosition::VECIN && position != TPosition::VECOUT) {
    Fail(rule::kPosition, "a queue of the vector core is VECIN or VECOUT");
  }
  if (depth < 1) Fail(rule::kArgument, "the queue's depth is {}", depth);
  return core.NewPool(position, depth, buffers, bytes);
}

int32_t NewScratch(TPosition position, uint32_t bytes) {
  Core& core = Core::Enter("InitBuffer");
  if (position < TPosition::VECIN) Fail(rule::kPosition, "the position is not in the Unified Buffer");
  return core.NewPool(position, 0, 1, bytes);
}

Local Scratch(int32_t pool, int64_t offset, int64_t bytes) { return Core::Enter("Get").Scratch(pool, offset, bytes); }
Local Allocate(int32_t pool) { return Core::Enter("AllocTensor").Allocate(pool); }
void Enqueue(int32_t pool, const Local& tensor) { Core::Enter("EnQue").Enqueue(pool, tensor); }
Local Dequeue(int32_t pool) { return Core::Enter("DeQue").Dequeue(pool); }
void Free(int32_t pool, const Local& tensor) { Core::Enter("FreeTensor").Free(pool, tensor); }

void Barrier(pipe_t pipe) { Core::Enter("PipeBarrier").pipes().Barrier(pipe); }
void Set(HardEvent event, int32_t id) { Core::Enter("SetFlag").pipes().Set(event, id); }
void Wait(HardEvent event, int32_t id) { Core::Enter("WaitFlag").pipes().Wait(event, id); }
int8_t PeekEvent(HardEvent event) { return Core::Enter("FetchEventID").pipes().Peek(event); }
int8_t ReserveEvent(HardEvent event) { return Core::Enter("AllocEventID").pipes().Reserve(event); }
void ReleaseEvent(HardEvent event, int32_t id) { Core::Enter("ReleaseEventID").pipes().Release(event, id); }

}  // namespace opconform::ops::model
