#include "ops/npu/tiling.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <vector>

namespace opconform::ops::npu {
namespace {

// Tiles are multiples of this many elements where they can be, which starts 16-bit copies on 512 bytes.
constexpr int64_t kTileStep = 256;

int64_t CeilDiv(int64_t value, int64_t unit) { return (value + unit - 1) / unit; }
int64_t RoundUp(int64_t value, int64_t unit) { return CeilDiv(value, unit) * unit; }

ElementType TypeOf(aclDataType dtype) {
  // clang-format off
  switch (dtype) {
    case ACL_BOOL:    return kBool;
    case ACL_INT8:    return kInt8;
    case ACL_UINT8:   return kUint8;
    case ACL_INT16:   return kInt16;
    case ACL_INT32:   return kInt32;
    case ACL_INT64:   return kInt64;
    case ACL_FLOAT16: return kHalf;
    case ACL_BF16:    return kBfloat16;
    case ACL_FLOAT:   return kFloat;
    default:          return kOpaque;
  }
  // clang-format on
}

// Strides are in bytes.
struct Axis {
  int64_t extent;
  int64_t input_stride;
  int64_t output_stride;
};
using Stride = int64_t Axis::*;

// Drops the axes of extent 1, and joins each to the one before if it continues that in all of `strides`. Innermost
// first, and never empty.
std::vector<Axis> Merged(std::span<const Axis> axes, std::initializer_list<Stride> strides) {
  std::vector<Axis> merged;
  for (const Axis& axis : axes) {
    if (axis.extent == 1) continue;
    const auto continues = [&](Stride stride) { return axis.*stride == merged.back().*stride * merged.back().extent; };
    if (!merged.empty() && std::ranges::all_of(strides, continues)) {
      merged.back().extent *= axis.extent;
    } else {
      merged.push_back(axis);
    }
  }
  if (merged.empty()) merged.push_back({1, 0, 0});
  return merged;
}

// Returns the axis of the columns and then those of the rows, and moves the tiling's addresses to match.
std::vector<Axis> ArrangeAxes(const Plan& plan, Tiling& tiling) {
  std::vector<Axis> axes;
  for (int i = plan.output.rank - 1; i >= 0; --i) {
    axes.push_back({plan.output.shape[i], plan.input.strides[i] * SizeOf(plan.input.dtype),
                    plan.output.strides[i] * SizeOf(plan.output.dtype)});
  }
  if (plan.input.shape != plan.output.shape) return axes;

  // Normal numbers its draws in row-major order. Anything else can follow the output through memory.
  if (!std::holds_alternative<Normal>(plan.operation)) {
    for (Axis& axis : axes) {
      if (axis.output_stride >= 0) continue;
      tiling.input += (axis.extent - 1) * axis.input_stride;
      tiling.output += (axis.extent - 1) * axis.output_stride;
      axis = {axis.extent, -axis.input_stride, -axis.output_stride};
    }
    std::ranges::sort(axes, {}, &Axis::output_stride);
  }
  return Merged(axes, {&Axis::input_stride, &Axis::output_stride});
}

// One of the two tensors, and what its layout lets a tile be.
class Operand {
 public:
  Operand(aclDataType dtype, std::span<const Axis> axes, Stride stride, int64_t cols, int64_t lanes)
      : type_(TypeOf(dtype)),
        size_(SizeOf(dtype)),
        capacity_(lanes / std::max<int64_t>(size_ / 4, 1)),
        cols_(cols),
        col_stride_(cols == 1 ? size_ : axes.front().*stride),
        stride_(stride),
        rows_(Merged(axes.subspan(1), {stride})) {}

  int64_t MostCols() const { return capacity_ / std::max<int64_t>(ColPitch(), 1); }
  int64_t MostRows() const { return capacity_ / (Contiguous() ? cols_ : std::max(RowPitch(cols_), cols_)); }

  TileView ViewFor(const TileGrid& grid) const {
    const int64_t tile_cols = std::min<int64_t>(cols_, grid.tile_cols);
    TileView view{.col_stride = col_stride_,
                  .row_rank = static_cast<int32_t>(rows_.size()),
                  .type = type_,
                  .element_bytes = static_cast<int32_t>(size_),
                  .tile_cols = static_cast<int32_t>(tile_cols),
                  .dense = grid.tile_rows == 1 ? ColPitch() == 1 : Contiguous(),
                  .row_pitch = static_cast<int32_t>(RowPitch(tile_cols)),
                  .col_pitch = static_cast<int32_t>(ColPitch())};
    for (size_t i = 0; i < rows_.size(); ++i) {
      view.row_shape[i] = rows_[i].extent;
      view.row_strides[i] = rows_[i].*stride_;
    }
    return view;
  }

 private:
  bool RowsStepBy(int64_t bytes) const { return rows_.size() == 1 && rows_.front().*stride_ == bytes; }
  bool Contiguous() const { return ColPitch() == 1 && RowsStepBy(cols_ * size_); }

  int64_t ColPitch() const {
    if (col_stride_ == 0) return 0;
    return col_stride_ == size_ ? 1 : kBlockBytes / size_;
  }

  int64_t RowPitch(int64_t cols) const {
    return RowsStepBy(0) ? 0 : RoundUp((cols - 1) * ColPitch() + 1, kBlockBytes / size_);
  }

  ElementType type_;
  int64_t size_;
  int64_t capacity_;  // The elements that a buffer holds.
  int64_t cols_;
  int64_t col_stride_;
  Stride stride_;
  std::vector<Axis> rows_;
};

// The least multiple of `step` that cuts `total` into no more rounds of `parts` pieces than `most` does.
int64_t EvenShare(int64_t total, int64_t parts, int64_t most, int64_t step) {
  const int64_t pieces = RoundUp(CeilDiv(total, most), parts);
  return std::min(most, RoundUp(CeilDiv(total, pieces), step));
}

TileGrid CutIntoTiles(int64_t rows, int64_t cols, const Operand& input, const Operand& output, int cores) {
  const int64_t most_cols = std::min(input.MostCols(), output.MostCols());
  const int64_t tile_cols = std::min(cols, EvenShare(cols, CeilDiv(cores, rows), most_cols, kTileStep));
  int64_t tile_rows = 1;
  if (tile_cols == cols) {
    tile_rows =
        std::min(rows, EvenShare(rows, cores, std::min(input.MostRows(), output.MostRows()), CeilDiv(kTileStep, cols)));
  }
  return {rows, cols, static_cast<int32_t>(tile_rows), static_cast<int32_t>(tile_cols)};
}

}  // namespace

Tiling TilingFor(const Plan& plan, int available_cores) {
  Tiling tiling{.input = plan.input.data, .output = plan.output.data};
  const std::vector<Axis> axes = ArrangeAxes(plan, tiling);
  const auto* padding = std::get_if<ReflectionPad1d>(&plan.operation);
  const int64_t lanes = padding != nullptr ? kPaddingLanes : kElementwiseLanes;
  const int64_t cols = axes.front().extent;
  tiling.input_cols = padding != nullptr ? cols - padding->left - padding->right : cols;

  const Operand input(plan.input.dtype, axes, &Axis::input_stride, tiling.input_cols, lanes);
  const Operand output(plan.output.dtype, axes, &Axis::output_stride, cols, lanes);
  tiling.grid = CutIntoTiles(plan.output.elements / cols, cols, input, output, available_cores);
  tiling.input_view = input.ViewFor(tiling.grid);
  tiling.output_view = output.ViewFor(tiling.grid);
  const int64_t tiles = CeilDiv(tiling.grid.rows, tiling.grid.tile_rows) * CeilDiv(cols, tiling.grid.tile_cols);
  tiling.cores = static_cast<uint32_t>(std::min<int64_t>(tiles, available_cores));
  return tiling;
}

CeluConstants ConstantsFor(Celu celu) {
  // The limit is y = x, which the kernel gives wherever x shrinks to 0.
  if (std::isinf(celu.alpha)) return {.shrink = {0, 0}, .unit = 1};

  const int exponent = std::ilogb(celu.alpha);
  const float unit = std::ldexp(celu.alpha, -exponent);
  const double step = unit * std::numbers::ln2;
  const double step_head = std::round(step * 0x1p14) * 0x1p-14;
  // After that many steps the result has reached -alpha, or has overflowed.
  const int steps = unit > 0 ? 30 : 131 - exponent;
  return {.shrink = {std::ldexp(1.0F, -exponent / 2), std::ldexp(1.0F, exponent / 2 - exponent)},
          .lowest = static_cast<float>(-std::abs(step) * steps),
          .unit = unit,
          .inverse = 1 / unit,
          .step_head = static_cast<float>(step_head),
          .step_tail = static_cast<float>(step - step_head),
          .power = std::ldexp(1.0F, exponent),
          .exponent = exponent};
}

}  // namespace opconform::ops::npu
