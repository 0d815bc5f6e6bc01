// The memory of runtime/device.h for back ends that compute on the CPU: device memory is ordinary memory.
#include <cstdlib>

#include "ops/runtime/device.h"
#include "ops/runtime/runtime.h"

namespace opconform::ops::device {

void Open() {}

void* Allocate(size_t size, size_t /*slack*/) { return AllocateHostMemory(size); }

void Free(void* address, size_t /*size*/) { std::free(address); }

void* HostAddress(const void* address, size_t /*size*/) { return const_cast<void*>(address); }

}  // namespace opconform::ops::device
