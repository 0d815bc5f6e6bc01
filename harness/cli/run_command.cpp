#include <fmt/chrono.h>
#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <csignal>
#include <nlohmann/json.hpp>
#include <set>

#include "harness/cases/text.h"
#include "harness/cli/commands.h"
#include "harness/import/document.h"
#include "harness/import/import.h"
#include "harness/import/waivers.h"
#include "harness/operators/review.h"
#include "harness/run/runner.h"
#include "harness/run/worker.h"
#include "reports/output.h"
#include "reports/terminal.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr int64_t kMostReplays = 10000;

// On a terminal one line is rewritten in place. Elsewhere, as in a CI log, a plain line is added now and then.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (terminal_) std::fputs("\r\033[K", stderr);
  }

  void Show(const Progress& progress) {
    const Clock::time_point now = Clock::now();
    if (progress.activity == activity_ && now - shown_ < Seconds(terminal_ ? 0.1 : 10)) return;
    shown_ = now;
    activity_ = progress.activity;
    if (!terminal_ && !announced_.insert(activity_).second && now - logged_ < Seconds(10)) return;
    logged_ = now;
    const std::string line = fmt::format(
        "{:3.0f}%  {} of {}, {} failed  {}", 100 * progress.share_done, reports::Grouped(progress.cases_done),
        reports::Counted(progress.cases, "case"), reports::Grouped(progress.cases_failed), activity_);
    fmt::print(stderr, "{}", terminal_ ? "\r\033[K" + line : line + "\n");
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point shown_;
  Clock::time_point logged_;
  std::string activity_;
  std::set<std::string> announced_;
};

std::string ShellQuoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./,=:+@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

// Runs `read`, and puts the file's name before any complaint.
template <typename Read>
auto InFile(const fs::path& file, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

std::string AccuracyOf(const std::string& flag, const Target& target) {
  if (flag.empty()) return target.default_accuracy;
  if (Contains(Standards::BuiltInNames(), LowerCase(flag))) return LowerCase(flag);
  if (std::error_code ignored; !fs::exists(flag, ignored)) {
    throw InputError(
        fmt::format("--accuracy takes a file or one of {}, not \"{}\"", Join(Standards::BuiltInNames(), ", "), flag));
  }
  const Json document = ReadJsonFile(flag);
  InFile(flag, [&] { return ParseAccuracyFile(document); });
  return document.dump();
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

void CompleteRequest(RunOptions& options) {
  Request& request = options.request;
  request.target = ResolveTarget(options.target, Surroundings::OfThisProcess());
  request.accuracy = AccuracyOf(options.accuracy, request.target);
  for (const std::string& name : options.operators) request.operators.push_back(&OperatorNamed(name));
  for (const std::string& name : options.dtypes) {
    const auto dtype = ParseDType(name);
    if (!dtype)
      throw InputError(
          fmt::format("unknown dtype \"{}\"; `opconform list operators` shows those of each operator", name));
    request.dtypes.push_back(*dtype);
  }
  ReadShard(options.shard, request);
}

// Hours of results must not be lost to a folder that cannot be written.
void CheckWritable(const fs::path& dir) {
  std::error_code error;
  fs::create_directories(dir, error);
  if (!error && access(dir.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error) throw InputError(fmt::format("cannot write to {}: {}", dir.string(), error.message()));
}

// The first signal ends the run with a partial report, and a second ends it at once.
void CatchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
}

reports::Results Judge(RunOptions& options) {
  std::vector<reports::Gap> skipped;
  std::vector<std::string> notes;
  for (const fs::path& file : options.case_files) {
    ImportedCases imported = ImportCases(file);
    if (!options.request.cases) options.request.cases.emplace();
    std::ranges::move(imported.cases, std::back_inserter(*options.request.cases));
    std::ranges::move(imported.skipped, std::back_inserter(skipped));
    std::ranges::move(imported.notes, std::back_inserter(notes));
  }
  const std::vector<Waiver> waivers = options.waivers ? LoadWaivers(*options.waivers) : std::vector<Waiver>();
  if (options.out) CheckWritable(*options.out);

  CatchInterrupts();
  const std::time_t started = std::time(nullptr);
  const Clock::time_point start = Clock::now();
  ProgressLine line;
  reports::Results results = RunRequest(options.request, [&](const Progress& progress) { line.Show(progress); });
  results.run.tool_version = OPCONFORM_VERSION;
  results.run.started = fmt::format("{:%FT%TZ}", fmt::gmtime(started));
  results.run.seconds = Seconds(Clock::now() - start).count();
  results.run.command = "opconform " + Join(options.arguments, " ", ShellQuoted);
  results.run.notes = notes;
  // Every shard reads the same files, and merging adds their gaps up.
  if (options.request.shard == 1) results.gaps.insert(results.gaps.end(), skipped.begin(), skipped.end());
  ApplyWaivers(waivers, results);
  return results;
}

int Conclude(const reports::Results& results, const RunOptions& options) {
  fmt::print("{}", reports::Summary(results, reports::StdoutTakesColor()));
  if (options.out) fmt::print("Report: {}\n", reports::Printable(reports::WriteReport(results, *options.out).string()));
  return static_cast<int>(reports::VerdictOf(results));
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
  return Conclude(Judge(options), options);
}

int ReplayCommand(RunOptions options) {
  CompleteRequest(options);
  const fs::path file = std::exchange(options.case_files, {})[0];
  const Json document = ReadJsonFile(file);
  InFile(file, [&] {
    const std::vector<Case> cases = CasesFromDocument(document);
    const auto settings = JsonField(document).Find("settings");
    auto& all = options.request.cases.emplace();
    for (int64_t runs = settings ? ApplyStoredSettings(*settings, options) : 1; runs > 0; --runs)
      all.insert(all.end(), cases.begin(), cases.end());
  });
  options.request.shrink = false;
  options.request.jobs = 1;
  reports::Results results = Judge(options);
  results.run.level = "replay";
  for (const reports::Finding& finding : results.findings) fmt::print("{}\n", reports::DescribeFinding(finding));
  return Conclude(results, options);
}

}  // namespace opconform::harness
