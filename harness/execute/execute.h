// The interpreter of actions. Every case, wherever it came from, is run and judged here.
#pragma once

#include "harness/check/judgement.h"
#include "harness/device/device.h"

namespace opconform::harness {

// Runs in this process, so a crash of the library is a crash of the caller. The library must have the entry points.
Outcome Execute(Device& device, const Case& given, const Criteria& criteria);

}  // namespace opconform::harness
