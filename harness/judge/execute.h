// The one way through: every case, wherever it came from, is run and judged here.
#pragma once

#include "harness/cases/case.h"
#include "harness/judge/judgement.h"
#include "harness/target/device.h"

namespace opconform::harness {

// Runs in this process, so a crash of the library is a crash of the caller. The library must have the entry points.
Outcome Execute(Device& device, const Case& test_case, const Criteria& criteria);

// The memory that a case needs at its peak, on the device and the host together, workspaces aside.
int64_t Footprint(const Case& test_case);

}  // namespace opconform::harness
