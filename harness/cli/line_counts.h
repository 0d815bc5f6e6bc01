// Which lines of a kernel ran. Each worker adds its counts to files in one folder, in gcov's format.
#pragma once

#include <filesystem>

#include "reports/results.h"

namespace opconform::harness {

class LineCounts {
 public:
  // Makes a temporary folder, and names it to the workers that start from now on.
  explicit LineCounts(std::filesystem::path built);
  LineCounts(const LineCounts&) = delete;
  ~LineCounts();

  // Adds the sources with the lines that have run so far, or a note that says why it cannot.
  void AddTo(reports::Results& results) const;

 private:
  std::filesystem::path built_;
  std::filesystem::path folder_;
};

}  // namespace opconform::harness
