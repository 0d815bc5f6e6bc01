// Case files: ours, and the vendor's ATK JSON and TTK CSV. docs/case-files.md describes what is read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/base/case.h"
#include "harness/base/catalogue.h"

namespace opconform::harness {

// An entry of a file from which no case could be made.
struct SkippedCase {
  std::string name;
  std::string op;  // empty if it is not known
  std::string reason;
  bool is_of_other_operator = false;  // one that has no description
  bool is_disabled = false;
};

struct ImportedCases {
  std::vector<Case> cases;
  std::vector<SkippedCase> skipped;
  std::vector<std::string> notes;  // such as the fields that were ignored
};

// Adds the descriptions that one of our own case files carries. Any other file has none.
void AddCarriedOperators(std::string_view bytes, const std::string& name, Catalogue& catalogue);

// The format is told from the bytes of the file called `name`. Throws InputError with the file, line and field. A bad
// entry of an ATK or TTK file is skipped with that message, unless the file has no good one.
ImportedCases ParseCases(std::string_view bytes, const std::string& name, const Catalogue& catalogue);

}  // namespace opconform::harness
