// What the templates of kernel_operator.h call: the same operations with their types erased. Each acts on the core
// that the calling thread is running, and throws if the call breaks a rule.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/types.h"

namespace opconform::ops::model {

enum class Lane : uint8_t {
  kInt8,
  kUint8,
  kInt16,
  kUint16,
  kInt32,
  kUint32,
  kInt64,
  kUint64,
  kHalf,
  kBfloat16,
  kFloat,
  kOther,
};

template <typename T>
inline constexpr Lane kLaneOf = Lane::kOther;
template <>
inline constexpr Lane kLaneOf<int8_t> = Lane::kInt8;
template <>
inline constexpr Lane kLaneOf<uint8_t> = Lane::kUint8;
template <>
inline constexpr Lane kLaneOf<int16_t> = Lane::kInt16;
template <>
inline constexpr Lane kLaneOf<uint16_t> = Lane::kUint16;
template <>
inline constexpr Lane kLaneOf<int32_t> = Lane::kInt32;
template <>
inline constexpr Lane kLaneOf<uint32_t> = Lane::kUint32;
template <>
inline constexpr Lane kLaneOf<int64_t> = Lane::kInt64;
template <>
inline constexpr Lane kLaneOf<uint64_t> = Lane::kUint64;
template <>
inline constexpr Lane kLaneOf<half> = Lane::kHalf;
template <>
inline constexpr Lane kLaneOf<bfloat16_t> = Lane::kBfloat16;
template <>
inline constexpr Lane kLaneOf<float> = Lane::kFloat;

// The bytes [begin, end) of one buffer in the Unified Buffer.
struct Local {
  int32_t buffer = -1;
  uint64_t lease = 0;  // Tells a tensor from those that held its buffer before.
  int64_t begin = 0;
  int64_t end = 0;
  Lane lane = Lane::kOther;
  int32_t lane_bytes = 1;
};

// The device addresses [begin, end).
struct Global {
  uint64_t begin = 0;
  uint64_t end = UINT64_MAX;
};

// A second source: a tensor, or else the bits of a scalar.
struct Source {
  const Local* tensor = nullptr;
  uint64_t scalar = 0;
};

enum class Op : uint8_t { kAdd, kSub, kMul, kDiv, kMax, kMin, kAbs, kExp, kLn, kSqrt, kAnd, kOr, kNot, kShl, kShr };

template <typename T>
__aicore__ inline uint64_t BitsOf(T value) {
  static_assert(sizeof(T) <= sizeof(uint64_t));
  uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(T));
  return bits;
}

template <typename T>
__aicore__ inline T FromBits(uint64_t bits) {
  T value;
  __builtin_memcpy(&value, &bits, sizeof(T));
  return value;
}

__aicore__ int64_t CoreIndex();
__aicore__ int64_t CoreCount();

// Buffers and queues. A TBuf is a pool of one buffer that is never handed back.
__aicore__ void OpenPipe(void* pipe);
__aicore__ void ClosePipe() noexcept;
__aicore__ void* OpenedPipe();
__aicore__ int32_t NewQueue(AscendC::TPosition position, int32_t depth, int32_t buffers, uint32_t bytes);
__aicore__ int32_t NewScratch(AscendC::TPosition position, uint32_t bytes);
__aicore__ Local Scratch(int32_t pool, int64_t offset, int64_t bytes);
__aicore__ Local Allocate(int32_t pool);
__aicore__ void Enqueue(int32_t pool, const Local& tensor);
__aicore__ Local Dequeue(int32_t pool);
__aicore__ void Free(int32_t pool, const Local& tensor);

// Synchronisation.
__aicore__ void Barrier(pipe_t pipe);
__aicore__ void Set(AscendC::HardEvent event, int32_t id);
__aicore__ void Wait(AscendC::HardEvent event, int32_t id);
__aicore__ int8_t PeekEvent(AscendC::HardEvent event);
__aicore__ int8_t ReserveEvent(AscendC::HardEvent event);
__aicore__ void ReleaseEvent(AscendC::HardEvent event, int32_t id);

// The scalar unit.
__aicore__ uint64_t Load(const Local& at);
__aicore__ void Store(const Local& at, uint64_t bits);
__aicore__ uint64_t Load(const Global& at, int32_t bytes);
__aicore__ void Store(const Global& at, int32_t bytes, uint64_t bits);

// The vector unit.
__aicore__ void Map(const char* call, Op op, const Local& dst, const Local& a, Source b, int64_t count);
// dst = a * b + c, where dst is one of the three.
__aicore__ void MultiplyAdd(const char* call, const Local& dst, const Local& a, Source b, const Local& c,
                            int64_t count);
__aicore__ void Fill(const Local& dst, uint64_t bits, int64_t count);
__aicore__ void Ramp(const Local& dst, uint64_t first, int64_t count);
__aicore__ void Test(const char* call, const Local& mask, const Local& a, Source b, AscendC::CMPMODE mode,
                     int64_t count);
__aicore__ void Choose(const Local& dst, const Local& mask, const Local& a, Source b, AscendC::SELMODE mode,
                       int64_t count);
__aicore__ void Collect(const Local& dst, const Local& src, const Local& offsets, int64_t base, int64_t count);
__aicore__ void Convert(const Local& dst, const Local& src, AscendC::RoundMode mode, int64_t count);

// The copy engines. Lengths and gaps are in bytes on both sides.
struct Bursts {
  int64_t count;
  int64_t length;
  int64_t source_gap;
  int64_t destination_gap;
  bool whole_blocks;  // True for DataCopy, false for DataCopyPad.
};

struct Padding {
  bool defined = false;
  int32_t left = 0;
  int32_t right = 0;
  uint64_t value = 0;
};

__aicore__ void Copy(const Local& dst, const Global& src, const Bursts& bursts, const Padding& padding = {});
__aicore__ void Copy(const Global& dst, const Local& src, const Bursts& bursts);
__aicore__ void Copy(const Local& dst, const Local& src, const Bursts& bursts);

}  // namespace opconform::ops::model
