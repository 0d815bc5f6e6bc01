#include "ops/npu/builder/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace opconform::ops::builder {

Outcome Run(const Words& command, const fs::path& folder) {
  std::vector<char*> arguments;
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) Fail("{} cannot be run: {}", command[0], std::strerror(errno));

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);

  Outcome outcome;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;)
    outcome.output.append(block.data(), size);
  close(ends[0]);
  if (error != 0) Fail("{} cannot be run: {}", command[0], std::strerror(error));
  int status = 0;
  outcome.succeeded = waitpid(child, &status, 0) == child && status == 0;
  if (WIFSIGNALED(status))
    outcome.output += fmt::format("{}: {}\n", fs::path(command[0]).filename().string(), strsignal(WTERMSIG(status)));
  return outcome;
}

void InParallel(size_t count, const std::function<void(size_t)>& job) {
  const char* given = std::getenv("OPCONFORM_BUILD_JOBS");
  const size_t jobs = std::max(given != nullptr ? std::strtoul(given, nullptr, 10) : 0, 1UL);
  std::vector<std::exception_ptr> errors(count);
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::min(jobs, count));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (size_t number = 0; (number = next++) < count;) {
        try {
          job(number);
        } catch (...) {
          errors[number] = std::current_exception();
        }
      }
    });
  }
  threads.clear();
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace opconform::ops::builder
