// Ascend C's high-level calls that pad, permute or filter a matrix.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/library_forms.h"
#include "ops/npu/model/api/tilings.h"
#include "ops/npu/model/api/transposes.h"

namespace AscendC {

struct PadParams {
  constexpr PadParams(uint16_t left = 0, uint16_t right = 0, int32_t value = 0)
      : leftPad(left), rightPad(right), padValue(value) {}

  uint16_t leftPad;
  uint16_t rightPad;
  int32_t padValue;
};

struct UnPadParams {
  constexpr UnPadParams(uint16_t left = 0, uint16_t right = 0) : leftPad(left), rightPad(right) {}

  uint16_t leftPad;  // It has no effect on a device either.
  uint16_t rightPad;
};

struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};
using SelectWithBytesMaskShapeInfo = DropOutShapeInfo;

}  // namespace AscendC

#pragma GCC visibility push(default)
namespace opconform::ops::model {

__aicore__ void PadRows(const Local& dst, const Local& src, const Local& scratch, int64_t left, int64_t right,
                        uint64_t bits, const PadTiling& tiling);
__aicore__ void UnpadRows(const Local& dst, const Local& src, const Local& scratch, int64_t right,
                          const UnPadTiling& tiling);
__aicore__ void PermuteAxes(const Local& dst, const Local& src, const Local& scratch, AscendC::TransposeType type,
                            const ConfusionTransposeTiling& tiling);
__aicore__ void ChooseByBytes(const Local& dst, Source if_zero, Source otherwise, const Local& mask,
                              const Local& scratch, const AscendC::DropOutShapeInfo& shape, bool reuses_mask);
__aicore__ void DropElements(const Local& dst, const Local& src, const Local& mask, const Local& scratch, float keep,
                             const AscendC::DropOutShapeInfo& shape, uint32_t mode);

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

OPCONFORM_SCRATCH_FORMS((typename T), Pad, (const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& pad),
                        (const PadTiling& tiling),
                        (model::PadRows(dst, src, scratch, pad.leftPad, pad.rightPad,
                                        model::BitsOf(static_cast<T>(pad.padValue)), tiling)))
OPCONFORM_SCRATCH_FORMS((typename T), UnPad,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& pad),
                        (const UnPadTiling& tiling), (model::UnpadRows(dst, src, scratch, pad.rightPad, tiling)))

OPCONFORM_SCRATCH_FORMS((typename T), Transpose, (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                        (TransposeType type, const ConfusionTransposeTiling& tiling),
                        (model::PermuteAxes(dst, src, scratch, type, tiling)))
OPCONFORM_SCRATCH_FORMS((typename T), ConfusionTranspose, (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                        (TransposeType type, const ConfusionTransposeTiling& tiling),
                        (model::PermuteAxes(dst, src, scratch, type, tiling)))

// One source is a tensor and the other a scalar.
#define OPCONFORM_SELECT(Name)                                                                                  \
  template <typename T, typename U, bool kReusesMask = true, typename IfZero, typename Otherwise>               \
  __aicore__ inline void Name(const LocalTensor<T>& dst, const IfZero& if_zero, const Otherwise& otherwise,     \
                              const LocalTensor<U>& mask, const LocalTensor<uint8_t>& scratch,                  \
                              const SelectWithBytesMaskShapeInfo& shape, model::Here = model::Mark()) {         \
    model::ChooseByBytes(dst, model::SourceOf<T>(if_zero), model::SourceOf<T>(otherwise), mask, scratch, shape, \
                         kReusesMask);                                                                          \
  }
OPCONFORM_SELECT(Select)
OPCONFORM_SELECT(SelectWithBytesMask)
#undef OPCONFORM_SELECT

OPCONFORM_SCRATCH_FORMS((typename T, bool kInitialisesBitMode = false, uint32_t kMode = 0), DropOut,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& mask),
                        (float keep, const DropOutShapeInfo& shape),
                        (model::DropElements(dst, src, mask, scratch, keep, shape, kMode)))

}  // namespace AscendC
