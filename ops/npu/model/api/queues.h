// Ascend C's queues and buffers.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/resources.h"
#include "ops/npu/model/api/tensors.h"

namespace AscendC {

using TBufHandle = uint8_t*;

// Hints for the compiler, and conversions that only the cube unit's queues make.
struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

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
  // The vendor's returns the buffer's handle, which the model lacks.
  __aicore__ void DeQue(model::Here = model::Mark()) { model::Dequeue(pool_); }
  template <typename T>
  __aicore__ void FreeTensor(LocalTensor<T>& tensor, model::Here = model::Mark()) {
    model::Free(pool_, tensor.range());
  }

  // The in-place forms.
  template <typename T>
  __aicore__ void AllocTensor(LocalTensor<T>& tensor, model::Here here = model::Mark()) {
    static_assert(kDepth == 0, "the in-place form needs a queue of depth 0");
    tensor = AllocTensor<T>(here);
  }
  template <typename T>
  __aicore__ void DeQue(LocalTensor<T>& tensor, model::Here here = model::Mark()) {
    static_assert(kDepth == 0, "the in-place form needs a queue of depth 0");
    tensor = DeQue<T>(here);
  }

  __aicore__ void FreeAllEvent(model::Here = model::Mark()) { model::FreeEvents(pool_); }
  __aicore__ int32_t GetTensorCountInQue() const { return model::Enqueued(pool_); }
  __aicore__ bool HasTensorInQue() const { return GetTensorCountInQue() > 0; }
  __aicore__ bool VacantInQue() const { return GetTensorCountInQue() < kDepth; }
  __aicore__ bool HasIdleBuffer() const { return model::HasFreeBuffer(pool_); }

  // For a pool of the kernel's own making. The model keeps what the handles would hold.
  __aicore__ void InitStartBufHandle(TBufHandle /*first*/, uint8_t /*buffers*/, uint32_t /*bytes*/,
                                     model::Here = model::Mark()) {
    Open();
  }
  template <typename Pool>
  __aicore__ void InitBufHandle(Pool* /*pool*/, uint32_t /*index*/, TBufHandle /*first*/, uint32_t address,
                                uint32_t bytes, model::Here = model::Mark()) {
    model::AddBufferAt(pool_, address, bytes);
  }

  // Not in the vendor's class.
  __aicore__ int32_t Open() { return pool_ = model::NewPool({kFrom, kTo}, kDepth); }

 protected:
  int32_t pool_ = -1;
};

template <TPosition kPosition, int32_t kDepth, auto kMask = 0>
class TQue : public TQueBind<kPosition == TPosition::VECIN ? TPosition::GM : kPosition,
                             kPosition == TPosition::VECOUT ? TPosition::GM : kPosition, kDepth> {};

template <TPosition kPosition = TPosition::VECCALC>
class TBuf : public TQueBind<kPosition, kPosition, 0> {
 public:
  template <typename T>
  __aicore__ LocalTensor<T> Get(model::Here = model::Mark()) {
    return LocalTensor<T>(model::Scratch(this->pool_, 0, -1));
  }
  template <typename T>
  __aicore__ LocalTensor<T> Get(uint32_t elements, model::Here here = model::Mark()) {
    return GetWithOffset<T>(elements, 0, here);
  }
  template <typename T>
  __aicore__ LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t byte_offset, model::Here = model::Mark()) {
    return LocalTensor<T>(model::Scratch(this->pool_, byte_offset, LocalTensor<T>::BytesOf(elements)));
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
};

}  // namespace AscendC
