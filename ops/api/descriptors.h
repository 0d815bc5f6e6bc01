// The contents of the caller's handles, unchecked. Whoever owns the handles defines Describe: ops/runtime for ours,
// or an adapter for the vendor's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "aclnn/acl_meta.h"

namespace opconform::ops {

struct TensorDescriptor {
  aclDataType dtype = ACL_DT_UNDEFINED;
  aclFormat format = ACL_FORMAT_UNDEFINED;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  // one for each axis
  int64_t offset = 0;
  std::vector<int64_t> storage_shape;
  std::function<void*()> storage;  // asked again at each launch, since a tensor can be given a new address
};

struct ScalarDescriptor {
  aclDataType dtype = ACL_DT_UNDEFINED;
  std::array<std::byte, 16> bytes{};  // the value, in the first SizeOf(dtype)
};

// The handle is not null. `name` is the argument's, for the Error that is thrown if the handle cannot be read.
std::shared_ptr<const TensorDescriptor> Describe(const aclTensor* tensor, const char* name);
ScalarDescriptor Describe(const aclScalar* scalar, const char* name);
std::vector<int64_t> Describe(const aclIntArray* array, const char* name);
// Only ops/runtime defines this one, since none of the five takes a list. A member may be null.
std::vector<const aclTensor*> Describe(const aclTensorList* list, const char* name);

}  // namespace opconform::ops
