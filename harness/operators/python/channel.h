// The way to the Python process. opconform owns that process, and a worker's requests are passed on to it.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "harness/base/call.h"

namespace opconform::harness {

struct PythonChannel {
  // The operators whose code has been loaded, and whether that also makes their inputs. Only the command line adds one:
  // a request for values names an operator, and never a file.
  std::map<std::string, bool> operators;
  // The answer starts with kPythonDone, or else with another character and then says what went wrong.
  std::function<std::string(const std::string& request)> ask;
};

inline constexpr char kPythonDone = '+';

// That of this process.
PythonChannel& ThePythonChannel();

// A request as opconform_call.py reads it, up to the library's results. `members` are more members of its JSON object.
// Without `inputs`, only the prototype is sent.
std::string PythonRequest(const Call& call, std::string_view members, std::span<const ElementReader> inputs = {});

}  // namespace opconform::harness
