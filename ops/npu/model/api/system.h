// Ascend C's calls on the core itself: its identity, its control registers and its caches.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/resources.h"
#include "ops/npu/model/api/tensors.h"

// A declaration, so that it may stand inside or outside a function.
#define KERNEL_TASK_TYPE_DEFAULT(type)                                                \
  static_assert(!AscendC::model::HasCubeUnit(type), "the model lacks the cube unit"); \
  OPCONFORM_KERNEL_TYPE(__COUNTER__, AscendC::model::SetKernelType(type))
#define KERNEL_TASK_TYPE(key, type) \
  OPCONFORM_KERNEL_TYPE(__COUNTER__, TILING_KEY_IS(key) && AscendC::model::SetKernelType(type))
#define OPCONFORM_KERNEL_TYPE(number, value) [[maybe_unused]] const bool OPCONFORM_JOIN(kernel_type_, number) = (value)
#define OPCONFORM_JOIN(a, b) a##b

namespace AscendC {

__aicore__ inline int64_t GetBlockIdx() { return model::CoreIndex(); }
__aicore__ inline int64_t GetBlockNum() { return model::CoreCount(); }
// These tell apart the vector cores that share a cube unit, and a vector kernel has none.
__aicore__ inline int64_t GetSubBlockIdx() { return 0; }
__aicore__ inline int64_t GetSubBlockNum() { return 1; }
__aicore__ inline int64_t GetTaskRation() { return 1; }
__aicore__ inline int64_t GetTaskRatio() { return 1; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }
// The model has no clock, so this counts instructions.
__aicore__ inline int64_t GetSystemCycle() { return model::Cycle(); }

template <EngineType kEngine, auto kFunction, typename... Arguments>
__aicore__ inline void Async(Arguments... arguments) {
  if constexpr (kEngine == EngineType::AIV) kFunction(arguments...);
}

__aicore__ inline void InitSocState() { model::ResetRegisters(); }

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };
template <SaturationMode kMode>
__aicore__ inline void SetSaturationFlag(bool saturates, model::Here = model::Mark()) {
  static_assert(kMode == SaturationMode::FLOAT || kMode == SaturationMode::CAST, "Atlas A2 lacks this mode");
  if (kMode == SaturationMode::FLOAT) model::SetSaturation(saturates);
  if (kMode == SaturationMode::CAST && !saturates) model::Refuse("SetSaturationFlag", "casts that wrap");
}
template <SaturationMode kMode>
__aicore__ inline bool GetSaturationFlag() {
  return kMode == SaturationMode::CAST || model::Saturation();
}
template <int8_t kFirstBit, int8_t kLastBit>
__aicore__ inline void SetCtrlSpr(int64_t value) {
  static_assert(kFirstBit == 48 && kLastBit == 48, "Atlas A2 has only bit 48");
  model::SetSaturation(value == 0);
}
template <int8_t kFirstBit, int8_t kLastBit>
__aicore__ inline int64_t GetCtrlSpr() {
  static_assert(kFirstBit == 48 && kLastBit == 48, "Atlas A2 has only bit 48");
  return model::Saturation() ? 0 : 1;
}

template <typename T, CacheLine kLines, DcciDst kMemory = DcciDst::CACHELINE_OUT>
__aicore__ inline void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor, model::Here = model::Mark()) {
  if (kMemory == DcciDst::CACHELINE_OUT || kMemory == DcciDst::CACHELINE_ALL)
    model::CleanCache(kLines == CacheLine::SINGLE_CACHE_LINE ? &tensor.range() : nullptr);
}
template <typename T>
__aicore__ inline T ReadGmByPassDCache(__gm__ T* address, model::Here = model::Mark()) {
  return model::FromBits<T>(model::Load(model::Global{reinterpret_cast<uint64_t>(address)}, sizeof(T), false));
}
template <typename T>
__aicore__ inline void WriteGmByPassDCache(__gm__ T* address, model::ScalarOf<T> value, model::Here = model::Mark()) {
  model::Store({reinterpret_cast<uint64_t>(address)}, sizeof(T), model::BitsOf(value), false);
}

// These change only the timing. The model's scalar unit finishes each access before the next.
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
template <MemDsbT kMemory>
__aicore__ inline void DataSyncBarrier() {}
template <typename T, CacheLine kLines, DcciDst kMemory>
__aicore__ inline void DataCacheCleanAndInvalid(const LocalTensor<T>& /*tensor*/) {}
template <typename T>
__aicore__ inline void DataCachePreload(const GlobalTensor<uint64_t>& /*tensor*/, T /*byte_offset*/) {}
__aicore__ inline void ICachePreLoad(int64_t /*length*/) {}
__aicore__ inline int64_t GetICachePreloadStatus() { return 0; }
// These act only when the kernel is fused with others.
template <pipe_t kVectorPipe = PIPE_MTE3, pipe_t kCubePipe = PIPE_FIX, bool kForce = false>
__aicore__ inline void SetNextTaskStart() {}
template <bool kForce = false>
__aicore__ inline void WaitPreTaskEnd() {}

}  // namespace AscendC
