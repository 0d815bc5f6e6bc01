// What the templates of kernel_operator.h call: the same operations with their types erased. Each acts on the core
// that the calling thread is running, and throws if the call breaks a rule.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/numbers.h"
#include "ops/npu/model/api/types.h"

#pragma GCC visibility push(default)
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
  kInt4,
  kOther,
};

template <typename T>
inline constexpr Lane kLaneOf = Lane::kOther;
template <>
inline constexpr Lane kLaneOf<int8_t> = Lane::kInt8;
template <>
inline constexpr Lane kLaneOf<bool> = Lane::kUint8;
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
inline constexpr Lane kLaneOf<double> = Lane::kUint64;  // The core can only move it.
template <>
inline constexpr Lane kLaneOf<AscendC::int4b_t> = Lane::kInt4;
template <>
inline constexpr Lane kLaneOf<half> = Lane::kHalf;
template <>
inline constexpr Lane kLaneOf<bfloat16_t> = Lane::kBfloat16;
template <>
inline constexpr Lane kLaneOf<float> = Lane::kFloat;

template <typename T>
inline constexpr int64_t kBitsIn = kLaneOf<T> == Lane::kInt4 ? 4 : 8 * sizeof(T);

// The last parameter of a call is `Here = Mark()`, which tells the core the caller's file and line.
struct Here {};
__aicore__ Here Mark(const char* file = __builtin_FILE(), int line = __builtin_LINE());
// For a call that can have no such parameter. The core keeps the line of the last call that had one.
__aicore__ Here MarkIndirect();

// The bytes [begin, end) of one buffer in the Unified Buffer.
struct Local {
  int32_t buffer = -1;
  uint64_t lease = 0;  // Tells a tensor from those that held its buffer before.
  int64_t begin = 0;
  int64_t end = 0;
  Lane lane = Lane::kOther;
  int32_t lane_bytes = 1;
  bool is_piece = false;  // of an operand whose alignment has been checked
  AscendC::TPosition position = AscendC::TPosition::VECCALC;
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

// The lanes of each repeat that take part: the first so many, or those whose bits are set in two words.
struct Mask {
  __aicore__ Mask(uint64_t lanes = 0) : count(lanes) {}
  template <typename = void>  // so that a literal 0 is a count
  __aicore__ Mask(const uint64_t* words) : by_bits(true), bits{words[0], words[1]} {}

  uint64_t count = 0;
  bool by_bits = false;
  uint64_t bits[2] = {};
};

// In blocks of 32 bytes.
struct Strides {
  int64_t block = 1;
  int64_t repeat = 8;
};

// The lanes that a vector instruction works on: the first `count`, or else those that a mask and strides pick.
struct Extent {
  // A count that does not set the mask is ignored, and the instruction has one repeat.
  __aicore__ Extent(int64_t lanes, bool sets = true) : count(lanes), repeated(!sets), sets_mask(sets), repeats(1) {}
  __aicore__ Extent(bool sets, const Mask& lanes, int64_t times, Strides of_dst, Strides of_a, Strides of_b = {})
      : repeated(true), sets_mask(sets), mask(lanes), repeats(times), strides{of_dst, of_a, of_b} {}
  __aicore__ Extent(bool sets, const Mask& lanes, int64_t times, const AscendC::UnaryRepeatParams& p)
      : Extent(sets, lanes, times, {p.dstBlkStride, p.dstRepStride}, {p.srcBlkStride, p.srcRepStride}) {}
  __aicore__ Extent(bool sets, const Mask& lanes, int64_t times, const AscendC::BinaryRepeatParams& p)
      : Extent(sets, lanes, times, {p.dstBlkStride, p.dstRepStride}, {p.src0BlkStride, p.src0RepStride},
               {p.src1BlkStride, p.src1RepStride}) {}

  int64_t count = 0;
  bool repeated = false;
  bool sets_mask = true;  // Otherwise the core's mask register holds it.
  Mask mask;
  int64_t repeats = 0;
  Strides strides[3];
};

enum class Op : uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kMax,
  kMin,
  kAbs,
  kExp,
  kLn,
  kSqrt,
  kRsqrt,
  kReciprocal,
  kRelu,
  kLeakyRelu,
  kAnd,
  kOr,
  kNot,
  kShl,
  kShr,
  kShrRounded,
  kCopy,
};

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
  __builtin_memcpy(static_cast<void*>(&value), &bits, sizeof(T));
  return value;
}

// A parameter of this type takes no part in deduction, so a scalar converts to its tensor's type.
template <typename T>
struct Identity {
  using type = T;
};
template <typename T>
using ScalarOf = typename Identity<T>::type;

// The core itself.
extern thread_local int64_t block_idx;
extern thread_local int64_t block_num;
__aicore__ int64_t CoreIndex();
__aicore__ int64_t CoreCount();
__aicore__ int64_t Cycle();
__aicore__ void ResetRegisters();
__aicore__ void SetSaturation(bool saturates);
__aicore__ bool Saturation();
__aicore__ void Trap(const char* reason);
__aicore__ void Require(bool holds, const char* call, const char* otherwise);
__aicore__ void Refuse(const char* call, const char* what_the_model_lacks);

// The scalar unit.
__aicore__ uint64_t Load(const Local& at);
__aicore__ void Store(const Local& at, uint64_t bits);
__aicore__ uint64_t Load(const Global& at, int32_t bytes, bool cached = true);
__aicore__ void Store(const Global& at, int32_t bytes, uint64_t bits, bool cached = true);
__aicore__ uint64_t ConvertScalar(Lane to, Lane from, uint64_t bits, AscendC::RoundMode mode);
// Copies bytes out with no effect on any rule. Returns false if there are none.
__aicore__ bool Peek(const Local& at, void* to, int32_t bytes);
__aicore__ bool Peek(const Global& at, void* to, int32_t bytes);
struct Path {
  Path(const char* name) : text(name) {}
  template <typename String>
  Path(const String& name) : text(name.c_str()) {}
  const char* text;
};
bool Save(const Local& tensor, const char* path);
// One line, or all of the cache if `line` is null.
__aicore__ void CleanCache(const Global* line);
// For a raw pointer, through which nothing is checked.
__aicore__ void* Expose(const Local& tensor);

// The vector unit.
__aicore__ void SetMask(const Mask& mask);
__aicore__ void SetMaskMode(AscendC::MaskMode mode);
__aicore__ void SetCastScale(half scale);
__aicore__ void Map(const char* call, Op op, const Local& dst, const Local& a, Source b, const Extent& extent);
// dst += a * b, or else dst = dst * a + b.
__aicore__ void MultiplyAdd(const char* call, bool adds_to_dst, const Local& dst, const Local& a, Source b,
                            const Extent& extent);
__aicore__ void Fill(const Local& dst, uint64_t bits, const Extent& extent);
__aicore__ void Ramp(const Local& dst, uint64_t first, int64_t count);
__aicore__ void RampInRepeats(const Local& dst, uint64_t first, const Extent& extent);
__aicore__ void Test(const char* call, const Local& mask, const Local& a, Source b, AscendC::CMPMODE mode,
                     const Extent& extent);
__aicore__ void Choose(const Local& dst, const Local& mask, const Local& a, Source b, AscendC::SELMODE mode,
                       const Extent& extent);
__aicore__ void Convert(const Local& dst, const Local& src, AscendC::RoundMode mode, const Extent& extent);

// Moving lanes within the Unified Buffer.
__aicore__ void Collect(const Local& dst, const Local& src, const Local& offsets, int64_t base, const Extent& extent);
// The pattern is a tensor of bits, or the number of a built-in one. Returns how many lanes it kept.
__aicore__ uint64_t Compress(const Local& dst, const Local& src, Source pattern, bool by_count, int64_t count,
                             const AscendC::GatherMaskParams& params);
__aicore__ int64_t LanesKept();
__aicore__ void FillBlocks(const Local& dst, const Local& src, int64_t repeats, Strides strides);
// The shapes are rows and columns.
__aicore__ void Expand(const Local& dst, const Local& src, const Local* scratch, const int64_t dst_shape[2],
                       const int64_t src_shape[2]);

// What one result of a reduction covers.
enum class Span : uint8_t { kAll, kRepeat, kBlock, kPair };
__aicore__ void Reduce(const char* call, Op op, Span span, const Local& dst, const Local& src, const Local* scratch,
                       const Extent& extent, AscendC::ReduceOrder order);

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
__aicore__ void CopyToNz(const Local& dst, const Global& src, const AscendC::Nd2NzParams& layout);
__aicore__ void CopyFromNz(const Global& dst, const Local& src, const AscendC::Nz2NdParamsFull& layout);
// One side of a copy of slices. `shape` gives the extents that the slices leave at 0.
struct Slices {
  const AscendC::SliceInfo* axes;
  const uint32_t* shape;
};
__aicore__ void CopySlices(bool inward, const Local& local, Slices of_local, const Global& global, Slices of_global,
                           int64_t rank);
__aicore__ void SetPadding(uint64_t bits);
__aicore__ void FillGlobal(const char* call, const Global& dst, Lane lane, int32_t lane_bytes, uint64_t bits,
                           int64_t count);
// How later copies combine with what global memory holds: kAdd, kMax, kMin, or kCopy for not at all.
__aicore__ void SetAtomic(Op op);
__aicore__ void SetAtomicLane(Lane lane);
// The register that makes the scalar unit's stores atomic, as an AtomicDtype.
__aicore__ uint16_t& StoreAtomicType();

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {
namespace model = opconform::ops::model;
}
