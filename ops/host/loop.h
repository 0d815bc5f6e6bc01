// The one strided, threaded loop under the element-wise kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "ops/api/plan.h"

namespace opconform::ops::host {

// Strided or converted data passes through buffers of this many elements, which stay in the L1 cache.
inline constexpr int64_t kBlock = 1024;

// Calls body(first, last) on ranges that cover [0, count), on all cores if there is enough to do, and always in the
// default floating-point mode. Each range starts at a multiple of kBlock.
void ParallelFor(int64_t count, const std::function<void(int64_t first, int64_t last)>& body);

// Computes `count` contiguous elements. `first` counts the elements before them, in the order of the walk.
using BlockFunction = std::function<void(const void* in, void* out, size_t count, int64_t first)>;

enum class Order {
  kAny,       // whatever suits the memory; blocks may be of any size
  kRowMajor,  // `first` is the row-major index and a multiple of kBlock, and `count` is at most kBlock
};

// Presents the plan's views to `function` as contiguous blocks of `dtype`, whatever their strides and dtypes.
void ForEachBlock(const Plan& plan, aclDataType dtype, Order order, const BlockFunction& function);

// Calls body with the dtype's size as a compile-time constant.
template <typename Body>
void WithElementSize(aclDataType dtype, const Body& body) {
  // clang-format off
  switch (SizeOf(dtype)) {
    case 1:  return body(std::integral_constant<int64_t, 1>());
    case 2:  return body(std::integral_constant<int64_t, 2>());
    case 4:  return body(std::integral_constant<int64_t, 4>());
    case 8:  return body(std::integral_constant<int64_t, 8>());
    default: return body(std::integral_constant<int64_t, 16>());
  }
  // clang-format on
}

}  // namespace opconform::ops::host
