#pragma once

// The ABI's handles, and a walk over a view.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "harness/tests/specimen/numbers.h"

struct aclTensor {
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;
  int64_t offset = 0;
  std::vector<int64_t> storage_shape;
  int64_t storage = 0;  // Elements.
  aclDataType dtype = ACL_DT_UNDEFINED;
  aclFormat format = ACL_FORMAT_ND;
  void* data = nullptr;
  bool had_strides = true;  // False if it was created with null ones.

  int rank() const { return static_cast<int>(shape.size()); }
  int64_t item_size() const { return opconform::specimen::SizeOf(dtype); }

  int64_t count() const {
    uint64_t product = 1;
    for (const int64_t extent : shape) product *= extent;
    return static_cast<int64_t>(product);
  }

  // Elements from the first of the view to its last, gaps included.
  int64_t span() const {
    int64_t last = 0;
    for (int axis = 0; axis < rank(); ++axis) last += (shape[axis] - 1) * strides[axis];
    return count() == 0 ? 0 : last + 1;
  }

  std::vector<int64_t> DenseStrides() const {
    std::vector<int64_t> dense(shape.size(), 1);
    for (int axis = rank() - 1; axis > 0; --axis) {
      dense[axis - 1] = static_cast<int64_t>(static_cast<uint64_t>(dense[axis]) * shape[axis]);
    }
    return dense;
  }

  bool IsDense() const {
    const std::vector<int64_t> dense = DenseStrides();
    for (int axis = 0; axis < rank(); ++axis) {
      if (shape[axis] > 1 && strides[axis] != dense[axis]) return count() == 0;
    }
    return true;
  }

  bool FitsStorage() const {
    return count() == 0 || (offset >= 0 && std::ranges::all_of(strides, [](int64_t s) { return s >= 0; }) &&
                            offset + span() <= storage);
  }
};

struct aclScalar {
  aclDataType dtype;
  std::byte bytes[16];
};

struct aclIntArray {
  std::vector<int64_t> values;
  const int64_t* source = nullptr;  // The caller's memory, which only a fault reads again.
};

struct aclTensorList {
  std::vector<const aclTensor*> members;
};

namespace opconform::specimen {

using Tensor = aclTensor;

// Yields the address of each element of a view in row-major order.
class Cursor {
 public:
  Cursor(const Tensor& view, std::byte* storage) : first_(storage + view.offset * view.item_size()) {
    for (int axis = view.rank() - 1; axis >= 0; --axis) {
      if (view.shape[axis] > 1) axes_.push_back({view.shape[axis], view.strides[axis] * view.item_size()});
    }
  }

  std::byte* Next() {
    std::byte* const here = first_ + position_;
    for (Axis& axis : axes_) {
      position_ += axis.step;
      if (++axis.index < axis.extent) break;
      position_ -= axis.step * axis.extent;
      axis.index = 0;
    }
    return here;
  }

 private:
  struct Axis {
    int64_t extent;
    int64_t step;
    int64_t index = 0;
  };

  std::byte* first_;
  int64_t position_ = 0;
  std::vector<Axis> axes_;
};

}  // namespace opconform::specimen
