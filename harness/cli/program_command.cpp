#include "harness/cli/program_command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <sstream>

#include "harness/base/text.h"
#include "harness/cli/builder.h"
#include "harness/cli/command_context.h"
#include "harness/cli/terminal.h"
#include "harness/formats/document.h"
#include "harness/formats/json.h"
#include "harness/run/identity.h"
#include "harness/run/library_under_test.h"
#include "harness/run/program_results.h"
#include "reports/commands.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProgramFormat = "opconform-program";

bool HasFileLike(const fs::path& folder, const std::vector<fs::path>& extensions, int depth = 0) {
  std::error_code unreadable;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, unreadable);
       entry != fs::recursive_directory_iterator(); entry.increment(unreadable)) {
    if (Contains(extensions, entry->path().extension())) return true;
    if (entry.depth() == depth) entry.disable_recursion_pending();
  }
  return false;
}

// What a finding has in place of a case.
std::string InvocationText(const RunOptions& options) {
  return fmt::format(
      "{{\"format\": \"{}\", \"version\": 1,\n \"definitions\": [{}],\n \"arguments\": [{}],\n"
      " \"settings\": {{\"found_with\": {}}}}}\n",
      kProgramFormat, Join(options.definitions, ", ", Quoted), Join(options.program_arguments, ", ", Quoted),
      Quoted(reports::TargetFlag(*options.kernel, /*is_source=*/true)));
}

void ReadInvocation(RunOptions& options) {
  std::vector<std::string> texts;
  for (const fs::path& path : options.case_files) {
    if (std::error_code ignored; !fs::is_directory(path, ignored)) {
      texts.push_back(ReadBytes(path));
      continue;
    }
    const reports::Results results = ReadForReplay(path);
    for (const reports::Finding& finding : results.findings) texts.push_back(finding.case_json);
  }
  const std::string name = options.case_files[0];
  if (texts.empty()) throw InputError(fmt::format("nothing failed in {}, so there is nothing to replay", name));
  if (std::ranges::count(texts, texts[0]) < std::ssize(texts))
    throw InputError("these findings are of different runs of a program; replay them apart");
  const JsonDocument document(texts[0], name);
  document.root().ExpectFormat(kProgramFormat, 1);
  for (const Field& item : document.root().Get("definitions").Items()) options.definitions.push_back(item.Verbatim());
  for (const Field& item : document.root().Get("arguments").Items())
    options.program_arguments.push_back(item.Verbatim());
}

// A debugger follows the exec. The model then prints what it finds, and the exit status is the program's.
[[noreturn]] void BecomeProgram(const fs::path& executable, const std::vector<std::string>& arguments) {
  std::vector<const char*> words = {executable.c_str()};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  words.push_back(nullptr);
  execv(executable.c_str(), const_cast<char**>(words.data()));
  throw InputError(fmt::format("cannot run {}: {}", executable.string(), std::generic_category().message(errno)));
}

}  // namespace

bool IsProgram(const fs::path& source) {
  const std::vector<fs::path> sources = {".asc", ".cc", ".cpp", ".cxx"};
  std::error_code absent;
  if (Contains(sources, source.extension()) && !fs::exists(source, absent))
    throw InputError(fmt::format("there is no file {}", source.string()));
  // A file in op_kernel chooses one of a folder's operators.
  if (fs::is_regular_file(source, absent)) {
    return source.extension() == ".asc" ||
           (Contains(sources, source.extension()) && !Contains(fs::canonical(source), "op_kernel"));
  }
  if (!fs::exists(source / "op_host", absent) && !fs::exists(source / "op_kernel", absent))
    return HasFileLike(source, sources, 1);
  return HasFileLike(source, {".asc"}) || HasFileLike(source / "op_host", {".asc"});
}

int ProgramCommand(RunOptions options) {
  const bool is_replay = !options.case_files.empty();
  if (is_replay) ReadInvocation(options);
  const fs::path& source = *options.kernel;
  std::vector<std::string> words = {"--program", absolute(source)};
  std::ranges::copy(options.definitions, std::back_inserter(words));
  const fs::path built = RunBuilder(words, "the program " + source.string());
  const fs::path executable = built / "program";
  if (options.in_process) BecomeProgram(executable, options.program_arguments);

  const std::string name = is_directory(source) ? canonical(source).filename() : source.stem();
  const CommandContext context(options, /*is_campaign=*/false, {name});
  const Seconds limit = HangLimit(options.request);
  const ProgramRun run = RunProgram(executable, options.program_arguments, limit);
  reports::Results results = ProgramResults(name, run, limit);
  results.target = {.name = source.string(),
                    .description = "a program in Ascend C on a software model of the core, not on hardware",
                    .files = {{executable, Sha256(executable)}},
                    .product = std::string(Name(Product::kAtlasA2)),
                    .environment = TargetVariables(/*is_source=*/true)};
  IdentifySources(built, results.target);
  std::vector<std::string>& notes = results.run.notes;
  notes.emplace_back("The kernels ran on a software model of the Atlas A2 vector core, not on hardware.");
  std::istringstream build_notes(ReadBytes(built / "notes.txt"));
  for (std::string line; std::getline(build_notes, line);) notes.push_back(line);
  if (const char* switches = std::getenv(reports::kModelSwitches))
    notes.push_back(fmt::format("{}={} takes precedence.", reports::kModelSwitches, switches));
  std::ranges::copy(options.request.target.notes, std::back_inserter(notes));
  for (reports::Finding& finding : results.findings) finding.case_json = InvocationText(options);
  context.Complete(results);

  PrintProgress(reports::Printable(run.log) + (run.log.empty() ? "" : "\n"));
  return context.Conclude(results, is_replay ? Join(results.findings, "\n", reports::DescribeFinding) : "");
}

}  // namespace opconform::harness
