// What the commands that judge a library have in common.
#pragma once

#include <chrono>
#include <ctime>
#include <functional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/cli/commands.h"
#include "harness/cli/line_counts.h"
#include "harness/cli/output_folder.h"
#include "harness/run/waiving.h"
#include "reports/results.h"

namespace opconform::harness {

// Resolves the names in the options into their request.
void CompleteRequest(RunOptions& options);
// The part of that which loads no library: the operators and the dtypes, which a source folder may decide.
void CompleteSelection(RunOptions& options);

// The results in a folder. The model gets the switches that it had then, unless the environment sets them.
reports::Results ReadForReplay(const std::filesystem::path& folder);

// One use of a command, from its checks to its exit status.
class CommandContext {
 public:
  // Reads the waivers and the baseline, takes the folder, and lets the first signal end the work with a partial report.
  // Waivers may name `own_operators` beside those of the catalogue.
  explicit CommandContext(const RunOptions& options, bool is_campaign = false,
                          const std::vector<std::string>& own_operators = {});
  CommandContext(const CommandContext&) = delete;
  ~CommandContext() { ClearProgress(); }

  // On a terminal one line is rewritten in place. Elsewhere, as in a CI log, a plain line is added now and then.
  bool IsProgressDue(std::string_view activity);
  void ShowProgress(const std::string& line) const;
  void ClearProgress() const;

  // Runs the request, shows its progress, and saves what it has as it goes.
  reports::Results Judge();

  // Adds the command, its times, the waivers and the lines of a kernel that ran.
  void Complete(reports::Results& results) const;
  // Writes a report of a run that is still going, if it can. The final one will say why, if it cannot.
  void SavePartial(const reports::Results& results) const;

  // Writes the report, prints the summary, and gives the exit status. A preface stands for the summary's findings.
  int Conclude(const reports::Results& results, const std::string& preface = "") const;

 private:
  using Clock = std::chrono::steady_clock;

  const RunOptions& options_;
  std::vector<Waiver> waivers_;
  std::optional<reports::Results> baseline_;
  std::optional<OutputFolder> folder_;
  std::optional<LineCounts> line_counts_;
  decltype(reports::Run::inputs) inputs_;  // as they were at the start
  std::string id_;
  std::time_t started_ = std::time(nullptr);
  Clock::time_point start_ = Clock::now();

  bool terminal_;
  Clock::time_point shown_;
  std::set<std::string, std::less<>> announced_;
};

}  // namespace opconform::harness
