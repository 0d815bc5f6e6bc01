// PyTorch's CPU kernels, driven by a plan. This header keeps libtorch's own out of other files.
#pragma once

#include <functional>
#include <string>

#include "ops/api/plan.h"

namespace opconform::ops::aten {

// Wraps the plan's memory in tensors, and returns the call that computes it. No stride may be negative.
std::function<void()> Bind(const Plan& plan);

void SetThreads(int threads);
std::string Version();

}  // namespace opconform::ops::aten
