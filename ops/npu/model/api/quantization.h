// Ascend C's quantisation.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/library_forms.h"

namespace AscendC {

struct AscendQuantConfig {
  uint32_t calcCount = 0;
  uint32_t offsetCount = 0;
  uint32_t scaleCount = 0;
  uint32_t workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG;

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
  uint32_t m;
  uint32_t n;
  uint32_t calCount;
};

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

}  // namespace AscendC

#pragma GCC visibility push(default)
namespace opconform::ops::model {

// In these two a scalar source is a float.
__aicore__ void Quantise(const Local& dst, const Local& src, Source scale, Source offset, const Local& scratch,
                         int64_t channels, int64_t count);
__aicore__ void Dequantise(const Local& dst, const Local& src, Source scale, const Local& scratch,
                           AscendC::DequantParams shape, bool folds_single_row);
// The source is [K, N], or else transposed. Each group of its K shares N scales and offsets.
__aicore__ void Antiquantise(const Local& dst, const Local& src, Source offset, Source scale, const Local& scratch,
                             int64_t count, int64_t k, int64_t groups, bool is_transposed);

// From the argument, or else from a tensor's own shape.
template <bool kTransposed, typename Offset, typename Scale>
__aicore__ inline int64_t GroupsIn(const Offset& offset, const Scale& scale, const AscendC::AntiQuantShapeInfo& shape) {
  int64_t groups = kTransposed ? shape.offsetWidth : shape.offsetHeight;
  if (groups == 0) groups = kTransposed ? shape.scaleWidth : shape.scaleHeight;
  if constexpr (std::is_convertible_v<Offset, Local>) {
    if (groups == 0) groups = offset.GetShapeInfo().shape[kTransposed];
  }
  if constexpr (std::is_convertible_v<Scale, Local>) {
    if (groups == 0) groups = scale.GetShapeInfo().shape[kTransposed];
  }
  return groups;
}

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
// Counts in the configuration replace the arguments.
#define OPCONFORM_QUANT(parameters, channels, count)                                                                  \
  OPCONFORM_SCRATCH_FORMS(                                                                                            \
      (typename T, bool kReserved = false, const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG), AscendQuant, \
      (const LocalTensor<int8_t>& dst, const LocalTensor<T>& src), parameters,                                        \
      (model::Quantise(dst, src, model::SourceOf<float>(scale), model::SourceOf<float>(offset), scratch,              \
                       kConfig.scaleCount != 0 ? kConfig.scaleCount : channels,                                       \
                       kConfig.calcCount != 0 ? kConfig.calcCount : count)))
OPCONFORM_QUANT((float scale, float offset, uint32_t count), 0, count)
OPCONFORM_QUANT((float scale, float offset), 0, src.GetSize())
OPCONFORM_QUANT((const LocalTensor<T>& scale, model::ScalarOf<T> offset, uint32_t channels, uint32_t count), channels,
                count)
OPCONFORM_QUANT((const LocalTensor<T>& scale, model::ScalarOf<T> offset), scale.GetSize(), src.GetSize())
OPCONFORM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset, uint32_t channels, uint32_t offsets,
                 uint32_t count),
                (offsets == channels ? channels : 0), count)
OPCONFORM_QUANT((const LocalTensor<T>& scale, const LocalTensor<T>& offset), scale.GetSize(), src.GetSize())
#undef OPCONFORM_QUANT

#define OPCONFORM_DEQUANT(Scale, parameter, ...)                                                                       \
  OPCONFORM_SCRATCH_FORMS((typename T, typename S, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW),          \
                          AscendDequant,                                                                               \
                          (const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const Scale& scale), parameter, \
                          (model::Dequantise(dst, src, model::SourceOf<float>(scale), scratch, __VA_ARGS__,            \
                                             kMode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW)))
OPCONFORM_DEQUANT(LocalTensor<S>, (DequantParams shape), shape)
OPCONFORM_DEQUANT(S, (DequantParams shape), shape)
OPCONFORM_DEQUANT(LocalTensor<S>, (uint32_t count = 0), {1, src.GetSize(), count != 0 ? count : scale.GetSize()})
#undef OPCONFORM_DEQUANT

#define OPCONFORM_ANTIQUANT(operands, offset)                                                            \
  OPCONFORM_SCRATCH_FORMS(                                                                               \
      (typename In, typename Out, bool kTransposed), AscendAntiQuant,                                    \
      (const LocalTensor<Out>& dst, const LocalTensor<In>& src, OPCONFORM_LIST operands),                \
      (uint32_t k, const AntiQuantShapeInfo& shape = {}),                                                \
      (model::Antiquantise(dst, src, model::SourceOf<Out>(offset), model::SourceOf<Out>(scale), scratch, \
                           src.GetSize(), k, model::GroupsIn<kTransposed>(offset, scale, shape), kTransposed)))
OPCONFORM_ANTIQUANT((const LocalTensor<Out>& offset, const LocalTensor<Out>& scale), offset)
OPCONFORM_ANTIQUANT((model::ScalarOf<Out> offset, model::ScalarOf<Out> scale), offset)
OPCONFORM_ANTIQUANT((const LocalTensor<Out>& scale), 0.0F)
OPCONFORM_ANTIQUANT((model::ScalarOf<Out> scale), 0.0F)
#undef OPCONFORM_ANTIQUANT
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
