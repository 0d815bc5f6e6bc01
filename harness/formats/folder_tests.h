// What the tests in an operator's source folder say of its calls.
#pragma once

#include <filesystem>

#include "harness/operators/kernel/call_search.h"

namespace opconform::harness {

// Whether it has a hand-written aclnn API.
bool HasOwnApi(const std::filesystem::path& folder);

// From the ATK and TTK files and the tests of its tiling function, as calls of `op`, which is made from the definition.
// A file that cannot be read only adds a note.
FolderHints ReadFolderTests(const std::filesystem::path& folder, const KernelDefinition& definition, const Operator& op,
                            std::vector<std::string>& notes);

}  // namespace opconform::harness
