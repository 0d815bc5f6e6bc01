// The library under test: what it turned out to be and to offer, and how to get a worker that holds it.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "harness/device/symbols.h"
#include "harness/run/request.h"
#include "harness/run/table.h"
#include "harness/run/worker.h"
#include "reports/results.h"

namespace opconform::harness {

// See LibraryUnderTest::timeout.
Seconds HangLimit(const Request& request);

class LibraryUnderTest {
 public:
  // Starts the library once to look at it. Throws InputError if that fails.
  explicit LibraryUnderTest(const Request& request);

  const Request& request() const { return request_; }

  Product product() const { return settings_.product; }
  // The operators that were asked for.
  const std::vector<const Operator*>& operators() const { return operators_; }
  const Selection& selection() const { return selection_; }
  // What is known before any case is run: the library, the request, the rules, and the operators that are missing.
  reports::Results BlankResults() const;

  // Whether the case is of the operators and dtypes asked for, and the library has its entry points.
  bool Concerns(const Case& test_case) const { return selection_.Covers(test_case); }

  // Whether it may also be sent, without the risk to a device that --unsafe accepts.
  bool MaySend(const Case& test_case) const {
    return Concerns(test_case) && !selection_.Withholds(test_case, product());
  }
  // Why a case from a user's file, which was asked for, is none of the library's concern.
  Omission WhyNotConcerned(const Case& test_case) const;

  // Whether the entry point is not the library's own, but that of a file that it links.
  bool IsFromADependency(const Prototype& entry) const { return identity_.from_dependencies.contains(entry.name()); }

  bool IsModel() const { return identity_.entry_points.contains(Runtime().opconformTakeCounts.name); }

  // The part of the wall time so far that went to loading and calling it.
  double library_seconds() const { return library_time_.seconds; }

  // False unless two workers have been seen to hold a device at once.
  bool CanShareADevice() const { return can_share_; }
  int jobs() const;
  // Calls `work(index, slot)` for each index below `count`, on as many threads as there are jobs.
  void InParallel(size_t count, const std::function<void(size_t, int)>& work) const;
  // Waits a while for a device that is busy. Throws InputError.
  std::unique_ptr<Worker> StartWorker(int slot) const { return Start(slot, kOwnExecutable, "[]"); }
  // One that knows all the operators from the start.
  std::unique_ptr<Worker> StartWorker(int slot, const std::string& executable) const;
  // How long a small call may last before it counts as a hang. A call that outlasts --timeout may be compiling its
  // kernel, so this is several times that.
  Seconds timeout() const { return timeout_; }
  // The limit on each call into the library. It grows with the case, and allows for a slow first call.
  Seconds LimitFor(const Case& test_case, Seconds timeout) const;
  // With that limit.
  Outcome Run(Worker& worker, const Case& test_case) const {
    return worker.Run(test_case, LimitFor(test_case, timeout_));
  }

 private:
  static constexpr const char* kOwnExecutable = "/proc/self/exe";

  void Identify(const StartupReply& startup);
  void TrySharing();
  std::unique_ptr<Worker> Start(int slot, const std::string& executable, const std::string& descriptions) const;
  std::unique_ptr<Worker> StartOnce(int slot, const std::string& executable, const std::string& descriptions) const;
  std::string EntryPointProblem(const Prototype& entry) const;
  bool IsOwnSymbol(const std::string& symbol) const;
  bool HasNoTraceOf(const Prototype& entry) const;
  void NoteUndescribedOperators();
  // Returns whether the operator stays in the run.
  bool FindEntryPoints(const Operator& op);
  void TryOut(const Operator& op, std::unique_ptr<Worker>& worker);

  const Request& request_;
  Seconds timeout_;
  Seconds first_call_{0};
  bool hung_ = false;
  bool can_share_ = false;
  mutable std::atomic<bool> stayed_unavailable_ = false;
  mutable LibraryTime library_time_;
  WorkerSettings settings_;
  reports::Target identity_;
  std::vector<Symbols> symbols_;  // of its own files
  std::vector<const Operator*> operators_;
  Selection selection_;
  UnavailableForms unavailable_;
  std::vector<reports::Gap> gaps_;
  std::vector<std::string> notes_;
};

}  // namespace opconform::harness
