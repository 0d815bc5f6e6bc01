// Which operator a folder holds, and how its own build would compile the kernel for Atlas A2.
#pragma once

#include "ops/npu/builder/layout.h"

namespace opconform::ops::builder {

struct Recipe {
  // The operator's type, or else the folder's name. Compare it with IsSameName.
  std::string name;
  fs::path kernel;
  Words flags;  // the macros and include folders among its compile options
  bool auto_sync = true;
  std::string auto_sync_origin;  // what sets it, and in which file; empty for the default
};

// The repository's table of compile options, which need not exist.
fs::path OptionsFileOf(const Folder& folder);

// Of several operators, it takes the one whose source is `kernel`, if that is given, or else the one with the folder's
// name.
Recipe RecipeOf(const Folder& folder, const fs::path& kernel = {});

}  // namespace opconform::ops::builder
