// The table of the logarithm, which Log2 and its precise form fill with their own constants.
#if defined(OPCONFORM_OPS_HOST_SIMD_LOG2_TABLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef OPCONFORM_OPS_HOST_SIMD_LOG2_TABLE_INL_H
#undef OPCONFORM_OPS_HOST_SIMD_LOG2_TABLE_INL_H
#else
#define OPCONFORM_OPS_HOST_SIMD_LOG2_TABLE_INL_H
#endif

#include "ops/host/simd/table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace opconform::ops::host::HWY_NAMESPACE {

enum Log2Column { kInverse, kLogHigh, kLogLow };
template <typename C>
constexpr Table kLog2Table(C::kInverse, C::kLogHigh, C::kLogLow);

}  // namespace opconform::ops::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
