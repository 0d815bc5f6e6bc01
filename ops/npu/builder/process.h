// Runs programs, with no shell.
#pragma once

#include <functional>

#include "ops/npu/builder/text.h"

namespace opconform::ops::builder {

struct Outcome {
  bool succeeded = false;
  std::string output;  // with its errors
};

// The program is looked for in PATH. It runs in `folder`, or else in the caller's. Fails if it cannot be started.
Outcome Run(const Words& command, const fs::path& folder = {});

// Calls `job` with each number below `count`, on as many threads as OPCONFORM_BUILD_JOBS says, or on one. Rethrows
// the first exception.
void InParallel(size_t count, const std::function<void(size_t)>& job);

}  // namespace opconform::ops::builder
