// `--golden`, and the golden file of a source folder.
#pragma once

#include "harness/cli/commands.h"

namespace opconform::harness {

// Makes the files of --golden the reference of each operator that they have a function for. Those are the operators
// to judge, unless some were named.
void UseGoldenFiles(RunOptions& options);

// Gives a source folder that has no formula the values of its tests/assets/golden.py, or else those that the cases hold
// for an operator which `carried` describes.
void UseFoldersGolden(const std::filesystem::path& folder, const Catalogue& carried, RunOptions& options);

}  // namespace opconform::harness
