// Ascend C's buffers and queues.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/tensors.h"

namespace AscendC {

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask = 0>
class TQueBind {
 public:
  template <typename T>
  __aicore__ LocalTensor<T> AllocTensor(model::Here = model::Mark()) {
    return LocalTensor<T>(model::Allocate(pool_));
  }
  template <typename T>
  __aicore__ bool EnQue(const LocalTensor<T>& tensor, model::Here here = model::Mark()) {
    return EnQue<kFrom, kTo>(tensor, here);
  }
  template <TPosition kThisFrom, TPosition kThisTo, typename T>
  __aicore__ bool EnQue(const LocalTensor<T>& tensor, model::Here = model::Mark()) {
    model::Enqueue(pool_, tensor.range(), {kThisFrom, kThisTo});
    return true;
  }
  template <typename T>
  __aicore__ LocalTensor<T> DeQue(model::Here = model::Mark()) {
    return LocalTensor<T>(model::Dequeue(pool_));
  }
  template <TPosition kThisFrom, TPosition kThisTo, typename T>
  __aicore__ LocalTensor<T> DeQue(model::Here here = model::Mark()) {
    return DeQue<T>(here);
  }
  template <typename T>
  __aicore__ void FreeTensor(LocalTensor<T>& tensor, model::Here = model::Mark()) {
    model::Free(pool_, tensor.range());
  }
  __aicore__ int32_t GetTensorCountInQue() const { return model::Enqueued(pool_); }
  __aicore__ bool HasTensorInQue() const { return GetTensorCountInQue() > 0; }
  __aicore__ bool VacantInQue() const { return GetTensorCountInQue() < kDepth; }

 private:
  friend class TPipe;
  int32_t pool_ = -1;
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<kPosition == TPosition::VECIN ? TPosition::GM : kPosition,
                             kPosition == TPosition::VECOUT ? TPosition::GM : kPosition, kDepth> {};

template <TPosition kPosition = TPosition::VECCALC>
class TBuf {
 public:
  template <typename T>
  __aicore__ LocalTensor<T> Get(model::Here = model::Mark()) {
    return LocalTensor<T>(model::Scratch(pool_, 0, bytes_));
  }
  template <typename T>
  __aicore__ LocalTensor<T> Get(uint32_t elements, model::Here here = model::Mark()) {
    return GetWithOffset<T>(elements, 0, here);
  }
  template <typename T>
  __aicore__ LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t byte_offset, model::Here = model::Mark()) {
    return LocalTensor<T>(model::Scratch(pool_, byte_offset, static_cast<int64_t>(elements * sizeof(T))));
  }

  // A TBuf has a queue's methods, but they order nothing.
  template <typename T>
  __aicore__ LocalTensor<T> AllocTensor(model::Here here = model::Mark()) {
    return Get<T>(here);
  }
  template <typename T>
  __aicore__ LocalTensor<T> DeQue(model::Here here = model::Mark()) {
    return Get<T>(here);
  }
  template <typename T>
  __aicore__ void EnQue(const LocalTensor<T>& /*tensor*/) {}
  template <typename T>
  __aicore__ void FreeTensor(LocalTensor<T>& /*tensor*/) {}

 private:
  friend class TPipe;
  int32_t pool_ = -1;
  int64_t bytes_ = 0;
};

class TPipe {
 public:
  __aicore__ TPipe() { model::OpenPipe(this); }
  __aicore__ ~TPipe() { Destroy(); }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;

  __aicore__ void Destroy() {
    if (is_open_) model::ClosePipe();
    is_open_ = false;
  }
  __aicore__ void Reset(model::Here = model::Mark()) { model::ResetPipe(); }

  template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kMask>
  __aicore__ bool InitBuffer(TQueBind<kFrom, kTo, kDepth, kMask>& queue, uint8_t buffers, uint32_t bytes,
                             model::Here = model::Mark()) {
    queue.pool_ = model::NewQueue({kFrom, kTo}, kDepth, buffers, bytes);
    return true;
  }
  template <TPosition kPosition>
  __aicore__ bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes, model::Here = model::Mark()) {
    buffer.pool_ = model::NewScratch(kPosition, bytes);
    buffer.bytes_ = (int64_t{bytes} + 31) / 32 * 32;
    return true;
  }

  __aicore__ TEventID FetchEventID(HardEvent event, model::Here = model::Mark()) { return model::PeekEvent(event); }
  template <HardEvent kEvent>
  __aicore__ TEventID FetchEventID(model::Here = model::Mark()) {
    return model::PeekEvent(kEvent);
  }
  template <HardEvent kEvent>
  __aicore__ TEventID AllocEventID(model::Here = model::Mark()) {
    return model::ReserveEvent(kEvent);
  }
  template <HardEvent kEvent>
  __aicore__ void ReleaseEventID(TEventID id, model::Here = model::Mark()) {
    model::ReleaseEvent(kEvent, id);
  }

 private:
  bool is_open_ = true;
};

}  // namespace AscendC

__aicore__ inline AscendC::TPipe* GetTPipePtr(opconform::ops::model::Here = opconform::ops::model::Mark()) {
  return static_cast<AscendC::TPipe*>(opconform::ops::model::OpenedPipe());
}
