#pragma once

#include "ops/api/plan.h"

namespace opconform::ops::host {

// Computes a plan on the CPU and returns when it is done. Its addresses must be ones that the host can dereference.
// The bits of each result depend on nothing but the input's value: not on layout, threads or floating-point mode.
void Run(const Plan& plan);

}  // namespace opconform::ops::host
