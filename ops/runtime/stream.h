#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>

#include "acl/acl_base.h"
#include "ops/api/spin_lock.h"

namespace opconform::ops {

// Runs work in order and asynchronously. Waking a thread costs more than a small kernel, so the stream's own thread
// leaves small work alone for up to a millisecond, and a thread that waits for work runs it itself.
class Stream {
 public:
  // How many pieces of work had been queued at some moment.
  using Ticket = uint64_t;

  Ticket Enqueue(std::function<void()> work, bool start_now);

  // Nothing if some work is unfinished.
  std::optional<Ticket> TicketIfIdle();

  void WaitFor(Ticket ticket);
  // Waits for all that has been queued so far.
  void Drain();
  // The same, but returns false once the time is up.
  bool DrainWithin(std::chrono::milliseconds timeout);

  // Rethrows the first exception from any work since the last call.
  void ThrowFault();
  void DrainAndThrowFault();

  // A stream takes work from Open until Close, which drains it and ends its thread. It may then be opened again.
  void Open(aclrtStream handle);
  void Close();
  // Null while it is closed.
  aclrtStream handle() const { return handle_; }

  // For fork: the first comes before it, and one of the others after it. The child has none of the parent's threads.
  void LockForFork() { mutex_.lock(); }
  void UnlockInParent() { mutex_.unlock(); }
  void ResetInChild();

 private:
  using Lock = std::unique_lock<SpinLock>;

  bool closed() const { return handle_ == nullptr; }
  void WaitFor(Ticket ticket, Lock& lock);
  void RunNext(Lock& lock);
  void Serve();

  SpinLock mutex_;
  std::condition_variable_any progress_;
  std::condition_variable_any wake_;
  int waiters_ = 0;  // on `progress_`, which is slow to notify even if there are none
  std::atomic<aclrtStream> handle_ = nullptr;
  std::deque<std::function<void()>> queue_;
  Ticket queued_ = 0;
  Ticket finished_ = 0;
  bool running_ = false;  // some thread is inside a piece of work
  bool asleep_ = false;   // the stream's thread has stopped looking at the queue
  std::exception_ptr fault_;
  std::thread thread_;
};

// The stream behind a handle, where null means the current context's default stream. Streams are reused and never
// freed, so the reference stays valid even if another thread destroys the handle.
Stream& FindStream(aclrtStream handle);

void DrainAllStreams();

// Throws Error unless a device or a context has been set.
void RequireContext();

}  // namespace opconform::ops
