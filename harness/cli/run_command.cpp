#include "harness/cli/command_context.h"
#include "harness/cli/terminal.h"
#include "harness/formats/document.h"
#include "harness/formats/import.h"
#include "harness/formats/support_file.h"
#include "harness/run/probe.h"
#include "opconform/diagnostics.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

// The model makes about ten million accesses a second.
constexpr int64_t kQuickLaunchBudget = 1 << 21;
constexpr int64_t kStandardLaunchBudget = 1 << 25;

// The operators that they describe must be known before any name is looked up.
std::vector<std::string> ReadCaseFiles(RunOptions& options) {
  std::vector<std::string> contents;
  for (const fs::path& file : options.case_files)
    AddCarriedOperators(contents.emplace_back(ReadBytes(file)), file, options.request.catalogue);
  return contents;
}

}  // namespace

int RunCommand(RunOptions options) {
  const std::vector<std::string> contents = ReadCaseFiles(options);
  CompleteRequest(options);
  Request& request = options.request;
  if (!contents.empty()) request.cases.emplace();
  for (size_t i = 0; i < contents.size(); ++i) {
    ImportedCases imported = ParseCases(contents[i], options.case_files[i], request.catalogue);
    std::ranges::move(imported.cases, std::back_inserter(*request.cases));
    std::ranges::move(imported.skipped, std::back_inserter(request.skipped));
    std::ranges::move(imported.notes, std::back_inserter(request.target.notes));
  }
  request.oversized = request.level == Level::kExhaustive || (request.cases && !options.memory_capped);
  if (options.kernel && !request.cases && request.level != Level::kExhaustive) {
    const int64_t budget = request.level == Level::kQuick ? kQuickLaunchBudget : kStandardLaunchBudget;
    setenv(OPCONFORM_LAUNCH_BUDGET, std::to_string(budget).c_str(), 1);
  }

  CommandContext context(options);
  return context.Conclude(context.Judge());
}

int ProbeCommand(RunOptions options) {
  CompleteRequest(options);
  options.request.jobs = 1;
  PrintResult(SupportText(Probe(options.request)));
  return 0;
}

}  // namespace opconform::harness
