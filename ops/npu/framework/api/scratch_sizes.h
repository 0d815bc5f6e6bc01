// How much scratch the high-level API needs. The vendor documents no formula, so these give the model's own small need,
// which fits wherever the vendor's does. Their parameters are the vendor's, and do not affect the answer.
#pragma once

#include "ops/npu/framework/api/contexts.h"
#include "ops/npu/model/api/tilings.h"

namespace AscendC {

using TensorShape = ge::Shape;
using TensorDataType = ge::DataType;

inline constexpr uint32_t kModelScratchBytes = 256;

// The call takes a copy of all the records.
inline uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t records,
                               uint32_t /*size*/) {
  return records * 8;
}
// It needs none, but a buffer cannot be empty.
inline uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t /*count*/,
                                 uint32_t /*size*/) {
  return 32;
}

enum class SortType { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
  bool hasSrcIndex = false;
  bool hasDstIndex = false;
};

#define OPCONFORM_SHAPE const ge::Shape&
#define OPCONFORM_PLATFORM const platform_ascendc::PlatformAscendC&
// `flag` stands for the options that some take after their results.
#define OPCONFORM_RANGE(Function, ...)                                                                               \
  inline bool Function(__VA_ARGS__, uint32_t& most, uint32_t& least, bool /*flag*/ = false, bool /*flag*/ = false) { \
    most = least = kModelScratchBytes;                                                                               \
    return true;                                                                                                     \
  }
#define OPCONFORM_SIZES(Name, ...) OPCONFORM_RANGE(Get##Name##MaxMinTmpSize, __VA_ARGS__)
#define OPCONFORM_BOUNDS(Name, ...)                                                 \
  inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { return kModelScratchBytes; } \
  inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { return kModelScratchBytes; }
// The scratch is so many copies of an operand, and so many bytes more. Callers divide by the first.
#define OPCONFORM_FACTOR(Name, ...)                                                            \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__, uint32_t& copies, uint32_t& bytes) { \
    copies = 1;                                                                                \
    bytes = 0;                                                                                 \
  }
#define OPCONFORM_FUNCTION(Name)                         \
  OPCONFORM_SIZES(Name, OPCONFORM_SHAPE, uint32_t, bool) \
  OPCONFORM_FACTOR(Name, uint32_t)
#define OPCONFORM_ON_PLATFORM(Name)                                          \
  OPCONFORM_SIZES(Name, OPCONFORM_PLATFORM, OPCONFORM_SHAPE, uint32_t, bool) \
  OPCONFORM_FACTOR(Name, OPCONFORM_PLATFORM, uint32_t)
#define OPCONFORM_REDUCTION(Name) OPCONFORM_SIZES(Name, OPCONFORM_SHAPE, ge::DataType, ReducePattern, bool, bool)
#define OPCONFORM_BOTH(Name, ...) OPCONFORM_SIZES(Name, __VA_ARGS__) OPCONFORM_BOUNDS(Name, __VA_ARGS__)

// clang-format off
OPCONFORM_FUNCTION(Acos) OPCONFORM_FUNCTION(Acosh) OPCONFORM_FUNCTION(Asin) OPCONFORM_FUNCTION(Asinh)
OPCONFORM_FUNCTION(Atan) OPCONFORM_FUNCTION(Atanh) OPCONFORM_FUNCTION(Axpy) OPCONFORM_FUNCTION(Ceil)
OPCONFORM_FUNCTION(Clamp) OPCONFORM_FUNCTION(Cos) OPCONFORM_FUNCTION(Cosh) OPCONFORM_FUNCTION(Digamma)
OPCONFORM_FUNCTION(Erf) OPCONFORM_FUNCTION(Erfc) OPCONFORM_FUNCTION(Exp) OPCONFORM_FUNCTION(Floor)
OPCONFORM_FUNCTION(Fmod) OPCONFORM_FUNCTION(Frac) OPCONFORM_FUNCTION(GeGLU) OPCONFORM_FUNCTION(Hypot)
OPCONFORM_FUNCTION(Lgamma) OPCONFORM_FUNCTION(Log) OPCONFORM_FUNCTION(Log10) OPCONFORM_FUNCTION(Log2)
OPCONFORM_FUNCTION(ReGlu) OPCONFORM_FUNCTION(ReduceXorSum) OPCONFORM_FUNCTION(Sigmoid) OPCONFORM_FUNCTION(Sign)
OPCONFORM_FUNCTION(Sin) OPCONFORM_FUNCTION(Sinh) OPCONFORM_FUNCTION(Tan) OPCONFORM_FUNCTION(Tanh)
OPCONFORM_FUNCTION(Trunc) OPCONFORM_FUNCTION(Xor) OPCONFORM_ON_PLATFORM(Fma) OPCONFORM_ON_PLATFORM(IsInf)
OPCONFORM_ON_PLATFORM(IsNan) OPCONFORM_ON_PLATFORM(Rint) OPCONFORM_ON_PLATFORM(Round) OPCONFORM_ON_PLATFORM(SinCos)
OPCONFORM_ON_PLATFORM(Where) OPCONFORM_REDUCTION(ReduceAll) OPCONFORM_REDUCTION(ReduceAny)
OPCONFORM_REDUCTION(ReduceMax) OPCONFORM_REDUCTION(ReduceMean) OPCONFORM_REDUCTION(ReduceMin)
OPCONFORM_REDUCTION(ReduceProd) OPCONFORM_REDUCTION(ReduceSum)

OPCONFORM_SIZES(Power, OPCONFORM_SHAPE, OPCONFORM_SHAPE, bool, uint32_t, bool)
OPCONFORM_FACTOR(Power, bool, bool, bool, uint32_t)
OPCONFORM_BOTH(Gelu, OPCONFORM_SHAPE, uint32_t)
OPCONFORM_SIZES(SwiGLU, OPCONFORM_SHAPE, uint32_t)
OPCONFORM_FACTOR(SwiGLU, uint32_t)
OPCONFORM_RANGE(GetSiluTmpSize, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_RANGE(GetSwishTmpSize, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_SIZES(CumSum, OPCONFORM_SHAPE, uint32_t, bool, bool)
OPCONFORM_SIZES(Sum, uint32_t, uint32_t, bool)
OPCONFORM_SIZES(Mean, uint32_t, uint32_t, uint32_t, bool)
OPCONFORM_FACTOR(Mean, uint32_t)

OPCONFORM_BOUNDS(SoftMax, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_BOUNDS(LogSoftMax, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_BOUNDS(SoftMaxGrad, OPCONFORM_SHAPE, uint32_t, bool, bool)
OPCONFORM_BOUNDS(SoftMaxFlash, OPCONFORM_SHAPE, uint32_t, bool, bool)
OPCONFORM_BOUNDS(SoftMaxFlashV2, OPCONFORM_SHAPE, uint32_t, uint32_t, bool, bool = false, bool = false)
OPCONFORM_SIZES(SoftMaxFlashV3, OPCONFORM_SHAPE, uint32_t, uint32_t)

OPCONFORM_SIZES(LayerNorm, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_SIZES(LayerNorm, OPCONFORM_SHAPE, uint32_t, bool, bool, bool)
OPCONFORM_SIZES(LayerNormGrad, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_SIZES(LayerNormGradBeta, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_SIZES(RmsNorm, OPCONFORM_SHAPE, uint32_t)
OPCONFORM_SIZES(BatchNorm, OPCONFORM_SHAPE, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_SIZES(DeepNorm, OPCONFORM_SHAPE, uint32_t, bool, bool)
OPCONFORM_SIZES(GroupNorm, OPCONFORM_SHAPE, uint32_t, bool, uint32_t)
OPCONFORM_SIZES(Normalize, OPCONFORM_SHAPE, uint32_t, uint32_t, bool, bool, bool)
OPCONFORM_SIZES(WelfordUpdate, OPCONFORM_SHAPE, uint32_t, uint32_t, bool, bool)
OPCONFORM_SIZES(WelfordFinalize, OPCONFORM_SHAPE, uint32_t, bool)

OPCONFORM_SIZES(Sort, OPCONFORM_SHAPE, ge::DataType, ge::DataType, bool, const SortConfig&)
OPCONFORM_SIZES(TopK, OPCONFORM_PLATFORM, int32_t, int32_t, bool, bool, TopKMode, bool, uint32_t)
OPCONFORM_SIZES(BroadCast, OPCONFORM_PLATFORM, OPCONFORM_SHAPE, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_SIZES(Pad, OPCONFORM_SHAPE, uint32_t)
OPCONFORM_SIZES(UnPad, OPCONFORM_PLATFORM, OPCONFORM_SHAPE, uint32_t)
OPCONFORM_SIZES(Transpose, OPCONFORM_SHAPE, uint32_t, uint32_t)
OPCONFORM_SIZES(ConfusionTranspose, OPCONFORM_SHAPE, uint32_t, uint32_t)
OPCONFORM_BOTH(DropOut, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_BOTH(Select, OPCONFORM_SHAPE, OPCONFORM_SHAPE, uint32_t, OPCONFORM_SHAPE, uint32_t, bool)
OPCONFORM_BOTH(SelectWithBytesMask, OPCONFORM_SHAPE, OPCONFORM_SHAPE, uint32_t, OPCONFORM_SHAPE, uint32_t, bool)

OPCONFORM_SIZES(AscendQuant, OPCONFORM_SHAPE, uint32_t)
OPCONFORM_SIZES(AscendDequant, OPCONFORM_SHAPE, uint32_t)
OPCONFORM_FACTOR(AscendDequant, OPCONFORM_SHAPE)
OPCONFORM_BOTH(AscendAntiQuant, OPCONFORM_SHAPE, OPCONFORM_SHAPE, bool, ge::DataType, ge::DataType)
OPCONFORM_FACTOR(AscendAntiQuant, OPCONFORM_SHAPE, OPCONFORM_SHAPE, bool, ge::DataType, ge::DataType)

#undef OPCONFORM_SHAPE
#undef OPCONFORM_PLATFORM
#undef OPCONFORM_RANGE
#undef OPCONFORM_SIZES
#undef OPCONFORM_BOUNDS
#undef OPCONFORM_FACTOR
#undef OPCONFORM_FUNCTION
#undef OPCONFORM_ON_PLATFORM
#undef OPCONFORM_REDUCTION
#undef OPCONFORM_BOTH

inline void GetAscendQuantTmpBufferFactorSize(uint32_t& copies, uint32_t& bytes) {
  GetMeanTmpBufferFactorSize(0, copies, bytes);
}
inline void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
inline void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
// clang-format on

}  // namespace AscendC
