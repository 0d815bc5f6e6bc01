// Moves tiles between a tensor of any layout and packed lanes in the Unified Buffer, with double buffering.
//
// A dense tile is one burst and needs no more work. Any other is staged as TileView describes and passes through one
// Gather, whose table is the same for every tile and is built once. Gather has no 1-byte lanes, so bytes travel as
// halves, which hold them exactly.
#pragma once

#include <cstdint>

#include "kernel_operator.h"
#include "ops/npu/kernels/arguments.h"
#include "ops/npu/kernels/vector_unit.h"

namespace opconform::ops::npu {

struct Tile {
  int64_t row;
  int64_t col;
  int32_t rows;
  int32_t cols;
};

// The tiles of this core. They are dealt in turn.
class Tiles {
 public:
  __aicore__ inline explicit Tiles(const TileGrid& grid)
      : grid_(grid), across_(CeilDiv<int64_t>(grid.cols, grid.tile_cols)), next_(AscendC::GetBlockIdx()) {}

  __aicore__ inline bool Next(Tile& tile) {
    tile.row = next_ / across_ * grid_.tile_rows;
    tile.col = next_ % across_ * grid_.tile_cols;
    if (tile.row >= grid_.rows) return false;
    tile.rows = static_cast<int32_t>(Least<int64_t>(grid_.tile_rows, grid_.rows - tile.row));
    tile.cols = static_cast<int32_t>(Least<int64_t>(grid_.tile_cols, grid_.cols - tile.col));
    next_ += AscendC::GetBlockNum();
    return true;
  }

 private:
  const TileGrid& grid_;
  int64_t across_;
  int64_t next_;
};

// What reading and writing have in common: the queue, the copies and the sizes.
template <AscendC::TPosition kPosition>
class TileStage {
 public:
  __aicore__ inline int32_t lane_bytes() const { return view_.element_bytes <= 2 ? 2 : 4; }
  __aicore__ inline int32_t element_lanes() const { return Greatest(view_.element_bytes / 4, 1); }
  __aicore__ inline int32_t PackedLanes(const Tile& tile) const { return tile.rows * tile.cols * element_lanes(); }

 protected:
  __aicore__ inline TileStage(AscendC::TPipe& pipe, GM_ADDR data, const TileView& view, int32_t lanes)
      : view_(view), data_(data), table_(pipe, 1, lanes) {
    pipe.InitBuffer(queue_, 2, lanes * 4);
  }

  __aicore__ inline bool packed() const {
    return view_.dense != 0 || (view_.col_pitch == 1 && view_.row_pitch == view_.tile_cols);
  }

  __aicore__ inline int32_t StagedLanes(const Tile& tile) const {
    if (packed()) return PackedLanes(tile);
    const int32_t block = kBlockBytes / view_.element_bytes;
    const int32_t last_row = CeilDiv((tile.cols - 1) * view_.col_pitch + 1, block) * block;
    return ((tile.rows - 1) * view_.row_pitch + last_row) * element_lanes();
  }

  // Copies the tile to or from `staged_`, taking together the rows that have a common stride.
  __aicore__ inline void Transfer(const Tile& tile) {
    const int32_t size = view_.element_bytes;
    if (view_.dense != 0) return Issue(Offset(tile.row, tile.col), 0, {1, tile.rows * tile.cols * size, 0, 0});
    const int32_t rows = view_.row_pitch == 0 ? 1 : tile.rows;
    for (int32_t done = 0, run = 0; done < rows; done += run) {
      const int64_t row = tile.row + done;
      run = static_cast<int32_t>(Least<int64_t>(rows - done, view_.row_shape[0] - row % view_.row_shape[0]));
      TransferRows(Offset(row, tile.col), done * view_.row_pitch * size, run, tile.cols);
    }
  }

  const TileView& view_;
  GM_ADDR data_;
  Planes table_;
  AscendC::TQue<kPosition, 1> queue_;
  Bytes staged_;

 private:
  // In bytes.
  struct Bursts {
    int32_t count;
    int32_t length;
    int64_t stride;  // In global memory.
    int32_t pitch;   // In the Unified Buffer.
  };

  __aicore__ inline int64_t Offset(int64_t row, int64_t col) const {
    int64_t offset = col * view_.col_stride;
    for (int32_t axis = 0; axis < view_.row_rank; ++axis) {
      offset += row % view_.row_shape[axis] * view_.row_strides[axis];
      row /= view_.row_shape[axis];
    }
    return offset;
  }

  // Strided elements go by rows or by columns, whichever are fewer.
  __aicore__ inline void TransferRows(int64_t offset, int32_t at, int32_t rows, int32_t cols) {
    const int32_t size = view_.element_bytes;
    const int32_t row_pitch = view_.row_pitch * size;
    const int64_t row_stride = view_.row_strides[0];
    if (view_.col_pitch <= 1) {
      Move(offset, at, {rows, view_.col_pitch == 0 ? size : cols * size, row_stride, row_pitch});
    } else if (rows <= cols) {
      for (int32_t i = 0; i < rows; ++i) {
        Move(offset + i * row_stride, at + i * row_pitch, {cols, size, view_.col_stride, kBlockBytes});
      }
    } else {
      for (int32_t i = 0; i < cols; ++i) {
        Move(offset + i * view_.col_stride, at + i * kBlockBytes, {rows, size, row_stride, row_pitch});
      }
    }
  }

  // An instruction takes the gap between its bursts as 32 unsigned bits. Where that will not do, each goes alone.
  __aicore__ inline void Move(int64_t offset, int32_t at, const Bursts& bursts) {
    const int64_t gap = bursts.stride - bursts.length;
    if (gap >= 0 && gap <= 0xffffffff) return Issue(offset, at, bursts);
    for (int32_t i = 0; i < bursts.count; ++i) {
      Issue(offset + i * bursts.stride, at + i * bursts.pitch, {1, bursts.length, 0, 0});
    }
  }

  __aicore__ inline void Issue(int64_t offset, int32_t at, const Bursts& bursts) {
    const bool several = bursts.count > 1;
    const auto gap = static_cast<uint32_t>(several ? bursts.stride - bursts.length : 0);
    const auto blocks = static_cast<uint32_t>(several ? (bursts.pitch - bursts.length) / kBlockBytes : 0);
    AscendC::GlobalTensor<uint8_t> global;
    global.SetGlobalBuffer(data_ + offset);
    if constexpr (kPosition == AscendC::TPosition::VECIN) {
      AscendC::DataCopyPad(staged_[at], global, AscendC::DataCopyExtParams(bursts.count, bursts.length, gap, blocks, 0),
                           AscendC::DataCopyPadExtParams<uint8_t>());
    } else {
      AscendC::DataCopyPad(global, staged_[at],
                           AscendC::DataCopyExtParams(bursts.count, bursts.length, blocks, gap, 0));
    }
  }
};

// Uses planes 0 and 1 of `scratch`.
class TileReader : public TileStage<AscendC::TPosition::VECIN> {
 public:
  __aicore__ inline TileReader(AscendC::TPipe& pipe, GM_ADDR data, const TileGrid& grid, const TileView& view,
                               int32_t lanes, Planes& scratch)
      : TileStage(pipe, data, view, lanes), scratch_(scratch) {
    if (!packed()) BuildTable({0, 0, grid.tile_rows, view.tile_cols});
  }

  // Returns the tile's lanes, which last until Release or the next use of the scratch planes.
  __aicore__ inline Bytes Read(const Tile& tile) {
    staged_ = queue_.AllocTensor<uint8_t>();
    Transfer(tile);
    queue_.EnQue(staged_);
    staged_ = queue_.DeQue<uint8_t>();

    Bytes lanes = staged_;
    if (view_.element_bytes == 1) {
      lanes = scratch_.Get<uint8_t>(0);
      const VectorUnit v(StagedLanes(tile));
      view_.type == kInt8 ? v.Cast(As<half>(lanes), As<int8_t>(staged_)) : v.Cast(As<half>(lanes), staged_);
    }
    if (packed()) return lanes;
    VectorUnit(PackedLanes(tile)).Gather(scratch_.Get<uint8_t>(1), lanes, table_.Get<int32_t>(0), lane_bytes());
    return scratch_.Get<uint8_t>(1);
  }

  __aicore__ inline void Release() { queue_.FreeTensor(staged_); }

 private:
  // A packed lane lies farther on in the staged tile by a fixed amount for each element, and each row, before it.
  __aicore__ inline void BuildTable(const Tile& tile) {
    const VectorUnit v(PackedLanes(tile));
    const Ints table = table_.Get<int32_t>(0);
    const Ints element = scratch_.Get<int32_t>(0);
    const Ints row = scratch_.Get<int32_t>(1);
    v.Count(table, 0);
    v.Quotient(element, table, element_lanes());
    v.Quotient(row, element, tile.cols);
    v.Accumulate(table, element, (view_.col_pitch - 1) * element_lanes());
    v.Accumulate(table, row, (view_.row_pitch - tile.cols * view_.col_pitch) * element_lanes());
    v.Mul(table, table, lane_bytes());
  }

  Planes& scratch_;
};

// Uses planes 0 and 1 of `scratch`.
class TileWriter : public TileStage<AscendC::TPosition::VECOUT> {
 public:
  __aicore__ inline TileWriter(AscendC::TPipe& pipe, GM_ADDR data, const TileGrid& grid, const TileView& view,
                               int32_t lanes, Planes& scratch)
      : TileStage(pipe, data, view, lanes), scratch_(scratch) {
    if (!packed()) BuildTable({0, 0, grid.tile_rows, view.tile_cols});
  }

  // Returns where to put a tile's lanes: straight in the queue's buffer if they can leave as they are, or else `spare`.
  __aicore__ inline Bytes Begin(const Bytes& spare) {
    staged_ = queue_.AllocTensor<uint8_t>();
    return packed() && view_.element_bytes > 1 ? staged_ : spare;
  }

  __aicore__ inline void Write(const Tile& tile, Bytes lanes) {
    const VectorUnit v(StagedLanes(tile));
    if (!packed()) {
      const Bytes spread = view_.element_bytes == 1 ? scratch_.Get<uint8_t>(0) : staged_;
      v.Gather(spread, lanes, table_.Get<int32_t>(0), lane_bytes());
      lanes = spread;
    }
    if (view_.element_bytes == 1) {
      view_.type == kInt8 ? v.Cast(As<int8_t>(staged_), As<half>(lanes)) : v.Cast(staged_, As<half>(lanes));
    }
    queue_.EnQue(staged_);
    staged_ = queue_.DeQue<uint8_t>();
    Transfer(tile);
    queue_.FreeTensor(staged_);
  }

 private:
  // Each burst has a slot. The lanes of a slot beyond its burst are never stored, and repeat the burst's last.
  __aicore__ inline void BuildTable(const Tile& tile) {
    const bool strided = view_.col_pitch > 1;
    const int32_t slot = (strided ? view_.col_pitch : view_.row_pitch) * element_lanes();
    const int32_t burst = (strided ? 1 : tile.cols) * element_lanes();
    const VectorUnit v(StagedLanes(tile));
    const Ints table = table_.Get<int32_t>(0);
    const Ints index = scratch_.Get<int32_t>(0);
    const Ints start = scratch_.Get<int32_t>(1);
    v.Count(table, 0);
    v.Quotient(index, table, slot);
    v.Mul(start, index, slot);
    v.Sub(table, table, start);
    v.Min(table, table, burst - 1);
    v.Accumulate(table, index, burst);
    v.Mul(table, table, lane_bytes());
  }

  Planes& scratch_;
};

}  // namespace opconform::ops::npu
