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

// A number that is not yet rounded.
template <typename T>
struct Sum {
  Vec<T> high;
  Vec<T> low;
};

// The number in [1, 2) with the same mantissa bits.
template <typename T>
HWY_INLINE Vec<T> Significand(Vec<T> x) {
  return hn::OrAnd(Splat<T>(1), x, As<T>(Splat((Word<T>{1} << kMantissaBits<T>)-1)));
}

// A vector from memory of any type.
template <class D>
HWY_INLINE hn::Vec<D> LoadBytes(D d, const std::byte* bytes) {
  hn::Vec<D> v = hn::Zero(d);
  std::memcpy(&v.raw, bytes, hn::MaxLanes(d) * sizeof(hn::TFromD<D>));
  return v;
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

// The smaller of the two, or `limit` for a NaN.
template <typename V>
HWY_INLINE V AtMost(V x, V limit) {
#if HWY_ARCH_X86
  return hn::Min(x, limit);
#else
  return hn::IfThenElse(x < limit, x, limit);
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

// Four vectors at a time: each is a long chain of dependent instructions, and the compiler interleaves the chains.
inline constexpr size_t kChains = 4;

template <size_t kWidth, typename In, typename Out, typename Function>
HWY_INLINE void MapStep(const In* in, Out* out, const Function& function) {
  hn::Vec<hn::CappedTag<Out, kWidth>> results[kChains];
#pragma GCC unroll 4
  for (size_t i = 0; i < kChains; ++i) results[i] = function(hn::LoadU(hn::CappedTag<In, kWidth>(), in + i * kWidth));
#pragma GCC unroll 4
  for (size_t i = 0; i < kChains; ++i) hn::StoreU(results[i], hn::CappedTag<Out, kWidth>(), out + i * kWidth);
}

// Whether a step's worth of numbers, read as unsigned bits, all lie in [first, last].
template <size_t kWidth, typename Bits>
HWY_INLINE bool AllWithin(const void* numbers, Bits first, Bits last) {
  const hn::CappedTag<Bits, kChains * kWidth> d;
  auto farthest = hn::Zero(d);
#pragma GCC unroll 4
  for (size_t i = 0; i < kChains * kWidth; i += hn::MaxLanes(d)) {
    const auto bits = LoadBytes(d, static_cast<const std::byte*>(numbers) + i * sizeof(Bits));
    farthest = hn::Max(farthest, hn::Sub(bits, hn::Set(d, first)));
  }
  return hn::AllFalse(d, hn::Gt(farthest, hn::Set(d, static_cast<Bits>(last - first))));
}

// A function may name a Shortcut: a quicker one that gives the same bits for the inputs that it Covers.
template <size_t kWidth, typename In, typename Out, typename Function>
HWY_NOINLINE void MapSteps(const In* in, Out* out, size_t count, Function function) {
  for (size_t i = 0; i < count; i += kChains * kWidth) {
    if constexpr (requires { typename Function::Shortcut; }) {
      if (HWY_LIKELY(Function::Shortcut::Covers(in + i))) {
        MapStep<kWidth>(in + i, out + i, typename Function::Shortcut());
        continue;
      }
    }
    MapStep<kWidth>(in + i, out + i, function);
  }
}

// For what is less than a step. Apart from MapSteps, whose registers it would otherwise take.
template <size_t kWidth, typename In, typename Out, typename Function>
HWY_NOINLINE void MapSingly(const In* in, Out* out, size_t count, const Function& function) {
  for (size_t i = 0; i < count; i += kWidth)
    hn::StoreU(function(hn::LoadU(hn::CappedTag<In, kWidth>(), in + i)), hn::CappedTag<Out, kWidth>(), out + i);
}

// Calls steps(in, out, count) with multiples of kStep. The tail is padded to a whole step, so it needs no code of its
// own.
template <size_t kStep, typename In, typename Out, typename Steps>
HWY_INLINE void InSteps(const In* in, Out* out, size_t count, const Steps& steps) {
  const size_t whole = count / kStep * kStep;
  if (whole > 0) steps(in, out, whole);
  if (whole == count) return;
  In tail_in[kStep] = {};
  Out tail_out[kStep];
  std::memcpy(tail_in, in + whole, (count - whole) * sizeof(In));
  steps(tail_in, tail_out, kStep);
  std::memcpy(out + whole, tail_out, (count - whole) * sizeof(Out));
}

// out[i] = function(in[i]), on vectors of kWidth.
template <size_t kWidth, typename In, typename Out, typename Function>
HWY_INLINE void Map(const In* in, Out* out, size_t count, const Function& function) {
  const size_t whole = count - count % (kChains * kWidth);
  if (whole > 0) MapSteps<kWidth>(in, out, whole, function);
  InSteps<kWidth>(in + whole, out + whole, count - whole,
                  [&](const In* from, Out* to, size_t rest) HWY_ATTR { MapSingly<kWidth>(from, to, rest, function); });
}

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
