// A tensor is a view of a buffer. Everything here counts elements, unless it says bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/base/data.h"
#include "harness/base/dtype.h"

namespace opconform::harness {

using Shape = std::vector<int64_t>;

inline constexpr int32_t kFormatNd = 2;

struct Tensor {
  DType dtype = DType::kFloat;
  Shape shape;
  std::optional<Shape> strides;  // row-major if absent
  int64_t offset = 0;
  std::optional<Shape> storage;  // the declared storage shape; if absent, just enough for the view
  int32_t format = kFormatNd;
  Data data;  // of an input
  // One of the case's buffers, all of which is then the storage. If absent, the tensor has a buffer to itself.
  std::optional<int> buffer;
  bool operator==(const Tensor&) const = default;
};

int64_t Count(const Shape& shape);
Shape RowMajorStrides(const Shape& shape);
Shape StridesOf(const Tensor& tensor);
Shape StorageOf(const Tensor& tensor);
int64_t StoredCount(const Tensor& tensor);

// The shape to which both broadcast, if there is one.
std::optional<Shape> BroadcastShape(const Shape& a, const Shape& b);
// The strides of a row-major tensor along the axes of the shape that it is broadcast to.
Shape BroadcastStrides(const Shape& from, const Shape& to);

// Whether the strides are exactly the row-major ones, on axes of one element too.
bool IsDense(const Tensor& tensor);

// The storage positions from the view's lowest element to just past its highest.
struct Reach {
  int64_t begin;
  int64_t end;
};
Reach ReachOf(const Tensor& tensor);

// True unless each axis steps over all the axes with smaller strides.
bool MayOverlapItself(const Tensor& tensor);

// Whether they are in one buffer, and the bytes from the lowest element of one to its highest meet those of the other.
bool MayOverlap(const Tensor& a, const Tensor& b);

// Whether each element of one lies on the same bytes as that of the other.
bool IsSameView(const Tensor& a, const Tensor& b);

// Steps through the positions of a view in row-major order.
class Cursor {
 public:
  Cursor(Shape shape, Shape strides, int64_t offset)
      : shape_(std::move(shape)), strides_(std::move(strides)), index_(shape_.size()), position_(offset) {}
  explicit Cursor(const Tensor& tensor) : Cursor(tensor.shape, StridesOf(tensor), tensor.offset) {}

  int64_t Next() {
    const int64_t current = position_;
    for (size_t axis = shape_.size(); axis-- > 0;) {
      position_ += strides_[axis];
      if (++index_[axis] < shape_[axis]) break;
      position_ -= strides_[axis] * shape_[axis];
      index_[axis] = 0;
    }
    return current;
  }

 private:
  Shape shape_;
  Shape strides_;
  Shape index_;
  int64_t position_;
};

}  // namespace opconform::harness
