// What the entry points of the catalogue's operators share.
#pragma once

#include "ops/api/executor.h"
#include "ops/api/scalar.h"
#include "ops/torch/aten.h"

namespace opconform::ops {

using DTypes = uint64_t;  // a bit for each

constexpr DTypes Bit(aclDataType dtype) { return DTypes{1} << dtype; }

constexpr DTypes kFloat = Bit(ACL_FLOAT), kFloat16 = Bit(ACL_FLOAT16), kDouble = Bit(ACL_DOUBLE), kBool = Bit(ACL_BOOL);
constexpr DTypes kInt8 = Bit(ACL_INT8), kUint8 = Bit(ACL_UINT8), kInt32 = Bit(ACL_INT32), kInt64 = Bit(ACL_INT64);
constexpr DTypes kUint16 = Bit(ACL_UINT16), kUint32 = Bit(ACL_UINT32), kUint64 = Bit(ACL_UINT64);
constexpr DTypes kComplex32 = Bit(ACL_COMPLEX32), kComplex64 = Bit(ACL_COMPLEX64);
constexpr DTypes kFloats = kFloat | kFloat16 | Bit(ACL_BF16);
constexpr DTypes kComplex = kComplex64 | Bit(ACL_COMPLEX128);
constexpr DTypes kIntegers = kInt8 | kUint8 | Bit(ACL_INT16) | kInt32 | kInt64;
constexpr DTypes kWideUnsigned = kUint16 | kUint32 | kUint64;
constexpr DTypes kIndices = kInt32 | kInt64;
constexpr DTypes kReals = kFloats | kDouble | kIntegers;
constexpr DTypes kNumbers = kReals | kComplex;
constexpr DTypes kEvery = kNumbers | kBool | kWideUnsigned;

inline Tensor Checked(const char* name, const aclTensor* handle, DTypes allowed) {
  std::vector<aclDataType> dtypes;
  for (const DTypeInfo& info : kDTypes) {
    if ((allowed & Bit(info.dtype)) != 0) dtypes.push_back(info.dtype);
  }
  return {name, handle, dtypes};
}

inline aten::Number ReadNumber(const aclScalar* handle) {
  const ScalarDescriptor scalar = Describe(handle, "a scalar");
  return VisitScalar(scalar, "a scalar", []<typename T>(T value) -> aten::Number {
    if constexpr (std::is_same_v<T, bool>) return value;
    if constexpr (std::is_same_v<T, uint64_t>) {
      if (value > INT64_MAX) return static_cast<double>(value);
    }
    return std::is_integral_v<T> ? aten::Number(static_cast<int64_t>(value)) : aten::Number(static_cast<double>(value));
  });
}

}  // namespace opconform::ops

#define PHASE_TWO(function, name)                                                                   \
  ACL_FUNC_VISIBILITY aclnnStatus function(void* workspace, uint64_t size, aclOpExecutor* executor, \
                                           aclrtStream stream) {                                    \
    return Guarded(#function, [&] { Launch(#name, workspace, size, executor, stream); });           \
  }
