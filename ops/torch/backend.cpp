// The PyTorch back end: our checks and runtime over kernels that we did not write.
#include "ops/api/backend.h"

#include "ops/runtime/device.h"
#include "ops/torch/aten.h"
#include "ops/torch/launch.h"

namespace opconform::ops {

uint64_t backend::WorkspaceSize(const Plan& plan) {
  RefuseNegativeStrides(plan.input);
  RefuseNegativeStrides(plan.output);
  return 0;
}

void backend::Launch(const Plan& plan, void* /*workspace*/, aclrtStream stream) {
  EnqueueInDefaultMode(stream, plan.output.elements, aten::Bind(plan));
}

const char* device::SocName() {
  static const std::string name = "pytorch-" + aten::Version() + "-cpu";
  return name.c_str();
}

}  // namespace opconform::ops
