// Inside the library a failure is an exception; at the ABI it becomes a status and a message.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace opconform::ops {

class Error : public std::runtime_error {
 public:
  template <typename... Args>
  [[gnu::cold, gnu::noinline]] Error(int status, fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)), status_(status) {}

  int status() const { return status_; }

 private:
  int status_;
};

// Keeps the message of the exception being handled as this thread's recent error, and returns its status.
int RecordCurrentException(const char* function) noexcept;

// This thread's recent error, which is then cleared; empty if there is none.
std::string TakeRecentError();

// Runs the body of an exported function.
template <typename Body>
int Guarded(const char* function, const Body& body) noexcept {
  try {
    body();
    return 0;
  } catch (...) {
    return RecordCurrentException(function);
  }
}

template <typename T>
T* NotNull(T* pointer, const char* name, int status) {
  if (pointer == nullptr) throw Error(status, "{} is a null pointer", name);
  return pointer;
}

}  // namespace opconform::ops
