#include "harness/run/child_process.h"

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>

namespace opconform::harness {

int SpawnInOwnGroup(const char* program, std::vector<const char*> arguments,
                    const std::vector<std::pair<int, int>>& descriptors, pid_t& child) {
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
  const int error = posix_spawnp(&child, program, &actions, &attributes, const_cast<char**>(arguments.data()), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

void KillGroupWhenClosed(const Pipe& pipe, pid_t child) {
  for (const int end : {pipe.read_end.get(), pipe.write_end.get()}) {
    fcntl(end, F_SETOWN, -child);
    fcntl(end, F_SETSIG, SIGKILL);
    fcntl(end, F_SETFL, O_ASYNC);
  }
}

bool HasExited(pid_t child) {
  siginfo_t state{};
  return waitid(P_PID, child, &state, WEXITED | WNOHANG | WNOWAIT) == 0 && state.si_pid != 0;
}

int KillGroup(pid_t child) {
  kill(-child, SIGKILL);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace opconform::harness
