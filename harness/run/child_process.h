// Starting and ending a worker or Python, with whatever processes it starts in turn.
#pragma once

#include <sys/types.h>

#include <utility>
#include <vector>

#include "harness/run/descriptor.h"

namespace opconform::harness {

// In a group of its own, Ctrl-C does not reach it and pass for a crash. Each pair is a descriptor of ours, and its
// number in the child. A program without a slash is looked for in PATH. Returns 0, or the error's number.
int SpawnInOwnGroup(const char* program, std::vector<const char*> arguments,
                    const std::vector<std::pair<int, int>>& descriptors, pid_t& child);

// This process holds both ends of the pipe. However it dies, the kernel closes one end first, and sends the other's
// signal to the child's group.
void KillGroupWhenClosed(const Pipe& pipe, pid_t child);

bool HasExited(pid_t child);

// Returns the child's status.
int KillGroup(pid_t child);

}  // namespace opconform::harness
