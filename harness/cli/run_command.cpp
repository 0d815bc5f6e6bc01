#include "harness/cli/command_context.h"
#include "harness/cli/terminal.h"
#include "harness/formats/document.h"
#include "harness/formats/import.h"
#include "harness/formats/support_file.h"
#include "harness/run/probe.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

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

}  // namespace

int RunCommand(RunOptions options) {
  const std::vector<std::string> contents = ReadCaseFiles(options);
  CompleteRequest(options);
  ImportedCases imported = ImportAskedFor(contents, options);
  if (!contents.empty()) options.request.cases = std::move(imported.cases);
  options.request.oversized =
      options.request.level == Level::kExhaustive || (options.request.cases && !options.memory_capped);
  CommandContext context(options);
  return context.Conclude(context.Judge([&](reports::Results& results) {
    results.run.notes.insert(results.run.notes.end(), imported.notes.begin(), imported.notes.end());
    // Every shard reads the same files, and merging adds their gaps up.
    if (options.request.shard == 1)
      results.gaps.insert(results.gaps.end(), imported.skipped.begin(), imported.skipped.end());
  }));
}

int ProbeCommand(RunOptions options) {
  CompleteRequest(options);
  options.request.jobs = 1;
  PrintResult(SupportText(Probe(options.request)));
  return 0;
}

}  // namespace opconform::harness
