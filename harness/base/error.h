#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace opconform::harness {

// A mistake in what the user gave. The message names the cause in one line, and the exit status is 2.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The library died while it was loaded or started.
struct StartupError : InputError {
  StartupError(const std::string& message, std::string printed) : InputError(message), log(std::move(printed)) {}

  std::string log;  // what it printed, and its stack
};

}  // namespace opconform::harness
