// Ascend C's calls that order a core's pipes, its scalar cache, and the cores.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/tensors.h"

namespace opconform::ops::model {
__aicore__ constexpr AscendC::HardEvent FlagBetween(pipe_t from, pipe_t to) {
  return static_cast<AscendC::HardEvent>(4 * from + to);
}
}  // namespace opconform::ops::model

namespace AscendC {

__aicore__ inline int64_t GetBlockIdx() { return model::CoreIndex(); }
__aicore__ inline int64_t GetBlockNum() { return model::CoreCount(); }
// These tell apart the vector cores that share a cube unit, and a vector kernel has none.
__aicore__ inline int64_t GetSubBlockIdx() { return 0; }
__aicore__ inline int64_t GetTaskRation() { return 1; }
__aicore__ inline int64_t GetTaskRatio() { return 1; }

template <pipe_t kPipe>
__aicore__ inline void PipeBarrier(model::Here = model::Mark()) {
  model::Barrier(kPipe);
}
template <HardEvent kEvent>
__aicore__ inline void SetFlag(int32_t id, model::Here = model::Mark()) {
  model::Set(kEvent, id);
}
template <HardEvent kEvent>
__aicore__ inline void WaitFlag(int32_t id, model::Here = model::Mark()) {
  model::Wait(kEvent, id);
}

template <pipe_t kFrom, pipe_t kTo>
struct TQueSync {
  static constexpr HardEvent kEvent = model::FlagBetween(kFrom, kTo);
  __aicore__ void SetFlag(int32_t id, model::Here = model::Mark()) { model::Set(kEvent, id); }
  __aicore__ void WaitFlag(int32_t id, model::Here = model::Mark()) { model::Wait(kEvent, id); }
};

template <bool kVectorOnly = true>
__aicore__ inline void SyncAll(model::Here = model::Mark()) {
  model::WaitForCores(0, nullptr);
}
template <bool kVectorOnly = true>
__aicore__ inline void SyncAll(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& /*scratch*/,
                               int32_t cores = 0, model::Here = model::Mark()) {
  model::WaitForCores(cores, &flags.range());
}

template <typename T, CacheLine kLines, DcciDst kMemory = DcciDst::CACHELINE_OUT>
__aicore__ inline void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, model::Here = model::Mark()) {
  model::CleanCache(kLines == CacheLine::SINGLE_CACHE_LINE ? &tensor.range() : nullptr);
}

}  // namespace AscendC

// The compiler's own forms.
__aicore__ inline void pipe_barrier(pipe_t pipe, AscendC::model::Here = AscendC::model::Mark()) {
  AscendC::model::Barrier(pipe);
}
__aicore__ inline void set_flag(pipe_t from, pipe_t to, event_t id, AscendC::model::Here = AscendC::model::Mark()) {
  AscendC::model::Set(AscendC::model::FlagBetween(from, to), id);
}
__aicore__ inline void wait_flag(pipe_t from, pipe_t to, event_t id, AscendC::model::Here = AscendC::model::Mark()) {
  AscendC::model::Wait(AscendC::model::FlagBetween(from, to), id);
}
