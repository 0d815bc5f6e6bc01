// A process that holds the library, so that opconform outlives its crashes and hangs. It is started by exec, since a
// device runtime does not survive fork.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <string>

#include "harness/run/wire.h"
#include "harness/target/activity.h"

namespace opconform::harness {

using Seconds = std::chrono::duration<double>;

// Set on SIGINT or SIGTERM. Whatever is running is abandoned.
inline std::atomic<bool> interrupted = false;

// The argument that makes this executable a worker, and its main function then.
inline constexpr const char* kWorkerCommand = "worker";
int WorkerMain();

class Worker {
 public:
  // Throws InputError if the library does not start. The worker dies with the thread that makes it.
  Worker(const WorkerSettings& settings, Seconds limit);
  Worker(const Worker&) = delete;
  ~Worker();

  const Greeting& greeting() const { return greeting_; }
  bool alive() const { return pid_ != 0; }

  // `limit` applies to each call into the library. A crash or a hang is a violation, and ends the worker.
  Outcome Run(const Case& test_case, Seconds limit);

  // The end of what the library printed during the last case.
  std::string Log() const;

  // Lets the library finalise. Says how that went wrong, if it did.
  std::string Stop(Seconds limit);

 private:
  class Descriptor {
   public:
    explicit Descriptor(int descriptor);
    Descriptor(const Descriptor&) = delete;
    ~Descriptor();
    int get() const { return descriptor_; }

   private:
    int descriptor_;
  };
  struct Ending {
    const char* symptom;
    std::string how;
    bool killed_from_outside = false;
  };

  void Spawn();
  bool AwaitMessage(Seconds limit) const;
  Ending End(bool timed_out, Seconds limit);
  int Kill();

  Descriptor log_;
  Descriptor shared_;
  std::optional<Descriptor> socket_;
  Activity* activity_ = nullptr;
  pid_t pid_ = 0;
  Greeting greeting_;
};

}  // namespace opconform::harness
