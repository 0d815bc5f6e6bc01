// The one child process that runs the user's Python functions.
#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "harness/device/activity.h"
#include "harness/run/child_process.h"

namespace opconform::harness {

class PythonProcess {
 public:
  // Starts $OPCONFORM_PYTHON, or else python3. Throws InputError.
  PythonProcess();

  // See PythonChannel::ask. `limit` is for each call of the user's function. A hang or a crash ends the process, and
  // is the answer to every later request. Any thread may call this.
  std::string Ask(const std::string& request, Seconds limit);

 private:
  std::string Exchange(const std::string& request, Seconds limit);

  std::mutex mutex_;
  std::optional<Descriptor> socket_;
  ChildProcess child_;
  std::string ending_;
  // By a hash of the request. Cases that differ only in layout or protocol ask the same.
  std::unordered_map<std::string, std::string> answers_;
  size_t answer_bytes_ = 0;
};

}  // namespace opconform::harness
