// What the libraries that run kernels on the model have in common.
#pragma once

#include <string>
#include <vector>

#include "ops/npu/model/device.h"

namespace opconform::ops {

// From OPCONFORM_NPU_MODEL. Throws Error.
model::Options ModelOptions(bool strict_by_default = true, bool auto_sync_by_default = true);

// "add.cpp:12: DataCopy on core 3: " and the detail.
std::string Describe(const model::Diagnostic& diagnostic);

// For opconformTakeCounts.
void AddCounts(const std::vector<model::Counts>& cores);

}  // namespace opconform::ops
