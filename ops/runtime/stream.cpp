#include "ops/runtime/stream.h"

#include <atomic>
#include <utility>

#include "ops/api/error.h"
#include "ops/runtime/runtime.h"

namespace opconform::ops {
namespace {

std::atomic<bool> defers_work = false;

}  // namespace

void DeferQueuedWork() { defers_work = true; }

Stream::Ticket Stream::Enqueue(std::function<void()> work, bool start_now) {
  const Lock lock(mutex_);
  if (closed()) throw Error(ACL_ERROR_RT_STREAM_CONTEXT, "stream has been destroyed");
  if (!thread_.joinable() && !defers_work) thread_ = std::thread(&Stream::Serve, this);
  queue_.push_back(std::move(work));
  if (std::exchange(asleep_, false) || start_now) wake_.notify_one();
  return ++queued_;
}

std::optional<Stream::Ticket> Stream::TicketIfIdle() {
  const Lock lock(mutex_);
  return finished_ == queued_ ? std::optional(queued_) : std::nullopt;
}

void Stream::WaitFor(Ticket ticket) {
  Lock lock(mutex_);
  WaitFor(ticket, lock);
}

void Stream::Drain() {
  Lock lock(mutex_);
  WaitFor(queued_, lock);
}

bool Stream::DrainWithin(std::chrono::milliseconds timeout) {
  Lock lock(mutex_);
  if (!thread_.joinable() && !closed() && !queue_.empty()) thread_ = std::thread(&Stream::Serve, this);
  wake_.notify_one();
  ++waiters_;
  const bool drained = progress_.wait_for(lock, timeout, [this, ticket = queued_] { return finished_ >= ticket; });
  --waiters_;
  return drained;
}

void Stream::ThrowFault() {
  const Lock lock(mutex_);
  if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
}

void Stream::DrainAndThrowFault() {
  Lock lock(mutex_);
  WaitFor(queued_, lock);
  if (fault_) std::rethrow_exception(std::exchange(fault_, nullptr));
}

void Stream::Open(aclrtStream handle) {
  const Lock lock(mutex_);
  handle_ = handle;
  fault_ = nullptr;
}

void Stream::Close() {
  Lock lock(mutex_);
  handle_ = nullptr;
  WaitFor(queued_, lock);
  wake_.notify_one();
  lock.unlock();
  if (thread_.joinable()) thread_.join();
}

// The old objects are not destroyed, since that would wait for the threads that they remember.
void Stream::ResetInChild() {
  std::construct_at(&progress_);
  std::construct_at(&wake_);
  std::construct_at(&thread_);
  waiters_ = 0;
  if (std::exchange(running_, false)) {
    ++finished_;
    fault_ = std::make_exception_ptr(Error(ACL_ERROR_RT_STREAM_CONTEXT, "work was under way when the process forked"));
  }
  mutex_.unlock();
}

void Stream::WaitFor(Ticket ticket, Lock& lock) {
  while (finished_ < ticket) {
    if (running_) {
      ++waiters_;
      progress_.wait(lock);
      --waiters_;
    } else {
      RunNext(lock);
    }
  }
}

void Stream::RunNext(Lock& lock) {
  std::function<void()> work = std::move(queue_.front());
  queue_.pop_front();
  running_ = true;
  lock.unlock();
  std::exception_ptr fault;
  try {
    work();
  } catch (...) {
    fault = std::current_exception();
  }
  work = nullptr;
  lock.lock();
  if (!fault_) fault_ = std::move(fault);
  running_ = false;
  ++finished_;
  if (waiters_ > 0) progress_.notify_all();
}

void Stream::Serve() {
  constexpr std::chrono::milliseconds kNap(1);
  Lock lock(mutex_);
  while (!closed()) {
    if (!running_ && !queue_.empty()) {
      RunNext(lock);
      continue;
    }
    const Ticket seen = queued_;
    wake_.wait_for(lock, kNap);
    asleep_ = queued_ == seen && queue_.empty();
    wake_.wait(lock, [this] { return !asleep_ || closed(); });
  }
}

}  // namespace opconform::ops
