// The commands, apart from the parsing of their flags. Each returns the exit status, or throws InputError.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/base/error.h"
#include "harness/cli/invocation.h"
#include "harness/run/request.h"
#include "reports/speed.h"

namespace opconform::harness {

struct BaselineOptions {
  std::optional<std::filesystem::path> folder;
  double slowdown_percent = reports::kDefaultSlowdownPercent;
};

struct RunOptions {
  Request request;  // as far as flags set it directly
  std::optional<std::string> target;
  std::optional<std::filesystem::path> kernel;
  std::vector<std::string> definitions;        // of -D, for the build of a program
  std::vector<std::string> program_arguments;  // those after --
  std::vector<std::string> operators;
  std::vector<std::string> dtypes;
  std::string accuracy;
  std::string shard = "1/1";
  std::string time = "10m";
  bool matches_name = true;  // of a source folder, to find its description
  bool fail_fast = false;
  bool memory_capped = false;  // by the user
  std::vector<std::filesystem::path> operator_files;
  std::vector<std::string> golden_files;  // FILE or FILE:FUNCTION
  std::vector<std::filesystem::path> case_files;
  std::optional<std::filesystem::path> waivers;
  std::optional<std::filesystem::path> supports;
  std::optional<std::filesystem::path> out;
  std::optional<std::filesystem::path> npy;
  bool in_process = false;
  BaselineOptions baseline;
  Invocation invocation;
};

// Also for `bench`.
int RunCommand(RunOptions options);
// The case files may be folders of results too.
int ReplayCommand(RunOptions options);
int FuzzCommand(RunOptions options);
int ProbeCommand(RunOptions options);
int ListCommand(const std::string& what, RunOptions options);
int GoldenCommand(const Catalogue& catalogue, const std::filesystem::path& out);

}  // namespace opconform::harness
