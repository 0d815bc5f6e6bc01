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

// Ordinary memory that meets device::Allocate's terms. Release it with std::free.
void* AllocateHostMemory(size_t size);

}  // namespace opconform::ops
