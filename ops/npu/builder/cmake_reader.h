// Reads a CMakeLists.txt for the commands that it would run.
#pragma once

#include <map>

#include "ops/npu/builder/text.h"

namespace opconform::ops::builder {

struct CMakeCommand {
  // The arguments after this word, up to the next keyword of the vendor's functions.
  Words After(std::string_view keyword) const;

  std::string name;  // in lower case
  Words arguments;
  fs::path file;
};

using CMakeVariables = std::map<std::string, std::string>;

// Follows set(), list(APPEND) and if(), and expands variables. A loop's body is read once, and a function's never.
std::vector<CMakeCommand> ReadCMake(std::string_view text, const fs::path& file, CMakeVariables& variables);

}  // namespace opconform::ops::builder
