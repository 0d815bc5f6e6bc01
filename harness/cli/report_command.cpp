#include "harness/cli/report_command.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/error.h"
#include "harness/cli/output_folder.h"
#include "harness/cli/terminal.h"
#include "harness/formats/document.h"
#include "harness/run/waiving.h"
#include "reports/commands.h"
#include "reports/comparison.h"
#include "reports/index.h"
#include "reports/merge.h"
#include "reports/output.h"
#include "reports/status.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

reports::Part ReadPart(const fs::path& input) { return {input, ReadResults(ResultsFile(input))}; }

bool IsInFolder(const fs::path& input, const fs::path& folder) {
  std::error_code absent;
  return fs::equivalent(ResultsFile(input), folder / "results.json", absent);
}

void RecordReport(const ReportOptions& options, const Invocation& invocation, reports::Run& run) {
  std::erase(run.report_commands, invocation.CommandLine());
  run.report_commands.push_back(invocation.CommandLine());
  run.inputs.erase("--baseline");
  if (options.baseline.folder) RecordInput("--baseline", *options.baseline.folder, run);
  if (!options.waivers) return;
  run.inputs.erase("--waivers");
  RecordInput("--waivers", *options.waivers, run);
}

int ExitStatus(const std::vector<reports::Entry>& entries) {
  for (const reports::Verdict verdict : {reports::Verdict::kFails, reports::Verdict::kIncomplete}) {
    if (std::ranges::count(entries, verdict, &reports::Entry::Outcome) > 0) return static_cast<int>(verdict);
  }
  return 0;
}

}  // namespace

std::optional<reports::Results> ReadBaseline(const BaselineOptions& baseline) {
  if (!baseline.folder) return std::nullopt;
  return ReadPart(*baseline.folder).results;
}

int RunReport(const ReportOptions& options, const Catalogue& catalogue, const Invocation& invocation) {
  if (options.inputs.empty()) throw InputError("report needs the folder of at least one run");
  // Only a lone input may be written over, since it is written back whole.
  const bool is_in_place = options.inputs.size() == 1 && IsInFolder(options.inputs[0], options.out);
  std::vector<fs::path> inputs = options.inputs;
  if (options.baseline.folder) inputs.push_back(*options.baseline.folder);
  if (!is_in_place || (options.baseline.folder && IsInFolder(*options.baseline.folder, options.out)))
    SupersedeEarlierReport(options.out, inputs);

  std::vector<reports::Part> parts(options.inputs.size());
  std::ranges::transform(options.inputs, parts.begin(), ReadPart);
  const std::optional<reports::Results> baseline = ReadBaseline(options.baseline);

  std::vector<reports::Entry> entries;
  std::vector<std::string> operators;
  for (const reports::Part& part : parts)
    std::ranges::copy(reports::ResultsIndex(part.results).operators(), std::back_inserter(operators));
  for (reports::Results& results : reports::MergeByLibrary(parts)) {
    if (options.waivers)
      ApplyWaivers(ReadWaivers(JsonDocument(*options.waivers).root(), catalogue, operators), results);
    ExpireWaivers(results);
    if (!is_in_place || options.waivers || baseline) RecordReport(options, invocation, results.run);
    reports::Entry& entry = entries.emplace_back(reports::Entry{std::move(results)});
    if (baseline) entry.comparison = reports::Compare(entry.results, *baseline, options.baseline.slowdown_percent);
  }
  for (size_t i = 0; i < entries.size(); ++i)
    reports::SetReplayCommands(entries[i].results, options.out / reports::EntryFolder(entries, i),
                               invocation.program());
  const OutputFolder folder(options.out, /*may_hold_campaign=*/is_in_place);
  const fs::path report = reports::WriteReport(entries, options.out);
  IgnoreBrokenPipes();

  for (const reports::Entry& entry : entries) PrintSummary(reports::Summary(entry, reports::StdoutTakesColor()) + "\n");
  PrintSummary(fmt::format("Report: {}\n", reports::Printable(report.string())));
  return ExitStatus(entries);
}

int WaiveCommand(const WaiveOptions& options) {
  if (!options.expires.empty() && !IsDate(options.expires))
    throw InputError(fmt::format("--expires takes a date such as 2027-03-31, not \"{}\"", options.expires));
  const reports::Results results = ReadPart(options.input).results;
  const std::string reason =
      Trim(options.reason).empty() ? "Accepted as seen in the run of " + results.run.started : options.reason;
  std::vector<Waiver> waivers = PinnedWaivers(results, reason);
  for (Waiver& waiver : waivers) {
    if (!options.expires.empty()) waiver.expires = options.expires;
  }
  PrintResult(WaiversText(waivers));
  return 0;
}

}  // namespace opconform::harness
