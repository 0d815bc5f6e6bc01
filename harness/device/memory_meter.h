#pragma once

#include "harness/base/memory_use.h"
#include "harness/device/device.h"

namespace opconform::harness {

// Of this process and its device. Device memory reads as 0 if the runtime has no aclrtGetMemInfo.
MemoryUse MeasureMemoryUse(Device& device);

}  // namespace opconform::harness
