// Ascend C's library of functions that are composed of several instructions.
#pragma once

#include <cstdint>

#include "ops/npu/model/api/library_forms.h"

#pragma GCC visibility push(default)
namespace opconform::ops::model {

inline constexpr uint32_t kWholeTensor = UINT32_MAX;

struct Arguments {
  Source x;
  Source y = {};
  float parameter = 0;
};

// `function` is the vendor's name.
__aicore__ void Evaluate(const char* function, const Local& dst, const Arguments& arguments, const Local& scratch,
                         int64_t count, bool reuses_source);
__aicore__ void Progression(const Local& dst, uint64_t first, uint64_t step, int64_t count);

}  // namespace opconform::ops::model
#pragma GCC visibility pop

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
// With a count, or else over all of `whole`. The Gelus' two options choose among approximations, and have no effect.
#define OPCONFORM_FUNCTION(Name, operands, whole, ...)                                        \
  OPCONFORM_SCRATCH_FORMS((typename T, bool kReusesSource = false, bool kFast = false), Name, \
                          (const LocalTensor<T>& dst, OPCONFORM_LIST operands),               \
                          (uint32_t count = model::kWholeTensor),                             \
                          (model::Evaluate(#Name, dst, {__VA_ARGS__}, scratch,                \
                                           count == model::kWholeTensor ? whole.GetSize() : count, kReusesSource)))
#define OPCONFORM_UNARY(Name) \
  OPCONFORM_ADDRESSABLE(Name) \
  OPCONFORM_FUNCTION(Name, (const LocalTensor<T>& a), a, {&a.range()})
#define OPCONFORM_BINARY(Name) \
  OPCONFORM_ADDRESSABLE(Name)  \
  OPCONFORM_FUNCTION(Name, (const LocalTensor<T>& a, const LocalTensor<T>& b), a, {&a.range()}, {&b.range()})
#define OPCONFORM_CLAMP(Name)                                                   \
  OPCONFORM_ADDRESSABLE(Name)                                                   \
  OPCONFORM_SCRATCH_FORMS((typename T, bool kReserved = false), Name,           \
                          (const LocalTensor<T>& dst, const LocalTensor<T>& a), \
                          (model::ScalarOf<T> bound, uint32_t count),           \
                          (model::Evaluate(#Name, dst, {{&a.range()}, {}, bound}, scratch, count, false)))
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
OPCONFORM_UNARY(Digamma)
OPCONFORM_UNARY(Erf)
OPCONFORM_UNARY(Erfc)
OPCONFORM_UNARY(FasterGelu)
OPCONFORM_UNARY(FasterGeluV2)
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
OPCONFORM_BINARY(GeGLU)
OPCONFORM_BINARY(Power)
OPCONFORM_BINARY(ReGlu)
OPCONFORM_BINARY(Xor)
OPCONFORM_CLAMP(ClampMax)
OPCONFORM_CLAMP(ClampMin)
OPCONFORM_FUNCTION(Power, (const LocalTensor<T>& a, model::ScalarOf<T> b), a, {&a.range()}, model::SourceOf<T>(b))
OPCONFORM_FUNCTION(Power, (model::ScalarOf<T> a, const LocalTensor<T>& b), b, model::SourceOf<T>(a), {&b.range()})
OPCONFORM_FUNCTION(SwiGLU, (const LocalTensor<T>& a, const LocalTensor<T>& b, float beta), a, {&a.range()},
                   {&b.range()}, beta)

#undef OPCONFORM_FUNCTION
#undef OPCONFORM_UNARY
#undef OPCONFORM_BINARY
#undef OPCONFORM_CLAMP

template <typename T, bool kReserved = false>
__aicore__ inline void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& a, uint32_t count,
                             model::ScalarOf<T> beta, model::Here = model::Mark()) {
  model::Evaluate("Swish", dst, {{&a.range()}, {}, beta}, {}, count, false);
}
OPCONFORM_SCRATCH_FORMS((typename T, uint8_t kTerms, bool kReusesSource = false), Exp,
                        (const LocalTensor<T>& dst, const LocalTensor<T>& a), (uint32_t count),
                        (model::Evaluate("Exp", dst, {{&a.range()}, {}, kTerms}, scratch, count,
                                         kReusesSource&& kTerms > 0)))
template <typename T, typename U, bool kReserved = false>
__aicore__ inline void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& a, model::ScalarOf<U> factor,
                            const LocalTensor<uint8_t>& scratch, uint32_t count, model::Here = model::Mark()) {
  model::Evaluate("Axpy", dst, {{&a.range()}, {&dst.range()}, factor}, scratch, count, false);
}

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
