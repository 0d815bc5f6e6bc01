#include <cstdio>

#include "acl/acl.h"
#include "forms.h"

int main(int argc, char** /*argv*/) {
  aclrtSetDevice(0);
  aclrtStream stream = nullptr;
  aclrtCreateStream(&stream);
  void* device = nullptr;
  uint64_t number = 0;
  aclrtMalloc(&device, sizeof number, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemsetAsync(device, sizeof number, 0, sizeof number, stream);
  LaunchInEveryForm(static_cast<uint64_t*>(device), stream);
  aclrtMemcpyAsync(&number, sizeof number, device, sizeof number, ACL_MEMCPY_DEVICE_TO_HOST, stream);
  aclrtSynchronizeStream(stream);
  std::printf("f<<<1>>>() gives %lu\n", number);
  if (argc > 1) LaunchWithoutBarrier();
}
