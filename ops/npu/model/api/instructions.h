// Ascend C's vector and copy calls, in the forms that take an element count.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/machine.h"
#include "ops/npu/model/api/tensors.h"
#include "ops/npu/model/api/types.h"

namespace AscendC {

#define OPCONFORM_UNARY(Name, op)                                                                         \
  template <typename T>                                                                                   \
  __aicore__ inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const int32_t& count) { \
    model::Map(#Name, model::Op::op, dst.range(), a.range(), {}, count);                                  \
  }
#define OPCONFORM_BINARY(Name, op)                                                                         \
  template <typename T>                                                                                    \
  __aicore__ inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, \
                              const int32_t& count) {                                                      \
    model::Map(#Name, model::Op::op, dst.range(), a.range(), {&b.range()}, count);                         \
  }
#define OPCONFORM_WITH_SCALAR(Name, op)                                                                               \
  template <typename T>                                                                                               \
  __aicore__ inline void Name(const LocalTensor<T>& dst, const LocalTensor<T>& a, const T& b, const int32_t& count) { \
    model::Map(#Name, model::Op::op, dst.range(), a.range(), {nullptr, model::BitsOf(b)}, count);                     \
  }

OPCONFORM_UNARY(Abs, kAbs)
OPCONFORM_UNARY(Exp, kExp)
OPCONFORM_UNARY(Ln, kLn)
OPCONFORM_UNARY(Sqrt, kSqrt)
OPCONFORM_UNARY(Not, kNot)
OPCONFORM_BINARY(Add, kAdd)
OPCONFORM_BINARY(Sub, kSub)
OPCONFORM_BINARY(Mul, kMul)
OPCONFORM_BINARY(Div, kDiv)
OPCONFORM_BINARY(Max, kMax)
OPCONFORM_BINARY(Min, kMin)
OPCONFORM_BINARY(And, kAnd)
OPCONFORM_BINARY(Or, kOr)
OPCONFORM_WITH_SCALAR(Adds, kAdd)
OPCONFORM_WITH_SCALAR(Muls, kMul)
OPCONFORM_WITH_SCALAR(Maxs, kMax)
OPCONFORM_WITH_SCALAR(Mins, kMin)
OPCONFORM_WITH_SCALAR(ShiftLeft, kShl)
OPCONFORM_WITH_SCALAR(ShiftRight, kShr)

#undef OPCONFORM_UNARY
#undef OPCONFORM_BINARY
#undef OPCONFORM_WITH_SCALAR

template <typename T, typename U>
__aicore__ inline void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& a, const U& b, const int32_t& count) {
  model::MultiplyAdd("Axpy", dst.range(), a.range(), {nullptr, model::BitsOf(b)}, dst.range(), count);
}

template <typename T, typename U>
__aicore__ inline void MulAddDst(const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b,
                                 const int32_t& count) {
  model::MultiplyAdd("MulAddDst", dst.range(), a.range(), {&b.range()}, dst.range(), count);
}

template <typename T>
__aicore__ inline void FusedMulAdd(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b,
                                   const int32_t& count) {
  model::MultiplyAdd("FusedMulAdd", dst.range(), dst.range(), {&a.range()}, b.range(), count);
}

template <typename T>
__aicore__ inline void Duplicate(const LocalTensor<T>& dst, const T& value, const int32_t& count) {
  model::Fill(dst.range(), model::BitsOf(value), count);
}

template <typename T>
__aicore__ inline void CreateVecIndex(LocalTensor<T> dst, const T& first, uint32_t count) {
  model::Ramp(dst.range(), model::BitsOf(first), count);
}

template <typename T, typename U>
__aicore__ inline void Compare(const LocalTensor<U>& mask, const LocalTensor<T>& a, const LocalTensor<T>& b,
                               CMPMODE mode, uint32_t count) {
  model::Test("Compare", mask.range(), a.range(), {&b.range()}, mode, count);
}

template <typename T, typename U>
__aicore__ inline void CompareScalar(const LocalTensor<U>& mask, const LocalTensor<T>& a, T b, CMPMODE mode,
                                     uint32_t count) {
  model::Test("CompareScalar", mask.range(), a.range(), {nullptr, model::BitsOf(b)}, mode, count);
}

template <typename T, typename U>
__aicore__ inline void Select(const LocalTensor<T>& dst, const LocalTensor<U>& mask, const LocalTensor<T>& a,
                              const LocalTensor<T>& b, SELMODE mode, uint32_t count) {
  model::Choose(dst.range(), mask.range(), a.range(), {&b.range()}, mode, count);
}

template <typename T, typename U>
__aicore__ inline void Select(const LocalTensor<T>& dst, const LocalTensor<U>& mask, const LocalTensor<T>& a, T b,
                              SELMODE mode, uint32_t count) {
  model::Choose(dst.range(), mask.range(), a.range(), {nullptr, model::BitsOf(b)}, mode, count);
}

template <typename T>
__aicore__ inline void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count) {
  model::Collect(dst.range(), src.range(), offsets.range(), base, count);
}

template <typename T, typename U>
__aicore__ inline void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& mode,
                            uint32_t count) {
  model::Convert(dst.range(), src.range(), mode, count);
}

// Dst and Src are LocalTensor or GlobalTensor, and not both the latter.
template <template <typename> class Dst, template <typename> class Src, typename T>
__aicore__ inline void DataCopy(const Dst<T>& dst, const Src<T>& src, uint32_t count) {
  model::Copy(dst.range(), src.range(), {1, static_cast<int64_t>(count * sizeof(T)), 0, 0, true});
}

template <template <typename> class Dst, template <typename> class Src, typename T>
__aicore__ inline void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& blocks) {
  constexpr int64_t kBlock = 32;
  model::Copy(
      dst.range(), src.range(),
      {blocks.blockCount, blocks.blockLen * kBlock, blocks.srcStride * kBlock, blocks.dstStride * kBlock, true});
}

template <typename T>
__aicore__ inline void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                                   const DataCopyExtParams& bursts, const DataCopyPadExtParams<T>& pad) {
  model::Copy(dst.range(), src.range(),
              {bursts.blockCount, bursts.blockLen, bursts.srcStride, int64_t{bursts.dstStride} * 32, false},
              {pad.isPad, pad.leftPadding, pad.rightPadding, model::BitsOf(pad.paddingValue)});
}

template <typename T>
__aicore__ inline void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                                   const DataCopyExtParams& bursts) {
  model::Copy(dst.range(), src.range(),
              {bursts.blockCount, bursts.blockLen, int64_t{bursts.srcStride} * 32, bursts.dstStride, false});
}

template <typename T>
__aicore__ inline void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& bursts,
                                   const DataCopyPadParams& pad) {
  DataCopyPad(
      dst, src, DataCopyExtParams(bursts.blockCount, bursts.blockLen, bursts.srcStride, bursts.dstStride, 0),
      DataCopyPadExtParams<T>(pad.isPad, pad.leftPadding, pad.rightPadding, model::FromBits<T>(pad.paddingValue)));
}

template <typename T>
__aicore__ inline void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                                   const DataCopyParams& bursts) {
  DataCopyPad(dst, src, DataCopyExtParams(bursts.blockCount, bursts.blockLen, bursts.srcStride, bursts.dstStride, 0));
}

}  // namespace AscendC
