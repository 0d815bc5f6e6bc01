// What ops/runtime offers to a back end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "acl/acl_base.h"

namespace opconform::ops {

// Queues `work` behind everything else on the stream; it may run on any thread. If it throws Error, the next sync of
// the stream fails with that status and message. `elements` is its size, by which large work is started sooner.
void Enqueue(aclrtStream stream, int64_t elements, std::function<void()> work);

// From now on, queued work starts only when a thread waits for it, so that a missing wait shows in every run.
void DeferQueuedWork();

// A copy or a fill whose arguments have been checked.
struct Transfer {
  void Run() const;

  void* to;
  const void* from = nullptr;  // null for a fill
  int32_t value = 0;
  size_t count;
  bool pageable;  // it involves memory that the caller may reuse as soon as the call returns
  bool is_queued = false;
};

// The handler gets each transfer when it is due, and must run it. Call this before any other thread starts.
void HandleTransfersWith(void (*handler)(const Transfer&));

// Ordinary memory that meets device::Allocate's terms. Release it with std::free.
void* AllocateHostMemory(size_t size);

}  // namespace opconform::ops
