#include "harness/cli/command_context.h"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <cstdlib>
#include <random>

#include "harness/base/excuse.h"
#include "harness/base/review.h"
#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "harness/cli/golden_files.h"
#include "harness/cli/kernel_target.h"
#include "harness/cli/report_command.h"
#include "harness/cli/terminal.h"
#include "harness/formats/accuracy_file.h"
#include "harness/formats/document.h"
#include "harness/formats/support_file.h"
#include "harness/run/runner.h"
#include "harness/run/worker.h"
#include "reports/commands.h"
#include "reports/output.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

std::string AccuracyOf(const std::string& flag, const Request& request) {
  if (flag.empty()) return request.target.default_accuracy;
  if (Contains(Standards::BuiltInNames(), LowerCase(flag))) return LowerCase(flag);
  if (std::error_code ignored; !fs::exists(flag, ignored)) {
    throw InputError(fmt::format("--accuracy takes a file or one of {}, not \"{}\"{}",
                                 Join(Standards::BuiltInNames(), ", "), flag,
                                 SuggestOneOf(flag, Standards::BuiltInNames())));
  }
  return AccuracyFileText(JsonDocument(flag).root(), request.catalogue);
}

void ReadShard(const std::string& text, Request& request) {
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, request.shard).ptr;
  const bool parsed = slash != text.data() && slash != end && *slash == '/';
  const auto count = parsed ? std::from_chars(slash + 1, end, request.shard_count) : std::from_chars_result{};
  if (count.ptr != end || count.ec != std::errc() || request.shard < 1 || request.shard > request.shard_count) {
    throw InputError(fmt::format("--shard takes I/N with I from 1 to N, not \"{}\"", text));
  }
}

// The first signal ends the run with a partial report, and a second ends it at once.
void CatchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  // A terminal that closes may send several hang-ups. Under nohup, they must go on being ignored.
  action.sa_flags = SA_RESTART;
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

decltype(reports::Run::inputs) InputFilesOf(const RunOptions& options) {
  reports::Run run;
  for (const fs::path& file : options.operator_files) RecordInput("--operators", file, run);
  for (const fs::path& file : options.case_files) RecordInput("--cases", file, run);
  for (const auto& [op, code] : options.request.references) {
    for (const fs::path& file : code.files) RecordInput("--golden", file, run);
  }
  if (!options.accuracy.empty() && IsAccuracyFile(options.request.accuracy))
    RecordInput("--accuracy", options.accuracy, run);
  if (options.supports) RecordInput("--supports", *options.supports, run);
  if (options.waivers) RecordInput("--waivers", *options.waivers, run);
  if (options.baseline.folder) RecordInput("--baseline", *options.baseline.folder, run);
  return run.inputs;
}

std::string NewId() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

}  // namespace

void CompleteRequest(RunOptions& options) {
  Request& request = options.request;
  CompleteSelection(options);
  if (!options.kernel) request.target = ResolveTarget(options.target.value_or("host"), Environment::OfThisProcess());
  if (const std::string meant = SuggestProduct(request.soc_name); !meant.empty() && !ProductOfSoc(request.soc_name))
    request.target.notes.push_back(fmt::format("--soc {} is no known product{}.", request.soc_name, meant));
  request.accuracy = AccuracyOf(options.accuracy, request);
  if (options.supports) request.support = ReadSupport(JsonDocument(*options.supports).root(), request.catalogue);
  // What is declared is not owed.
  std::erase_if(request.target.omissions, [&](const Omission& omission) {
    const auto declared = request.support.find(request.operators[0]->name());
    return (omission.excuse == Excuse::kOneShape || omission.excuse == Excuse::kApiBroadcasts) &&
           declared != request.support.end() && !declared->second.broadcasts;
  });
  ReadShard(options.shard, request);
}

void CompleteSelection(RunOptions& options) {
  Request& request = options.request;
  for (const std::string& name : options.operators) {
    if (LowerCase(name) == "all") {
      request.every_operator = true;
    } else {
      request.operators.push_back(&request.catalogue.Named(name));
    }
  }
  for (const std::string& name : options.dtypes) {
    const auto dtype = ParseDType(name);
    if (!dtype)
      throw InputError(fmt::format("unknown dtype \"{}\"{}; `opconform list operators` shows those of each operator",
                                   name, SuggestDType(name)));
    request.dtypes.push_back(*dtype);
  }
  if (options.kernel) UseKernel(options);
  if (!options.golden_files.empty()) UseGoldenFiles(options);
}

reports::Results ReadForReplay(const fs::path& folder) {
  reports::Results results = ReadResults(folder / "results.json");
  if (const auto& environment = results.target.environment; environment.contains(reports::kModelSwitches))
    setenv(reports::kModelSwitches, environment.at(reports::kModelSwitches).c_str(), /*replace=*/0);
  return results;
}

CommandContext::CommandContext(const RunOptions& options, bool is_campaign,
                               const std::vector<std::string>& own_operators)
    : options_(options), inputs_(InputFilesOf(options)), id_(NewId()), terminal_(isatty(STDERR_FILENO) != 0) {
  if (options.waivers)
    waivers_ = ReadWaivers(JsonDocument(*options.waivers).root(), options.request.catalogue, own_operators);
  baseline_ = ReadBaseline(options.baseline);
  if (baseline_) reports::RequireSameKind({.levels = {reports::RunLevel::kBench}}, baseline_->run);
  if (options.out) folder_.emplace(*options.out, is_campaign);
  if (const Target& target = options.request.target; target.kernel && options.out)
    line_counts_.emplace(fs::path(target.library.paths[0]).parent_path());
  IgnoreBrokenPipes();
  CatchInterrupts();
}

bool CommandContext::IsProgressDue(std::string_view activity) {
  const Clock::time_point now = Clock::now();
  // In a log the lines grow further apart, so that a night of them stays readable.
  const Seconds interval = terminal_ ? Seconds(0.1) : std::max<Seconds>(Seconds(10), (now - start_) / 20);
  if (announced_.contains(activity) && now - shown_ < interval) return false;
  announced_.emplace(activity);
  shown_ = now;
  return true;
}

void CommandContext::ShowProgress(const std::string& line) const {
  PrintProgress(terminal_ ? "\r\033[K" + reports::OneLine(line) : reports::OneLine(line) + "\n");
}

void CommandContext::ClearProgress() const {
  if (terminal_) PrintProgress("\r\033[K");
}

reports::Results CommandContext::Judge() {
  const auto completed = [&](reports::Results results) {
    Complete(results);
    return results;
  };
  const auto show = [&](const Progress& progress) {
    if (!IsProgressDue(progress.activity)) return;
    ShowProgress(fmt::format("{:3.0f}%  {} of {}, {} failed  {}", 100 * progress.share_done,
                             reports::Grouped(progress.cases_done), reports::Counted(progress.cases, "case"),
                             reports::Grouped(progress.cases_failed), progress.activity));
  };
  return completed(RunRequest(options_.request,
                              {show, [&](reports::Results results) { SavePartial(completed(std::move(results))); }}));
}

// A resumed campaign already has a start, an id and a length.
void CommandContext::Complete(reports::Results& results) const {
  reports::Run& run = results.run;
  run.tool_version = OPCONFORM_VERSION;
  if (run.started.empty()) run.started = fmt::format("{:%FT%TZ}", fmt::gmtime(started_));
  if (run.ids.empty()) run.ids = {id_};
  run.seconds += Seconds(Clock::now() - start_).count();
  run.command = options_.invocation.CommandLine(results.target.environment);
  run.directory = options_.invocation.directory();
  run.inputs = inputs_;
  if (line_counts_) line_counts_->AddTo(results);
  ApplyWaivers(waivers_, results);
  if (options_.out) reports::SetReplayCommands(results, *options_.out, options_.invocation.program());
}

void CommandContext::SavePartial(const reports::Results& results) const try {
  if (options_.out) reports::WriteReport(results, *options_.out);
} catch (const reports::ResultsError& error) {
  ShowProgress(error.what());
}

// The report comes first, since printing may block for ever. If it cannot be written, the summary is all there is.
int CommandContext::Conclude(const reports::Results& results, const std::string& preface) const {
  ClearProgress();
  reports::Entry entry{results};
  if (baseline_) entry.comparison = reports::Compare(results, *baseline_, options_.baseline.slowdown_percent);
  std::string text = preface + reports::Summary(entry, reports::StdoutTakesColor(), preface.empty());
  try {
    if (options_.out)
      text +=
          fmt::format("Report: {}\n", reports::Printable(reports::WriteReport({&entry, 1}, *options_.out).string()));
  } catch (const reports::ResultsError&) {
    PrintSummary(text);
    throw;
  }
  PrintSummary(text);
  return static_cast<int>(entry.Outcome());
}

}  // namespace opconform::harness
