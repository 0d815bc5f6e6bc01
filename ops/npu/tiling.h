// The host's share of a launch: it cuts a plan into tiles, and works out the constants that need double arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>

#include "ops/api/plan.h"
#include "ops/npu/kernels/arguments.h"

namespace opconform::ops::npu {

struct Tiling {
  uint32_t cores;
  std::byte* input;
  std::byte* output;
  TileGrid grid;
  TileView input_view;
  TileView output_view;
  int64_t input_cols;
};

// The output is not empty. Padding by 0 is a plain copy, and may have any rank.
Tiling TilingFor(const Plan& plan, int available_cores);

CeluConstants ConstantsFor(Celu celu);

}  // namespace opconform::ops::npu
