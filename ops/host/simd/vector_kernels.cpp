// Compiles the kernels for AVX-512, AVX2 or NEON, and for plain scalars, and picks among them at run time.
#include "ops/host/simd/vector_kernels.h"

// The error bounds need fused multiply-adds, which SSE lacks. Where there are none, the scalar target calls std::fma.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_BROKEN_EMU128 1
#define HWY_TARGET_INCLUDE "ops/host/simd/vector_kernels.cpp"
#include <hwy/foreach_target.h>

#include "ops/host/simd/celu-inl.h"
#include "ops/host/simd/erfc-inl.h"
#include "ops/host/simd/half-inl.h"
#include "ops/host/simd/log2-inl.h"
#include "ops/host/simd/normal-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

template <typename Function, typename In, typename Out>
void Apply(const In* in, Out* out, size_t count) {
  Map<std::min(kLanes<In>, kLanes<Out>)>(in, out, count, Function());
}

void ApplyCelu(float alpha, const float* in, float* out, size_t count) { Map<kLanes<double>>(in, out, count, CeluFunction(alpha)); }

template <typename T>
constexpr RealKernels<T> kRealKernels = {Apply<Log2Function<T>>, Apply<ErfcFunction<T>>, DrawNormals<T>,
                                         ScaleAndShift<T>};

const VectorKernels* TargetKernels() {
  static constexpr VectorKernels kKernels = {.float32 = kRealKernels<float>,
                                             .float64 = kRealKernels<double>,
                                             .float16 = {Apply<FromFloat16>, Apply<ToFloat16>},
                                             .bfloat16 = {Apply<FromBfloat16>, Apply<ToBfloat16>},
                                             .celu = ApplyCelu};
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
