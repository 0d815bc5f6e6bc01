// Ascend C's transposes, and its gather of whole blocks.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/forms.h"

namespace AscendC {

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_NZ2ND_0213,
  TRANSPOSE_NZ2NZ_0213,
  TRANSPOSE_NZ2NZ_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITH_N,
  TRANSPOSE_NZ2ND_012_WITHOUT_N,
  TRANSPOSE_NZ2NZ_012_WITHOUT_N,
  TRANSPOSE_ND2ND_ONLY,
  TRANSPOSE_ND_UB_GM,
  TRANSPOSE_GRAD_ND_UB_GM,
  TRANSPOSE_ND2ND_B16,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
};

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool dst_high, bool src_high, uint8_t repeats, uint16_t dst_stride,
                                 uint16_t src_stride)
      : dstHighHalf(dst_high),
        srcHighHalf(src_high),
        repeatTimes(repeats),
        dstRepStride(dst_stride),
        srcRepStride(src_stride) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

struct TransposeParamsExt {
  TransposeParamsExt() = default;
  constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

struct GatherRepeatParams {
  GatherRepeatParams() = default;
  constexpr GatherRepeatParams(uint8_t block, uint8_t repeat) : dstRepStride(repeat), dstBlkStride(block) {}

  uint16_t dstRepStride = 8;
  uint8_t dstBlkStride = 1;
};

}  // namespace AscendC

#pragma GCC visibility push(default)
namespace opconform::ops::model {

// These take lists of 16 blocks: as tensors, as addresses, or as tensors that hold addresses.
__aicore__ void TransposeBlocks(const char* call, const Local* dst, const Local* src,
                                const AscendC::TransDataTo5HDParams& params);
__aicore__ void TransposeAddressed(const Local& type, const uint64_t* dst, const uint64_t* src,
                                   const AscendC::TransDataTo5HDParams& params);
__aicore__ void TransposeListed(const Local& type, const Local& dst, const Local& src,
                                const AscendC::TransDataTo5HDParams& params);
__aicore__ void TransposeSquare(const Local& dst, const Local& src);
__aicore__ void TransposeImages(const Local& dst, const Local& src, const Local& scratch,
                                const AscendC::TransposeParamsExt& params);
__aicore__ void CollectBlocks(const Local& dst, const Local& src, const Local& offsets, int64_t repeats,
                              Strides strides);

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

template <typename T>
__aicore__ inline void TransDataTo5HD(const LocalTensor<T> (&dst)[NCHW_CONV_ADDR_LIST_SIZE],
                                      const LocalTensor<T> (&src)[NCHW_CONV_ADDR_LIST_SIZE],
                                      const TransDataTo5HDParams& params, model::Here = model::Mark()) {
  model::Local to[NCHW_CONV_ADDR_LIST_SIZE];
  model::Local from[NCHW_CONV_ADDR_LIST_SIZE];
  for (int32_t i = 0; i < NCHW_CONV_ADDR_LIST_SIZE; ++i) {
    to[i] = dst[i];
    from[i] = src[i];
  }
  model::TransposeBlocks("TransDataTo5HD", to, from, params);
}
template <typename T>
__aicore__ inline void TransDataTo5HD(const uint64_t* dst, const uint64_t* src, const TransDataTo5HDParams& params,
                                      model::Here = model::Mark()) {
  model::TransposeAddressed(LocalTensor<T>(model::Local()), dst, src, params);
}
template <typename T>
__aicore__ inline void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                                      const TransDataTo5HDParams& params, model::Here = model::Mark()) {
  model::TransposeListed(LocalTensor<T>(model::Local()), dst, src, params);
}

// The library's own helper, which kernels call too.
template <typename T>
__aicore__ inline void TransDataTo5HDImpl(T* const* dst, T* const* src, const TransDataTo5HDParams& params,
                                          model::Here here = model::Mark()) {
  uint64_t lists[2][NCHW_CONV_ADDR_LIST_SIZE];
  __builtin_memcpy(lists[0], static_cast<const void*>(dst), sizeof lists[0]);
  __builtin_memcpy(lists[1], static_cast<const void*>(src), sizeof lists[1]);
  TransDataTo5HD<T>(lists[0], lists[1], params, here);
}

template <typename T>
__aicore__ inline void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, model::Here = model::Mark()) {
  model::TransposeSquare(dst, src);
}
template <typename T>
__aicore__ inline void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                 const LocalTensor<uint8_t>& scratch, const TransposeParamsExt& params,
                                 model::Here = model::Mark()) {
  model::TransposeImages(dst, src, scratch, params);
}

template <typename T>
__aicore__ inline void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                               const LocalTensor<uint32_t>& offsets, uint8_t repeats, const GatherRepeatParams& strides,
                               model::Here = model::Mark()) {
  model::CollectBlocks(dst, src, offsets, repeats, {strides.dstBlkStride, strides.dstRepStride});
}

}  // namespace AscendC
