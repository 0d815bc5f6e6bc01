// How opconform was started, so that a report can say how to do the same again.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "reports/results.h"

namespace opconform::harness {

class Invocation {
 public:
  Invocation(int argc, char** argv);

  // As it works from any folder.
  const std::string& program() const { return program_; }
  const std::vector<std::string>& arguments() const { return arguments_; }
  const std::string& directory() const { return directory_; }

  // With those variables of the environment in front.
  std::string CommandLine(const std::map<std::string, std::string>& environment = {}) const;

 private:
  std::string program_;
  std::vector<std::string> arguments_;
  std::string directory_;
};

// Adds a user's file, with its hash, under the flag that named it. A folder stands for its results.json.
void RecordInput(const std::string& flag, const std::filesystem::path& path, reports::Run& run);

}  // namespace opconform::harness
