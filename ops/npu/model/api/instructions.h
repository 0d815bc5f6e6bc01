// Ascend C's vector instructions. Most have two forms: with a count of elements, and with a mask, repeats and strides.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/forms.h"

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and calls
#define OPCONFORM_UNARY(Name, op)                                                                              \
  OPCONFORM_ADDRESSABLE(Name)                                                                                  \
  OPCONFORM_FORMS((typename T), Name, (const LocalTensor<T>& dst, const LocalTensor<T>& a), UnaryRepeatParams, \
                  model::Map(#Name, model::Op::op, dst.range(), a.range(), {}, extent))
#define OPCONFORM_BINARY(Name, op)                                                                                   \
  OPCONFORM_ADDRESSABLE(Name)                                                                                        \
  OPCONFORM_FORMS((typename T), Name, (const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b), \
                  BinaryRepeatParams, model::Map(#Name, model::Op::op, dst.range(), a.range(), {&b.range()}, extent))
#define OPCONFORM_WITH_SCALAR(Name, op)                                                                           \
  OPCONFORM_ADDRESSABLE(Name)                                                                                     \
  OPCONFORM_FORMS((typename T), Name, (const LocalTensor<T>& dst, const LocalTensor<T>& a, model::ScalarOf<T> b), \
                  UnaryRepeatParams,                                                                              \
                  model::Map(#Name, model::Op::op, dst.range(), a.range(), {nullptr, model::BitsOf(b)}, extent))
#define OPCONFORM_COMPARE_SCALAR(Name)                                                                       \
  OPCONFORM_ADDRESSABLE(Name)                                                                                \
  OPCONFORM_FORMS((typename T, typename U), Name,                                                            \
                  (const LocalTensor<U>& mask, const LocalTensor<T>& a, model::ScalarOf<T> b, CMPMODE mode), \
                  UnaryRepeatParams,                                                                         \
                  model::Test(#Name, mask.range(), a.range(), {nullptr, model::BitsOf(b)}, mode, extent))
// NOLINTEND(bugprone-macro-parentheses)

OPCONFORM_UNARY(Abs, kAbs)
OPCONFORM_UNARY(Ln, kLn)
OPCONFORM_UNARY(Sqrt, kSqrt)
OPCONFORM_UNARY(Rsqrt, kRsqrt)
OPCONFORM_UNARY(Reciprocal, kReciprocal)
OPCONFORM_UNARY(Relu, kRelu)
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
OPCONFORM_WITH_SCALAR(LeakyRelu, kLeakyRelu)
OPCONFORM_WITH_SCALAR(ShiftLeft, kShl)
OPCONFORM_WITH_SCALAR(ShiftRight, kShr)
OPCONFORM_COMPARE_SCALAR(CompareScalar)
OPCONFORM_COMPARE_SCALAR(Compares)

OPCONFORM_FORMS((typename T, typename U), Axpy,
                (const LocalTensor<T>& dst, const LocalTensor<U>& a, model::ScalarOf<U> b), UnaryRepeatParams,
                model::MultiplyAdd("Axpy", true, dst.range(), a.range(), {nullptr, model::BitsOf(b)}, extent))
OPCONFORM_FORMS((typename T, typename U), MulAddDst,
                (const LocalTensor<T>& dst, const LocalTensor<U>& a, const LocalTensor<U>& b), BinaryRepeatParams,
                model::MultiplyAdd("MulAddDst", true, dst.range(), a.range(), {&b.range()}, extent))
OPCONFORM_FORMS((typename T), FusedMulAdd,
                (const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b), BinaryRepeatParams,
                model::MultiplyAdd("FusedMulAdd", false, dst.range(), a.range(), {&b.range()}, extent))
OPCONFORM_FORMS((typename T, typename U), Compare,
                (const LocalTensor<U>& mask, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode),
                BinaryRepeatParams, model::Test("Compare", mask.range(), a.range(), {&b.range()}, mode, extent))
OPCONFORM_FORMS((typename T, typename U), Select,
                (const LocalTensor<T>& dst, const LocalTensor<U>& mask, const LocalTensor<T>& a,
                 const LocalTensor<T>& b, SELMODE mode),
                BinaryRepeatParams, model::Choose(dst.range(), mask.range(), a.range(), {&b.range()}, mode, extent))
OPCONFORM_FORMS((typename T, typename U), Select,
                (const LocalTensor<T>& dst, const LocalTensor<U>& mask, const LocalTensor<T>& a, model::ScalarOf<T> b,
                 SELMODE mode),
                BinaryRepeatParams,
                model::Choose(dst.range(), mask.range(), a.range(), {nullptr, model::BitsOf(b)}, mode, extent))
OPCONFORM_FORMS((typename T, typename U), Cast, (const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode),
                UnaryRepeatParams, model::Convert(dst.range(), src.range(), mode, extent))

// With a count, the vendor's second option is the high-level Exp's number of terms, so the count always holds.
OPCONFORM_FORMS((typename T), Exp, (const LocalTensor<T>& dst, const LocalTensor<T>& a), UnaryRepeatParams,
                model::Map("Exp", model::Op::kExp, dst.range(), a.range(), {},
                           extent.count > 0 ? extent.count : extent))

OPCONFORM_ADDRESSABLE(Exp)
OPCONFORM_ADDRESSABLE(Axpy)
OPCONFORM_ADDRESSABLE(MulAddDst)
OPCONFORM_ADDRESSABLE(FusedMulAdd)
OPCONFORM_ADDRESSABLE(Compare)
OPCONFORM_ADDRESSABLE(Select)
OPCONFORM_ADDRESSABLE(Cast)

#undef OPCONFORM_UNARY
#undef OPCONFORM_BINARY
#undef OPCONFORM_WITH_SCALAR
#undef OPCONFORM_COMPARE_SCALAR

template <typename T, bool kSetsMask = true>
__aicore__ inline void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& a, model::ScalarOf<T> bits,
                                  const model::Mask& lanes, int64_t repeats, const UnaryRepeatParams& strides,
                                  bool rounds, model::Here = model::Mark()) {
  model::Map("ShiftRight", rounds ? model::Op::kShrRounded : model::Op::kShr, dst.range(), a.range(),
             {nullptr, model::BitsOf(bits)}, {kSetsMask, lanes, repeats, strides});
}

template <typename T, bool kSetsMask = true>
__aicore__ inline void Duplicate(const LocalTensor<T>& dst, model::ScalarOf<T> value, int32_t count,
                                 model::Here = model::Mark()) {
  model::Fill(dst.range(), model::BitsOf(value), count);
}
template <typename T, bool kSetsMask = true>
__aicore__ inline void Duplicate(const LocalTensor<T>& dst, model::ScalarOf<T> value, const model::Mask& lanes,
                                 int64_t repeats, uint16_t block_stride, uint8_t repeat_stride,
                                 model::Here = model::Mark()) {
  model::Fill(dst.range(), model::BitsOf(value), {kSetsMask, lanes, repeats, {block_stride, repeat_stride}, {}});
}

template <typename T, bool kSetsMask = true>
__aicore__ inline void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const model::Mask& lanes,
                            int64_t repeats, const CopyRepeatParams& p, model::Here = model::Mark()) {
  model::Map("Copy", model::Op::kCopy, dst.range(), src.range(), {},
             {kSetsMask, lanes, repeats, {p.dstStride, p.dstRepeatSize}, {p.srcStride, p.srcRepeatSize}});
}

template <typename T>
__aicore__ inline void CreateVecIndex(LocalTensor<T> dst, model::ScalarOf<T> first, uint32_t count,
                                      model::Here = model::Mark()) {
  model::Ramp(dst.range(), model::BitsOf(first), count);
}
template <typename T>
__aicore__ inline void CreateVecIndex(const LocalTensor<T>& dst, model::ScalarOf<T> first, const model::Mask& lanes,
                                      int64_t repeats, uint16_t block_stride, uint8_t repeat_stride,
                                      model::Here = model::Mark()) {
  model::RampInRepeats(dst.range(), model::BitsOf(first), {true, lanes, repeats, {block_stride, repeat_stride}, {}});
}

template <typename T>
__aicore__ inline void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LocalTensor<uint32_t>& offsets, uint32_t base, uint32_t count,
                              model::Here = model::Mark()) {
  model::Collect(dst.range(), src.range(), offsets.range(), base, count);
}
template <typename T>
__aicore__ inline void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                              const LocalTensor<uint32_t>& offsets, uint32_t base, const model::Mask& lanes,
                              int64_t repeats, uint16_t repeat_stride, model::Here = model::Mark()) {
  model::Collect(dst.range(), src.range(), offsets.range(), base, {true, lanes, repeats, {1, repeat_stride}, {}});
}

template <typename T, typename U, GatherMaskMode kUnused = GatherMaskMode::VERSION_V2>
__aicore__ inline void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern,
                                  bool by_count, uint32_t count, const GatherMaskParams& params, uint64_t& kept,
                                  model::Here = model::Mark()) {
  kept = model::Compress(dst.range(), src.range(), {&pattern.range()}, by_count, count, params);
}
template <typename T, GatherMaskMode kUnused = GatherMaskMode::VERSION_V2>
__aicore__ inline void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool by_count,
                                  uint32_t count, const GatherMaskParams& params, uint64_t& kept,
                                  model::Here = model::Mark()) {
  kept = model::Compress(dst.range(), src.range(), {nullptr, pattern}, by_count, count, params);
}

template <typename T>
__aicore__ inline void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats,
                            const BrcbRepeatParams& p, model::Here = model::Mark()) {
  model::FillBlocks(dst.range(), src.range(), repeats, {p.dstBlkStride, p.dstRepStride});
}

OPCONFORM_ADDRESSABLE(Duplicate)
OPCONFORM_ADDRESSABLE(Copy)
OPCONFORM_ADDRESSABLE(Gather)
OPCONFORM_ADDRESSABLE(GatherMask)
OPCONFORM_ADDRESSABLE(Brcb)

// `dst = a + b` covers all of `dst`, and `mask = a < b` all of `a`.
template <typename T, auto kOperation>
struct TensorExpression {
  static constexpr bool kIsTensorExpression = true;
  template <typename U>
  __aicore__ void StoreIn(const LocalTensor<U>& dst) const {
    model::MarkIndirect();
    if constexpr (std::is_same_v<decltype(kOperation), CMPMODE>) {
      model::Test(call, dst.range(), a.range(), {&b.range()}, kOperation, a.GetSize());
    } else {
      // And and Or count lanes of 16 bits.
      const bool bitwise = kOperation == model::Op::kAnd || kOperation == model::Op::kOr;
      using Lane = std::conditional_t<bitwise, uint16_t, T>;
      const LocalTensor<Lane> to(dst.range());
      model::Map(call, kOperation, to.range(), LocalTensor<Lane>(a.range()).range(),
                 {&LocalTensor<Lane>(b.range()).range()}, to.GetSize());
    }
  }

  const char* call;
  LocalTensor<T> a;
  LocalTensor<T> b;
};

#define OPCONFORM_OPERATOR(symbol, operation)                                                                          \
  template <typename T>                                                                                                \
  __aicore__ inline TensorExpression<T, operation> operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) { \
    return {"operator" #symbol, a, b};                                                                                 \
  }
OPCONFORM_OPERATOR(+, model::Op::kAdd)
OPCONFORM_OPERATOR(-, model::Op::kSub)
OPCONFORM_OPERATOR(*, model::Op::kMul)
OPCONFORM_OPERATOR(/, model::Op::kDiv)
OPCONFORM_OPERATOR(&, model::Op::kAnd)
OPCONFORM_OPERATOR(|, model::Op::kOr)
OPCONFORM_OPERATOR(<, CMPMODE::LT)
OPCONFORM_OPERATOR(>, CMPMODE::GT)
OPCONFORM_OPERATOR(==, CMPMODE::EQ)
OPCONFORM_OPERATOR(<=, CMPMODE::LE)
OPCONFORM_OPERATOR(>=, CMPMODE::GE)
OPCONFORM_OPERATOR(!=, CMPMODE::NE)
#undef OPCONFORM_OPERATOR

// The registers that later instructions use.
template <typename T, MaskMode kMode = MaskMode::NORMAL>
__aicore__ inline void SetVectorMask(uint64_t high, uint64_t low) {
  const uint64_t words[] = {low, high};
  model::SetMask(words);
}
template <typename T, MaskMode kMode = MaskMode::NORMAL>
__aicore__ inline void SetVectorMask(int32_t count) {
  const uint64_t words[] = {static_cast<uint64_t>(count), 0};
  model::SetMask(kMode == MaskMode::COUNTER ? model::Mask(words) : model::Mask(words[0]));
}
__aicore__ inline void ResetMask() { SetVectorMask<half>(UINT64_MAX, UINT64_MAX); }
__aicore__ inline void SetMaskCount() { model::SetMaskMode(MaskMode::COUNTER); }
__aicore__ inline void SetMaskNorm() { model::SetMaskMode(MaskMode::NORMAL); }
__aicore__ inline void SetDeqScale(half scale) { model::SetCastScale(scale); }

}  // namespace AscendC
