// A core's buffers and queues.
#include <algorithm>

#include "ops/npu/model/core.h"

namespace opconform::ops::model {
namespace {

using AscendC::HardEvent;
using AscendC::TPosition;

constexpr size_t kMaxBuffers = 64;
constexpr int32_t kMaxQueueBuffers = 8;

bool IsUnifiedBuffer(TPosition position) { return position >= TPosition::VECIN; }

// What EnQue sets, or with `freed` what FreeTensor does. A queue from VECCALC to itself orders nothing.
std::optional<HardEvent> EventOf(Route route, bool freed) {
  if (route.from == TPosition::GM) return freed ? HardEvent::V_MTE2 : HardEvent::MTE2_V;
  if (route.to == TPosition::GM) return freed ? HardEvent::MTE3_V : HardEvent::V_MTE3;
  if (route.from == route.to) return std::nullopt;
  return freed ? HardEvent::MTE3_MTE2 : HardEvent::MTE2_MTE3;
}

}  // namespace

void Core::OpenPipe(void* pipe) {
  if (open_pipes_ > 0) Irregular(rule::kResources, "another TPipe is alive");
  ++open_pipes_;
  pipe_ = pipe;
}

void Core::ClosePipe() noexcept {
  if (std::uncaught_exceptions() > 0 || --open_pipes_ > 0) return;
  try {
    site_.call = "return";
    ReleaseBuffers();
    pipe_ = nullptr;
  } catch (...) {
    closing_violation_ = std::current_exception();
  }
}

void Core::ReleaseBuffers() {
  for (Buffer& buffer : buffers_) {
    if (pools_[buffer.pool].depth > 0 && buffer.state != State::kFree) {
      chip_.Warn({rule::kLeak,
                  fmt::format("a tensor of queue {} is never freed", buffer.pool),
                  index_,
                  {site_.call, buffer.taken.file, buffer.taken.line}});
    }
    Await(buffer);
  }
  pipes_.Barrier(PIPE_ALL);
  pools_.clear();
  buffers_.clear();
  ub_used_ = 0;
}

int32_t Core::NewPool(Route route, int32_t depth, int32_t buffers, int64_t bytes) {
  if (buffers == 0 || bytes == 0) Irregular(rule::kArgument, "it asks for {} buffers of {} bytes", buffers, bytes);
  bytes = RoundUp(bytes, kBlockBytes);
  if (ub_used_ + buffers * bytes > kUbBytes) {
    Fail(rule::kResources, "it needs {} bytes of a Unified Buffer of {}", ub_used_ + buffers * bytes, kUbBytes);
  }
  if (buffers_.size() + buffers > kMaxBuffers) Fail(rule::kResources, "a kernel has at most {} buffers", kMaxBuffers);
  int32_t queued = buffers;
  for (const Pool& pool : pools_)
    queued += pool.depth > 0 && EventOf(pool.route, false) == EventOf(route, false) ? pool.buffers : 0;
  if (depth > 0 && queued > kMaxQueueBuffers) {
    Irregular(rule::kResources, "the queues of one position have at most {} buffers", kMaxQueueBuffers);
  }

  const auto pool = static_cast<int32_t>(pools_.size());
  pools_.push_back({route, depth, static_cast<int32_t>(buffers_.size()), buffers});
  for (int32_t i = 0; i < buffers; ++i, ub_used_ += bytes) {
    buffers_.push_back(
        {pool, ub_used_, bytes, BufferHistory(bytes), depth > 0 ? State::kFree : State::kHeld, ++leases_});
    if (depth == 0) MarkUndefined(buffers_.back(), 0, bytes, nullptr);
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
  if (buffer.pool != pool) Irregular(rule::kQueueState, "the tensor does not come from this queue");
  return buffer;
}

Local Core::Whole(int32_t buffer) const { return {buffer, buffers_[buffer].lease, 0, buffers_[buffer].bytes}; }

void Core::Signal(Buffer& buffer, std::optional<HardEvent> event) {
  // Only an irregular use leaves an earlier flag, and that has been reported.
  Await(buffer);
  if (!event) return;
  buffer.flag = {*event, pipes_.Reserve(*event)};
  pipes_.Set(*event, buffer.flag->id);
}

void Core::Await(Buffer& buffer) {
  if (!buffer.flag) return;
  pipes_.Wait(buffer.flag->event, buffer.flag->id);
  pipes_.Release(buffer.flag->event, buffer.flag->id);
  buffer.flag.reset();
}

// A tensor that is never used needs no buffer, so a lenient launch fails only at its first use.
Local Core::Scratch(int32_t pool, int64_t offset, int64_t bytes) {
  if (pool < 0) return Irregular(rule::kNoBuffer, "InitBuffer has not been called for it"), Local();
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
    Await(buffer);
    buffer.state = State::kHeld;
    buffer.lease = ++leases_;
    buffer.taken = site_;
    MarkUndefined(buffer, 0, buffer.bytes, nullptr);
    return Whole(index);
  }
  Fail(rule::kResources, "none of the queue's {} buffers is free, so the call never returns", queue.buffers);
}

void Core::Enqueue(int32_t pool, const Local& tensor, Route route) {
  Buffer& buffer = MemberOf(pool, tensor);
  Pool& queue = pools_[pool];
  if (buffer.state != State::kHeld || buffer.lease != tensor.lease)
    Irregular(rule::kQueueState, "the tensor is {}", buffer.state == State::kEnqueued ? "in a queue already" : "freed");
  if (std::ssize(queue.enqueued) == queue.depth) {
    Irregular(rule::kResources, "the queue's depth is {}", queue.depth);
    queue.enqueued.pop_front();
  }
  buffer.state = State::kEnqueued;
  queue.enqueued.push_back(tensor.buffer);
  Signal(buffer, EventOf(route, false));
}

Local Core::Dequeue(int32_t pool) {
  Pool& queue = PoolAt(pool);
  if (queue.enqueued.empty()) Fail(rule::kQueueState, "the queue is empty");
  const int32_t index = queue.enqueued.front();
  queue.enqueued.pop_front();
  buffers_[index].state = State::kHeld;
  Await(buffers_[index]);
  return Whole(index);
}

void Core::Free(int32_t pool, const Local& tensor) {
  Buffer& buffer = MemberOf(pool, tensor);
  if (buffer.state == State::kFree || buffer.lease != tensor.lease)
    Irregular(rule::kDoubleFree, "the tensor was freed");
  if (buffer.state == State::kEnqueued) Irregular(rule::kQueueState, "the tensor is still in the queue");
  if (pools_[buffer.pool].depth == 0) return;
  buffer.state = State::kFree;
  Signal(buffer, EventOf(pools_[pool].route, true));
}

void OpenPipe(void* pipe) { Core::Enter("TPipe").OpenPipe(pipe); }
void ClosePipe() noexcept { Core::Current().ClosePipe(); }  // NOLINT(bugprone-exception-escape): a TPipe has a core
void ResetPipe() { Core::Enter("Reset").ReleaseBuffers(); }

void* OpenedPipe() {
  void* pipe = Core::Enter("GetTPipePtr").pipe();
  if (pipe == nullptr) Fail(rule::kNoBuffer, "no TPipe is alive");
  return pipe;
}

int32_t NewQueue(Route route, int32_t depth, int32_t buffers, uint32_t bytes) {
  Core& core = Core::Enter("InitBuffer");
  const auto is_known = [](TPosition position) { return position == TPosition::GM || IsUnifiedBuffer(position); };
  if (!is_known(route.from) || !is_known(route.to)) Fail(rule::kUnsupported, "the model lacks the cube unit's queues");
  if (route.from == route.to) Irregular(rule::kPosition, "a queue of the vector core is VECIN or VECOUT");
  if (depth < 1) Fail(rule::kUnsupported, "the model lacks queues of depth {}", depth);
  return core.NewPool(route, depth, buffers, bytes);
}

int32_t NewScratch(TPosition position, uint32_t bytes) {
  Core& core = Core::Enter("InitBuffer");
  if (!IsUnifiedBuffer(position)) Fail(rule::kPosition, "the position is not in the Unified Buffer");
  return core.NewPool({position, position}, 0, 1, bytes);
}

Local Scratch(int32_t pool, int64_t offset, int64_t bytes) { return Core::Enter("Get").Scratch(pool, offset, bytes); }
Local Allocate(int32_t pool) { return Core::Enter("AllocTensor").Allocate(pool); }
void Enqueue(int32_t pool, const Local& tensor, Route route) { Core::Enter("EnQue").Enqueue(pool, tensor, route); }
Local Dequeue(int32_t pool) { return Core::Enter("DeQue").Dequeue(pool); }
void Free(int32_t pool, const Local& tensor) { Core::Enter("FreeTensor").Free(pool, tensor); }
int32_t Enqueued(int32_t pool) { return Core::Enter("GetTensorCountInQue").Enqueued(pool); }

}  // namespace opconform::ops::model
