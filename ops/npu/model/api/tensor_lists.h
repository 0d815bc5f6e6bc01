// Ascend C's readers of a list of tensors.
//
// A list is words of 64 bits: the byte offset of its pointers; for each tensor its rank and index, in the low and high
// half of one word, and then its extents; and a pointer for each tensor.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/tensors.h"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  __aicore__ void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  __aicore__ uint64_t GetDim() const { return rank_; }
  __aicore__ uint64_t GetIndex() const { return index_; }
  __aicore__ uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  __aicore__ __gm__ T* GetDataPtr() const { return data_.GetPhyAddr(); }
  __aicore__ GlobalTensor<T> GetDataObj() const { return data_; }

 private:
  friend class ListTensorDesc;
  uint64_t* shape_ = nullptr;
  uint64_t rank_ = 0;
  uint64_t index_ = 0;
  GlobalTensor<T> data_;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  __aicore__ ListTensorDesc(__gm__ void* list, uint32_t bytes = UINT32_MAX, uint32_t tensors = UINT32_MAX,
                            model::Here here = model::Mark()) {
    Init(list, bytes, tensors, here);
  }
  // `bytes` and `tensors` are only checked.
  __aicore__ void Init(__gm__ void* list, uint32_t bytes = UINT32_MAX, uint32_t tensors = UINT32_MAX,
                       model::Here here = model::Mark()) {
    words_.SetGlobalBuffer(static_cast<__gm__ uint64_t*>(list));
    pointers_ = words_.GetValue(0, here) / sizeof(uint64_t);
    size_ = 0;
    for (uint64_t at = 1; at < pointers_; at = After(at, here)) ++size_;
    model::Require(bytes >= (pointers_ + size_) * sizeof(uint64_t) && (tensors == UINT32_MAX || tensors == size_),
                   "ListTensorDesc", "the list does not have this length or this many tensors");
  }

  __aicore__ uint32_t GetSize() const { return size_; }
  template <typename T>
  __aicore__ __gm__ T* GetDataPtr(uint32_t index, model::Here here = model::Mark()) const {
    model::Require(index < size_, "GetDataPtr", "the index is past the list's end");
    return GlobalTensor<T>({words_.GetValue(pointers_ + index, here)}).GetPhyAddr();
  }
  template <typename T>
  __aicore__ void GetDesc(TensorDesc<T>& tensor, uint32_t index, model::Here here = model::Mark()) const {
    __gm__ T* data = GetDataPtr<T>(index, here);
    model::Require(tensor.shape_ != nullptr, "GetDesc", "SetShapeAddr has not been called");
    uint64_t at = 1;
    for (uint32_t i = 0; i < index; ++i) at = After(at, here);
    tensor.rank_ = words_.GetValue(at, here) & UINT32_MAX;
    tensor.index_ = words_.GetValue(at, here) >> 32;
    uint64_t elements = 1;
    for (uint64_t axis = 0; axis < tensor.rank_; ++axis) {
      tensor.shape_[axis] = words_.GetValue(at + 1 + axis, here);
      elements *= tensor.shape_[axis];
    }
    tensor.data_.SetGlobalBuffer(data, elements);
  }

 private:
  // Where the next tensor's description starts. One of rank 0 still has a word for its extents.
  __aicore__ uint64_t After(uint64_t at, model::Here here) const {
    const uint64_t rank = words_.GetValue(at, here) & UINT32_MAX;
    return at + 1 + (rank == 0 ? 1 : rank);
  }

  GlobalTensor<uint64_t> words_;
  uint64_t pointers_ = 0;
  uint32_t size_ = 0;
};

}  // namespace AscendC
