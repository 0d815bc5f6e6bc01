#include "harness/run/child_process.h"

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

namespace opconform::harness {

int ChildProcess::Spawn(const char* program, std::vector<const char*> arguments,
                        const std::vector<std::pair<int, int>>& descriptors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const auto& [ours, theirs] : descriptors) posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
  // opconform ignores it, which the child would otherwise inherit.
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  posix_spawnattr_setsigdefault(&attributes, &broken_pipe);
  arguments.push_back(nullptr);
  const int error = posix_spawnp(&pid_, program, &actions, &attributes, const_cast<char**>(arguments.data()), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) return -1;
  for (const int end : {lifetime_.read_end.get(), lifetime_.write_end.get()}) {
    fcntl(end, F_SETOWN, -pid_);
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
  }
  return 0;
}

bool ChildProcess::HasExited() const {
  siginfo_t state{};
  return waitid(P_PID, pid_, &state, WEXITED | WNOHANG | WNOWAIT) == 0 && state.si_pid != 0;
}

int ChildProcess::Kill() {
  // With no child, the signal would go to our own group.
  if (pid_ == 0) return 0;
  const pid_t child = std::exchange(pid_, 0);
  kill(-child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace opconform::harness
