// Times a worker's call into the library, leaving out its waits for a processor: a busy machine is no hang.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <string>

#include "harness/target/activity.h"

namespace opconform::harness {

class CallClock {
 public:
  using Duration = std::chrono::duration<double>;

  CallClock(pid_t worker, const Activity& activity) : worker_(worker), activity_(activity) {}

  // To be polled. Between two readings, the thread that waited longest is taken to have held up the call.
  Duration Read();

 private:
  using Waits = std::map<std::string, Duration>;  // by thread
  Waits ReadWaits() const;

  pid_t worker_;
  const Activity& activity_;
  Duration elapsed_{};
  Duration excused_{};
  Waits waits_;
};

}  // namespace opconform::harness
