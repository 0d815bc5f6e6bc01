#pragma once

// File descriptors for starting a worker.

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <optional>
#include <string>
#include <system_error>

#include "harness/base/error.h"
#include "harness/run/wire.h"

namespace opconform::harness {

// Throws InputError for the result of a system call that failed.
inline int Checked(int result, const std::string& what) {
  if (result < 0) throw InputError("cannot start a worker: " + what + ": " + std::generic_category().message(errno));
  return result;
}

class Descriptor {
 public:
  // Moves it above the numbers that a worker is given, so that handing one over cannot overwrite another.
  explicit Descriptor(int descriptor)
      : descriptor_(fcntl(Checked(descriptor, "no descriptor"), F_DUPFD_CLOEXEC, kWorkerPython + 1)) {
    close(descriptor);
    Checked(descriptor_, "no descriptor");
  }
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() { close(descriptor_); }

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

struct Pipe {
  static Pipe Open() {
    std::array<int, 2> ends{};
    Checked(pipe2(ends.data(), O_CLOEXEC), "pipe");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
  }

  Descriptor read_end;
  Descriptor write_end;
};

// Returns the far end.
inline int OpenSocketPair(std::optional<Descriptor>& ours) {
  std::array<int, 2> ends{};
  Checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  ours.emplace(ends[0]);
  return ends[1];
}

}  // namespace opconform::harness
