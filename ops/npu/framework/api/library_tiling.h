// The host's tiling functions for the high-level API. The model splits no work, so each only records the extents.
// The parameters without a name are sizes of scratch and of elements, and options, which then do not matter.
#pragma once

#include "ops/npu/framework/api/scratch_sizes.h"

namespace opconform::ops::framework {

// 1 if the shape has no such axis.
inline uint32_t ExtentOf(const ge::Shape& shape, size_t axis) {
  return axis < shape.GetDims().size() ? shape.GetDims()[axis] : 1;
}

inline SoftMaxTiling SoftmaxTilingOf(const ge::Shape& shape, uint32_t statistic_size) {
  uint32_t rows = 1;
  size_t last = 0;
  while (last + 1 < shape.GetDims().size()) rows *= ExtentOf(shape, last++);
  return model::SoftmaxTilingFor(rows, ExtentOf(shape, last), statistic_size);
}

// The shape starts with B, S and the padded H. `unpadded` is either that shape with the true H after these, or the
// true shape.
template <typename Tiling>
bool SetLayerExtents(Tiling& tiling, const ge::Shape& shape, const ge::Shape& unpadded) {
  tiling = {};
  tiling.bLength = ExtentOf(shape, 0);
  tiling.sLength = ExtentOf(shape, 1);
  tiling.hLength = ExtentOf(shape, 2);
  tiling.originalHLength = ExtentOf(unpadded, unpadded.GetDims().size() - 1);
  return shape.GetDims().size() >= 3;
}

}  // namespace opconform::ops::framework

namespace AscendC {
namespace framework = opconform::ops::framework;

inline void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t, SoftMaxTiling& tiling) {
  tiling = framework::SoftmaxTilingOf(shape, size);
}
inline void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t, LogSoftMaxTiling& tiling) {
  tiling = framework::SoftmaxTilingOf(shape, size);
}
inline void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t, SoftMaxTiling& tiling,
                                  bool = false) {
  tiling = framework::SoftmaxTilingOf(shape, size);
}
inline void SoftMaxFlashTilingFunc(const ge::Shape& shape, uint32_t size, uint32_t, SoftMaxTiling& tiling,
                                   bool = false) {
  tiling = framework::SoftmaxTilingOf(shape, size);
}
inline void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t, uint32_t statistic_size, uint32_t,
                                     SoftMaxTiling& tiling, bool, bool = false, bool = false) {
  tiling = framework::SoftmaxTilingOf(shape, statistic_size);
}
inline void SoftMaxFlashV3TilingFunc(const ge::Shape& shape, uint32_t, uint32_t statistic_size, uint32_t,
                                     SoftMaxTiling& tiling, bool, bool = false) {
  tiling = framework::SoftmaxTilingOf(shape, statistic_size);
}
inline bool IsBasicBlockInSoftMax(const SoftMaxTiling& tiling, uint32_t size = 2) {
  return tiling.srcM % 8 == 0 && tiling.srcK % 64 == 0 && tiling.srcK * size >= 256 && tiling.srcK < 2048;
}

inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, LayerNormTiling& tiling) {
  framework::SetLayerExtents(tiling, shape, shape);
}
inline void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, LayerNormTiling& tiling) {
  framework::SetLayerExtents(tiling, shape, shape);
}
inline void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, bool,
                                     LayerNormSeparateTiling& tiling) {
  tiling = {};
  tiling.aLength = framework::ExtentOf(shape, 0);
  tiling.rLength = framework::ExtentOf(shape, 1);
}
inline void GetLayerNormGradNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool,
                                         LayerNormGradTiling& tiling) {
  framework::SetLayerExtents(tiling, shape, shape);
}
inline void GetLayerNormGradBetaNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool,
                                             LayerNormGradBetaTiling& tiling) {
  framework::SetLayerExtents(tiling, shape, shape);
}
inline bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& unpadded, uint32_t, uint32_t,
                                 RmsNormTiling& tiling, bool = false) {
  return framework::SetLayerExtents(tiling, shape, unpadded);
}
inline bool GetDeepNormTilingInfo(const ge::Shape& shape, const ge::Shape& unpadded, uint32_t, uint32_t, bool, bool,
                                  DeepNormTiling& tiling) {
  return framework::SetLayerExtents(tiling, shape, unpadded);
}
inline bool GetBatchNormNDTilingInfo(const ge::Shape& shape, const ge::Shape& unpadded, uint32_t, uint32_t, bool,
                                     BatchNormTiling& tiling, bool = false) {
  tiling = {};
  tiling.originalBLength = framework::ExtentOf(unpadded, 0);
  tiling.meanVarSize = framework::ExtentOf(shape, 1) * framework::ExtentOf(shape, 2);
  return shape.GetDims().size() == 3;
}
inline void GetGroupNormNDTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, bool, uint32_t groups,
                                     GroupNormTiling& tiling) {
  tiling = {};
  tiling.n = framework::ExtentOf(shape, 0);
  tiling.c = framework::ExtentOf(shape, 1);
  tiling.hw = framework::ExtentOf(shape, 2) * framework::ExtentOf(shape, 3);
  tiling.g = groups;
  tiling.d = groups == 0 ? 0 : tiling.c / groups;
}

inline void PadTilingFunc(const ge::Shape& shape, const ge::Shape& unpadded, uint32_t, uint32_t, PadTiling& tiling) {
  tiling = {};
  tiling.srcHeight = framework::ExtentOf(shape, 0);
  tiling.srcWidth = framework::ExtentOf(shape, 1);
  tiling.srcOriWidth = framework::ExtentOf(unpadded, 1);
}
inline void UnPadTilingFunc(const ge::Shape& shape, uint32_t, uint32_t, UnPadTiling& tiling) {
  tiling = {};
  tiling.srcHeight = framework::ExtentOf(shape, 0);
  tiling.srcWidth = framework::ExtentOf(shape, 1);
}
inline void GetConfusionTransposeOnlyTilingInfo(const ge::Shape& shape, uint32_t, uint32_t,
                                                ConfusionTransposeTiling& tiling) {
  tiling = {};
  tiling.param0 = framework::ExtentOf(shape, 0);
  tiling.param1 = framework::ExtentOf(shape, 1);
  tiling.param2 = framework::ExtentOf(shape, 2);
  tiling.param3 = framework::ExtentOf(shape, 3);
}
inline void GetTransposeTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, uint32_t,
                                   ConfusionTransposeTiling& tiling) {
  GetConfusionTransposeOnlyTilingInfo(shape, 0, 0, tiling);
}
inline void GetConfusionTransposeTilingInfo(const ge::Shape& shape, uint32_t, uint32_t, uint32_t,
                                            ConfusionTransposeTiling& tiling) {
  GetConfusionTransposeOnlyTilingInfo(shape, 0, 0, tiling);
}
inline bool TopKTilingFunc(const platform_ascendc::PlatformAscendC&, int32_t inner, int32_t, int32_t k, uint32_t, bool,
                           TopKMode, bool, TopkTiling& tiling) {
  tiling = {};
  return inner % 32 == 0 && k > 0 && k <= inner;
}

}  // namespace AscendC
