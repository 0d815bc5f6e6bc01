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

// From kFirstNormalFloat to kLargest, bits widen to a positive normal float. NarrowNumber is for anything but NaN.
struct Float16 {
  static constexpr uint16_t kFirstNormalFloat = 0x0001;
  static constexpr uint16_t kLargest = 0x7BFF;

#if HWY_TARGET == HWY_SCALAR
  static HWY_INLINE Vec<float> Widen(Halves bits) { return Splat(WidenFloat16(bits.raw)); }
  static HWY_INLINE Halves Narrow(Vec<float> x) { return hn::Set(HalfTag(), NarrowToFloat16(x.raw)); }
#else
  using Tag = hn::Rebind<hwy::float16_t, HalfTag>;
  static HWY_INLINE Vec<float> Widen(Halves bits) {
    return hn::PromoteTo(hn::ScalableTag<float>(), hn::BitCast(Tag(), bits));
  }
  static HWY_INLINE Halves Narrow(Vec<float> x) { return hn::BitCast(HalfTag(), hn::DemoteTo(Tag(), x)); }
#endif

  static HWY_INLINE Halves NarrowNumber(Vec<float> x) { return Narrow(x); }
};

struct Bfloat16 {
  static constexpr uint16_t kFirstNormalFloat = 0x0080;
  static constexpr uint16_t kLargest = 0x7F7F;

  static HWY_INLINE Vec<float> Widen(Halves bits) {
    return As<float>(hn::ShiftLeft<16>(hn::PromoteTo(hn::ScalableTag<uint32_t>(), bits)));
  }

  // Rounding would carry out of a NaN's payload, so a NaN is first replaced by one that has none.
  static HWY_INLINE Halves Narrow(Vec<float> x) {
    return NarrowNumber(hn::IfThenElse(hn::IsNaN(x), Splat(std::numeric_limits<float>::quiet_NaN()), x));
  }

  static HWY_INLINE Halves NarrowNumber(Vec<float> x) {
    const Vec<uint32_t> bits = As<uint32_t>(x);
    const auto odd = hn::TestBit(bits, Splat<uint32_t>(0x10000));
    const Vec<uint32_t> half = hn::IfThenElse(odd, Splat<uint32_t>(0x8000), Splat<uint32_t>(0x7FFF));
    return hn::TruncateTo(HalfTag(), hn::ShiftRight<16>(hn::Add(bits, half)));
  }
};

template <typename Format>
struct WidenFunction {
  HWY_INLINE Vec<float> operator()(Halves bits) const { return Format::Widen(bits); }
};

template <typename Format>
struct NarrowFunction {
  HWY_INLINE Halves operator()(Vec<float> x) const { return Format::Narrow(x); }
};

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
