// An aclnn program that knows nothing of opconform. It succeeds if log2(8) is 3.
#include <cstdint>

#include "acl/acl.h"
#include "aclnnop/aclnn_log2.h"

int main() {
  float value = 8;
  const int64_t one = 1;
  void* data = nullptr;
  aclrtStream stream = nullptr;
  if (aclInit(nullptr) || aclrtSetDevice(0) || aclrtCreateStream(&stream) ||
      aclrtMalloc(&data, sizeof value, ACL_MEM_MALLOC_HUGE_FIRST) ||
      aclrtMemcpy(data, sizeof value, &value, sizeof value, ACL_MEMCPY_HOST_TO_DEVICE)) {
    return 1;
  }
  aclTensor* tensor = aclCreateTensor(&one, 1, ACL_FLOAT, &one, 0, ACL_FORMAT_ND, &one, 1, data);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  void* workspace = nullptr;
  if (aclnnInplaceLog2GetWorkspaceSize(tensor, &size, &executor) ||
      (size > 0 && aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST)) ||
      aclnnInplaceLog2(workspace, size, executor, stream) || aclrtSynchronizeStream(stream) ||
      aclrtMemcpy(&value, sizeof value, data, sizeof value, ACL_MEMCPY_DEVICE_TO_HOST)) {
    return 2;
  }
  return value == 3 ? 0 : 3;
}
