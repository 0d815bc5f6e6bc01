// The pipeline of the element-wise operators: read a tile, convert it to float, compute, convert, write.
#pragma once

#include <cstdint>

#include "kernel_operator.h"
#include "ops/npu/kernels/arguments.h"
#include "ops/npu/kernels/tiles.h"
#include "ops/npu/kernels/vector_unit.h"

namespace opconform::ops::npu {

constexpr int32_t kScratchPlanes = 7;

// What an operator's arithmetic is given for one tile. It sets y from x and leaves x as it is.
struct Batch {
  VectorUnit v;  // Covers `count` lanes, rounded up to the 64 that Compare needs. The spare ones hold 0.
  Floats y;
  Floats x;
  Planes& scratch;  // kScratchPlanes of them.
  Bytes mask;
  int64_t first;  // The place of lane 0 in the output's row-major order.
  int32_t count;
  bool narrow;  // y will be rounded to 16 bits.
};

__aicore__ inline void ConvertToFloat(const Floats& x, const Bytes& lanes, int32_t type, int32_t count) {
  const VectorUnit v(count);
  switch (type) {
    case kFloat:
      return v.Copy(As<uint8_t>(x), lanes, 4);
    case kBfloat16:
      return v.Cast(x, As<bfloat16_t>(lanes));
    case kInt16:
      return v.Cast(x, As<int16_t>(lanes));
    case kInt32:
      return v.Cast(x, As<int32_t>(lanes), RoundMode::CAST_RINT);
    case kInt64:
      return v.Cast(x, As<int64_t>(lanes), RoundMode::CAST_RINT);
    default:  // Bytes arrive as halves.
      v.Cast(x, As<half>(lanes));
      if (type == kBool) v.Min(x, x, 1.0F);
  }
}

// `Arithmetic` has a member Compute(const Batch&).
template <typename Arithmetic>
__aicore__ inline void RunElementwise(GM_ADDR input, GM_ADDR output, const TileGrid& grid, const TileView& input_view,
                                      const TileView& output_view, const Arithmetic& arithmetic) {
  constexpr int32_t kRepeatLanes = 64;
  AscendC::TPipe pipe;
  Planes scratch(pipe, kScratchPlanes, kElementwiseLanes);
  Planes values(pipe, 2, kElementwiseLanes);
  Planes masks(pipe, 1, kElementwiseLanes / 32);
  TileReader reader(pipe, input, grid, input_view, kElementwiseLanes, scratch);
  TileWriter writer(pipe, output, grid, output_view, kElementwiseLanes, scratch);
  const Floats x = values.Get<float>(0);
  const Floats y = values.Get<float>(1);
  const bool narrow = output_view.type != kFloat;

  Tiles tiles(grid);
  for (Tile tile; tiles.Next(tile);) {
    const int32_t count = tile.rows * tile.cols;
    const int32_t rounded = CeilDiv(count, kRepeatLanes) * kRepeatLanes;
    if (rounded > count) VectorUnit(kRepeatLanes).Fill(x[rounded - kRepeatLanes], 0.0F);
    ConvertToFloat(x, reader.Read(tile), input_view.type, count);
    reader.Release();

    const Bytes result = writer.Begin(As<uint8_t>(narrow ? x : y));
    arithmetic.Compute({VectorUnit(rounded), narrow ? y : As<float>(result), x, scratch, masks.Get<uint8_t>(0),
                        tile.row * grid.cols + tile.col, count, narrow});
    if (output_view.type == kHalf) VectorUnit(count).Cast(As<half>(result), y, RoundMode::CAST_RINT);
    if (output_view.type == kBfloat16) VectorUnit(count).Cast(As<bfloat16_t>(result), y, RoundMode::CAST_RINT);
    writer.Write(tile, result);
  }
}

}  // namespace opconform::ops::npu
