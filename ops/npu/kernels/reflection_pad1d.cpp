// ReflectionPad1d. Each tile of the output reads the window of input columns that it mirrors, which is never wider than
// itself, and is one Gather from it. Short rows share a tile, so their number does not set the number of instructions.
#include "kernel_operator.h"
#include "ops/npu/kernels/tiles.h"

namespace opconform::ops::npu {
namespace {

class ReflectionPad {
 public:
  __aicore__ inline ReflectionPad(AscendC::TPipe& pipe, GM_ADDR input, GM_ADDR output, const TileGrid& grid,
                                  const TileView& input_view, const TileView& output_view, int64_t width, int64_t left)
      : grid_(grid),
        last_(width - 1),
        left_(left),
        scratch_(pipe, 4, kPaddingLanes),
        table_(pipe, 1, kPaddingLanes),
        reader_(pipe, input, grid, input_view, kPaddingLanes, scratch_),
        writer_(pipe, output, grid, output_view, kPaddingLanes, scratch_) {}

  __aicore__ inline void Run() {
    Tiles tiles(grid_);
    for (Tile tile; tiles.Next(tile);) {
      const Tile window = WindowOf(tile);
      const bool mirrors = tile.col < left_ || tile.col - left_ + tile.cols - 1 > last_;
      if (mirrors && tile.col != table_col_) BuildTable(tile, window);

      const Bytes source = reader_.Read(window);
      const Bytes result = writer_.Begin(scratch_.Get<uint8_t>(2));
      const VectorUnit v(writer_.PackedLanes(tile));
      if (mirrors) {
        v.Gather(result, source, table_.Get<int32_t>(0), writer_.lane_bytes());
      } else {
        v.Copy(result, source, writer_.lane_bytes());
      }
      reader_.Release();
      writer_.Write(tile, result);
    }
  }

 private:
  // The input column for a position that may lie off either end.
  __aicore__ inline int64_t Reflect(int64_t position) const {
    return Least(Greatest(position, -position), 2 * last_ - position);
  }

  __aicore__ inline Tile WindowOf(const Tile& tile) const {
    const int64_t from = tile.col - left_;
    const int64_t to = from + tile.cols - 1;
    const int64_t low = from <= 0 && 0 <= to ? 0 : Least(Reflect(from), Reflect(to));
    const int64_t high = from <= last_ && last_ <= to ? last_ : Greatest(Reflect(from), Reflect(to));
    return {tile.row, low, tile.rows, static_cast<int32_t>(high - low + 1)};
  }

  // A mirror that far from the tile has no bearing on it.
  __aicore__ static inline int32_t Near(int64_t distance) {
    constexpr int64_t kFar = 1 << 20;
    return static_cast<int32_t>(Least(Greatest(distance, -kFar), kFar));
  }

  // The table depends on the tile's columns only, so tiles of whole rows all share one.
  __aicore__ inline void BuildTable(const Tile& tile, const Tile& window) {
    const int32_t element_lanes = writer_.element_lanes();
    const VectorUnit v(grid_.tile_rows * tile.cols * element_lanes);
    const Ints table = table_.Get<int32_t>(0);
    const Ints col = scratch_.Get<int32_t>(0);
    const Ints row = scratch_.Get<int32_t>(1);
    const Ints source = scratch_.Get<int32_t>(2);
    const Ints mirror = scratch_.Get<int32_t>(3);
    v.Count(table, 0);
    v.Quotient(col, table, element_lanes);
    v.Quotient(row, col, tile.cols);
    v.Mul(source, row, tile.cols);
    v.Sub(col, col, source);

    // Reflect, counted from the window's first column.
    const int64_t from = tile.col - left_;
    v.Add(source, col, Near(from - window.col));
    v.Mul(col, col, -1);
    v.Add(mirror, col, Near(-from - window.col));
    v.Max(source, source, mirror);
    v.Add(mirror, col, Near(2 * last_ - from - window.col));
    v.Min(source, source, mirror);

    // Each lane moves by (source - col) elements, and by the padding of the rows before it.
    v.Add(source, source, col);
    v.Accumulate(source, row, window.cols - tile.cols);
    v.Accumulate(table, source, element_lanes);
    v.Mul(table, table, writer_.lane_bytes());
    table_col_ = tile.col;
  }

  const TileGrid& grid_;
  int64_t last_;
  int64_t left_;
  int64_t table_col_ = -1;
  Planes scratch_;
  Planes table_;
  TileReader reader_;
  TileWriter writer_;
};

}  // namespace
}  // namespace opconform::ops::npu

extern "C" __global__ __aicore__ void opconform_reflection_pad1d(GM_ADDR input, GM_ADDR output, TileGrid grid,
                                                                 TileView input_view, TileView output_view,
                                                                 int64_t width, int64_t left) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  AscendC::TPipe pipe;
  opconform::ops::npu::ReflectionPad(pipe, input, output, grid, input_view, output_view, width, left).Run();
}
