// What every launch of PyTorch's kernels needs.
#pragma once

#include <algorithm>

#include "ops/api/float_mode.h"
#include "ops/api/tensor.h"
#include "ops/runtime/runtime.h"

namespace opconform::ops {

inline void RefuseNegativeStrides(const View& view) {
  if (const int64_t lowest = std::ranges::min(view.strides); lowest < 0)
    Refuse("a tensor has stride {}; PyTorch takes no negative strides", lowest);
}

// Which thread runs the work is the runtime's choice, so no thread's floating-point mode may reach PyTorch.
inline void EnqueueInDefaultMode(aclrtStream stream, int64_t elements, std::function<void()> work) {
  Enqueue(stream, elements, [compute = std::move(work)] {
    const DefaultFloatMode mode;
    compute();
  });
}

}  // namespace opconform::ops
