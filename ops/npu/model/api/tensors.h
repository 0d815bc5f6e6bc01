// Ascend C's tensors.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/machine.h"
#include "ops/npu/model/api/resources.h"

namespace AscendC {

inline constexpr int K_MAX_DIM = 8;
inline constexpr int K_MAX_SHAPE_DIM = K_MAX_DIM;
using TTagType = int32_t;
template <typename T>
using PrimT = T;

struct ShapeInfo {
  ShapeInfo() = default;
  __aicore__ ShapeInfo(uint8_t rank, const uint32_t* extents, uint8_t original_rank, const uint32_t* original_extents,
                       DataFormat format)
      : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format) {
    model::Require(rank <= K_MAX_DIM && original_rank <= K_MAX_DIM, "ShapeInfo", "a shape has at most 8 axes");
    for (int i = 0; i < rank; ++i) shape[i] = extents[i];
    for (int i = 0; i < original_rank; ++i) originalShape[i] = original_extents[i];
  }
  __aicore__ ShapeInfo(uint8_t rank, const uint32_t* extents, DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, extents, rank, extents, format) {}

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM] = {};
  uint32_t originalShape[K_MAX_DIM] = {};
  DataFormat dataFormat = DataFormat::ND;
};

__aicore__ inline uint64_t GetShapeSize(const ShapeInfo& info) {
  uint64_t size = 1;
  for (int i = 0; i < info.shapeDim; ++i) size *= info.shape[i];
  return size;
}

template <typename T>
class GlobalTensor {
 public:
  using PrimType = T;

  __aicore__ void SetGlobalBuffer(__gm__ T* buffer) { range_ = {reinterpret_cast<uint64_t>(buffer)}; }
  __aicore__ void SetGlobalBuffer(__gm__ T* buffer, uint64_t elements) {
    SetGlobalBuffer(buffer);
    range_.end = From(elements).begin;
  }

  __aicore__ GlobalTensor operator[](uint64_t elements) const {
    GlobalTensor view = *this;
    view.range_ = From(elements);
    return view;
  }

  template <typename U>
  __aicore__ GlobalTensor<U> ReinterpretCast() const {
    return GlobalTensor<U>(range_);
  }

  __aicore__ T GetValue(uint64_t index, model::Here = model::Mark()) const {
    if (model::kBitsIn<T> == 4) model::Refuse("GetValue", "access to a single int4b_t");
    return model::FromBits<T>(model::Load(From(index), sizeof(T)));
  }
  __aicore__ void SetValue(uint64_t index, T value, model::Here = model::Mark()) const {
    if (model::kBitsIn<T> == 4) model::Refuse("SetValue", "access to a single int4b_t");
    model::Store(From(index), sizeof(T), model::BitsOf(value));
  }
  __aicore__ __gm__ T* GetPhyAddr(uint64_t index = 0) const {
    return reinterpret_cast<__gm__ T*>(range_.begin) + index;  // NOLINT(performance-no-int-to-ptr)
  }
  __aicore__ __gm__ T& operator()(uint64_t index) const { return *GetPhyAddr(index); }
  __aicore__ uint64_t GetSize() const {
    return range_.end == UINT64_MAX ? 0 : (range_.end - range_.begin) * 8 / model::kBitsIn<T>;
  }
  __aicore__ void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }
  __aicore__ ShapeInfo GetShapeInfo() const { return shape_; }
  // A hint changes only the timing.
  template <CacheRwMode kAccesses = CacheRwMode::RW>
  __aicore__ void SetL2CacheHint(CacheMode /*mode*/) {}

  // Not in the vendor's class.
  GlobalTensor() = default;
  __aicore__ explicit GlobalTensor(const model::Global& range) : range_(range) {}
  __aicore__ const model::Global& range() const { return range_; }

 private:
  __aicore__ model::Global From(uint64_t index) const {
    return {range_.begin + (model::kBitsIn<T> == 4 ? index / 2 : index * sizeof(T)), range_.end};
  }

  model::Global range_;
  ShapeInfo shape_;
};

template <typename T>
class LocalTensor {
 public:
  using PrimType = T;

  // Stands for the reference that the vendor's class returns, so that each use is checked.
  struct Element {
    __aicore__ operator T() const { return model::FromBits<T>(model::Load(at)); }
    template <typename U>
    __aicore__ explicit operator U() const {
      return static_cast<U>(operator T());
    }
    __aicore__ const Element& operator=(T value) const {
      model::Store(at, model::BitsOf(value));
      return *this;
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the element, not the reference
    __aicore__ const Element& operator=(const Element& other) const { return *this = other.operator T(); }
    __aicore__ const Element& operator+=(T value) const { return *this = operator T() + value; }
    __aicore__ const Element& operator-=(T value) const { return *this = operator T() - value; }
    __aicore__ const Element& operator*=(T value) const { return *this = operator T() * value; }
    __aicore__ const Element& operator/=(T value) const { return *this = operator T() / value; }
    __aicore__ const Element& operator&=(T value) const { return *this = operator T() & value; }
    __aicore__ const Element& operator|=(T value) const { return *this = operator T() | value; }

    model::Local at;
  };

  LocalTensor() = default;
  __aicore__ LocalTensor(TPosition position, uint32_t address, uint32_t elements, model::Here = model::Mark())
      : LocalTensor(model::StaticTensor(position, address, BytesOf(elements))) {}

  __aicore__ LocalTensor operator[](uint32_t elements) const {
    LocalTensor view = *this;
    view.range_ = From(elements);
    return view;
  }

  template <typename U>
  __aicore__ LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(range_);
  }

  __aicore__ T GetValue(uint32_t index, model::Here = model::Mark()) const {
    return model::FromBits<T>(model::Load(From(index)));
  }
  template <typename U>
  __aicore__ void SetValue(uint32_t index, U value, model::Here = model::Mark()) const {
    model::Store(From(index), model::BitsOf(static_cast<T>(value)));
  }
  __aicore__ Element operator()(uint32_t index) const { return {From(index)}; }
  __aicore__ T* GetPhyAddr(uint32_t index = 0, model::Here = model::Mark()) const {
    return static_cast<T*>(model::Expose(range_)) + index;
  }
  __aicore__ uint32_t GetLength() const { return static_cast<uint32_t>(range_.end - range_.begin); }
  __aicore__ uint32_t GetSize() const { return int64_t{GetLength()} * 8 / model::kBitsIn<T>; }
  __aicore__ void SetSize(uint32_t elements) { range_.end = range_.begin + BytesOf(elements); }
  __aicore__ void SetBufferLen(uint32_t elements) { SetSize(elements); }
  template <typename U>
  __aicore__ void SetAddrWithOffset(const LocalTensor<U>& base, uint32_t elements) {
    *this = base[elements].template ReinterpretCast<T>();
  }
  __aicore__ int32_t GetPosition() const { return static_cast<int32_t>(range_.position); }
  __aicore__ void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }
  __aicore__ ShapeInfo GetShapeInfo() const { return shape_; }
  __aicore__ void SetUserTag(TTagType tag, model::Here = model::Mark()) { model::TagOf(range_) = tag; }
  __aicore__ TTagType GetUserTag(model::Here = model::Mark()) const { return model::TagOf(range_); }

  // Defined in debugging.h.
  void Print(uint32_t count = UINT32_MAX) const;
  int32_t ToFile(const model::Path& path) const;

  // For `dst = a + b` and its like, which instructions.h defines.
  template <typename Expression, typename = decltype(Expression::kIsTensorExpression)>
  __aicore__ LocalTensor& operator=(const Expression& expression) {
    expression.StoreIn(*this);
    return *this;
  }

  // Not in the vendor's class.
  static constexpr int64_t BytesOf(uint32_t elements) { return int64_t{elements} * model::kBitsIn<T> / 8; }
  __aicore__ explicit LocalTensor(const model::Local& range) : range_(range) {
    range_.lane = model::kLaneOf<T>;
    range_.lane_bytes = sizeof(T);
  }
  __aicore__ const model::Local& range() const { return range_; }
  __aicore__ operator const model::Local&() const { return range_; }

 private:
  __aicore__ model::Local From(uint32_t index) const {
    model::Local range = range_;
    range.begin += BytesOf(index);
    return range;
  }

  model::Local range_;
  ShapeInfo shape_;
};

}  // namespace AscendC
