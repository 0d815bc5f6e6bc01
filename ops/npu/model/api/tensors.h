// Ascend C's tensors.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/machine.h"

namespace AscendC {

template <typename T>
class GlobalTensor {
 public:
  using PrimType = T;

  __aicore__ void SetGlobalBuffer(__gm__ T* buffer) { range_ = {reinterpret_cast<uint64_t>(buffer)}; }
  __aicore__ void SetGlobalBuffer(__gm__ T* buffer, uint64_t elements) {
    SetGlobalBuffer(buffer);
    range_.end = range_.begin + elements * sizeof(T);
  }

  __aicore__ GlobalTensor operator[](uint64_t elements) const {
    GlobalTensor view = *this;
    view.range_.begin += elements * sizeof(T);
    return view;
  }

  template <typename U>
  __aicore__ GlobalTensor<U> ReinterpretCast() const {
    return GlobalTensor<U>(range_);
  }

  __aicore__ T GetValue(uint64_t index, model::Here = model::Mark()) const {
    return model::FromBits<T>(model::Load((*this)[index].range_, sizeof(T)));
  }
  __aicore__ void SetValue(uint64_t index, T value, model::Here = model::Mark()) const {
    model::Store((*this)[index].range_, sizeof(T), model::BitsOf(value));
  }
  __aicore__ __gm__ T* GetPhyAddr(uint64_t index = 0) const {
    return reinterpret_cast<__gm__ T*>(range_.begin) + index;  // NOLINT(performance-no-int-to-ptr)
  }
  __aicore__ __gm__ T& operator()(uint64_t index) const { return *GetPhyAddr(index); }
  __aicore__ uint64_t GetSize() const { return range_.end == UINT64_MAX ? 0 : (range_.end - range_.begin) / sizeof(T); }
  // A hint changes only the timing.
  __aicore__ void SetL2CacheHint(CacheMode /*mode*/) {}

  // Not in the vendor's class.
  GlobalTensor() = default;
  __aicore__ explicit GlobalTensor(const model::Global& range) : range_(range) {}
  __aicore__ const model::Global& range() const { return range_; }

 private:
  model::Global range_;
};

template <typename T>
class LocalTensor {
 public:
  using PrimType = T;

  // Stands for the reference that the vendor's class returns, so that each use is checked.
  struct Element {
    __aicore__ operator T() const { return model::FromBits<T>(model::Load(at)); }
    __aicore__ const Element& operator=(T value) const { return model::Store(at, model::BitsOf(value)), *this; }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the element, not the reference
    __aicore__ const Element& operator=(const Element& other) const { return *this = static_cast<T>(other); }
    __aicore__ const Element& operator+=(T value) const { return *this = static_cast<T>(*this) + value; }

    model::Local at;
  };

  LocalTensor() = default;

  __aicore__ LocalTensor operator[](uint32_t elements) const {
    LocalTensor view = *this;
    view.range_.begin += int64_t{elements} * range_.lane_bytes;
    return view;
  }

  template <typename U>
  __aicore__ LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(range_);
  }

  __aicore__ T GetValue(uint32_t index, model::Here = model::Mark()) const {
    return model::FromBits<T>(model::Load((*this)[index].range_));
  }
  template <typename U>
  __aicore__ void SetValue(uint32_t index, U value, model::Here = model::Mark()) const {
    model::Store((*this)[index].range_, model::BitsOf(static_cast<T>(value)));
  }
  __aicore__ Element operator()(uint32_t index) const { return {(*this)[index].range_}; }
  __aicore__ T* GetPhyAddr(uint32_t index = 0, model::Here = model::Mark()) const {
    return static_cast<T*>(model::Expose(range_)) + index;
  }
  __aicore__ uint32_t GetSize() const { return static_cast<uint32_t>((range_.end - range_.begin) / range_.lane_bytes); }
  __aicore__ void SetSize(uint32_t elements) { range_.end = range_.begin + int64_t{elements} * range_.lane_bytes; }

  // Not in the vendor's class.
  __aicore__ explicit LocalTensor(const model::Local& range) : range_(range) {
    range_.lane = model::kLaneOf<T>;
    range_.lane_bytes = sizeof(T);
  }
  __aicore__ const model::Local& range() const { return range_; }

 private:
  model::Local range_;
};

}  // namespace AscendC
