// erfc(x) for float and double.
//
// A table has erfc at the multiples of a step, and the rest is the integral of the Gaussian from the nearest of them,
// c, to a = |x|. With d = a - c and u = a^2 - c^2,
//
//   erfc(a) = value * (1 + error + (h - 2 c) * d * (1 + f)),   1 + f = (1 - exp(-u)) / u * (1 + d^2 M1 + d^4 M2 + ...).
//
// value * (1 + error) is erfc(c), value * (h - 2 c) is its slope, and each moment M is nearly constant in u^2. So one
// lookup of two numbers is enough. The step keeps |u| under 0.22, and -2 c d is added unrounded, so all but the last
// rounding come to under 0.4 ULP. A negative x gives 2 - erfc(a). There and in subnormal results, the error so far is
// at least halved, and one more rounding is added.
#if defined(OPCONFORM_OPS_HOST_SIMD_ERFC_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_ERFC_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_ERFC_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_ERFC_INL_H
#endif

#include <hwy/cache_control.h>

#include <algorithm>

#include "ops/host/simd/coefficients.h"
#include "ops/host/simd/table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// What needs no table.
template <typename T>
struct ErfcTerms {
  Vec<hwy::MakeUnsigned<T>> index;  // of c's row, as LookupPair takes it
  Vec<T> minus_2c;
  Vec<T> d;
  Vec<T> f;  // or x, if that is NaN
};

template <typename T>
HWY_INLINE ErfcTerms<T> StartErfc(Vec<T> x) {
  using C = ErfcConstants<T>;
  const Vec<T> a = AtMost(hn::Abs(x), Splat(C::kLimit));
  const Vec<T> to_grid = Splat(kRounder<T> * C::kStep);
  const Vec<T> rounded = a + to_grid;
  const Vec<T> minus_c = to_grid - rounded;
  const Vec<T> minus_2c = minus_c + minus_c;
  const Vec<T> d = a + minus_c;
  const Vec<T> u = NegFma(minus_2c, d, d * d);
  Vec<T> moments = Horner(u * u, C::kMoment1);
  if constexpr (sizeof(T) == 8) moments = Fma(d * d, Horner(u * u, C::kMoment2), moments);
  const Vec<T> bend = d * d * moments;
  const Vec<T> f = Fma(Fma(bend, u, u), Horner(u, C::kDecay), bend);
  const auto row = As<hwy::MakeUnsigned<T>>(rounded);
  return {sizeof(T) == 4 ? row : hn::Add(row, row), minus_2c, d, hn::IfThenElse(hn::IsNaN(x), x, f)};
}

template <typename T>
HWY_INLINE Vec<T> FinishErfc(Vec<T> x, const ErfcTerms<T>& terms) {
  const auto& [index, minus_2c, d, f] = terms;
  const auto [value, h] = LookupPair<T>(ErfcConstants<T>::kRows, index);
  // The last bit of 1/16 is worth epsilon / 16.
  constexpr T kSixteenth = 0.0625;
  const Vec<T> error = hn::OrAnd(Splat(kSixteenth), h, As<T>(Splat<Word<T>>(15))) -
                       Splat(kSixteenth + std::numeric_limits<T>::epsilon() / 2);
  const Vec<T> small = Fma(h, d, error);
  const Vec<T> change = Fma(minus_2c, d, Fma(Fma(minus_2c, d, small), f, small));
  // The table is scaled up so that only this product can underflow.
  const Vec<T> y = Fma(value, change, value) * Splat<T>(0x1p-64);
  return hn::IfNegativeThenElse(x, Splat<T>(2) - y, y);
}

// In two passes, so that the indices come from memory and the chains of instructions are short.
template <typename T>
HWY_NOINLINE void ErfcSteps(const T* in, T* out, size_t count) {
  constexpr size_t kBatch = 32;
  constexpr size_t kWidth = kLanes<T>;
  ErfcTerms<T> terms[kBatch];
  for (size_t done = 0; done < count; done += kBatch * kWidth) {
    const size_t vectors = std::min((count - done) / kWidth, kBatch);
    for (size_t i = 0; i < vectors; i += kChains) {
#pragma GCC unroll 4
      for (size_t j = 0; j < kChains; ++j)
        terms[i + j] = StartErfc<T>(hn::LoadU(hn::ScalableTag<T>(), in + done + (i + j) * kWidth));
    }
    const size_t end = done + vectors * kWidth;
    const size_t ahead = std::min(count - end, kBatch * kWidth);
    const ErfcTerms<T>* next = terms;
    for (size_t i = done; i < end; i += kChains * kWidth) {
      // Each pass touches memory in bursts, which the processor does not foresee.
#pragma GCC unroll 4
      for (size_t line = 0; line < kChains * kWidth; line += 64 / sizeof(T)) {
        hwy::Prefetch(in + i + line + ahead);
        hwy::Prefetch(out + i + line + ahead);
      }
      MapStep<kWidth>(in + i, out + i, [&](Vec<T> x) HWY_ATTR { return FinishErfc<T>(x, *next++); });
    }
  }
}

template <typename T>
void Erfc(const T* in, T* out, size_t count) {
  InSteps<kChains * kLanes<T>>(in, out, count, ErfcSteps<T>);
}

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
