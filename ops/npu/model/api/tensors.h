// Ascend C's tensors, buffers, queues and flags.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/machine.h"
#include "ops/npu/model/api/types.h"

namespace AscendC {

namespace model = opconform::ops::model;

__aicore__ inline int64_t GetBlockIdx() { return model::CoreIndex(); }
__aicore__ inline int64_t GetBlockNum() { return model::CoreCount(); }

template <typename T>
class GlobalTensor {
 public:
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

  __aicore__ T GetValue(uint64_t index) const {
    return model::FromBits<T>(model::Load((*this)[index].range_, sizeof(T)));
  }
  __aicore__ void SetValue(uint64_t index, T value) {
    model::Store((*this)[index].range_, sizeof(T), model::BitsOf(value));
  }
  __aicore__ uint64_t GetSize() const { return range_.end == UINT64_MAX ? 0 : (range_.end - range_.begin) / sizeof(T); }

  // Not in the vendor's class.
  __aicore__ const model::Global& range() const { return range_; }

 private:
  model::Global range_;
};

template <typename T>
class LocalTensor {
 public:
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

  __aicore__ T GetValue(uint32_t index) const { return model::FromBits<T>(model::Load((*this)[index].range_)); }
  template <typename U>
  __aicore__ void SetValue(uint32_t index, U value) const {
    model::Store((*this)[index].range_, model::BitsOf(static_cast<T>(value)));
  }
  __aicore__ uint32_t GetSize() const { return static_cast<uint32_t>((range_.end - range_.begin) / range_.lane_bytes); }

  // Not in the vendor's class.
  __aicore__ explicit LocalTensor(const model::Local& range) : range_(range) {
    range_.lane = model::kLaneOf<T>;
    range_.lane_bytes = sizeof(T);
  }
  __aicore__ const model::Local& range() const { return range_; }

 private:
  model::Local range_;
};

template <TPosition kPosition, int32_t kDepth>
class TQue {
 public:
  template <typename T>
  __aicore__ LocalTensor<T> AllocTensor() {
    return LocalTensor<T>(model::Allocate(pool_));
  }
  template <typename T>
  __aicore__ bool EnQue(const LocalTensor<T>& tensor) {
    model::Enqueue(pool_, tensor.range());
    return true;
  }
  template <typename T>
  __aicore__ LocalTensor<T> DeQue() {
    return LocalTensor<T>(model::Dequeue(pool_));
  }
  template <typename T>
  __aicore__ void FreeTensor(LocalTensor<T>& tensor) {
    model::Free(pool_, tensor.range());
  }

 private:
  friend class TPipe;
  int32_t pool_ = -1;
};

template <TPosition kPosition = TPosition::VECCALC>
class TBuf {
 public:
  template <typename T>
  __aicore__ LocalTensor<T> Get() {
    return LocalTensor<T>(model::Scratch(pool_, 0, bytes_));
  }
  template <typename T>
  __aicore__ LocalTensor<T> Get(uint32_t elements) {
    return GetWithOffset<T>(elements, 0);
  }
  template <typename T>
  __aicore__ LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t byte_offset) {
    return LocalTensor<T>(model::Scratch(pool_, byte_offset, static_cast<int64_t>(elements * sizeof(T))));
  }

 private:
  friend class TPipe;
  int32_t pool_ = -1;
  int64_t bytes_ = 0;
};

class TPipe {
 public:
  __aicore__ TPipe() { model::OpenPipe(this); }
  __aicore__ ~TPipe() { model::ClosePipe(); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  template <TPosition kPosition, int32_t kDepth>
  __aicore__ bool InitBuffer(TQue<kPosition, kDepth>& queue, uint8_t buffers, uint32_t bytes) {
    queue.pool_ = model::NewQueue(kPosition, kDepth, buffers, bytes);
    return true;
  }
  template <TPosition kPosition>
  __aicore__ bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes) {
    buffer.pool_ = model::NewScratch(kPosition, bytes);
    buffer.bytes_ = (int64_t{bytes} + 31) / 32 * 32;
    return true;
  }

  __aicore__ TEventID FetchEventID(HardEvent event) { return model::PeekEvent(event); }
  template <HardEvent kEvent>
  __aicore__ TEventID AllocEventID() {
    return model::ReserveEvent(kEvent);
  }
  template <HardEvent kEvent>
  __aicore__ void ReleaseEventID(TEventID id) {
    model::ReleaseEvent(kEvent, id);
  }
};

template <pipe_t kPipe>
__aicore__ inline void PipeBarrier() {
  model::Barrier(kPipe);
}
template <HardEvent kEvent>
__aicore__ inline void SetFlag(int32_t id) {
  model::Set(kEvent, id);
}
template <HardEvent kEvent>
__aicore__ inline void WaitFlag(int32_t id) {
  model::Wait(kEvent, id);
}

}  // namespace AscendC

__aicore__ inline AscendC::TPipe* GetTPipePtr() {
  return static_cast<AscendC::TPipe*>(opconform::ops::model::OpenedPipe());
}
