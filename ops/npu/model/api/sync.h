// Ascend C's calls that order a core's pipes, and the cores.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/resources.h"
#include "ops/npu/model/api/tensors.h"

namespace opconform::ops::model {
__aicore__ constexpr AscendC::HardEvent FlagBetween(pipe_t from, pipe_t to) {
  return static_cast<AscendC::HardEvent>(4 * from + to);
}
}  // namespace opconform::ops::model

namespace AscendC {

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
  model::WaitForCores(kVectorOnly);
}
template <uint8_t kMode, pipe_t kPipe>
__aicore__ inline void CrossCoreSetFlag(uint16_t id, model::Here = model::Mark()) {
  model::SetCoreFlag(kMode, kPipe, id);
}
// Atlas A2 ignores both template arguments.
template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
__aicore__ inline void CrossCoreWaitFlag(uint16_t id, model::Here = model::Mark()) {
  model::WaitCoreFlag(id);
}

// The calls that poll global memory.
template <bool kVectorOnly = true>
__aicore__ inline void SyncAll(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch,
                               int32_t cores = 0, model::Here = model::Mark()) {
  model::PollCores(flags.range(), scratch.range(), cores);
}
template <bool kVectorOnly = true>
__aicore__ inline void IBSet(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch, int32_t core,
                             int32_t event, model::Here = model::Mark()) {
  model::SignalCore(false, flags.range(), scratch.range(), core, event);
}
template <bool kVectorOnly = true>
__aicore__ inline void IBWait(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch, int32_t core,
                              int32_t event, model::Here = model::Mark()) {
  model::SignalCore(true, flags.range(), scratch.range(), core, event);
}
__aicore__ inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& flags,
                                                     const LocalTensor<int32_t>& scratch, model::Here = model::Mark()) {
  model::TakeTurns(model::Turn::kPrepare, flags.range(), scratch.range());
}
__aicore__ inline void WaitPreBlock(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch,
                                    model::Here = model::Mark()) {
  model::TakeTurns(model::Turn::kWait, flags.range(), scratch.range());
}
__aicore__ inline void NotifyNextBlock(const GlobalTensor<int32_t>& flags, const LocalTensor<int32_t>& scratch,
                                       model::Here = model::Mark()) {
  model::TakeTurns(model::Turn::kPass, flags.range(), scratch.range());
}

}  // namespace AscendC
