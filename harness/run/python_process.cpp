#include "harness/run/python_process.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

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
  const Descriptor far_end(OpenSocketPair(socket_));

  const char* chosen = getenv("OPCONFORM_PYTHON");
  const char* python = chosen != nullptr && *chosen != '\0' ? chosen : "python3";
  // -B leaves no __pycache__ in the user's folder.
  if (child_.Spawn(python, {python, "-B", "-u", "-c", start.c_str()},
                   {{input.get(), STDIN_FILENO}, {STDERR_FILENO, STDOUT_FILENO}, {far_end.get(), kScriptSocket}}) < 0) {
    throw InputError(
        fmt::format("a Python reference needs Python and NumPy, but {} cannot be started: {}; "
                    "OPCONFORM_PYTHON may name another",
                    python, std::generic_category().message(errno)));
  }
}

std::string PythonProcess::Ask(const std::string& request, Seconds limit) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = answers_.find(request); known != answers_.end()) return known->second;
  if (child_.pid() == 0) return ending_;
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
    if (poll(&waiting, 1, kMillisecondsBetweenLooks) <= 0 && !child_.HasExited()) continue;
    std::optional<std::string> answer = waiting.revents != 0 ? Receive<std::string>(socket_->get()) : std::nullopt;
    if (answer && !answer->empty()) return *std::move(answer);
    heard = Activity::Clock::now();
    if (answer) continue;
    // It may close the socket a moment before it has its status.
    for (int waits = 0; waits < 1000 && !child_.HasExited(); ++waits) usleep(1000);
    const int status = child_.Kill();
    return ending_ = WIFEXITED(status) ? fmt::format("-ended Python with status {}", WEXITSTATUS(status))
                                       : fmt::format("-ended Python with signal {}", WTERMSIG(status));
  }
  child_.Kill();
  return ending_ = interrupted ? "-was interrupted"
                               : fmt::format("-did not return within {:.3g} s, which --timeout raises", limit.count());
}

}  // namespace opconform::harness
