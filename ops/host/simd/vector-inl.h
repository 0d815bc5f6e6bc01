// What the kernels need beyond Highway. Every operation here and in them is exactly specified by IEEE 754, so all
// targets give the same bits. Highway includes the -inl.h files once for each target, hence their unusual guards.
#if defined(OPCONFORM_OPS_HOST_SIMD_VECTOR_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_VECTOR_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_VECTOR_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_VECTOR_INL_H
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstring>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Vec = hn::Vec<hn::ScalableTag<T>>;
template <typename T>
using Word = hwy::MakeSigned<T>;
template <typename T>
using Words = Vec<Word<T>>;

template <typename T>
constexpr size_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());
template <typename T>
constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
// Adding this rounds a small number to an integer, which then stands in the sum's low bits.
template <typename T>
constexpr T kRounder = Word<T>{3} << (kMantissaBits<T> - 1);

template <typename T>
HWY_INLINE Vec<T> Splat(T value) {
  return hn::Set(hn::ScalableTag<T>(), value);
}

template <typename T, typename V>
HWY_INLINE Vec<T> As(V v) {
  return hn::BitCast(hn::ScalableTag<T>(), v);
}

// a * b + c and c - a * b with one rounding, which Highway's scalar target does not give.
template <typename V>
HWY_INLINE V Fma(V a, V b, V c) {
#if HWY_TARGET == HWY_SCALAR
  return Splat(std::fma(a.raw, b.raw, c.raw));
#else
  return hn::MulAdd(a, b, c);
#endif
}

template <typename V>
HWY_INLINE V NegFma(V a, V b, V c) {
#if HWY_TARGET == HWY_SCALAR
  return Fma(hn::Neg(a), b, c);
#else
  return hn::NegMulAdd(a, b, c);
#endif
}

// The coefficients start with the lowest power.
template <typename T, size_t kSize>
HWY_INLINE Vec<T> Horner(Vec<T> x, const T (&coefficients)[kSize]) {
  Vec<T> sum = Splat(coefficients[kSize - 1]);
#pragma GCC unroll 16
  for (size_t i = 2; i <= kSize; ++i) sum = Fma(sum, x, Splat(coefficients[kSize - i]));
  return sum;
}

// table[index % 16], for an aligned table. Sixteen entries are few enough to be shuffled out of registers.
template <typename T>
HWY_INLINE Vec<T> Lookup(const T* table, Words<T> index) {
  const hn::ScalableTag<T> d;
#if HWY_TARGET == HWY_AVX3
  if constexpr (sizeof(T) == 4) {
    return {_mm512_permutexvar_ps(index.raw, hn::Load(d, table).raw)};
  } else {
    return {_mm512_permutex2var_pd(hn::Load(d, table).raw, index.raw, hn::Load(d, table + 8).raw)};
  }
#else
#if HWY_TARGET == HWY_AVX2
  if constexpr (sizeof(T) == 4) {
    return {_mm256_blendv_ps(_mm256_permutevar8x32_ps(hn::Load(d, table).raw, index.raw),
                             _mm256_permutevar8x32_ps(hn::Load(d, table + 8).raw, index.raw),
                             As<T>(hn::ShiftLeft<28>(index)).raw)};
  }
#endif
  return hn::GatherIndex(d, table, hn::And(index, Splat<Word<T>>(15)));
#endif
}

// out[i] = function(in[i]), on vectors of kWidth. The tail is padded to a whole step, so every element takes the same
// instructions.
template <size_t kWidth, typename In, typename Out, typename Function>
HWY_INLINE void Map(const In* in, Out* out, size_t count, Function function) {
  constexpr size_t kChains = 4;  // of dependent instructions, for the compiler to interleave
  constexpr size_t kStep = kChains * kWidth;
  const hn::CappedTag<In, kWidth> d_in;
  const hn::CappedTag<Out, kWidth> d_out;
  const auto steps = [&](const In* from, Out* to, size_t size) HWY_ATTR {
    const Function local = function;  // a copy, which no store can change
    for (size_t i = 0; i < size; i += kStep) {
      hn::Vec<decltype(d_out)> results[kChains];
#pragma GCC unroll 8
      for (size_t j = 0; j < kChains; ++j) results[j] = local(hn::LoadU(d_in, from + i + j * kWidth));
#pragma GCC unroll 8
      for (size_t j = 0; j < kChains; ++j) hn::StoreU(results[j], d_out, to + i + j * kWidth);
    }
  };
  const size_t whole = count / kStep * kStep;
  steps(in, out, whole);
  if (whole == count) return;
  In tail_in[kStep] = {};
  Out tail_out[kStep];
  std::memcpy(tail_in, in + whole, (count - whole) * sizeof(In));
  steps(tail_in, tail_out, kStep);
  std::memcpy(out + whole, tail_out, (count - whole) * sizeof(Out));
}

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
