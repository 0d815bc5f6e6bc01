// Where the elements of a tensor lie in its storage. Everything here counts elements, not bytes.
#pragma once

#include <cstdint>
#include <vector>

#include "harness/cases/case.h"

namespace opconform::harness {

int64_t Count(const Shape& shape);
Shape RowMajorStrides(const Shape& shape);
Shape StridesOf(const Tensor& tensor);
Shape StorageOf(const Tensor& tensor);
int64_t StoredCount(const Tensor& tensor);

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

// The tensors of a call that are not null pointers.
std::vector<const Tensor*> TensorsOf(const Call& call);

// The elements in the largest tensor of a call, and those of all steps added up: a measure of the work.
int64_t Size(const Call& call);
int64_t Size(const Case& test_case);

// The dtype by which a call is filtered and its findings are filed.
DType LeadingDType(const Call& call);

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
