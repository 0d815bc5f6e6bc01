// Where a description or a flag says that an operator's values come from.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "harness/formats/field.h"

namespace opconform::harness {

struct PythonCode {
  std::vector<std::filesystem::path> files;
  std::string function;  // or a key of the vendor's tables; if empty, the entry for the operator
  bool is_alone = true;  // the files are for one operator, so their only entry will do under any name

  // From "FILE" or "FILE:FUNCTION".
  static PythonCode Parse(const std::string& text);
  // Without the folders.
  std::string Name() const;
};

// The description's `reference`, or nothing.
std::string ReadReference(const Field& entry);

// By operator. Reading a description never lets code run: only an entry here does.
using PythonReferences = std::map<std::string, PythonCode>;

// Adds those of a valid operator file that the user has named.
void AddReferences(const Field& root, const std::filesystem::path& file, PythonReferences& references);

// The description, with that as its `reference`.
std::string WithReference(const std::string& description, const std::string& reference);

}  // namespace opconform::harness
