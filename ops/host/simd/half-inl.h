// Conversions between float and the two 16-bit formats, rounding to nearest even. Highway 1.0 truncates to bfloat16,
// and on its scalar target to float16 too.
#if defined(OPCONFORM_OPS_HOST_SIMD_HALF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_HALF_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_HALF_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_HALF_INL_H
#endif

#include "ops/api/float16.h"
#include "ops/host/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

using HalfTag = hn::Rebind<uint16_t, hn::ScalableTag<float>>;
using Halves = hn::Vec<HalfTag>;

struct FromFloat16 {
  HWY_INLINE Vec<float> operator()(Halves bits) const {
#if HWY_TARGET == HWY_SCALAR
    return Splat(WidenFloat16(bits.raw));
#else
    return hn::PromoteTo(hn::ScalableTag<float>(), hn::BitCast(hn::Rebind<hwy::float16_t, HalfTag>(), bits));
#endif
  }
};

struct ToFloat16 {
  HWY_INLINE Halves operator()(Vec<float> x) const {
#if HWY_TARGET == HWY_SCALAR
    return hn::Set(HalfTag(), NarrowToFloat16(x.raw));
#else
    return hn::BitCast(HalfTag(), hn::DemoteTo(hn::Rebind<hwy::float16_t, HalfTag>(), x));
#endif
  }
};

struct FromBfloat16 {
  HWY_INLINE Vec<float> operator()(Halves bits) const {
    return As<float>(hn::ShiftLeft<16>(hn::PromoteTo(hn::ScalableTag<uint32_t>(), bits)));
  }
};

struct ToBfloat16 {
  HWY_INLINE Halves operator()(Vec<float> x) const {
    const Vec<uint32_t> bits = As<uint32_t>(x);
    const Vec<uint32_t> odd = hn::And(hn::ShiftRight<16>(bits), Splat<uint32_t>(1));
    const Vec<float> rounded = As<float>(hn::Add(hn::Add(bits, odd), Splat<uint32_t>(0x7FFF)));
    const Vec<float> quiet = hn::Or(x, Splat(std::numeric_limits<float>::quiet_NaN()));
    return hn::TruncateTo(HalfTag(), hn::ShiftRight<16>(As<uint32_t>(hn::IfThenElse(hn::IsNaN(x), quiet, rounded))));
  }
};

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
