#pragma once

// Confirms and shrinks failures. Its budget counts attempts, weighted by their size and by the oracle's work, and never
// time: what it finds must not depend on how fast the device or the machine is.

#include <memory>
#include <optional>

#include "harness/run/failure_groups.h"
#include "harness/run/library_under_test.h"

namespace opconform::harness {

// From the best result to the weakest.
enum class Reproduction { kConfirmed, kNeedsEarlierCalls, kIntermittent, kNotRetried };

struct ReducedFailure {
  Case test_case;
  Violation violation;
  std::string log;
  Reproduction reproduction = Reproduction::kNotRetried;
  bool needs_several_elements = false;  // the element with the wrong value comes out right by itself
  reports::Explanation explanation;
  std::map<reports::OperatorDtype, reports::Accuracy> accuracy;  // as measured on this case
  std::map<std::string, reports::Example> examples;  // the last that it had in each dtype from which it was shrunk
};

inline const Call& CallOf(const ReducedFailure& failure) { return failure.test_case.steps[failure.violation.step]; }

inline ReducedFailure Unreduced(const FailureGroup& group) {
  ReducedFailure failure{group.history.back(), group.violation, group.log};
  // It must fail as it is stored, with a fixed number of calls.
  failure.test_case.timed_as.clear();
  return failure;
}

reports::Example ExampleOf(const ReducedFailure& failure);

bool IsBetterExample(const ReducedFailure& a, const ReducedFailure& b);

// Starting a real device takes seconds, so one worker serves from one failure to the next, and a fresh one is started
// only to confirm something new. If none can be started, a failure stands as it was found.
class FailureReducer {
 public:
  FailureReducer(const LibraryUnderTest& library, int slot) : library_(library), slot_(slot) {}

  Product product() const { return library_.product(); }

  // Nothing if the group's case passes in a fresh worker.
  std::optional<ReducedFailure> Alone(const FailureGroup& group);

  // If it does pass there: looks for the earlier calls that it needs, or else repeats it.
  ReducedFailure WithHistory(const FailureGroup& group);

  // Runs a confirmed failure a few more times, and marks it intermittent if chance decides it.
  void CheckRepeatability(ReducedFailure& failure, int runs = 4);
  // The case in that dtype becomes its example, if it fails there too.
  void AddExample(ReducedFailure& failure, DType dtype);

  // For an experiment: all that goes wrong in the case. Nothing does once the budget is spent, if the case may not be
  // sent, or if it outlasts a brief limit. Throws InputError.
  Outcome Try(const Case& test_case);

 private:
  // Where the shrinker's attempts run.
  enum class Isolation {
    kNone,
    kFailures,  // one that fails is run again in a fresh worker
    kAll,
  };

  // A quick run waits only briefly for a hang, and records no stack of a crash, which can take as long as a start.
  enum class Pace { kQuick, kThorough };

  bool HasBudget() const;
  Seconds BriefTimeout() const;
  Outcome Send(const Case& test_case, Seconds timeout, bool wants_stack);
  std::optional<ReducedFailure> Run(const Case& test_case, const ReducedFailure& original, Pace pace = Pace::kQuick);
  std::optional<ReducedFailure> RunFresh(const Case& test_case, const ReducedFailure& original,
                                         Pace pace = Pace::kQuick);
  std::optional<ReducedFailure> RunWithHistory(std::span<const Case> history, const ReducedFailure& found);
  std::optional<ReducedFailure> RunInALoop(const ReducedFailure& found);
  bool MaySend(const Case& candidate, const Case& current) const;
  ReducedFailure Shrink(ReducedFailure best, Isolation isolation);
  std::optional<ReducedFailure> Confirm(const ReducedFailure& shrunk);
  bool LoopFailsByChance(const ReducedFailure& failure);
  bool NeedsSeveralElements(const ReducedFailure& failure);
  ReducedFailure ShrinkInIsolation(const ReducedFailure& start);

  const LibraryUnderTest& library_;
  int slot_;
  std::unique_ptr<Worker> worker_;
  int64_t spent_ = 0;
  std::map<FailureGroups::Key, ReducedFailure> confirmed_;
};

}  // namespace opconform::harness
