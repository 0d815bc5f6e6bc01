// One launch of the operator's kernel on the model.
#pragma once

#include <string>
#include <vector>

#include "ops/api/plan.h"
#include "ops/npu/framework/api/contexts.h"

namespace opconform::ops::framework {

// What phase 1 has settled.
struct Tiling {
  size_t tuple;
  gert::TilingContext context;
  std::string logged_error;  // by the tiling function, which accepted the call all the same
};

// The members of each input, and then of each output: none for one that is left out, or that the context holds by
// value.
using Views = std::vector<std::vector<View>>;

// Posts what the model finds, and throws Error if that is a fault.
void RunKernel(const Tiling& tiling, const Views& views);

}  // namespace opconform::ops::framework
