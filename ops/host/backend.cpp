// The host back end: device memory is ordinary memory, and no operator needs a workspace.
#include "ops/api/backend.h"

#include <cstdlib>

#include "ops/host/kernels.h"
#include "ops/runtime/device.h"
#include "ops/runtime/runtime.h"

namespace opconform::ops {

uint64_t backend::WorkspaceSize(const Plan& /*plan*/) { return 0; }

void backend::Launch(const Plan& plan, void* /*workspace*/, aclrtStream stream) {
  Enqueue(stream, plan.output.elements, [plan] { host::Run(plan); });
}

const char* device::SocName() { return "opconform-host"; }

void* device::Allocate(size_t size) { return AllocateHostMemory(size); }

void device::Free(void* address, size_t /*size*/) { std::free(address); }

void* device::HostAddress(const void* address, size_t /*size*/) { return const_cast<void*>(address); }

}  // namespace opconform::ops
