// opconform report: merges shards and campaigns, sets libraries side by side, and compares with a baseline.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

namespace opconform::harness {

struct ReportOptions {
  std::vector<std::filesystem::path> inputs;  // folders of earlier runs, or their results.json
  std::optional<std::filesystem::path> baseline;
  std::filesystem::path out;
};

// Prints the summaries and returns the exit status. Throws InputError or reports::ResultsError.
int RunReport(const ReportOptions& options);

}  // namespace opconform::harness
