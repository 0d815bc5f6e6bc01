// Ascend C's reductions: of a whole tensor, of each repeat, and of each block.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/forms.h"

namespace AscendC {

#define OPCONFORM_REDUCTIONS(Kind, op, usual_order)                                                                  \
  OPCONFORM_ADDRESSABLE(Reduce##Kind)                                                                                \
  OPCONFORM_ADDRESSABLE(WholeReduce##Kind)                                                                           \
  OPCONFORM_ADDRESSABLE(BlockReduce##Kind)                                                                           \
  template <typename T, bool kSetsMask = true>                                                                       \
  __aicore__ inline void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src,                          \
                                      const LocalTensor<T>& scratch, int32_t count, bool with_index = false,         \
                                      model::Here = model::Mark()) {                                                 \
    model::Reduce("Reduce" #Kind, model::Op::op, model::Span::kAll, dst.range(), src.range(), &scratch.range(),      \
                  {count, kSetsMask}, with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE);  \
  }                                                                                                                  \
  template <typename T>                                                                                              \
  __aicore__ inline void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src,                          \
                                      const LocalTensor<T>& scratch, const model::Mask& lanes, int32_t repeats,      \
                                      int32_t repeat_stride, bool with_index = false, model::Here = model::Mark()) { \
    model::Reduce("Reduce" #Kind, model::Op::op, model::Span::kAll, dst.range(), src.range(), &scratch.range(),      \
                  {true, lanes, repeats, {}, {1, repeat_stride}},                                                    \
                  with_index ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE);                      \
  }                                                                                                                  \
  template <typename T, bool kSetsMask = true>                                                                       \
  __aicore__ inline void WholeReduce##Kind(                                                                          \
      const LocalTensor<T>& dst, const LocalTensor<T>& src, const model::Mask& lanes, int32_t repeats,               \
      int32_t dst_stride, int32_t block_stride, int32_t repeat_stride, ReduceOrder order = ReduceOrder::usual_order, \
      model::Here = model::Mark()) {                                                                                 \
    model::Reduce("WholeReduce" #Kind, model::Op::op, model::Span::kRepeat, dst.range(), src.range(), nullptr,       \
                  {kSetsMask, lanes, repeats, {1, dst_stride}, {block_stride, repeat_stride}}, order);               \
  }                                                                                                                  \
  template <typename T, bool kSetsMask = true>                                                                       \
  __aicore__ inline void BlockReduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,    \
                                           const model::Mask& lanes, int32_t dst_stride, int32_t block_stride,       \
                                           int32_t repeat_stride, model::Here = model::Mark()) {                     \
    model::Reduce("BlockReduce" #Kind, model::Op::op, model::Span::kBlock, dst.range(), src.range(), nullptr,        \
                  {kSetsMask, lanes, repeats, {1, dst_stride}, {block_stride, repeat_stride}},                       \
                  ReduceOrder::ORDER_ONLY_VALUE);                                                                    \
  }

OPCONFORM_REDUCTIONS(Sum, kAdd, ORDER_ONLY_VALUE)
OPCONFORM_REDUCTIONS(Max, kMax, ORDER_VALUE_INDEX)
OPCONFORM_REDUCTIONS(Min, kMin, ORDER_VALUE_INDEX)

#undef OPCONFORM_REDUCTIONS

template <typename T, bool kSetsMask = true>
__aicore__ inline void PairReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,
                                     const model::Mask& lanes, int32_t dst_stride, int32_t block_stride,
                                     int32_t repeat_stride, model::Here = model::Mark()) {
  model::Reduce("PairReduceSum", model::Op::kAdd, model::Span::kPair, dst, src, nullptr,
                {kSetsMask, lanes, repeats, {1, dst_stride}, {block_stride, repeat_stride}}, {});
}
template <typename T, bool kSetsMask = true>
__aicore__ inline void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats,
                                       const model::Mask& lanes, int32_t /*unused*/, int32_t block_stride,
                                       int32_t dst_stride, int32_t repeat_stride, model::Here = model::Mark()) {
  model::Reduce("RepeatReduceSum", model::Op::kAdd, model::Span::kRepeat, dst, src, nullptr,
                {kSetsMask, lanes, repeats, {1, dst_stride}, {block_stride, repeat_stride}}, {});
}

// The same, by their names since CANN 9.
enum class ReduceType { SUM, MAX, MIN };

#define OPCONFORM_REDUCTION(Name, span, order, ...)                                                                \
  template <ReduceType kType, typename T, typename U = T, bool kSetsMask = true>                                   \
  __aicore__ inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const model::Mask& lanes,      \
                              int32_t repeats, int32_t dst_stride, int32_t block_stride, int32_t repeat_stride,    \
                              __VA_ARGS__) {                                                                       \
    static_assert(kType == ReduceType::SUM || model::Span::span != model::Span::kPair, "pairs can only be added"); \
    constexpr model::Op kOps[] = {model::Op::kAdd, model::Op::kMax, model::Op::kMin};                              \
    model::Reduce(#Name, kOps[static_cast<int>(kType)], model::Span::span, dst, src, nullptr,                      \
                  {kSetsMask, lanes, repeats, {1, dst_stride}, {block_stride, repeat_stride}}, order);             \
  }
OPCONFORM_REDUCTION(ReduceRepeat, kRepeat, order, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,
                    model::Here = model::Mark())
OPCONFORM_REDUCTION(ReduceDataBlock, kBlock, ReduceOrder::ORDER_ONLY_VALUE, model::Here = model::Mark())
OPCONFORM_REDUCTION(ReducePairElem, kPair, ReduceOrder::ORDER_ONLY_VALUE, model::Here = model::Mark())
#undef OPCONFORM_REDUCTION

}  // namespace AscendC
