// Ascend C's instructions that fuse arithmetic with a Relu or a cast.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/forms.h"

namespace AscendC {

inline constexpr int32_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
  VdeqInfo() = default;
  __aicore__ VdeqInfo(const float* scales, const int16_t* offsets, const bool* are_signed) {
    for (int32_t i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
      vdeqScale[i] = scales[i];
      vdeqOffset[i] = offsets[i];
      vdeqSignMode[i] = are_signed[i];
    }
  }

  float vdeqScale[VDEQ_TENSOR_SIZE] = {};
  int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
  bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

#pragma GCC visibility push(default)
namespace opconform::ops::model {

// `call` is the vendor's name, which says what it computes.
__aicore__ void Fuse(const char* call, const Local& dst, const Local& a, const Local& b, const Extent& extent);
// Each block of int16_t becomes one half of a block of bytes.
__aicore__ void Requantise(const Local& dst, const Local& src, const Extent& extent, bool by_table, bool upper_half);
__aicore__ void SetRequantiser(float scale, int16_t offset, bool is_signed);
__aicore__ void SetRequantisers(const Local& table, const AscendC::VdeqInfo& info);
__aicore__ void Interpolate(const Local& dst, const Local& src, const Local& offsets, const Local& weights,
                            const Local& scratch, const Extent& extent, int64_t terms, bool weight_per_block);

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
#define OPCONFORM_FUSED(Name, types, Source)                                                               \
  OPCONFORM_ADDRESSABLE(Name)                                                                              \
  OPCONFORM_FORMS(types, Name,                                                                             \
                  (const LocalTensor<T>& dst, const LocalTensor<Source>& a, const LocalTensor<Source>& b), \
                  BinaryRepeatParams, model::Fuse(#Name, dst, a, b, extent))
OPCONFORM_FUSED(AddRelu, (typename T), T)
OPCONFORM_FUSED(SubRelu, (typename T), T)
OPCONFORM_FUSED(MulAddRelu, (typename T), T)
OPCONFORM_FUSED(FusedMulAddRelu, (typename T), T)
OPCONFORM_FUSED(AddReluCast, (typename T, typename U), U)
OPCONFORM_FUSED(SubReluCast, (typename T, typename U), U)
OPCONFORM_FUSED(MulCast, (typename T, typename U), U)
OPCONFORM_FUSED(AddDeqRelu, (typename T, typename U), U)
#undef OPCONFORM_FUSED

template <bool kSetsMask>
__aicore__ inline void AddDeqRelu(const LocalTensor<half>& dst, const LocalTensor<int32_t>& a,
                                  const LocalTensor<int32_t>& b, const model::Mask& lanes, int64_t repeats,
                                  const BinaryRepeatParams& strides, model::Here = model::Mark()) {
  model::Fuse("AddDeqRelu", dst, a, b, {kSetsMask, lanes, repeats, strides});
}

#define OPCONFORM_DEQUANT(Name)                                                                                 \
  template <typename T, typename U, bool kByTable = true, bool kUpperHalf = true>                               \
  __aicore__ inline void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, uint32_t count,             \
                              model::Here = model::Mark()) {                                                    \
    model::Requantise(dst, src, count, kByTable, kUpperHalf);                                                   \
  }                                                                                                             \
  template <typename T, typename U, bool kSetsMask = true, bool kByTable = true, bool kUpperHalf = true>        \
  __aicore__ inline void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, const model::Mask& lanes,   \
                              int64_t repeats, const UnaryRepeatParams& strides, model::Here = model::Mark()) { \
    model::Requantise(dst, src, {kSetsMask, lanes, repeats, strides}, kByTable, kUpperHalf);                    \
  }
OPCONFORM_DEQUANT(CastDequant)
OPCONFORM_DEQUANT(CastDeq)
#undef OPCONFORM_DEQUANT
// NOLINTEND(bugprone-macro-parentheses)

__aicore__ inline void SetDeqScale(float scale, int16_t offset, bool is_signed) {
  model::SetRequantiser(scale, offset, is_signed);
}
template <typename T>
__aicore__ inline void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info, model::Here = model::Mark()) {
  model::SetRequantisers(table, info);
}

template <typename T>
__aicore__ inline void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                             const LocalTensor<uint32_t>& offsets, const LocalTensor<T>& weights,
                                             const model::Mask& lanes, uint8_t terms, bool weight_per_block,
                                             uint16_t block_stride, uint16_t row_offset, uint8_t rows,
                                             const LocalTensor<uint8_t>& scratch, model::Here = model::Mark()) {
  model::Require(row_offset >= 128 && row_offset % 16 == 0, "BilinearInterpolation",
                 "vROffset must be whole blocks, and 128 or more");
  model::Interpolate(dst, src, offsets, weights, scratch, {true, lanes, rows, {block_stride, row_offset / 16}, {}},
                     terms, weight_per_block);
}

}  // namespace AscendC
