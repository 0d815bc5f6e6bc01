#include "ops/npu/self_test.h"

#include <memory>

#include "ops/npu/runtime_status.h"
#include "ops/npu/tiling.h"

namespace opconform::ops::npu {

void TestLauncher(decltype(aclrtlaunch_opconform_reflection_pad1d)* launcher) {
  constexpr size_t kOutput = kBlockBytes;
  std::array<uint8_t, 2 * kOutput> bytes = {1};
  void* memory = nullptr;
  Check(aclrtMalloc(&memory, bytes.size(), ACL_MEM_MALLOC_NORMAL_ONLY), "aclrtMalloc");
  const std::unique_ptr<void, decltype(&aclrtFree)> memory_owner(memory, aclrtFree);
  aclrtStream stream = nullptr;
  Check(aclrtCreateStream(&stream), "aclrtCreateStream");
  const std::unique_ptr<void, decltype(&aclrtDestroyStream)> stream_owner(stream, aclrtDestroyStream);

  const auto byte_at = [&](size_t offset) {
    return View{.dtype = ACL_UINT8, .rank = 1, .shape = {1}, .data = static_cast<std::byte*>(memory) + offset};
  };
  Tiling tiling = TilingFor({ReflectionPad1d{}, byte_at(0), byte_at(kOutput)}, 1);
  Check(aclrtMemcpy(memory, bytes.size(), bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE), "aclrtMemcpy");
  Check(launcher(tiling.cores, stream, tiling.input, tiling.output, &tiling.grid, &tiling.input_view,
                 &tiling.output_view, tiling.input_cols, 0),
        "the kernel's launch");
  Check(aclrtSynchronizeStream(stream), "aclrtSynchronizeStream");
  Check(aclrtMemcpy(bytes.data(), bytes.size(), memory, bytes.size(), ACL_MEMCPY_DEVICE_TO_HOST), "aclrtMemcpy");
  if (bytes[kOutput] != bytes[0]) {
    throw Error(ACLNN_ERR_RUNTIME_ERROR,
                "the launcher returned 0 but no kernel ran; its binary may not be registered, as when "
                "OPCONFORM_NPU_SOC names another chip");
  }
}

}  // namespace opconform::ops::npu
