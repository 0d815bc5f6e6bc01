// `run` and `replay` for a program whose main launches its kernels with <<<>>>.
#pragma once

#include <filesystem>

#include "harness/cli/commands.h"

namespace opconform::harness {

// Whether what --kernel names is such a program, and not an operator's folder.
bool IsProgram(const std::filesystem::path& source);

// With case files, it runs the program as it was run for those findings.
int ProgramCommand(RunOptions options);

}  // namespace opconform::harness
