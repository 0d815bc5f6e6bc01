// The model as a platform: the device behind our own runtime, and launchers that run the kernels on it.
#include "acl/acl.h"
#include "ops/api/error.h"
#include "ops/api/float_mode.h"
#include "ops/api/immortal.h"
#include "ops/npu/model_platform.h"
#include "ops/npu/platform.h"
#include "ops/runtime/device.h"
#include "ops/runtime/runtime.h"

// The entries in kernels/. On the model a launch is a plain call on each core.
extern "C" {
void opconform_celu(uint8_t*, uint8_t*, TileGrid, TileView, TileView, CeluConstants);
void opconform_log2(uint8_t*, uint8_t*, TileGrid, TileView, TileView);
void opconform_erfc(uint8_t*, uint8_t*, TileGrid, TileView, TileView);
void opconform_normal(uint8_t*, uint8_t*, TileGrid, TileView, TileView, float, uint64_t, uint64_t);
void opconform_reflection_pad1d(uint8_t*, uint8_t*, TileGrid, TileView, TileView, int64_t, int64_t);
}

namespace opconform::ops {
namespace {

model::DeviceMemory& Memory() { return Immortal<model::DeviceMemory>(); }

template <typename Kernel, typename... Rest>
uint32_t Start(const char* name, Kernel* kernel, uint32_t cores, aclrtStream stream, void* input, void* output,
               const TileGrid& grid, const Rest&... rest) {
  Enqueue(stream, grid.rows * grid.cols, [=, options = ModelOptions()] {
    const DefaultFloatMode mode;
    try {
      AddCounts(model::Launch(name, cores, Memory(), options, [&] {
        kernel(static_cast<uint8_t*>(input), static_cast<uint8_t*>(output), grid, rest...);
      }));
    } catch (const model::Violation& violation) {
      throw Error(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, "{}", violation.what());
    }
  });
  return 0;
}

}  // namespace

int npu::VectorCores() { return ModelOptions().cores; }

// They are linked in.
void npu::RequireLoadedKernels() {}

// A bad switch stops a program here, before any operator can be blamed for it.
void device::Open() { ModelOptions(); }

void* device::Allocate(size_t size, size_t /*slack*/) { return Memory().Allocate(size); }

void device::Free(void* address, size_t /*size*/) { Memory().Free(address); }

void* device::HostAddress(const void* address, size_t size) {
  if (!model::DeviceMemory::IsDeviceAddress(address)) return const_cast<void*>(address);
  if (std::byte* mapped = Memory().Map(address, size)) return mapped;
  throw Error(ACL_ERROR_RT_PARAM_INVALID, "no device allocation holds the {} bytes at {}", size, address);
}

}  // namespace opconform::ops

using opconform::ops::Start;

uint32_t aclrtlaunch_opconform_celu(uint32_t cores, aclrtStream stream, void* input, void* output, TileGrid* grid,
                                    TileView* input_view, TileView* output_view, CeluConstants* alpha) {
  return Start("opconform_celu", opconform_celu, cores, stream, input, output, *grid, *input_view, *output_view,
               *alpha);
}

uint32_t aclrtlaunch_opconform_log2(uint32_t cores, aclrtStream stream, void* input, void* output, TileGrid* grid,
                                    TileView* input_view, TileView* output_view) {
  return Start("opconform_log2", opconform_log2, cores, stream, input, output, *grid, *input_view, *output_view);
}

uint32_t aclrtlaunch_opconform_erfc(uint32_t cores, aclrtStream stream, void* input, void* output, TileGrid* grid,
                                    TileView* input_view, TileView* output_view) {
  return Start("opconform_erfc", opconform_erfc, cores, stream, input, output, *grid, *input_view, *output_view);
}

uint32_t aclrtlaunch_opconform_normal(uint32_t cores, aclrtStream stream, void* input, void* output, TileGrid* grid,
                                      TileView* input_view, TileView* output_view, float deviation, uint64_t seed,
                                      uint64_t offset) {
  return Start("opconform_normal", opconform_normal, cores, stream, input, output, *grid, *input_view, *output_view,
               deviation, seed, offset);
}

uint32_t aclrtlaunch_opconform_reflection_pad1d(uint32_t cores, aclrtStream stream, void* input, void* output,
                                                TileGrid* grid, TileView* input_view, TileView* output_view,
                                                int64_t width, int64_t left) {
  return Start("opconform_reflection_pad1d", opconform_reflection_pad1d, cores, stream, input, output, *grid,
               *input_view, *output_view, width, left);
}
