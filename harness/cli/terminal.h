#pragma once

// Printing that cannot end or hold up a run, whatever has become of the terminal.

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>
#include <system_error>

#include "harness/base/error.h"

namespace opconform::harness {

// Ctrl-C also ends the `tee` that reads the output.
inline void IgnoreBrokenPipes() { std::signal(SIGPIPE, SIG_IGN); }

inline void PrintSummary(const std::string& text) {
  std::fputs(text.c_str(), stdout);
  std::fflush(stdout);
}

// For a command whose whole product is what it prints. Throws InputError if that is lost.
inline void PrintResult(const std::string& text) {
  PrintSummary(text);
  if (std::ferror(stdout) != 0) throw InputError("cannot write the output: " + std::generic_category().message(errno));
}

// Dropped if nobody is reading.
inline void PrintProgress(const std::string& text) {
  pollfd errors{.fd = STDERR_FILENO, .events = POLLOUT};
  if (poll(&errors, 1, 0) == 1 && errors.revents == POLLOUT) std::fputs(text.c_str(), stderr);
}

}  // namespace opconform::harness
