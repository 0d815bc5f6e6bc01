// ReflectionPad1d, as a copy of bits. An output row is a reversed run, the input row, and another reversed run.
#include "ops/host/pad.h"

#include <algorithm>

#include "ops/host/loop.h"

namespace opconform::ops::host {
namespace {

// Up to this output width, looking up each column's source beats three copies.
constexpr int64_t kShortRow = 32;

// A view of rank 2 or 3, as planes of rows.
struct Rows {
  explicit Rows(const View& view)
      : data(view.data),
        per_plane(view.shape[view.rank - 2]),
        width(view.shape[view.rank - 1]),
        plane_stride(view.rank == 3 ? view.strides[0] : 0),
        row_stride(view.strides[view.rank - 2]),
        stride(view.strides[view.rank - 1]) {}

  std::byte* data;
  int64_t per_plane;
  int64_t width;
  int64_t plane_stride;
  int64_t row_stride;
  int64_t stride;
};

template <int64_t kSize>
class Padder {
 public:
  Padder(const Plan& plan, int64_t left) : in_(plan.input), out_(plan.output), left_(left) {
    for (int64_t column = 0; column < std::min(out_.width, kShortRow); ++column) {
      source_offsets_[column] = Source(column) * in_.stride * kSize;
    }
  }

  // Writes the output elements with row-major indices in [first, last).
  void Pad(int64_t first, int64_t last) const {
    while (first < last) {
      const int64_t column = first % out_.width;
      const int64_t row = first / out_.width % out_.per_plane;
      const int64_t plane = first / out_.width / out_.per_plane;
      const std::byte* const from = in_.data + (plane * in_.plane_stride + row * in_.row_stride) * kSize;
      std::byte* const to = out_.data + (plane * out_.plane_stride + row * out_.row_stride) * kSize;
      const int64_t rows = column == 0 ? std::min((last - first) / out_.width, out_.per_plane - row) : 0;
      if (rows > 0) {
        PadRows(from, to, rows);
        first += rows * out_.width;
      } else {
        const int64_t end = std::min(out_.width, column + last - first);
        PadColumns(from, to, column, end);
        first += end - column;
      }
    }
  }

 private:
  int64_t Source(int64_t column) const {
    const int64_t distance = std::abs(column - left_);
    return distance < in_.width ? distance : 2 * (in_.width - 1) - distance;
  }

  void PadColumns(const std::byte* from, std::byte* to, int64_t begin, int64_t end) const {
    const auto copy = [&](int64_t run_begin, int64_t run_end, int64_t direction) {
      const int64_t first = std::max(begin, run_begin);
      const int64_t count = std::min(end, run_end) - first;
      if (count <= 0) return;
      CopyStrided<kSize>(from + Source(first) * in_.stride * kSize, direction * in_.stride,
                         to + first * out_.stride * kSize, out_.stride, count);
    };
    copy(0, left_, -1);
    copy(left_, left_ + in_.width, 1);
    copy(left_ + in_.width, out_.width, -1);
  }

  void PadRows(const std::byte* from, std::byte* to, int64_t rows) const {
    // Local copies, since the compiler must assume that storing bytes changes the members.
    const int64_t from_step = in_.row_stride * kSize;
    const int64_t to_step = out_.row_stride * kSize;
    const int64_t width = out_.width;
    const int64_t column_step = out_.stride * kSize;
    if (width > kShortRow) {
      for (int64_t row = 0; row < rows; ++row) PadColumns(from + row * from_step, to + row * to_step, 0, width);
      return;
    }
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; column < width; ++column) {
        std::memcpy(to + row * to_step + column * column_step, from + row * from_step + source_offsets_[column], kSize);
      }
    }
  }

  Rows in_;
  Rows out_;
  int64_t left_;
  std::array<int64_t, kShortRow> source_offsets_;
};

}  // namespace

void RunPad(const Plan& plan, const ReflectionPad1d& padding) {
  if (plan.input.data == plan.output.data) return;  // the views coincide, so nothing is added or moved
  WithElementSize(plan.output.dtype, [&](auto size) {
    const Padder<size> padder(plan, padding.left);
    ParallelFor(plan.output.elements, [&](int64_t first, int64_t last) { padder.Pad(first, last); });
  });
}

}  // namespace opconform::ops::host
