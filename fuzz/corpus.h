#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <vector>

#include "harness/generate/decoder.h"

namespace opconform::fuzz {

// The files of a folder, the smallest first.
inline std::vector<harness::Input> ReadCorpus(const std::filesystem::path& folder) {
  std::vector<harness::Input> inputs;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    std::ifstream file(entry.path(), std::ios::binary);
    inputs.emplace_back(std::istreambuf_iterator(file), std::istreambuf_iterator<char>());
  }
  std::ranges::sort(inputs,
                    [](const auto& a, const auto& b) { return a.size() != b.size() ? a.size() < b.size() : a < b; });
  return inputs;
}

}  // namespace opconform::fuzz
