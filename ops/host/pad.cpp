// ReflectionPad1d, as a copy of bits. An output row is a reversed run, the input row, and another reversed run.
#include "ops/host/pad.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "ops/host/loop.h"
#include "ops/host/simd/vector_kernels.h"

namespace opconform::ops::host {
namespace {

// Up to this output width, looking up each column's source beats three copies.
constexpr int64_t kShortRow = 32;
// Beyond this width, a row is shared among threads.
constexpr int64_t kLongRow = 1 << 15;
// An output of this size fits in a core's own cache beside its input.
constexpr int64_t kCachedBytes = 1 << 19;

int64_t Width(const View& view) { return view.shape[view.rank - 1]; }
int64_t ColumnStride(const View& view) { return view.strides[view.rank - 1]; }
int64_t RowStride(const View& view) { return view.strides[view.rank - 2]; }

// `count` columns, starting at `first` and going forwards (1) or backwards (-1).
View Columns(View view, int64_t first, int64_t count, int64_t direction) {
  view.data += first * ColumnStride(view) * SizeOf(view.dtype);
  view.elements = view.elements / Width(view) * count;
  view.shape[view.rank - 1] = count;
  view.strides[view.rank - 1] *= direction;
  return view;
}

// For any layout: each of the three runs is a copy between two views.
void PadAsViews(const Plan& plan, const ReflectionPad1d& padding) {
  const auto copy = [&](int64_t from, int64_t to, int64_t count, int64_t direction) {
    if (count == 0) return;
    const Plan run{padding, Columns(plan.input, from, count, direction), Columns(plan.output, to, count, 1)};
    ForEachBlock(run, run.input.dtype, Order::kAny,
                 [size = SizeOf(run.input.dtype)](const void* in, void* out, size_t elements, int64_t /*first*/) {
                   if (in != out) std::memcpy(out, in, elements * size);
                 });
  };
  const int64_t width = Width(plan.input);
  copy(padding.left, 0, padding.left, -1);
  copy(0, padding.left, width, 1);
  copy(width - 2, padding.left + width, padding.right, -1);
}

// Calls pad_row(from, to) for every row.
template <typename PadRow>
void ForEachRow(const Plan& plan, const PadRow& pad_row) {
  const int64_t size = SizeOf(plan.input.dtype);
  const int64_t width = Width(plan.output);
  const int64_t per_plane = plan.input.shape[plan.input.rank - 2];
  const auto address = [&](const View& view, int64_t row) {
    return view.data + (row / per_plane * view.strides[0] + row % per_plane * RowStride(view)) * size;
  };
  ParallelFor(plan.output.elements, [&](int64_t first, int64_t last) {
    // Local copies, since the compiler must assume that storing bytes changes anything else.
    const PadRow local = pad_row;
    const int64_t from_step = RowStride(plan.input) * size;
    const int64_t to_step = RowStride(plan.output) * size;
    for (int64_t row = first / width, rows = 0; row < last / width; row += rows) {
      rows = std::min(last / width - row, per_plane - row % per_plane);
      const std::byte* const from = address(plan.input, row);
      std::byte* const to = address(plan.output, row);
      for (int64_t i = 0; i < rows; ++i) local(from + i * from_step, to + i * to_step);
    }
  });
}

template <int64_t kSize>
void PadShortRows(const Plan& plan, const ReflectionPad1d& padding) {
  const int64_t last = Width(plan.input) - 1;
  const int64_t width = Width(plan.output);
  std::array<int64_t, kShortRow> sources{};
  for (int64_t column = 0; column < width; ++column) {
    sources[column] = (last - std::abs(last - std::abs(column - padding.left))) * ColumnStride(plan.input) * kSize;
  }
  ForEachRow(plan, [=, step = ColumnStride(plan.output) * kSize](const std::byte* from, std::byte* to) {
#pragma GCC unroll 4
    for (int64_t column = 0; column < width; ++column) std::memcpy(to + column * step, from + sources[column], kSize);
  });
}

template <int64_t kSize>
void PadContiguousRows(const Plan& plan, const ReflectionPad1d& padding) {
  const bool in_cache = plan.output.elements * kSize <= kCachedBytes;
  ForEachRow(plan, [=, width = Width(plan.input), copy = BestKernels().copy](const std::byte* from, std::byte* to) {
    std::byte* const middle = to + padding.left * kSize;
    for (int64_t i = 1; i <= padding.left; ++i) std::memcpy(middle - i * kSize, from + i * kSize, kSize);
    copy(from, middle, width * kSize, in_cache);
    const int64_t last = (width - 1) * kSize;
    for (int64_t i = 1; i <= padding.right; ++i) std::memcpy(middle + last + i * kSize, from + last - i * kSize, kSize);
  });
}

// Makes the planes of rank-3 views one long plane, if both lie end to end or have a single row.
Plan MergePlanes(Plan plan) {
  const auto merges = [](const View& view) {
    return view.rank == 3 && view.strides[0] == view.shape[1] * view.strides[1];
  };
  const bool single_rows = plan.input.rank == 3 && plan.input.shape[1] == 1;
  if (!single_rows && !(merges(plan.input) && merges(plan.output))) return plan;
  for (View* view : {&plan.input, &plan.output}) {
    view->rank = 2;
    view->shape = {view->shape[0] * view->shape[1], view->shape[2]};
    view->strides = {view->strides[single_rows ? 0 : 1], view->strides[2]};
  }
  return plan;
}

}  // namespace

void RunPad(const Plan& plan, const ReflectionPad1d& padding) {
  if (plan.input.data == plan.output.data) return;  // the views coincide, so nothing is added or moved
  const bool contiguous_rows = ColumnStride(plan.input) == 1 && ColumnStride(plan.output) == 1;
  WithElementSize(plan.output.dtype, [&](auto size) {
    if (Width(plan.output) <= kShortRow) return PadShortRows<size>(MergePlanes(plan), padding);
    if (contiguous_rows && Width(plan.output) <= kLongRow) return PadContiguousRows<size>(MergePlanes(plan), padding);
    PadAsViews(plan, padding);
  });
}

}  // namespace opconform::ops::host
