// Compiles the kernels for AVX-512, AVX2 or NEON, and for plain scalars, and picks among them at run time.

// GCC interleaves independent chains of instructions only when asked. As flags, these would stop clang-tidy.
#ifndef __clang__
#pragma GCC optimize("schedule-insns", "sched-pressure", "fp-contract=off")
#endif

#include "ops/host/simd/vector_kernels.h"

// The error bounds need fused multiply-adds, which SSE lacks. Where there are none, the scalar target calls std::fma.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_BROKEN_EMU128 1
#define HWY_TARGET_INCLUDE "ops/host/simd/vector_kernels.cpp"
#include <hwy/foreach_target.h>

#include "ops/host/simd/celu-inl.h"
#include "ops/host/simd/complex_log2-inl.h"
#include "ops/host/simd/erfc-inl.h"
#include "ops/host/simd/half-inl.h"
#include "ops/host/simd/log2-inl.h"
#include "ops/host/simd/normal-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

// Lane is the type that the function computes in.
template <typename Lane, typename Function, typename In, typename Out>
void Apply(const In* in, Out* out, size_t count) {
  Map<kLanes<Lane>>(in, out, count, Function());
}

void ApplyCelu(float alpha, const float* in, float* out, size_t count) {
  if (CeluFunction::Covers(alpha)) return Map<kLanes<float>>(in, out, count, CeluFunction(alpha));
  Map<kLanes<double>>(in, out, count, WideCeluFunction(alpha));
}

template <size_t kWidth>
HWY_INLINE void CopyVector(const std::byte* from, std::byte* to) {
  const hn::CappedTag<uint8_t, kWidth> d;
  hn::StoreU(LoadBytes(d, from), d, reinterpret_cast<uint8_t*>(to));
}

// A load waits for any recent store to the same address modulo a page. Padding puts the target a few bytes past the
// source, where the C library's copy can be ten times slower than this. Going backwards avoids the wait, but would
// mislead the prefetcher if the data were not in cache.
void Copy(const std::byte* from, std::byte* to, size_t count, bool in_cache) {
  constexpr size_t kPage = 4096;
  constexpr size_t kWide = hn::MaxLanes(hn::CappedTag<uint8_t, 64>());
  constexpr size_t kNarrow = std::min<size_t>(kWide, 32);
  if (kWide == 1 || count < kWide) return static_cast<void>(std::memcpy(to, from, count));
  const auto address = std::bit_cast<uintptr_t>(to);
  CopyVector<kWide>(from + count - kWide, to + count - kWide);
  if (in_cache && (address - std::bit_cast<uintptr_t>(from)) % kPage < kPage / 2) {
#pragma GCC unroll 4
    for (size_t end = count - (address + count) % kWide; end > kWide; end -= kWide)
      CopyVector<kWide>(from + end - kWide, to + end - kWide);
  } else {
    for (size_t i = -address % kNarrow; i < count - kWide; i += kNarrow) CopyVector<kNarrow>(from + i, to + i);
  }
  CopyVector<kWide>(from, to);
}

template <typename Format>
constexpr HalfKernels kHalfKernels = {Apply<float, WidenFunction<Format>>, Apply<float, NarrowFunction<Format>>,
                                      Apply<float, HalfLog2Function<Format>>};

template <typename T>
constexpr RealKernels<T> kRealKernels = {Apply<T, Log2Function<T>>, Erfc<T>, DrawNormals<T>, ScaleAndShift<T>};

const VectorKernels* TargetKernels() {
  static constexpr VectorKernels kKernels = {.float32 = kRealKernels<float>,
                                             .float64 = kRealKernels<double>,
                                             .float16 = kHalfKernels<Float16>,
                                             .bfloat16 = kHalfKernels<Bfloat16>,
                                             .celu = ApplyCelu,
                                             .complex_log2 = ComplexLog2,
                                             .copy = Copy};
  return &kKernels;
}

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opconform::ops::host {

HWY_EXPORT(TargetKernels);

const VectorKernels& BestKernels() { return *HWY_DYNAMIC_DISPATCH(TargetKernels)(); }

}  // namespace opconform::ops::host
#endif
