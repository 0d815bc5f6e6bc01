// What a program that launches with <<<>>> is made of.
#pragma once

#include "ops/npu/builder/text.h"

namespace opconform::ops::builder {

struct Project {
  fs::path folder;
  Paths sources;
  Paths include_folders;
  Words options;  // as for the vendor's compiler
  Words notes;
};

// `given` is a source file or a folder, and each definition is NAME or NAME=VALUE. If a CMakeLists.txt describes the
// program, cmake runs it with `scratch` as its build folder.
Project ReadProject(const fs::path& given, const Words& definitions, const fs::path& kit, const fs::path& scratch);

}  // namespace opconform::ops::builder
