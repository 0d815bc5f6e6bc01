#include "harness/run/program_process.h"

#include <poll.h>
#include <sys/resource.h>

#include <csignal>
#include <set>
#include <sstream>

#include "harness/run/bounded_log.h"
#include "harness/run/call_clock.h"
#include "harness/run/child_process.h"
#include "harness/run/worker.h"

namespace opconform::harness {
namespace {

constexpr int kEventDescriptor = 3;
// A program may also launch for ever.
constexpr int kLimitsForAProgram = 15;
constexpr Seconds kTimeToExplain{2};

class ProgramListener {
 public:
  ProgramRun Run(const std::filesystem::path& executable, const std::vector<std::string>& arguments, Seconds limit) {
    Spawn(executable, arguments);
    const auto start = Activity::Clock::now();
    activity_.Enter("main");
    CallClock clock(child_.pid(), activity_);
    using enum ProgramRun::End;
    while (run_.end == kByItself && !child_.HasExited()) {
      Listen();
      if (clock.Read() > limit) run_.end = kHung;
      if (Activity::Clock::now() - start > kLimitsForAProgram * limit) run_.end = kTooLong;
      if (interrupted) run_.end = kInterrupted;
    }
    // The program answers this with the place that it has reached.
    if (run_.end == kHung) kill(child_.pid(), SIGABRT);
    const auto deadline = Activity::Clock::now() + kTimeToExplain;
    while (run_.end == kHung && !child_.HasExited() && Activity::Clock::now() < deadline) Listen();
    run_.status = child_.Kill();
    // One read takes all that a pipe holds.
    Listen(0);
    run_.log = log_.Text();
    return run_;
  }

 private:
  void Spawn(const std::filesystem::path& executable, const std::vector<std::string>& arguments) {
    setenv("OPCONFORM_EVENTS", std::to_string(kEventDescriptor).c_str(), /*replace=*/1);
    const rlimit no_core_files{};
    setrlimit(RLIMIT_CORE, &no_core_files);
    std::vector<const char*> words = {executable.c_str()};
    for (const std::string& argument : arguments) words.push_back(argument.c_str());
    Checked(child_.Spawn(executable.c_str(), words,
                         {{output_.write_end.get(), STDOUT_FILENO},
                          {output_.write_end.get(), STDERR_FILENO},
                          {events_.write_end.get(), kEventDescriptor}}),
            "posix_spawn");
  }

  void Listen(int milliseconds = 20) {
    std::array<pollfd, 2> waiting = {{{output_.read_end.get(), POLLIN}, {events_.read_end.get(), POLLIN}}};
    poll(waiting.data(), waiting.size(), milliseconds);
    log_.Append(Read(waiting[0]));
    unfinished_line_ += Read(waiting[1]);
    std::istringstream lines(unfinished_line_.substr(0, unfinished_line_.rfind('\n') + 1));
    unfinished_line_.erase(0, lines.view().size());
    for (ProgramEvent event; std::getline(lines, event.kind, '\t') && std::getline(lines, event.subject, '\t') &&
                             std::getline(lines, event.detail);)
      Take(event);
  }

  static std::string Read(const pollfd& waited) {
    if ((waited.revents & POLLIN) == 0) return "";
    std::string text(1 << 16, '\0');
    text.resize(std::max<ssize_t>(read(waited.fd, text.data(), text.size()), 0));
    return text;
  }

  void Take(ProgramEvent event) {
    activity_.Enter(event.kind);
    if (event.kind == "launch") {
      ++run_.launches;
      run_.last_launch = event.subject;
    } else if (event.kind == "done") {
      ++run_.finished_launches;
    } else if (event.kind != "progress" && seen_.emplace(event.kind, event.subject).second) {
      event.launch = run_.last_launch;
      run_.events.push_back(std::move(event));
    }
  }

  Pipe output_ = Pipe::Open();
  Pipe events_ = Pipe::Open();
  ChildProcess child_;
  Activity activity_;
  BoundedLog log_;
  std::string unfinished_line_;
  std::set<std::pair<std::string, std::string>> seen_;
  ProgramRun run_;
};

}  // namespace

ProgramRun RunProgram(const std::filesystem::path& executable, const std::vector<std::string>& arguments,
                      Seconds limit) {
  return ProgramListener().Run(executable, arguments, limit);
}

}  // namespace opconform::harness
