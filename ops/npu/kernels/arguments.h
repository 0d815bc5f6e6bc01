// What the host works out for a launch and passes to the kernel by value.
//
// The toolkit pastes each struct alone into the launcher that it generates. So they stand in the global namespace, and
// hold only fixed-width fields and arrays of literal size.
#pragma once

#include <cstdint>

// The output as rows and columns, cut into tiles. A tile is some whole rows or part of one, so its elements are
// consecutive in row-major order.
struct TileGrid {
  int64_t rows;
  int64_t cols;
  int32_t tile_rows;
  int32_t tile_cols;
};

// Where a tensor's rows and columns lie in global memory, and how one tile of it is staged in the Unified Buffer.
struct TileView {
  int64_t row_shape[7];    // The axes that number the rows, innermost first.
  int64_t row_strides[7];  // In bytes.
  int64_t col_stride;      // In bytes.
  int32_t row_rank;        // At least 1.
  int32_t type;            // An ElementType.
  int32_t element_bytes;
  int32_t tile_cols;  // The most columns that one tile takes from this tensor.
  int32_t dense;      // Whether each tile is one run of global memory.
  // The staged distance, in elements. Each burst of a copy starts a 32-byte block, so a strided element takes up a
  // whole one. What is broadcast is staged once, and has pitch 0.
  int32_t row_pitch;
  int32_t col_pitch;
};

// With alpha = unit * 2^exponent, where 1 <= |unit| < 2.
struct CeluConstants {
  float shrink[2];  // Their product is 2^-exponent, which one float may not hold.
  float lowest;     // Below this, a shrunk x gives the same result.
  float unit;
  float inverse;    // 1 / unit
  float step_head;  // unit * ln 2, to 15 bits
  float step_tail;
  float power;  // 2^exponent
  int32_t exponent;
};

namespace opconform::ops::npu {

enum ElementType : int32_t { kBool, kInt8, kUint8, kInt16, kInt32, kInt64, kHalf, kBfloat16, kFloat, kOpaque };

constexpr int32_t kBlockBytes = 32;

// The lanes in each of a kernel's buffers. A lane is an element of up to 4 bytes, or 4 bytes of a longer one. The
// element-wise kernels have 15 buffers and padding has 11, of 4 bytes a lane, in 188,416 bytes.
constexpr int32_t kElementwiseLanes = 3072;
constexpr int32_t kPaddingLanes = 4096;

}  // namespace opconform::ops::npu
