// What a back end defines for ops/runtime: the device that the runtime presents. All may be called from any thread.
#pragma once

#include <cstddef>

namespace opconform::ops::device {

const char* SocName();

// Called whenever a context is made. Throws Error if the device cannot be used.
void Open();

// 64-byte aligned, or null if there is no room. The size already includes the slack that aclrtMalloc promises.
void* Allocate(size_t size, size_t slack = 0);
void Free(void* address, size_t size);

// Where the host can reach `size` bytes at `address`, which is a device address or else is returned as it is.
// Throws Error if they cannot be reached.
void* HostAddress(const void* address, size_t size);

}  // namespace opconform::ops::device
