// The CANN toolkit as a platform. The handles are the vendor's, so that its other operators can share them.
#include "ops/npu/platform.h"

#include <cstring>
#include <memory>

#include "acl/acl.h"
#include "aclnn/opdev/common_types.h"
#include "aclnn/opdev/op_errno.h"
#include "ops/api/descriptors.h"
#include "ops/api/dtype.h"
#include "ops/api/error.h"
#include "ops/npu/self_test.h"

namespace opconform::ops {
namespace {

void Require(aclnnStatus status, const char* name, const char* what) {
  if (status != 0) throw Error(ACLNN_ERR_PARAM_INVALID, "the {} of {} cannot be read: status {}", what, name, status);
}

std::vector<int64_t> ReadList(decltype(aclGetViewShape)* get, const aclTensor* tensor, const char* name,
                              const char* what) {
  int64_t* values = nullptr;
  uint64_t count = 0;
  Require(get(tensor, &values, &count), name, what);
  const std::unique_ptr<int64_t[]> owner(values);
  return {values, values + count};
}

}  // namespace

std::shared_ptr<const TensorDescriptor> Describe(const aclTensor* tensor, const char* name) {
  TensorDescriptor descriptor;
  Require(aclGetDataType(tensor, &descriptor.dtype), name, "dtype");
  Require(aclGetFormat(tensor, &descriptor.format), name, "format");
  Require(aclGetViewOffset(tensor, &descriptor.offset), name, "offset");
  descriptor.shape = ReadList(aclGetViewShape, tensor, name, "shape");
  descriptor.strides = ReadList(aclGetViewStrides, tensor, name, "strides");
  descriptor.storage_shape = ReadList(aclGetStorageShape, tensor, name, "storage shape");
  if (descriptor.strides.size() != descriptor.shape.size()) {
    throw Error(ACLNN_ERR_PARAM_INVALID, "{} has rank {} but {} strides", name, descriptor.shape.size(),
                descriptor.strides.size());
  }
  descriptor.storage = [tensor, name] {
    void* address = nullptr;
    Require(aclGetRawTensorAddr(tensor, &address), name, "address");
    return address;
  };
  return std::make_shared<TensorDescriptor>(std::move(descriptor));
}

// No C call returns the value of a scalar or of an array. The graph engine numbers its dtypes as AscendCL does.
ScalarDescriptor Describe(const aclScalar* scalar, const char* /*name*/) {
  ScalarDescriptor descriptor{static_cast<aclDataType>(scalar->GetDataType())};
  std::memcpy(descriptor.bytes.data(), scalar->GetData(), SizeOf(descriptor.dtype));
  return descriptor;
}

std::vector<int64_t> Describe(const aclIntArray* array, const char* /*name*/) {
  return {array->GetData(), array->GetData() + array->Size()};
}

// All the kernels are in one binary. If the test throws, the next call repeats it.
void npu::RequireLoadedKernels() {
  [[maybe_unused]] static const bool kTested = (TestLauncher(aclrtlaunch_opconform_reflection_pad1d), true);
}

int npu::VectorCores() {
  int32_t device = 0;
  int64_t cores = 0;
  aclError status = aclrtGetDevice(&device);
  if (status == ACL_SUCCESS) status = aclGetDeviceCapability(device, ACL_DEVICE_INFO_VECTOR_CORE_NUM, &cores);
  if (status != ACL_SUCCESS || cores < 1) {
    throw Error(ACLNN_ERR_RUNTIME_ERROR, "the current device reports {} vector cores, with status {}", cores, status);
  }
  return static_cast<int>(cores);
}

}  // namespace opconform::ops
