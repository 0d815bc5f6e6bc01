#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "acl/acl_base.h"

namespace opconform::ops {

struct DTypeInfo {
  aclDataType dtype;
  std::string_view name;
  int size;
};

// Every dtype of a whole number of bytes that some product computes in.
inline constexpr DTypeInfo kDTypes[] = {
    {ACL_FLOAT, "FLOAT", 4},         {ACL_FLOAT16, "FLOAT16", 2},     {ACL_BF16, "BF16", 2},
    {ACL_DOUBLE, "DOUBLE", 8},       {ACL_COMPLEX64, "COMPLEX64", 8}, {ACL_COMPLEX128, "COMPLEX128", 16},
    {ACL_COMPLEX32, "COMPLEX32", 4}, {ACL_BOOL, "BOOL", 1},           {ACL_INT8, "INT8", 1},
    {ACL_INT16, "INT16", 2},         {ACL_INT32, "INT32", 4},         {ACL_INT64, "INT64", 8},
    {ACL_UINT8, "UINT8", 1},         {ACL_UINT16, "UINT16", 2},       {ACL_UINT32, "UINT32", 4},
    {ACL_UINT64, "UINT64", 8},
};

// By the dtype's number.
inline constexpr auto kSizes = [] {
  std::array<uint8_t, ACL_COMPLEX32 + 1> sizes{};
  for (const DTypeInfo& info : kDTypes) sizes[info.dtype] = info.size;
  return sizes;
}();

// 0 for a dtype that is not in the table.
constexpr int64_t SizeOf(aclDataType dtype) {
  const auto number = static_cast<size_t>(dtype);
  return number < kSizes.size() ? kSizes[number] : 0;
}

inline std::string NameOf(aclDataType dtype) {
  for (const DTypeInfo& info : kDTypes) {
    if (info.dtype == dtype) return std::string(info.name);
  }
  return std::to_string(dtype);
}

constexpr bool IsHalf(aclDataType dtype) { return dtype == ACL_FLOAT16 || dtype == ACL_BF16; }

constexpr bool IsComplex(aclDataType dtype) {
  return dtype == ACL_COMPLEX32 || dtype == ACL_COMPLEX64 || dtype == ACL_COMPLEX128;
}

}  // namespace opconform::ops
