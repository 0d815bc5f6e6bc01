#include <fmt/core.h>

#include "harness/cli/command_context.h"
#include "harness/cli/terminal.h"
#include "harness/formats/accuracy_file.h"
#include "harness/formats/case_file.h"
#include "harness/formats/document.h"
#include "harness/formats/import.h"
#include "harness/formats/support_file.h"
#include "harness/run/probe.h"
#include "harness/run/runner.h"

#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

// `amend` adds what only the command knows.
reports::Results Judge(const Request& request, CommandContext& context,
                       const std::function<void(reports::Results&)>& amend) {
  const auto completed = [&](reports::Results results) {
    amend(results);
    context.Complete(results);
    return results;
  };
  const auto show = [&](const Progress& progress) {
    if (!context.IsProgressDue(progress.activity)) return;
    context.ShowProgress(fmt::format("{:3.0f}%  {} of {}, {} failed  {}", 100 * progress.share_done,
                                     reports::Grouped(progress.cases_done), reports::Counted(progress.cases, "case"),
                                     reports::Grouped(progress.cases_failed), progress.activity));
  };
  return completed(RunRequest(
      request, {show, [&](reports::Results results) { context.SavePartial(completed(std::move(results))); }}));
}

// The operators that they describe must be known before any name is looked up.
std::vector<std::string> ReadCaseFiles(RunOptions& options) {
  std::vector<std::string> contents;
  for (const fs::path& file : options.case_files)
    AddCarriedOperators(contents.emplace_back(ReadBytes(file)), file, options.request.catalogue);
  return contents;
}

ImportedCases ParseAll(const std::vector<std::string>& contents, const RunOptions& options, const Catalogue& wanted) {
  ImportedCases all;
  for (size_t i = 0; i < contents.size(); ++i) {
    ImportedCases imported = ParseCases(contents[i], options.case_files[i], options.request.catalogue, wanted);
    std::ranges::move(imported.cases, std::back_inserter(all.cases));
    std::ranges::move(imported.skipped, std::back_inserter(all.skipped));
    std::ranges::move(imported.notes, std::back_inserter(all.notes));
  }
  return all;
}

// A vendor's file may hold the cases of many operators. Those of the shipped ones run if asked for, or if no others do.
ImportedCases ImportAskedFor(const std::vector<std::string>& contents, const RunOptions& options) {
  const Request& request = options.request;
  if (!request.every_operator) {
    ImportedCases imported = ParseAll(contents, options, request.catalogue.WithShippedOnly(request.operators));
    if (!imported.cases.empty()) return imported;
  }
  return ParseAll(contents, options, request.catalogue);
}

// Flags come before what the run that made the finding stored with it.
void ApplyStoredSettings(const ReplaySettings& settings, RunOptions& options) {
  Request& request = options.request;
  if (!settings.accuracy.empty() && options.accuracy.empty()) {
    StandardsOf(settings.accuracy, request.catalogue);
    request.accuracy = settings.accuracy;
  }
  if (request.soc_name.empty()) request.soc_name = settings.soc;
  if (request.support.empty()) request.support = settings.support;
  request.pedantic |= settings.pedantic;
}

}  // namespace

int RunCommand(RunOptions options) {
  const std::vector<std::string> contents = ReadCaseFiles(options);
  CompleteRequest(options);
  ImportedCases imported = ImportAskedFor(contents, options);
  if (!contents.empty()) options.request.cases = std::move(imported.cases);
  options.request.oversized =
      options.request.level == Level::kExhaustive || (options.request.cases && !options.memory_capped);
  CommandContext context(options);
  return context.Conclude(Judge(options.request, context, [&](reports::Results& results) {
    results.run.notes.insert(results.run.notes.end(), imported.notes.begin(), imported.notes.end());
    // Every shard reads the same files, and merging adds their gaps up.
    if (options.request.shard == 1)
      results.gaps.insert(results.gaps.end(), imported.skipped.begin(), imported.skipped.end());
  }));
}

int ReplayCommand(RunOptions options) {
  const JsonDocument document(ReadCaseFiles(options)[0], options.case_files[0]);
  if (options.kernel) options.operators = {ReadCases(document.root(), options.request.catalogue).at(0).steps[0].op->name()};
  CompleteRequest(options);
  const std::vector<Case> cases = ReadCases(document.root(), options.request.catalogue);
  const ReplaySettings settings = ReadReplaySettings(document.root(), options.request.catalogue);
  ApplyStoredSettings(settings, options);
  auto& all = options.request.cases.emplace();
  for (int64_t run = 0; run < settings.runs; ++run) all.insert(all.end(), cases.begin(), cases.end());
  options.request.oversized = !options.memory_capped;
  options.request.shrink = false;
  options.request.jobs = 1;
  CommandContext context(options);
  const reports::Results results =
      Judge(options.request, context, [](reports::Results& any) { any.run.level = "replay"; });
  std::string details;
  for (const reports::Finding& finding : results.findings) details += reports::DescribeFinding(finding) + "\n";
  return context.Conclude(results, details);
}

int ProbeCommand(RunOptions options) {
  CompleteRequest(options);
  options.request.jobs = 1;
  PrintResult(SupportText(Probe(options.request)));
  return 0;
}

}  // namespace opconform::harness
