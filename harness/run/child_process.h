// Starting and ending a worker or Python, with whatever processes it starts in turn.
#pragma once

#include <sys/types.h>

#include <utility>
#include <vector>

#include "harness/run/descriptor.h"

namespace opconform::harness {

class ChildProcess {
 public:
  ~ChildProcess() { Kill(); }

  // In a group of its own, Ctrl-C does not reach it and pass for a crash. Each pair is a descriptor of ours, and its
  // number in the child. A program without a slash is looked for in PATH. Returns 0, or -1 with errno set.
  int Spawn(const char* program, std::vector<const char*> arguments,
            const std::vector<std::pair<int, int>>& descriptors);

  // 0 before it is started, and once it has been killed.
  pid_t pid() const { return pid_; }
  bool HasExited() const;
  // Ends its whole group, and returns its status.
  int Kill();

 private:
  // However this process dies, the kernel closes one end first, and sends the other's signal to the child's group.
  Pipe lifetime_ = Pipe::Open();
  pid_t pid_ = 0;
};

}  // namespace opconform::harness
