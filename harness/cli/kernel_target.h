#pragma once

#include "harness/cli/commands.h"

namespace opconform::harness {

// Builds the folder of --kernel, and makes its library the request's target and its operator the one to judge. Throws
// InputError, after the compiler's message if there is one.
void UseKernel(RunOptions& options);

// --kernel may also name one of the files under a folder's op_kernel.
std::filesystem::path FolderOf(const std::filesystem::path& kernel);

}  // namespace opconform::harness
