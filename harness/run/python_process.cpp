#include "harness/run/python_process.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "harness/run/child_process.h"
#include "harness/run/worker.h"
#include "python_script.h"

namespace opconform::harness {
namespace {

constexpr int kMillisecondsBetweenLooks = 50;
constexpr size_t kMostAnswerBytes = size_t{64} << 20;
constexpr int kScriptSocket = 3;

}  // namespace

PythonProcess::PythonProcess() {
  std::string start;
  std::string modules;
  for (const auto& [name, content] : python_script::kEmbeddedFiles) {
    if (name == "start.py") start = content;
    if (name != "start.py") modules += fmt::format("{1}{0}{2}{0}", '\0', name.substr(0, name.rfind('.')), content);
  }
  const Descriptor input(memfd_create("modules", MFD_CLOEXEC));
  Checked(static_cast<int>(pwrite(input.get(), modules.data(), modules.size(), 0)), "write");
  int ends[2];
  Checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
  socket_.emplace(ends[0]);
  const Descriptor far_end(ends[1]);

  const char* chosen = getenv("OPCONFORM_PYTHON");
  const char* python = chosen != nullptr && *chosen != '\0' ? chosen : "python3";
  // -B leaves no __pycache__ in the user's folder.
  const int error = SpawnInOwnGroup(
      python, {python, "-B", "-u", "-c", start.c_str()},
      {{input.get(), STDIN_FILENO}, {STDERR_FILENO, STDOUT_FILENO}, {far_end.get(), kScriptSocket}}, pid_);
  if (error != 0) {
    throw InputError(
        fmt::format("a Python reference needs Python and NumPy, but {} cannot be started: {}; "
                    "OPCONFORM_PYTHON may name another",
                    python, std::generic_category().message(error)));
  }
  KillGroupWhenClosed(lifetime_, pid_);
}

std::string PythonProcess::Ask(const std::string& request, Seconds limit) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = answers_.find(request); known != answers_.end()) return known->second;
  if (pid_ == 0) return ending_;
  std::string answer = Exchange(request, limit);
  if (answer_bytes_ + request.size() + answer.size() > kMostAnswerBytes) {
    answers_.clear();
    answer_bytes_ = 0;
  }
  answer_bytes_ += request.size() + answer.size();
  return answers_[request] = std::move(answer);
}

std::string PythonProcess::Exchange(const std::string& request, Seconds limit) {
  Send(socket_->get(), request);
  pollfd waiting{socket_->get(), POLLIN};
  for (auto heard = Activity::Clock::now(); !interrupted && Activity::Clock::now() - heard < limit;) {
    if (poll(&waiting, 1, kMillisecondsBetweenLooks) <= 0 && !HasExited(pid_)) continue;
    std::optional<std::string> answer = waiting.revents != 0 ? Receive<std::string>(socket_->get()) : std::nullopt;
    if (answer && !answer->empty()) return *std::move(answer);
    heard = Activity::Clock::now();
    if (answer) continue;
    // It may close the socket a moment before it has its status.
    for (int waits = 0; waits < 1000 && !HasExited(pid_); ++waits) usleep(1000);
    const int status = Kill();
    return ending_ = WIFEXITED(status) ? fmt::format("-ended Python with status {}", WEXITSTATUS(status))
                                       : fmt::format("-ended Python with signal {}", WTERMSIG(status));
  }
  Kill();
  return ending_ = interrupted ? "-was interrupted"
                               : fmt::format("-did not return within {:.3g} s, which --timeout raises", limit.count());
}

int PythonProcess::Kill() { return pid_ == 0 ? 0 : KillGroup(std::exchange(pid_, 0)); }

}  // namespace opconform::harness
