// Visits the elements of a strided view in row-major order, as many at a time as lie side by side.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "harness/base/tensor.h"

namespace opconform::harness {

// For `count` elements from number `first` on, calls visit(stored, viewed, size) with a first byte in the storage, the
// same in a dense copy of those elements, and a number of bytes. That is a constant for a single element.
template <typename Visit>
void WalkView(const Tensor& view, int64_t first, int64_t count, Visit visit) {
  if (count == 0) return;
  struct Axis {
    int64_t extent;
    int64_t stride;
    int64_t index;
  };
  std::vector<Axis> axes;  // the last first, and merged where one continues another
  const Shape strides = StridesOf(view);
  for (size_t i = view.shape.size(); i-- > 0;) {
    if (!axes.empty() && strides[i] == axes.back().stride * axes.back().extent) {
      axes.back().extent *= view.shape[i];
    } else if (view.shape[i] > 1) {
      axes.push_back({view.shape[i], strides[i], 0});
    }
  }
  axes.resize(std::max<size_t>(axes.size(), 2), {1, 0, 0});
  int64_t position = view.offset;
  for (Axis& axis : axes) {
    axis.index = first % axis.extent;
    first /= axis.extent;
    position += axis.index * axis.stride;
  }

  WithElementSize(Info(view.dtype), [&](auto size) {
    constexpr int64_t kShortestCopy = 32;
    const int64_t step = axes[0].stride;
    for (int64_t done = 0; done < count;) {
      const int64_t run = std::min(axes[0].extent - axes[0].index, count - done);
      if (step == 1 && run * size >= kShortestCopy) {
        visit(position * size, done * size, run * size);
      } else {
        for (int64_t i = 0; i < run; ++i) visit((position + i * step) * size, (done + i) * size, size);
      }
      done += run;
      position -= std::exchange(axes[0].index, 0) * step;
      for (Axis& axis : std::span(axes).subspan(1)) {
        position += axis.stride;
        if (++axis.index < axis.extent) break;
        position -= std::exchange(axis.index, 0) * axis.stride;
      }
    }
  });
}

}  // namespace opconform::harness
