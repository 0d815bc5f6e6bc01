// Ascend C's library of functions that are composed of several instructions.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/forms.h"

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
// With and without a scratch tensor, and with and without a count.
#define OPCONFORM_LIBRARY_FORMS(Name, operands, sources, whole)                                                        \
  template <typename T, bool kReusesSource = false>                                                                    \
  __aicore__ inline void Name(const LocalTensor<T>& dst, OPCONFORM_LIST operands, const LocalTensor<uint8_t>& scratch, \
                              uint32_t count, model::Here = model::Mark()) {                                           \
    model::Evaluate(#Name, dst.range(), OPCONFORM_LIST sources, &scratch.range(), count);                              \
  }                                                                                                                    \
  template <typename T, bool kReusesSource = false>                                                                    \
  __aicore__ inline void Name(const LocalTensor<T>& dst, OPCONFORM_LIST operands, const LocalTensor<uint8_t>& scratch, \
                              model::Here = model::Mark()) {                                                           \
    model::Evaluate(#Name, dst.range(), OPCONFORM_LIST sources, &scratch.range(), whole.GetSize());                    \
  }                                                                                                                    \
  template <typename T, bool kReusesSource = false>                                                                    \
  __aicore__ inline void Name(const LocalTensor<T>& dst, OPCONFORM_LIST operands, uint32_t count,                      \
                              model::Here = model::Mark()) {                                                           \
    model::Evaluate(#Name, dst.range(), OPCONFORM_LIST sources, nullptr, count);                                       \
  }                                                                                                                    \
  template <typename T, bool kReusesSource = false>                                                                    \
  __aicore__ inline void Name(const LocalTensor<T>& dst, OPCONFORM_LIST operands, model::Here = model::Mark()) {       \
    model::Evaluate(#Name, dst.range(), OPCONFORM_LIST sources, nullptr, whole.GetSize());                             \
  }
#define OPCONFORM_UNARY(Name) \
  OPCONFORM_ADDRESSABLE(Name) \
  OPCONFORM_LIBRARY_FORMS(Name, (const LocalTensor<T>& a), ({&a.range()}, {}), a)
#define OPCONFORM_BINARY(Name) \
  OPCONFORM_ADDRESSABLE(Name)  \
  OPCONFORM_LIBRARY_FORMS(Name, (const LocalTensor<T>& a, const LocalTensor<T>& b), ({&a.range()}, {&b.range()}), a)
// NOLINTEND(bugprone-macro-parentheses)

OPCONFORM_UNARY(Acos)
OPCONFORM_UNARY(Acosh)
OPCONFORM_UNARY(Asin)
OPCONFORM_UNARY(Asinh)
OPCONFORM_UNARY(Atan)
OPCONFORM_UNARY(Atanh)
OPCONFORM_UNARY(Ceil)
OPCONFORM_UNARY(Cos)
OPCONFORM_UNARY(Cosh)
OPCONFORM_UNARY(Erf)
OPCONFORM_UNARY(Erfc)
OPCONFORM_UNARY(Floor)
OPCONFORM_UNARY(Frac)
OPCONFORM_UNARY(Gelu)
OPCONFORM_UNARY(Lgamma)
OPCONFORM_UNARY(Log)
OPCONFORM_UNARY(Log10)
OPCONFORM_UNARY(Log2)
OPCONFORM_UNARY(Round)
OPCONFORM_UNARY(Sigmoid)
OPCONFORM_UNARY(Sign)
OPCONFORM_UNARY(Silu)
OPCONFORM_UNARY(Sin)
OPCONFORM_UNARY(Sinh)
OPCONFORM_UNARY(Tan)
OPCONFORM_UNARY(Tanh)
OPCONFORM_UNARY(Trunc)
OPCONFORM_BINARY(Fmod)
OPCONFORM_BINARY(Power)
OPCONFORM_BINARY(Xor)
OPCONFORM_LIBRARY_FORMS(Power, (const LocalTensor<T>& a, model::ScalarOf<T> b),
                        ({&a.range()}, {nullptr, model::BitsOf(b)}), a)
OPCONFORM_LIBRARY_FORMS(Power, (model::ScalarOf<T> a, const LocalTensor<T>& b),
                        ({nullptr, model::BitsOf(a)}, {&b.range()}), b)

#undef OPCONFORM_LIBRARY_FORMS
#undef OPCONFORM_UNARY
#undef OPCONFORM_BINARY

template <typename T>
__aicore__ inline void ArithProgression(const LocalTensor<T>& dst, model::ScalarOf<T> first, model::ScalarOf<T> step,
                                        int32_t count, model::Here = model::Mark()) {
  model::Progression(dst.range(), model::BitsOf(first), model::BitsOf(step), count);
}
template <typename T>
__aicore__ inline void Arange(const LocalTensor<T>& dst, model::ScalarOf<T> first, model::ScalarOf<T> step,
                              int32_t count, model::Here here = model::Mark()) {
  ArithProgression(dst, first, step, count, here);
}

// The axis follows from the shapes.
template <typename T, int32_t kRank, int32_t kAxis, bool kReusesSource = false>
__aicore__ inline void Broadcast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dst_shape,
                                 const uint32_t* src_shape, const LocalTensor<uint8_t>& scratch = {},
                                 model::Here = model::Mark()) {
  static_assert(kRank == 1 || kRank == 2);
  const int64_t to[] = {kRank == 2 ? dst_shape[0] : 1, dst_shape[kRank - 1]};
  const int64_t from[] = {kRank == 2 ? src_shape[0] : 1, src_shape[kRank - 1]};
  model::Expand(dst.range(), src.range(), scratch.range().buffer < 0 ? nullptr : &scratch.range(), to, from);
}
template <typename T, int32_t kRank, int32_t kAxis, bool kReusesSource = false>
__aicore__ inline void BroadCast(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dst_shape,
                                 const uint32_t* src_shape, const LocalTensor<uint8_t>& scratch = {},
                                 model::Here here = model::Mark()) {
  Broadcast<T, kRank, kAxis>(dst, src, dst_shape, src_shape, scratch, here);
}

}  // namespace AscendC
