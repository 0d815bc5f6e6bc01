// A call that has passed every check, as plain data. This is all that a back end sees of it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

#include "ops/api/dtype.h"

namespace opconform::ops {

inline constexpr int kMaxRank = 8;
using Extents = std::array<int64_t, kMaxRank>;

// Element (i, j, ...) is at data + (i * strides[0] + j * strides[1] + ...) * SizeOf(dtype). It lies inside the
// tensor's storage and no such sum overflows. A stride may be negative, and is 0 on an axis of extent 1.
struct View {
  aclDataType dtype = ACL_FLOAT;
  int rank = 0;
  Extents shape{};
  Extents strides{};
  int64_t elements = 1;
  std::byte* data = nullptr;  // a device address with the view's offset applied; aligned for the dtype
};

struct Celu {
  float alpha;  // neither 0 nor NaN; may be negative or infinite
};
struct Log2 {};
struct Erfc {};
struct ReflectionPad1d {
  int64_t left;  // both lie in [0, the input's width)
  int64_t right;
};
struct Normal {
  float std;  // not negative or NaN
  uint64_t seed;
  uint64_t offset;
};
using Operation = std::variant<Celu, Log2, Erfc, ReflectionPad1d, Normal>;

// The views have one shape, but for the last axis under padding: Normal's mean has been broadcast with zero strides.
// The output does not overlap itself, and either shares no byte with the input or matches it element for element.
struct Plan {
  Operation operation;
  View input;
  View output;
};

}  // namespace opconform::ops
