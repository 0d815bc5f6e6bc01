// Which lines of a kernel ran, by the compiler's own counters.
#pragma once

#include <map>

#include "ops/npu/builder/compiler.h"

namespace opconform::ops::builder {

// For compiling and linking a kernel. None if the compiler lacks the library that they need.
Words CountingFlags(const Compiler& compiler);

// Whether each line that has code ran, by file and number.
using Lines = std::map<fs::path, std::map<int, bool>>;
void AddLines(const std::string& gcov_output, Lines& lines);

// Joins the files tuple_N.gcda in `counts`, which are from the build in `out`. Returns the JSON file that it writes
// there.
fs::path WriteLines(const Compiler& compiler, const fs::path& out, const fs::path& counts);

}  // namespace opconform::ops::builder
