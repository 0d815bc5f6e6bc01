// Ascend C's ways to divide the Unified Buffer: TPipe, TBufPool, and static tensors.
#pragma once

#include <cstdint>
#include <tuple>

#include "ops/npu/model/api/copies.h"
#include "ops/npu/model/api/queues.h"

// NOLINTBEGIN(bugprone-macro-parentheses): it declares members
#define EXTERN_IMPL_BUFPOOL(Class, position, handles)                                                 \
 public:                                                                                              \
  static constexpr AscendC::TPosition poolPos = position;                                             \
  __aicore__ void Init() { opconform_region = {0, -1, 0, 0, handles}; }                               \
  __aicore__ void Reset(AscendC::model::Here = AscendC::model::Mark()) {                              \
    AscendC::model::ResetRegion(opconform_region);                                                    \
  }                                                                                                   \
  __aicore__ AscendC::TBufHandle GetBufHandle(uint8_t index) { return opconform_handles + index; }    \
  __aicore__ uint32_t GetCurAddr() const { return static_cast<uint32_t>(opconform_region.next); }     \
  __aicore__ void SetCurAddr(uint32_t address) { opconform_region.next = address; }                   \
  __aicore__ uint8_t GetCurBufSize() const { return static_cast<uint8_t>(opconform_region.buffers); } \
  __aicore__ void SetCurBufSize(uint8_t buffers) { opconform_region.buffers = buffers; }              \
  AscendC::model::Region opconform_region{0, -1, 0, 0, handles};                                      \
  uint8_t opconform_handles[handles] = {}
// NOLINTEND(bugprone-macro-parentheses)

namespace opconform::ops::model {

// What TPipe and TBufPool have in common.
class BufferSource {
 public:
  template <typename Queue>
  __aicore__ bool InitBuffer(Queue& queue, uint8_t buffers, uint32_t bytes, Here = Mark()) {
    AddBuffers(queue.Open(), opconform_region, buffers, bytes);
    return true;
  }
  template <AscendC::TPosition kPosition>
  __aicore__ bool InitBuffer(AscendC::TBuf<kPosition>& buffer, uint32_t bytes, Here here = Mark()) {
    return InitBuffer(buffer, 1, bytes, here);
  }
  template <typename Pool>
  __aicore__ bool InitBufPool(Pool& pool, uint32_t bytes, Here = Mark()) {
    Carve(pool.opconform_region, opconform_region, bytes, nullptr);
    return true;
  }
  template <typename Pool, typename Shared>
  __aicore__ bool InitBufPool(Pool& pool, uint32_t bytes, Shared& shared, Here = Mark()) {
    Carve(pool.opconform_region, opconform_region, bytes, &shared.opconform_region);
    return true;
  }

  Region opconform_region;
};

}  // namespace opconform::ops::model

namespace AscendC {

template <TPosition kPosition, uint32_t kMostBuffers = 4>
class TBufPool : public model::BufferSource {
 public:
  __aicore__ TBufPool() { opconform_region.most_buffers = kMostBuffers; }
  __aicore__ void Reset(model::Here = model::Mark()) { model::ResetRegion(opconform_region); }
};

// Each hands out the Unified Buffer from its start.
class TPipe : public model::BufferSource {
 public:
  __aicore__ TPipe() { Init(); }
  __aicore__ ~TPipe() { Destroy(); }
  // A copy goes on where the original has got to.
  __aicore__ TPipe(const TPipe& other) : BufferSource(other) {}
  __aicore__ TPipe& operator=(const TPipe& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    opconform_region = other.opconform_region;
    return *this;
  }

  __aicore__ void Init() {
    if (!is_open_) model::OpenPipe(this, opconform_region);
    is_open_ = true;
  }
  __aicore__ void Destroy() { Close(true); }
  __aicore__ void DestroyWithoutPipeAll() { Close(false); }
  __aicore__ void Reset(model::Here = model::Mark()) { model::ResetPipe(opconform_region); }

  using BufferSource::InitBuffer;
  // Each buffer is an address and a length.
  template <typename Queue, typename... Addresses, typename... Lengths>
  __aicore__ bool InitBuffer(Queue& queue, const std::tuple<Addresses, Lengths>&... buffers) {
    model::MarkIndirect();
    const int32_t pool = queue.Open();
    (model::AddBufferAt(pool, std::get<0>(buffers), std::get<1>(buffers)), ...);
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

  // Global memory for what does not fit the Unified Buffer. `amount` is a count or DataCopyParams.
  template <typename T>
  __aicore__ void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes) {
    spill_ = {workspace.range().begin, workspace.range().begin + bytes};
  }
  template <typename T, typename Amount = DataCopyParams>
  __aicore__ void WriteSpmBuffer(const LocalTensor<T>& src, const Amount& amount, int32_t byte_offset = 0,
                                 model::Here here = model::Mark()) {
    CopyInOrder(GlobalTensor<T>({spill_.begin + byte_offset, spill_.end}), src, amount, here);
  }
  template <typename T, typename Amount = DataCopyParams>
  __aicore__ void ReadSpmBuffer(const LocalTensor<T>& dst, const Amount& amount, int32_t byte_offset = 0,
                                model::Here here = model::Mark()) {
    CopyInOrder(dst, GlobalTensor<T>({spill_.begin + byte_offset, spill_.end}), amount, here);
  }

  __aicore__ uint8_t* GetBaseAddr(int8_t position, model::Here = model::Mark()) {
    return static_cast<uint8_t*>(model::Expose(model::StaticTensor(static_cast<TPosition>(position), 0, 0)));
  }

 private:
  __aicore__ void Close(bool waits) {
    if (is_open_) model::ClosePipe(waits);
    is_open_ = false;
  }
  template <typename Dst, typename Src, typename Amount>
  __aicore__ static void CopyInOrder(const Dst& dst, const Src& src, const Amount& amount, model::Here here) {
    model::Barrier(PIPE_ALL);
    DataCopy(dst, src, amount, here);
    model::Barrier(PIPE_ALL);
  }

  bool is_open_ = false;
  model::Global spill_;
};

template <typename T, TPosition kPosition>
__aicore__ inline bool PopStackBuffer(LocalTensor<T>& tensor, model::Here = model::Mark()) {
  tensor = LocalTensor<T>(model::FreeSpace(kPosition));
  return tensor.GetSize() > 0;
}

// Hands out static tensors, which need no TPipe.
template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
  static_assert(kMemory == Hardware::UB, "the model lacks the cube unit");

 public:
  __aicore__ uint32_t GetCurAddr() const { return next_; }
  template <TPosition kPosition, typename T>
  __aicore__ LocalTensor<T> Alloc(uint32_t elements, model::Here here = model::Mark()) {
    const LocalTensor<T> tensor(kPosition, next_, elements, here);
    next_ += (tensor.GetLength() + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE;
    return tensor;
  }
  template <TPosition kPosition, typename T, uint32_t kElements>
  __aicore__ LocalTensor<T> Alloc(model::Here here = model::Mark()) {
    return Alloc<kPosition, T>(kElements, here);
  }
  template <typename T>
  __aicore__ LocalTensor<T> Alloc(uint32_t elements, model::Here here = model::Mark()) {
    return Alloc<TPosition::VECCALC, T>(elements, here);
  }
  template <typename T, uint32_t kElements>
  __aicore__ LocalTensor<T> Alloc(model::Here here = model::Mark()) {
    return Alloc<TPosition::VECCALC, T>(kElements, here);
  }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC

__aicore__ inline AscendC::TPipe* GetTPipePtr(opconform::ops::model::Here = opconform::ops::model::Mark()) {
  return static_cast<AscendC::TPipe*>(opconform::ops::model::OpenedPipe());
}
