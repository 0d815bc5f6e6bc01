// What the back end needs from the machine that runs the kernels: simulated.cpp, or toolkit/.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"
#include "ops/npu/kernels/arguments.h"

namespace opconform::ops::npu {

// Of the current device. Throws Error.
int VectorCores();

// Throws Error if the launchers would return 0 and run nothing.
void RequireLoadedKernels();

}  // namespace opconform::ops::npu

// The launchers, as the toolkit generates them from the kernels' entries. Each copies its arguments, queues the kernel
// and returns 0.
extern "C" {
uint32_t aclrtlaunch_opconform_celu(uint32_t cores, aclrtStream stream, void* input, void* output, TileGrid* grid,
                                    TileView* input_view, TileView* output_view, CeluConstants* alpha);
uint32_t aclrtlaunch_opconform_log2(uint32_t cores, aclrtStream stream, void* input, void* output, TileGrid* grid,
                                    TileView* input_view, TileView* output_view);
uint32_t aclrtlaunch_opconform_erfc(uint32_t cores, aclrtStream stream, void* input, void* output, TileGrid* grid,
                                    TileView* input_view, TileView* output_view);
uint32_t aclrtlaunch_opconform_normal(uint32_t cores, aclrtStream stream, void* input, void* output, TileGrid* grid,
                                      TileView* input_view, TileView* output_view, float deviation, uint64_t seed,
                                      uint64_t offset);
uint32_t aclrtlaunch_opconform_reflection_pad1d(uint32_t cores, aclrtStream stream, void* input, void* output,
                                                TileGrid* grid, TileView* input_view, TileView* output_view,
                                                int64_t width, int64_t left);
}
