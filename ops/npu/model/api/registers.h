// The registers that hold a vector instruction's result: a comparison's bits, a sum, and an extreme.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/forms.h"

#pragma GCC visibility push(default)
namespace opconform::ops::model {

__aicore__ void TestIntoRegister(const Local& a, const Local& b, AscendC::CMPMODE mode, const Extent& extent);
__aicore__ void LoadComparison(const Local& src);
__aicore__ void StoreComparison(const Local& dst);
// The register holds the mask, the scalar or the mask's address, as the mode says. `other` is then the second source,
// the mask, or the second source.
__aicore__ void ChooseByRegister(const Local& dst, const Local& a, const Local& other, AscendC::SELMODE mode,
                                 Extent extent);
__aicore__ uint64_t LastSum();
// The index is in the upper half.
__aicore__ uint64_t LastExtreme();

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

template <typename T, bool kSetsMask = true>
__aicore__ inline void Compare(const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, const model::Mask& lanes,
                               const BinaryRepeatParams& strides, model::Here = model::Mark()) {
  model::TestIntoRegister(a, b, mode, {kSetsMask, lanes, 1, strides});
}
template <typename T>
__aicore__ inline void SetCmpMask(const LocalTensor<T>& src, model::Here = model::Mark()) {
  model::LoadComparison(src);
}
template <typename T>
__aicore__ inline void GetCmpMask(const LocalTensor<T>& dst, model::Here = model::Mark()) {
  model::StoreComparison(dst);
}
template <typename T, SELMODE kMode>
__aicore__ inline void Select(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
                              int64_t repeats, const BinaryRepeatParams& strides, model::Here = model::Mark()) {
  static_assert(kMode != SELMODE::VSEL_TENSOR_SCALAR_MODE, "this form of Select takes two tensors");
  model::ChooseByRegister(dst, a, b, kMode, {false, {}, repeats, strides});
}
template <typename T, typename U>
__aicore__ inline void Select(const LocalTensor<T>& dst, const LocalTensor<U>& mask, const LocalTensor<T>& a,
                              int64_t repeats, const BinaryRepeatParams& strides, model::Here = model::Mark()) {
  model::ChooseByRegister(dst, a, mask, SELMODE::VSEL_TENSOR_SCALAR_MODE, {false, {}, repeats, strides});
}

template <typename T>
__aicore__ inline T GetReduceRepeatSumSpr(model::Here = model::Mark()) {
  return model::FromBits<T>(model::LastSum());
}
template <typename T>
__aicore__ inline void GetReduceRepeatMaxMinSpr(T& value, T& index, model::Here = model::Mark()) {
  const uint64_t bits = model::LastExtreme();
  value = model::FromBits<T>(bits);
  index = model::FromBits<T>(bits >> 32);
}

// The same, by their names before CANN 9.
template <typename T = int64_t>
__aicore__ inline T GetAccVal(model::Here here = model::Mark()) {
  return GetReduceRepeatSumSpr<T>(here);
}
template <typename T>
__aicore__ inline void GetReduceMaxMinCount(T& value, T& index, model::Here here = model::Mark()) {
  GetReduceRepeatMaxMinSpr(value, index, here);
}
template <typename T = uint32_t>
__aicore__ inline void GetReduceMaxMinCount(T& value, model::Here = model::Mark()) {
  value = model::FromBits<T>(model::LastExtreme());
}

}  // namespace AscendC
