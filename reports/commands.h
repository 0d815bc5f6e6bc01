// The commands that a report offers to be pasted into a shell. Each works from any folder.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "reports/results.h"

namespace opconform::reports {

// The environment variable that changes what the model of the core accepts.
inline constexpr const char* kModelSwitches = "OPCONFORM_NPU_MODEL";

// "(cd FOLDER && NAME=VALUE COMMAND)". Without a folder, it has no brackets either.
std::string CommandLine(const std::string& directory, const std::map<std::string, std::string>& environment,
                        const std::string& command);

// Those of the runs, and then of the reports that were made from them, one to a line.
std::string RepeatCommands(const Run& run);

// "--target LIBRARY" or "--kernel FOLDER"
std::string TargetFlag(const std::string& name, bool is_source);

// For the results as they are written to `folder`. `program` is the opconform to run.
void SetReplayCommands(Results& results, const std::filesystem::path& folder, const std::string& program);

}  // namespace opconform::reports
