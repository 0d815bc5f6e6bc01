#include "harness/base/tensor.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

namespace opconform::harness {

int64_t Count(const Shape& shape) { return std::reduce(shape.begin(), shape.end(), int64_t{1}, std::multiplies()); }

Shape RowMajorStrides(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), int64_t{1}, std::multiplies());
  return strides;
}

Shape StridesOf(const Tensor& tensor) { return tensor.strides ? *tensor.strides : RowMajorStrides(tensor.shape); }

Shape StorageOf(const Tensor& tensor) {
  if (tensor.storage) return *tensor.storage;
  return IsDense(tensor) && tensor.offset == 0 ? tensor.shape : Shape{std::max<int64_t>(ReachOf(tensor).end, 0)};
}

int64_t StoredCount(const Tensor& tensor) {
  return tensor.storage ? Count(*tensor.storage) : std::max<int64_t>(ReachOf(tensor).end, 0);
}

std::optional<Shape> BroadcastShape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return BroadcastShape(b, a);
  Shape shape = a;
  for (size_t axis = 0; axis < b.size(); ++axis) {
    int64_t& extent = shape[a.size() - b.size() + axis];
    if (extent == 1) extent = b[axis];
    if (extent != b[axis] && b[axis] != 1) return std::nullopt;
  }
  return shape;
}

Shape BroadcastStrides(const Shape& from, const Shape& to) {
  Shape strides = RowMajorStrides(from);
  for (size_t axis = 0; axis < from.size(); ++axis) strides[axis] *= from[axis] == 1 ? 0 : 1;
  strides.insert(strides.begin(), to.size() - from.size(), 0);
  return strides;
}

bool IsDense(const Tensor& tensor) {
  if (!tensor.strides) return true;
  int64_t stride = 1;
  for (size_t axis = tensor.shape.size(); axis-- > 0; stride *= tensor.shape[axis]) {
    if ((*tensor.strides)[axis] != stride) return false;
  }
  return true;
}

Reach ReachOf(const Tensor& tensor) {
  const int64_t count = Count(tensor.shape);
  if (count == 0 || !tensor.strides) return {tensor.offset, tensor.offset + count};
  Reach reach{tensor.offset, tensor.offset + 1};
  const Shape& strides = *tensor.strides;
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    (strides[axis] < 0 ? reach.begin : reach.end) += strides[axis] * (tensor.shape[axis] - 1);
  }
  return reach;
}

bool MayOverlapItself(const Tensor& tensor) {
  if (IsDense(tensor) || Count(tensor.shape) == 0) return false;
  std::vector<std::pair<int64_t, int64_t>> axes;
  for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
    if (tensor.shape[axis] > 1) axes.emplace_back(std::abs((*tensor.strides)[axis]), tensor.shape[axis]);
  }
  std::ranges::sort(axes);
  int64_t covered = 1;
  for (const auto& [stride, extent] : axes) {
    if (stride < covered) return true;
    covered += stride * (extent - 1);
  }
  return false;
}

bool MayOverlap(const Tensor& a, const Tensor& b) {
  if (!a.buffer || a.buffer != b.buffer) return false;
  const int a_size = Info(a.dtype).Size();
  const int b_size = Info(b.dtype).Size();
  return std::max(ReachOf(a).begin * a_size, ReachOf(b).begin * b_size) <
         std::min(ReachOf(a).end * a_size, ReachOf(b).end * b_size);
}

bool IsSameView(const Tensor& a, const Tensor& b) {
  return a.buffer && a.buffer == b.buffer && Info(a.dtype).Size() == Info(b.dtype).Size() && a.shape == b.shape &&
         a.offset == b.offset && StridesOf(a) == StridesOf(b);
}

}  // namespace opconform::harness
