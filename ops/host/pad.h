#pragma once

#include "ops/api/plan.h"

namespace opconform::ops::host {

void RunPad(const Plan& plan, const ReflectionPad1d& padding);

}  // namespace opconform::ops::host
