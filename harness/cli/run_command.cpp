#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/cli/judging.h"
#include "harness/import/document.h"
#include "harness/import/import.h"
#include "harness/run/runner.h"
#include "harness/run/wire.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMostReplays = 10000;

reports::Results Judge(const Request& request, Sitting& sitting) {
  return RunRequest(request, [&](const Progress& progress) {
    if (!sitting.IsProgressDue(progress.activity)) return;
    sitting.ShowProgress(fmt::format("{:3.0f}%  {} of {}, {} failed  {}", 100 * progress.share_done,
                                     reports::Grouped(progress.cases_done), reports::Counted(progress.cases, "case"),
                                     reports::Grouped(progress.cases_failed), progress.activity));
  });
}

// Flags come before what the run that made the finding stored with it. Gives the number of times to run the cases.
int64_t ApplyStoredSettings(const JsonField& settings, RunOptions& options) {
  settings.AllowOnly({"accuracy", "soc", "pedantic", "runs"});
  Request& request = options.request;
  if (const auto accuracy = settings.Find("accuracy"); accuracy && options.accuracy.empty()) {
    request.accuracy = accuracy->json().is_object() ? accuracy->json().dump() : accuracy->String();
    StandardsOf(request.accuracy);
  }
  if (const auto soc = settings.Find("soc"); soc && request.soc_name.empty()) request.soc_name = soc->String();
  if (const auto pedantic = settings.Find("pedantic")) request.pedantic |= pedantic->Bool();
  const auto runs = settings.Find("runs");
  if (runs && (runs->Integer() < 1 || runs->Integer() > kMostReplays))
    runs->Fail(fmt::format("expected 1 to {}", kMostReplays));
  return runs ? runs->Integer() : 1;
}

}  // namespace

int RunCommand(RunOptions options) {
  CompleteRequest(options);
  std::vector<reports::Gap> skipped;
  std::vector<std::string> notes;
  for (const fs::path& file : options.case_files) {
    ImportedCases imported = ImportCases(file);
    if (!options.request.cases) options.request.cases.emplace();
    std::ranges::move(imported.cases, std::back_inserter(*options.request.cases));
    std::ranges::move(imported.skipped, std::back_inserter(skipped));
    std::ranges::move(imported.notes, std::back_inserter(notes));
  }
  options.request.giants = options.request.level == Level::kExhaustive;
  Sitting sitting(options);
  reports::Results results = Judge(options.request, sitting);
  results.run.notes = notes;
  // Every shard reads the same files, and merging adds their gaps up.
  if (options.request.shard == 1) results.gaps.insert(results.gaps.end(), skipped.begin(), skipped.end());
  sitting.Complete(results);
  return sitting.Conclude(results);
}

int ReplayCommand(RunOptions options) {
  CompleteRequest(options);
  const fs::path file = options.case_files[0];
  const Json document = ReadJsonFile(file);
  InFile(file, [&] {
    const std::vector<Case> cases = CasesFromDocument(document);
    const auto settings = JsonField(document).Find("settings");
    auto& all = options.request.cases.emplace();
    for (int64_t runs = settings ? ApplyStoredSettings(*settings, options) : 1; runs > 0; --runs)
      all.insert(all.end(), cases.begin(), cases.end());
  });
  options.request.giants = !options.memory_capped;
  options.request.shrink = false;
  options.request.jobs = 1;
  Sitting sitting(options);
  reports::Results results = Judge(options.request, sitting);
  results.run.level = "replay";
  sitting.Complete(results);
  sitting.ClearProgress();
  for (const reports::Finding& finding : results.findings) fmt::print("{}\n", reports::DescribeFinding(finding));
  return sitting.Conclude(results);
}

}  // namespace opconform::harness
