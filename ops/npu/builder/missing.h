// Says why a build failed, and lists all that it lacked.
#pragma once

#include "ops/npu/builder/compiler.h"

namespace opconform::ops::builder {

// The headers, names and overloads that the messages of GCC, Clang or a linker report as absent, each once.
Words MissingIn(const std::string& messages);

// The symbols that a linker's messages report as undefined, each once.
Words UndefinedSymbols(const std::string& messages);
std::string Demangled(const std::string& symbol);

// Fails with the first messages, and a last line such as "the operator does not compile: it uses A, B, which ...". An
// absent header stops the compiler, so such a unit is read again with empty ones, which are made under `scratch`.
[[noreturn]] void FailToCompile(std::string_view subject, const std::vector<Compilation>& failures,
                                const Compiler& compiler, const fs::path& scratch);

}  // namespace opconform::ops::builder
