// Where a worker crashed, as its signal handler leaves it in memory that its parent shares.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace opconform::harness {

struct CrashRecord {
  // Makes this process fill the record in before it dies of a fault. A sanitizer's handlers are left in place.
  void Install();
  // The faulting address, and then a frame to a line. Empty if there was no crash.
  std::string Text() const;

  struct Frame {
    std::array<char, 512> function;  // mangled
    std::array<char, 256> file;      // the source file, or else the shared object
    int line;
  };

  bool wants_stack = true;
  int signal = 0;
  bool has_address = false;
  uintptr_t address = 0;
  size_t depth = 0;
  std::array<Frame, 24> frames{};
};

}  // namespace opconform::harness
