// The build of a program whose main launches its kernels with <<<>>>.
#pragma once

#include "ops/npu/builder/text.h"

namespace opconform::ops::builder {

// Returns the folder in the cache that holds `program`, and `notes.txt` with a line for each note on the build.
fs::path BuildProgram(const fs::path& kit, const fs::path& given, const Words& definitions);

}  // namespace opconform::ops::builder
