// The commands that work on stored results: report and waive.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "harness/base/catalogue.h"
#include "harness/cli/commands.h"

namespace opconform::harness {

struct ReportOptions {
  std::vector<std::filesystem::path> inputs;  // folders of earlier runs, or their results.json
  BaselineOptions baseline;
  std::optional<std::filesystem::path> waivers;  // in place of those that the runs had
  std::filesystem::path out;
};

// Throws InputError or reports::ResultsError.
std::optional<reports::Results> ReadBaseline(const BaselineOptions& baseline);

// Prints the summaries and returns the exit status. Throws InputError or reports::ResultsError.
int RunReport(const ReportOptions& options, const Catalogue& catalogue, const Invocation& invocation);

struct WaiveOptions {
  std::filesystem::path input;
  std::string reason;
  std::string expires;
};

// Prints waivers for the findings of a run.
int WaiveCommand(const WaiveOptions& options);

}  // namespace opconform::harness
