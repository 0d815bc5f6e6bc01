#pragma once

#include "harness/cli/commands.h"

namespace opconform::harness {

// Builds the folder of --kernel, and makes its library the request's target and its operator the one to judge. Without
// --golden, it may use the folder's own golden file. Throws InputError, after the compiler's message if there is one.
void UseKernel(RunOptions& options);

}  // namespace opconform::harness
