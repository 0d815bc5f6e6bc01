// A process that holds the library, so that opconform outlives its crashes and hangs. It is started by exec, since a
// device runtime does not survive fork.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>
#include <set>
#include <string>
#include <thread>

#include "harness/run/bounded_log.h"
#include "harness/run/child_process.h"
#include "harness/run/wire.h"
#include "harness/run/worker_main.h"

namespace opconform::harness {

// Set on SIGINT or SIGTERM. Whatever is running is abandoned.
inline std::atomic<bool> interrupted = false;

// False if it was interrupted.
inline bool Pause(Seconds length) {
  for (const auto end = Activity::Clock::now() + length; !interrupted && Activity::Clock::now() < end;)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return !interrupted;
}

// The library's share of a run's wall time. A call counts by 1/n while n jobs are at work.
struct LibraryTime {
  void Add(Seconds time) { seconds += time.count() / std::max(jobs.load(), 1); }

  std::atomic<int> jobs = 0;
  std::atomic<double> seconds = 0;
};

class Worker {
 public:
  // Throws InputError, or DeviceUnavailable, if the library does not start. The worker dies with the thread that makes
  // it, and so do the processes that the library starts, unless they leave its process group.
  Worker(const std::string& executable, const WorkerSettings& settings, Seconds limit,
         LibraryTime* library_time = nullptr);
  Worker(const Worker&) = delete;
  ~Worker();

  const StartupReply& startup() const { return startup_; }
  bool alive() const { return child_.pid() != 0; }

  // `limit` applies to each call into the library. A crash or a hang is a violation, and ends the worker.
  Outcome Run(const Case& test_case, Seconds limit, bool wants_stack = true);
  // The case that was run last, counting the calls that a loop added while memory grew.
  Case WithCallsMade(Case test_case) const;

  // The parts of Run, for a worker that makes its own cases.
  template <typename Message>
  void Tell(const Message& message) {
    Send(socket_->get(), message);
  }
  // If nothing comes, call LostOutcome with the case that the worker was on.
  template <typename Message>
  std::optional<Message> Listen(Seconds limit) {
    answered_ = AwaitMessage(limit);
    CountTime();
    return answered_ ? Receive<Message>(socket_->get()) : std::nullopt;
  }
  Outcome LostOutcome(const Case& test_case, Seconds limit);
  const RecentInputs& recent_inputs() const { return state_->recent_inputs; }
  int StepOf(const Case& test_case) const;

  // The start and the end of what the library printed during the last case.
  std::string Log();
  void ClearLog() { log_ = {}; }

  // Lets the library finalise. Says how that went wrong, if it did.
  std::string Stop(Seconds limit);

 private:
  struct Ending {
    const char* symptom;
    std::string how;
    bool killed_from_outside = false;
  };
  struct Unmap {
    void operator()(SharedState* state) const;
  };

  void Spawn(const std::string& executable, bool uses_python);
  void ReadOutput();
  Activity::Clock::duration PassOnToPython();
  bool AwaitMessage(Seconds limit);
  Ending End(bool timed_out, Seconds limit);
  int Kill();
  void CountTime(Seconds unfinished = {});

  Product product_;
  LibraryTime* library_time_;
  Seconds counted_{};
  Pipe output_ = Pipe::Open();
  BoundedLog log_;
  ChildProcess child_;
  Descriptor shared_;
  std::optional<Descriptor> socket_;
  std::optional<Descriptor> python_socket_;
  std::unique_ptr<SharedState, Unmap> state_;
  bool answered_ = false;
  StartupReply startup_;
  std::set<const Operator*> described_;  // to it, along with a case
};

}  // namespace opconform::harness
