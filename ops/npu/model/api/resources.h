// As machine.h, for a core's buffers, queues and flags, and the signals between cores.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/machine.h"

#pragma GCC visibility push(default)
namespace opconform::ops::model {

struct Route {
  AscendC::TPosition from;
  AscendC::TPosition to;
};

// A stretch of the Unified Buffer from which buffers are cut in order: a TBufPool's, or the TPipe's.
struct Region {
  int64_t begin = 0;
  int64_t end = -1;  // before InitBufPool
  int64_t next = 0;
  int32_t buffers = 0;
  int32_t most_buffers = 0;
  bool is_of_pipe = false;
};

__aicore__ void OpenPipe(void* pipe, Region& region);
__aicore__ void ClosePipe(bool waits) noexcept;
__aicore__ void ResetPipe(Region& region);
__aicore__ void* OpenedPipe();
// With `shared`, the new region lies over that one.
__aicore__ void Carve(Region& region, Region& parent, uint32_t bytes, const Region* shared);
__aicore__ void ResetRegion(Region& region);

// A pool is a queue, or a TBuf: that has a depth of 0, a route to its own position, and one buffer that is always held.
__aicore__ int32_t NewPool(Route route, int32_t depth);
__aicore__ void AddBuffers(int32_t pool, Region& region, int32_t buffers, uint32_t bytes);
__aicore__ void AddBufferAt(int32_t pool, uint32_t address, uint32_t bytes);
// All of the TBuf, if `bytes` is negative.
__aicore__ Local Scratch(int32_t pool, int64_t offset, int64_t bytes);
__aicore__ Local Allocate(int32_t pool);
__aicore__ void Enqueue(int32_t pool, const Local& tensor, Route route);
__aicore__ Local Dequeue(int32_t pool);
__aicore__ void Free(int32_t pool, const Local& tensor);
__aicore__ void FreeEvents(int32_t pool);
__aicore__ int32_t Enqueued(int32_t pool);
__aicore__ bool HasFreeBuffer(int32_t pool);
__aicore__ int32_t& TagOf(const Local& tensor);

// Tensors that belong to no pool.
__aicore__ Local StaticTensor(AscendC::TPosition position, int64_t address, int64_t bytes);
__aicore__ Local FreeSpace(AscendC::TPosition position);
// From a pointer that Expose gave, to the end of its buffer.
__aicore__ Local LocalAt(const void* address);

// Order within a core.
__aicore__ void Barrier(pipe_t pipe);
__aicore__ void Set(AscendC::HardEvent event, int32_t id);
__aicore__ void Wait(AscendC::HardEvent event, int32_t id);
__aicore__ int8_t PeekEvent(AscendC::HardEvent event);
__aicore__ int8_t ReserveEvent(AscendC::HardEvent event);
__aicore__ void ReleaseEvent(AscendC::HardEvent event, int32_t id);

constexpr bool HasCubeUnit(KernelMetaType type) {
  return type == KERNEL_TYPE_AIC_ONLY || (type >= KERNEL_TYPE_MIX_AIC_1_0 && type <= KERNEL_TYPE_MIX_AIC_1_2);
}

// Order between cores: by the hardware, and then by polling `flags` through `scratch`.
__aicore__ bool SetKernelType(KernelMetaType type);
__aicore__ void WaitForCores(bool vector_only);
__aicore__ void SetCoreFlag(int32_t mode, pipe_t pipe, int32_t id);
__aicore__ void WaitCoreFlag(int32_t id);
// 0 cores means all.
__aicore__ void PollCores(const Global& flags, const Local& scratch, int64_t cores);
__aicore__ void SignalCore(bool waits, const Global& flags, const Local& scratch, int64_t core, int64_t event);
enum class Turn : uint8_t { kPrepare, kWait, kPass };
__aicore__ void TakeTurns(Turn step, const Global& flags, const Local& scratch);

}  // namespace opconform::ops::model
#pragma GCC visibility pop
