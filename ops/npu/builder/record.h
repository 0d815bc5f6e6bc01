// What a report says of a build.
#pragma once

#include "ops/npu/builder/compiler.h"

namespace opconform::ops::builder {

// Writes record.json into a finished build: the compiler's version, and one hash of the names and contents of the
// user's files, which are those that the build read and `others`. Their folders are left out, so a copy has the same
// hash.
void WriteRecord(const CacheEntry& entry, const Compiler& compiler, const Paths& others);

}  // namespace opconform::ops::builder
