// One launch of the operator's kernel on the model.
#pragma once

#include <optional>
#include <vector>

#include "ops/api/plan.h"
#include "ops/npu/framework/api/contexts.h"

namespace opconform::ops::framework {

// What phase 1 has settled.
struct Tiling {
  size_t row;
  gert::TilingContext context;
};

// `views` has the inputs and then the outputs, except for those that are left out or that the context holds by value.
// Posts what the model finds, and throws Error if that is a fault.
void RunKernel(const Tiling& tiling, const std::vector<std::optional<View>>& views);

}  // namespace opconform::ops::framework
