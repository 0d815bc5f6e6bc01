#include "ops/host/convert.h"

#include <algorithm>
#include <complex>

#include "ops/host/loop.h"
#include "ops/host/simd/vector_kernels.h"

namespace opconform::ops::host {
namespace {

// Any byte but 0 is true, which a C++ bool may not hold.
struct Bool {
  uint8_t byte;
  explicit operator float() const { return byte != 0 ? 1 : 0; }
  explicit operator double() const { return byte != 0 ? 1 : 0; }
};

template <typename From, typename To>
void Cast(const void* from, void* to, size_t count) {
  std::transform(static_cast<const From*>(from), static_cast<const From*>(from) + count, static_cast<To*>(to),
                 [](From value) { return static_cast<To>(value); });
}

template <typename To>
void CastToReal(const void* from, aclDataType dtype, void* to, size_t count) {
  // clang-format off
  switch (dtype) {
    case ACL_BOOL:  return Cast<Bool, To>(from, to, count);
    case ACL_UINT8: return Cast<uint8_t, To>(from, to, count);
    case ACL_INT8:  return Cast<int8_t, To>(from, to, count);
    case ACL_INT16: return Cast<int16_t, To>(from, to, count);
    case ACL_INT32: return Cast<int32_t, To>(from, to, count);
    case ACL_INT64: return Cast<int64_t, To>(from, to, count);
    case ACL_FLOAT: return Cast<float, To>(from, to, count);
    default:        return Cast<double, To>(from, to, count);
  }
  // clang-format on
}

template <typename Part>
void CastToComplex(const void* from, aclDataType dtype, void* to, size_t count) {
  // clang-format off
  switch (dtype) {
    case ACL_FLOAT:     return Cast<float, std::complex<Part>>(from, to, count);
    case ACL_DOUBLE:    return Cast<double, std::complex<Part>>(from, to, count);
    case ACL_COMPLEX64: return Cast<float, Part>(from, to, 2 * count);
    default:            return Cast<double, Part>(from, to, 2 * count);
  }
  // clang-format on
}

}  // namespace

void Convert(const void* from, aclDataType from_dtype, void* to, aclDataType to_dtype, size_t count) {
  if (IsHalf(from_dtype) && to_dtype == ACL_FLOAT) {
    BestKernels().ForHalf(from_dtype).widen(static_cast<const uint16_t*>(from), static_cast<float*>(to), count);
  } else if (from_dtype == ACL_FLOAT && IsHalf(to_dtype)) {
    BestKernels().ForHalf(to_dtype).narrow(static_cast<const float*>(from), static_cast<uint16_t*>(to), count);
  } else if (IsHalf(from_dtype) || IsHalf(to_dtype)) {
    alignas(64) float floats[kBlock];
    Convert(from, from_dtype, floats, ACL_FLOAT, count);
    Convert(floats, ACL_FLOAT, to, to_dtype, count);
  } else if (IsComplex(to_dtype)) {
    (to_dtype == ACL_COMPLEX64 ? CastToComplex<float> : CastToComplex<double>)(from, from_dtype, to, count);
  } else {
    (to_dtype == ACL_FLOAT ? CastToReal<float> : CastToReal<double>)(from, from_dtype, to, count);
  }
}

}  // namespace opconform::ops::host
