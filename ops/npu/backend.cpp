// The NPU back end, the same on the model and on a device: it decides what runs where, and launches it.
#include "ops/api/backend.h"

#include <algorithm>
#include <memory>

#include "acl/acl.h"
#include "aclnn/opdev/op_errno.h"
#include "ops/api/error.h"
#include "ops/api/float_mode.h"
#include "ops/host/kernels.h"
#include "ops/npu/platform.h"
#include "ops/npu/runtime_status.h"
#include "ops/npu/tiling.h"

namespace opconform::ops::npu {
namespace {

uint32_t StartKernel(const Operation& operation, Tiling tiling, aclrtStream stream) {
  const auto start = [&](auto* launcher, auto... attributes) {
    return launcher(tiling.cores, stream, tiling.input, tiling.output, &tiling.grid, &tiling.input_view,
                    &tiling.output_view, attributes...);
  };
  if (const auto* celu = std::get_if<Celu>(&operation)) {
    CeluConstants constants = ConstantsFor(*celu);
    return start(aclrtlaunch_opconform_celu, &constants);
  }
  if (const auto* normal = std::get_if<Normal>(&operation)) {
    return start(aclrtlaunch_opconform_normal, normal->std, normal->seed, normal->offset);
  }
  if (const auto* padding = std::get_if<ReflectionPad1d>(&operation)) {
    return start(aclrtlaunch_opconform_reflection_pad1d, tiling.input_cols, padding->left);
  }
  return start(std::holds_alternative<Log2>(operation) ? aclrtlaunch_opconform_log2 : aclrtlaunch_opconform_erfc);
}

void RunOnCores(const Plan& plan, aclrtStream stream) {
  const DefaultFloatMode mode;
  RequireLoadedKernels();
  Check(StartKernel(plan.operation, TilingFor(plan, VectorCores()), stream), "the kernel's launch");
}

// The vector core can move double and complex values, but has no arithmetic for them.
bool NeedsHost(const Plan& plan) {
  const auto wide = [](const View& view) { return view.dtype == ACL_DOUBLE || IsComplex(view.dtype); };
  return !std::holds_alternative<ReflectionPad1d>(plan.operation) && (wide(plan.input) || wide(plan.output));
}

uint64_t BytesOf(const View& view) { return view.elements * SizeOf(view.dtype); }

// The same elements in row-major order at `data`.
View PackedAt(View view, void* data) {
  view.data = static_cast<std::byte*>(data);
  int64_t stride = 1;
  for (int axis = view.rank - 1; axis >= 0; --axis) {
    view.strides[axis] = view.shape[axis] > 1 ? stride : 0;
    stride *= view.shape[axis];
  }
  return view;
}

bool IsPacked(const View& view) { return view.strides == PackedAt(view, nullptr).strides; }

// The cores pack and unpack strided tensors in the workspace, so only a tensor's own bytes cross to the host and back.
// The call blocks until the stream has reached this operator.
void RunOnHost(const Plan& plan, void* workspace, aclrtStream stream) {
  constexpr ReflectionPad1d kCopy{0, 0};
  const auto input = std::make_unique_for_overwrite<std::byte[]>(BytesOf(plan.input));
  const auto output = std::make_unique_for_overwrite<std::byte[]>(BytesOf(plan.output));
  const View source = IsPacked(plan.input) ? plan.input : PackedAt(plan.input, workspace);
  const View target = IsPacked(plan.output) ? plan.output : PackedAt(plan.output, workspace);

  if (!IsPacked(plan.input)) RunOnCores({kCopy, plan.input, source}, stream);
  Check(aclrtSynchronizeStream(stream), "the work before it on the stream");
  Check(aclrtMemcpy(input.get(), BytesOf(source), source.data, BytesOf(source), ACL_MEMCPY_DEVICE_TO_HOST),
        "the copy to the host");
  host::Run({plan.operation, PackedAt(source, input.get()), PackedAt(target, output.get())});
  Check(aclrtMemcpy(target.data, BytesOf(target), output.get(), BytesOf(target), ACL_MEMCPY_HOST_TO_DEVICE),
        "the copy to the device");
  if (!IsPacked(plan.output)) RunOnCores({kCopy, target, plan.output}, stream);
}

}  // namespace
}  // namespace opconform::ops::npu

namespace opconform::ops::backend {

uint64_t WorkspaceSize(const Plan& plan) {
  const auto staged = [](const View& view) { return npu::IsPacked(view) ? 0 : npu::BytesOf(view); };
  return npu::NeedsHost(plan) ? std::max(staged(plan.input), staged(plan.output)) : 0;
}

void Launch(const Plan& plan, void* workspace, aclrtStream stream) {
  npu::NeedsHost(plan) ? npu::RunOnHost(plan, workspace, stream) : npu::RunOnCores(plan, stream);
}

}  // namespace opconform::ops::backend
