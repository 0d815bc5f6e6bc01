// The host back end: our CPU kernels, none of which needs a workspace.
#include "ops/api/backend.h"

#include "ops/host/kernels.h"
#include "ops/runtime/device.h"
#include "ops/runtime/runtime.h"

namespace opconform::ops {

uint64_t backend::WorkspaceSize(const Plan& /*plan*/) { return 0; }

void backend::Launch(const Plan& plan, void* /*workspace*/, aclrtStream stream) {
  Enqueue(stream, plan.output.elements, [plan] { host::Run(plan); });
}

const char* device::SocName() { return "opconform-host"; }

}  // namespace opconform::ops
