// A core's buffers and queues.
#include <algorithm>

#include "ops/npu/model/core.h"

namespace opconform::ops::model {
namespace {

using AscendC::HardEvent;
using AscendC::TPosition;

constexpr Region kWholeRegion{.end = kUbBytes, .most_buffers = 64, .is_of_pipe = true};

bool IsUnifiedBuffer(TPosition position) { return position >= TPosition::VECIN && position <= TPosition::VECCALC; }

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
  ResetRegisters();
}

void Core::ClosePipe(bool waits) noexcept {
  if (std::uncaught_exceptions() > 0) return;
  --open_pipes_;
  try {
    if (waits) pipes_.Barrier(PIPE_ALL);
    if (open_pipes_ > 0) return;
    site_ = {"return", site_.file, site_.line};
    ReleaseBuffers();
    pipe_ = nullptr;
  } catch (...) {
    closing_violation_ = std::current_exception();
  }
}

void Core::ReleaseBuffers() {
  FreeAllEvents();
  for (const int32_t pool : std::exchange(queues_in_use_, {})) {
    const Site& taken =
        buffers_[*std::ranges::max_element(pools_[pool].buffers, {}, [&](int32_t i) { return buffers_[i].state; })]
            .taken;
    chip_.Warn({rule::kLeak,
                fmt::format("a tensor of queue {} is never freed", pool),
                index_,
                {site_.call, taken.file, taken.line}});
  }
  first_live_buffer_ = static_cast<int32_t>(buffers_.size());
  ub_used_ = 0;
}

void Core::FreeEvents(int32_t pool) {
  for (const int32_t buffer : PoolAt(pool).buffers) WaitForFlagOf(buffers_[buffer]);
}

// A queue stays in use if it has a tensor out.
void Core::FreeAllEvents() {
  std::erase_if(queues_in_use_, [&](int32_t pool) {
    FreeEvents(pool);
    return std::ranges::all_of(pools_[pool].buffers, [&](int32_t i) { return buffers_[i].state == State::kFree; });
  });
}

int32_t Core::NewPool(Route route, int32_t depth) {
  pools_.push_back({route, depth});
  return static_cast<int32_t>(pools_.size()) - 1;
}

// The core checks no sizes, so a buffer that does not fit fails only when the excess is used.
void Core::AddBuffers(int32_t pool, Region& region, int32_t buffers, int64_t bytes) {
  if (region.end < 0) Fail(rule::kNoBuffer, "InitBufPool has not been called for the pool");
  if (buffers == 0 || bytes == 0) Irregular(rule::kArgument, "it asks for {} buffers of {} bytes", buffers, bytes);
  bytes = RoundUp(bytes, kBlockBytes);
  const char* whole = region.is_of_pipe ? "Unified Buffer" : "TBufPool";
  const int64_t needed = region.next + buffers * bytes - region.begin;
  if (needed > region.end - region.begin)
    Irregular(rule::kResources, "it needs {} bytes of a {} of {}", needed, whole, region.end - region.begin);
  region.buffers += buffers;
  if (region.buffers > region.most_buffers)
    Fail(rule::kResources, "the {} holds at most {} buffers", whole, region.most_buffers);
  for (int32_t i = 0; i < buffers; ++i, region.next += bytes) AddBuffer(pool, region.next, bytes, false);
  if (region.is_of_pipe) ub_used_ = region.next;
}

void Core::AddBuffer(int32_t pool, int64_t address, int64_t bytes, bool shares) {
  if (address % kBlockBytes != 0) Fail(rule::kUbAlignment, "the address {} is not a multiple of 32", address);
  const auto index = static_cast<int32_t>(buffers_.size());
  const State state = pool >= 0 && PoolAt(pool).IsQueue() ? State::kFree : State::kHeld;
  buffers_.push_back({pool, address, bytes, shares ? kAnyOwner : index, state, ++leases_, site_});
  if (pool >= 0) pools_[pool].buffers.push_back(index);
}

Local Core::StaticTensor(int64_t address, int64_t bytes) {
  if (address % kBlockBytes != 0 && bytes > 0)
    Irregular(rule::kUbAlignment, "the address {} is not a multiple of 32", address);
  if (address + bytes > kUbBytes)
    Irregular(rule::kResources, "it needs {} bytes of a Unified Buffer of {}", address + bytes, kUbBytes);
  if (!registers_.are_reset) Irregular(rule::kArgument, "a kernel with no TPipe must first call InitSocState");
  if (static_buffer_ < 0) {
    static_buffer_ = static_cast<int32_t>(buffers_.size());
    AddBuffer(-1, 0, kUbBytes, true);
  }
  return {static_buffer_, buffers_[static_buffer_].lease, address, address + bytes};
}

Core::Pool& Core::PoolAt(int32_t pool) {
  if (pool < 0 || pool >= std::ssize(pools_)) Fail(rule::kNoBuffer, "InitBuffer has not been called for it");
  return pools_[pool];
}

Core::Buffer& Core::MemberOf(int32_t pool, const Local& tensor) {
  PoolAt(pool);
  Buffer& buffer = BufferOf(tensor);
  if (buffer.pool < 0) Fail(rule::kQueueState, "a static tensor belongs to no queue");
  if (buffer.pool != pool) Irregular(rule::kQueueState, "the tensor does not come from this queue");
  return buffer;
}

Local Core::Whole(int32_t buffer) const {
  const Route route = pools_[buffers_[buffer].pool].route;
  return {.buffer = buffer,
          .lease = buffers_[buffer].lease,
          .end = buffers_[buffer].bytes,
          .position = route.from == TPosition::GM ? route.to : route.from};
}

void Core::SetFlagOf(Buffer& buffer, std::optional<HardEvent> event) {
  // Only an irregular use leaves an earlier flag, and that has been reported.
  WaitForFlagOf(buffer);
  if (!event) return;
  buffer.flag = {*event, pipes_.Reserve(*event)};
  pipes_.Set(*event, buffer.flag->id);
}

void Core::WaitForFlagOf(Buffer& buffer) {
  if (!buffer.flag) return;
  pipes_.Wait(buffer.flag->event, buffer.flag->id);
  pipes_.Release(buffer.flag->event, buffer.flag->id);
  buffer.flag.reset();
}

// A tensor that is never used needs no buffer, so a lenient launch fails only at its first use.
Local Core::Scratch(int32_t pool, int64_t offset, int64_t bytes) {
  if (pool < 0 || PoolAt(pool).buffers.empty()) {
    Irregular(rule::kNoBuffer, "InitBuffer has not been called for it");
    return {};
  }
  Local tensor = Whole(pools_[pool].buffers[0]);
  if (bytes < 0) return tensor;
  if (offset + bytes > tensor.end)
    Irregular(rule::kUbBounds, "bytes {} to {} run past the buffer's end at {}", offset, offset + bytes, tensor.end);
  if (offset % kBlockBytes != 0) Irregular(rule::kUbAlignment, "the offset {} is not a multiple of 32", offset);
  tensor.begin = offset;
  tensor.end = offset + bytes;
  return tensor;
}

bool Core::HasFreeBuffer(int32_t pool) {
  return std::ranges::any_of(PoolAt(pool).buffers, [&](int32_t i) { return buffers_[i].state == State::kFree; });
}

Local Core::Allocate(int32_t pool) {
  Pool& queue = PoolAt(pool);
  queues_in_use_.insert(pool);
  for (size_t tried = 0; tried < queue.buffers.size(); ++tried) {
    const int32_t index = queue.buffers[queue.next];
    queue.next = (queue.next + 1) % queue.buffers.size();
    Buffer& buffer = buffers_[index];
    if (buffer.state != State::kFree) continue;
    WaitForFlagOf(buffer);
    buffer.state = State::kHeld;
    buffer.lease = ++leases_;
    buffer.taken = site_;
    buffer.is_stale = true;
    return Whole(index);
  }
  Fail(rule::kResources, "none of the queue's {} buffers is free, so the call never returns", queue.buffers.size());
}

void Core::Enqueue(int32_t pool, const Local& tensor, Route route) {
  Buffer& buffer = MemberOf(pool, tensor);
  Pool& queue = pools_[pool];
  if (buffer.state != State::kHeld || buffer.lease != tensor.lease)
    Irregular(rule::kQueueState, "the tensor is {}", buffer.state == State::kEnqueued ? "in a queue already" : "freed");
  if (queue.depth > 0 && std::ssize(queue.enqueued) == queue.depth) {
    Irregular(rule::kResources, "the queue's depth is {}", queue.depth);
    queue.enqueued.erase(queue.enqueued.begin());
  }
  buffer.state = State::kEnqueued;
  queue.enqueued.push_back(tensor.buffer);
  SetFlagOf(buffer, EventOf(route, false));
}

Local Core::Dequeue(int32_t pool) {
  Pool& queue = PoolAt(pool);
  if (queue.enqueued.empty()) Fail(rule::kQueueState, "the queue is empty");
  const int32_t index = queue.enqueued.front();
  queue.enqueued.erase(queue.enqueued.begin());
  buffers_[index].state = State::kHeld;
  WaitForFlagOf(buffers_[index]);
  return Whole(index);
}

void Core::Free(int32_t pool, const Local& tensor) {
  Buffer& buffer = MemberOf(pool, tensor);
  if (buffer.state == State::kFree || buffer.lease != tensor.lease)
    Irregular(rule::kDoubleFree, "the tensor was freed");
  if (buffer.state == State::kEnqueued) Irregular(rule::kQueueState, "the tensor is still in the queue");
  if (!pools_[buffer.pool].IsQueue()) return;
  buffer.state = State::kFree;
  SetFlagOf(buffer, EventOf(pools_[pool].route, true));
}

void OpenPipe(void* pipe, Region& region) {
  Core::Enter("TPipe").OpenPipe(pipe);
  region = kWholeRegion;
}

// NOLINTNEXTLINE(bugprone-exception-escape): a TPipe has a core
void ClosePipe(bool waits) noexcept { Core::Current().ClosePipe(waits); }

void ResetPipe(Region& region) {
  Core& core = Core::Enter("Reset");
  core.ReleaseBuffers();
  core.pipes().Barrier(PIPE_ALL);
  region = kWholeRegion;
}

void* OpenedPipe() {
  void* pipe = Core::Enter("GetTPipePtr").pipe();
  if (pipe == nullptr) Fail(rule::kNoBuffer, "no TPipe is alive");
  return pipe;
}

void Carve(Region& region, Region& parent, uint32_t bytes, const Region* shared) {
  Core& core = Core::Enter("InitBufPool");
  const Region& host = shared != nullptr ? *shared : parent;
  if (host.end < 0) Fail(rule::kNoBuffer, "InitBufPool has not been called for the pool that it is cut from");
  const int64_t begin = shared != nullptr ? shared->begin : parent.next;
  region = {begin, begin + RoundUp(bytes, kBlockBytes), begin, 0, region.most_buffers};
  if (region.end > host.end)
    Irregular(rule::kResources, "it needs {} bytes of {}", region.end - host.begin, host.end - host.begin);
  if (shared == nullptr) parent.next = region.end;
  if (parent.is_of_pipe) core.ub_used() = parent.next;
}

void ResetRegion(Region& region) {
  Core& core = Core::Enter("Reset");
  core.FreeAllEvents();
  core.pipes().Barrier(PIPE_ALL);
  region.next = region.begin;
  region.buffers = 0;
}

int32_t NewPool(Route route, int32_t depth) {
  Core& core = Core::Enter("InitBuffer");
  const auto is_known = [](TPosition position) { return position == TPosition::GM || IsUnifiedBuffer(position); };
  const bool is_scratch = route.from == route.to && depth == 0;
  if (is_scratch && !IsUnifiedBuffer(route.from)) Fail(rule::kPosition, "the position is not in the Unified Buffer");
  if (!is_known(route.from) || !is_known(route.to)) Refuse("InitBuffer", "the cube unit's queues");
  if (route.from == route.to && !is_scratch)
    Irregular(rule::kPosition, "a queue of the vector core is VECIN or VECOUT");
  return core.NewPool(route, depth);
}

void AddBuffers(int32_t pool, Region& region, int32_t buffers, uint32_t bytes) {
  Core::Enter("InitBuffer").AddBuffers(pool, region, buffers, bytes);
}

void AddBufferAt(int32_t pool, uint32_t address, uint32_t bytes) {
  Core::Enter("InitBuffer").AddBuffer(pool, address, RoundUp(bytes, kBlockBytes), true);
}

Local StaticTensor(TPosition position, int64_t address, int64_t bytes) {
  if (!IsUnifiedBuffer(position)) Refuse("LocalTensor", "the cube unit's memories");
  Local tensor = Core::Enter("LocalTensor").StaticTensor(address, bytes);
  tensor.position = position;
  return tensor;
}

Local FreeSpace(TPosition position) {
  const int64_t used = std::min<int64_t>(Core::Enter("PopStackBuffer").ub_used(), AscendC::TMP_UB_OFFSET);
  return StaticTensor(position, used, AscendC::TMP_UB_OFFSET - used);
}

Local LocalAt(const void* address) { return Core::Current().LocalAt(address); }
int32_t& TagOf(const Local& tensor) { return Core::Enter("GetUserTag").TagOf(tensor); }
void FreeEvents(int32_t pool) { Core::Enter("FreeAllEvent").FreeEvents(pool); }
bool HasFreeBuffer(int32_t pool) { return Core::Enter("HasIdleBuffer").HasFreeBuffer(pool); }
Local Scratch(int32_t pool, int64_t offset, int64_t bytes) { return Core::Enter("Get").Scratch(pool, offset, bytes); }
Local Allocate(int32_t pool) { return Core::Enter("AllocTensor").Allocate(pool); }
void Enqueue(int32_t pool, const Local& tensor, Route route) { Core::Enter("EnQue").Enqueue(pool, tensor, route); }
Local Dequeue(int32_t pool) { return Core::Enter("DeQue").Dequeue(pool); }
void Free(int32_t pool, const Local& tensor) { Core::Enter("FreeTensor").Free(pool, tensor); }
int32_t Enqueued(int32_t pool) { return Core::Enter("GetTensorCountInQue").Enqueued(pool); }

}  // namespace opconform::ops::model
