// Passes Erfc on to the library that it is linked to, so that a campaign has a few edges of its own to find.
#include <dlfcn.h>

#include "aclnnop/aclnn_erfc.h"

aclnnStatus aclnnErfcGetWorkspaceSize(const aclTensor* self, aclTensor* out, uint64_t* size, aclOpExecutor** executor) {
  static const auto next = reinterpret_cast<decltype(&aclnnErfcGetWorkspaceSize)>(dlsym(RTLD_NEXT, __func__));
  return next(self, out, size, executor);
}

aclnnStatus aclnnErfc(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {
  static const auto next = reinterpret_cast<decltype(&aclnnErfc)>(dlsym(RTLD_NEXT, __func__));
  return next(workspace, size, executor, stream);
}
