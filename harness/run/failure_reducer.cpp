#include "harness/run/failure_reducer.h"

#include <algorithm>

#include "harness/base/allocation.h"
#include "harness/base/describe.h"
#include "harness/base/error.h"
#include "harness/base/review.h"
#include "harness/base/schedule.h"
#include "harness/check/attribution.h"
#include "harness/check/result_checker.h"
#include "harness/generate/shrink.h"

namespace opconform::harness {
namespace {

// Costs and budgets are in elements, of which a core judges about 2^25 in a second.
constexpr int64_t kCostOfAStep = 512;
constexpr int64_t kCostOfALoopedCall = 64;
constexpr int64_t kCostOfALeak = int64_t{1} << 22;
constexpr int64_t kCostOfAStart = int64_t{1} << 20;
constexpr int64_t kCostOfABriefHang = int64_t{1} << 23;
constexpr int64_t kCostOfAHang = int64_t{1} << 28;
// The cost of an element includes an ordinary formula. A costly one pays for its further steps.
constexpr int64_t kOracleStepsIncluded = 256;
constexpr int64_t kOracleStepsWorthAnElement = 8;
constexpr int64_t kRepeatingBudget = int64_t{1} << 25;
constexpr int64_t kShrinkingBudget = int64_t{1} << 28;
constexpr int64_t kWholeBudget = int64_t{1} << 31;
constexpr int kMostShrinkingAttempts = 1000;

// While a hang is shrunk, this much silence counts as one. The result must then hang for the full limit.
constexpr Seconds kBriefTimeout{0.5};
constexpr int kRetries = 50;
// A failure that no history of this many calls brings back may need only that the calls be many.
constexpr int64_t kLongHistory = 2048;
constexpr int64_t kLongLoop = 1 << 17;
constexpr int kDoubtfulRepeatRuns = 20;

// Whether the violation may be the same bug. Where the cause is unknown its rule may change as the case shrinks, until
// a single element is left.
bool Resembles(const Violation& violation, const ReducedFailure& original) {
  const Violation& other = original.violation;
  const bool rule_may_change =
      other.cause_unknown && violation.cause_unknown && other.far_off && Size(original.test_case) > 1;
  return violation.symptom == other.symptom && violation.severity == other.severity &&
         violation.far_off == other.far_off && (violation.rule == other.rule || rule_may_change);
}

DType DTypeOf(const ReducedFailure& failure) { return LeadingDType(CallOf(failure)); }

// The failing call alone, made that many times.
Case LoopOf(const ReducedFailure& failure, int64_t times) {
  Call call = CallOf(failure);
  for (Tensor* tensor : TensorsOf(call)) tensor->buffer.reset();
  call.protocol = {.times = times};
  return {failure.test_case.name, {call}};
}

}  // namespace

reports::Example ExampleOf(const ReducedFailure& failure) {
  const Violation& violation = failure.violation;
  const std::string step =
      failure.test_case.steps.size() > 1 ? "in step " + std::to_string(violation.step + 1) + ", " : "";
  return {Describe(failure.test_case), step + violation.expected, violation.actual};
}

bool IsBetterExample(const ReducedFailure& a, const ReducedFailure& b) {
  const auto rank = [](const ReducedFailure& failure) {
    return std::tuple(failure.violation.severity, failure.reproduction, failure.test_case.steps.size(),
                      Size(failure.test_case), !failure.violation.far_off, -failure.violation.ulps);
  };
  return rank(a) < rank(b);
}

std::optional<ReducedFailure> FailureReducer::Alone(const FailureGroup& group) try {
  ReducedFailure found = Unreduced(group);
  if (!HasBudget()) return found;
  const bool is_fresh = !worker_ || !worker_->alive();
  std::optional<ReducedFailure> again = Run(found.test_case, found);
  if (again) {
    if (auto confirmed = Confirm(Shrink(*again, Isolation::kNone))) return confirmed;
  }
  if (!is_fresh) again = RunFresh(found.test_case, found);
  if (interrupted) return found;
  return again ? std::optional(ShrinkInIsolation(*again)) : std::nullopt;
} catch (const InputError&) {
  return Unreduced(group);
}

ReducedFailure FailureReducer::WithHistory(const FailureGroup& group) try {
  ReducedFailure found = Unreduced(group);
  const std::optional<ReducedFailure> with_history = RunWithHistory(group.history, found);
  if (!with_history) {
    if (HasBudget()) found.reproduction = Reproduction::kIntermittent;
    return found;
  }
  const std::optional<ReducedFailure> confirmed = Confirm(Shrink(*with_history, Isolation::kNone));
  ReducedFailure shrunk = confirmed ? *confirmed : ShrinkInIsolation(*with_history);
  if (shrunk.reproduction != Reproduction::kConfirmed) return shrunk;
  if (CallCount(shrunk.test_case) > 1) {
    shrunk.reproduction = Reproduction::kNeedsEarlierCalls;
  } else {
    // One call is left. Either chance decided, or it is an earlier call that fails in its own right.
    CheckRepeatability(shrunk, kDoubtfulRepeatRuns);
  }
  return shrunk;
} catch (const InputError&) {
  return Unreduced(group);
}

void FailureReducer::CheckRepeatability(ReducedFailure& failure, int runs) try {
  if (failure.reproduction > Reproduction::kNeedsEarlierCalls || failure.violation.symptom == symptoms::kHang) return;
  // Results that differ often do so by chance, and one such fault in sixteen would show four times in a row.
  if (failure.violation.symptom == symptoms::kDiffers) runs = kDoubtfulRepeatRuns;
  for (const int64_t stop = spent_ + kRepeatingBudget; runs > 0 && spent_ < stop && !interrupted; --runs) {
    if (RunFresh(failure.test_case, failure, Pace::kThorough) || interrupted) continue;
    failure.reproduction = Reproduction::kIntermittent;
    return;
  }
  if (LoopFailsByChance(failure)) failure.reproduction = Reproduction::kIntermittent;
} catch (const InputError& error) {
  failure.log += std::string("\nIt could not be run again: ") + error.what();
}

// Enough calls make a chance look certain. Half of them then fail in some runs and pass in others.
bool FailureReducer::LoopFailsByChance(const ReducedFailure& failure) {
  const int64_t times = CallOf(failure).protocol.times;
  if (times == 1 || !failure.violation.cause_unknown || HasConcurrentSteps(failure.test_case)) return false;
  const Case half = LoopOf(failure, times / 2);
  if (!MaySend(half, failure.test_case)) return false;
  const int64_t stop = spent_ + kRepeatingBudget;
  const auto fails = [&] {
    const std::optional<ReducedFailure> again = RunFresh(half, failure);
    return again && CallCount(again->test_case) == CallCount(half);
  };
  const bool failed_first = fails();
  for (int run = 1; run < kDoubtfulRepeatRuns && spent_ < stop && !interrupted; ++run) {
    if (fails() != failed_first) return !interrupted;
  }
  return false;
}

bool FailureReducer::HasBudget() const { return !interrupted && spent_ < kWholeBudget; }

Outcome FailureReducer::Try(const Case& test_case) {
  if (!HasBudget() || !library_.MaySend(test_case)) return {};
  Outcome outcome = Send(test_case, BriefTimeout(), /*wants_stack=*/false);
  std::erase_if(outcome.violations, [](const Violation& violation) { return violation.symptom == symptoms::kHang; });
  return outcome;
}

Seconds FailureReducer::BriefTimeout() const { return std::min(kBriefTimeout, library_.timeout()); }

Outcome FailureReducer::Send(const Case& test_case, Seconds timeout, bool wants_stack) {
  if (test_case.new_process) worker_.reset();
  if (!worker_ || !worker_->alive()) {
    spent_ += kCostOfAStart;
    worker_ = library_.StartWorker(slot_);
  }
  Outcome outcome = worker_->Run(test_case, library_.LimitFor(test_case, timeout), wants_stack);
  spent_ += Size(test_case) + kCostOfAStep * std::ssize(test_case.steps) + kCostOfALoopedCall * CallCount(test_case);
  spent_ +=
      std::max<int64_t>(outcome.oracle_steps - kOracleStepsIncluded * Size(test_case), 0) / kOracleStepsWorthAnElement;
  for (const Violation& violation : outcome.violations) {
    if (violation.symptom == symptoms::kHang) spent_ += timeout <= kBriefTimeout ? kCostOfABriefHang : kCostOfAHang;
    if (violation.symptom == symptoms::kLeak) spent_ += kCostOfALeak;
  }
  return outcome;
}

std::optional<ReducedFailure> FailureReducer::Run(const Case& test_case, const ReducedFailure& original, Pace pace) {
  const bool is_brief = pace == Pace::kQuick && original.violation.symptom == symptoms::kHang;
  const Outcome outcome = Send(test_case, is_brief ? BriefTimeout() : library_.timeout(), pace == Pace::kThorough);
  const Violation* best = nullptr;
  for (const Violation& violation : outcome.violations) {
    if (!Resembles(violation, original)) continue;
    if (best == nullptr || (violation.rule == original.violation.rule && best->rule != violation.rule))
      best = &violation;
  }
  if (best == nullptr) return std::nullopt;
  ReducedFailure failure{WithOutputShapes(test_case, outcome.inferred), *best, worker_->Log()};
  // A reproducer makes just as many calls as the case says, unless it looks for a leak.
  if (best->symptom != symptoms::kLeak) failure.test_case = worker_->WithCallsMade(std::move(failure.test_case));
  failure.accuracy = outcome.measurements.accuracy;
  failure.examples = original.examples;
  if (pace == Pace::kQuick) failure.violation.stack = original.violation.stack;
  // Outlasting the brief limit proves nothing, and is not what the reader should be told.
  if (is_brief) failure.violation.actual = original.violation.actual;
  return failure;
}

std::optional<ReducedFailure> FailureReducer::RunFresh(const Case& test_case, const ReducedFailure& original,
                                                       Pace pace) {
  worker_.reset();
  return Run(test_case, original, pace);
}

// With ever more of what the worker had run before; then the case alone, over and over.
std::optional<ReducedFailure> FailureReducer::RunWithHistory(std::span<const Case> history,
                                                             const ReducedFailure& found) {
  bool has_looped = false;
  for (size_t length = 1; length < history.size() && HasBudget();) {
    length = std::min(2 * length, history.size());
    const Case joined = Joined(history.last(length));
    if (CallCount(joined) > kLongHistory && !std::exchange(has_looped, true)) {
      if (auto failure = RunInALoop(found)) return failure;
    }
    if (auto failure = RunFresh(joined, found)) return failure;
  }
  if (!HasBudget() || Size(found.test_case) > kWindow) return std::nullopt;
  if (auto failure = RunFresh(Joined(std::vector(kRetries, found.test_case)), found)) return failure;
  return has_looped ? std::nullopt : RunInALoop(found);
}

std::optional<ReducedFailure> FailureReducer::RunInALoop(const ReducedFailure& found) {
  const int64_t times = std::min(kLongLoop, kRepeatingBudget / std::max<int64_t>(Size(CallOf(found)), 1));
  const Case loop = LoopOf(found, times);
  return times > kRetries && MaySend(loop, found.test_case) ? RunFresh(loop, found) : std::nullopt;
}

// Shrinking must not turn a valid call into an invalid one, nor make a case that would not have been sent.
bool FailureReducer::MaySend(const Case& candidate, const Case& current) const {
  const auto refusals = [&](const Case& test_case) {
    std::vector<const Rule*> rules = {nullptr};
    for (const Call& call : test_case.steps) rules.push_back(RequiredRefusal(Review(call, product())));
    return rules;
  };
  const std::vector<const Rule*> known = refusals(current);
  const auto has_guess = [](const Case& test_case) {
    return std::ranges::any_of(test_case.steps, [](const Call& call) { return call.op->contract().IsGuess(call); });
  };
  return library_.MaySend(candidate) && (has_guess(current) || !has_guess(candidate)) &&
         WideSpanBytes(candidate) <= WideSpanBytes(current) &&
         Footprint(candidate) <= std::max(Footprint(current), library_.request().max_case_bytes) &&
         std::ranges::all_of(refusals(candidate), [&](const Rule* rule) { return Contains(known, rule); });
}

ReducedFailure FailureReducer::Shrink(ReducedFailure best, Isolation isolation) {
  const int64_t stop = spent_ + kShrinkingBudget;
  int attempts = 0;
  const auto attempt = [&](const Case& candidate) {
    ++attempts;
    if (isolation == Isolation::kAll) return RunFresh(candidate, best);
    std::optional<ReducedFailure> failure = Run(candidate, best);
    return failure && isolation == Isolation::kFailures ? RunFresh(candidate, best) : failure;
  };
  const auto edits_of_best = [&] {
    return Simplifications(best.test_case, best.violation.step, best.violation.inputs);
  };
  for (bool progress = library_.request().purpose != Purpose::kReplay; std::exchange(progress, false);) {
    std::vector<Edit> edits = edits_of_best();
    // After a success the same place in the list is tried again, since it now holds the next step of that kind.
    for (size_t i = 0; i < edits.size() && attempts < kMostShrinkingAttempts && spent_ < stop && !interrupted;) {
      const std::optional<Case> candidate = Edited(best.test_case, edits[i++]);
      if (!candidate || !MaySend(*candidate, best.test_case)) continue;
      std::optional<ReducedFailure> smaller = attempt(*candidate);
      if (!smaller || smaller->test_case == best.test_case) continue;
      i = smaller->test_case.steps.size() < best.test_case.steps.size() ? 0 : i - 1;
      if (DTypeOf(*smaller) != DTypeOf(best)) smaller->examples[Name(DTypeOf(best))] = ExampleOf(best);
      best = *std::move(smaller);
      edits = edits_of_best();
      progress = true;
    }
  }
  return best;
}

void FailureReducer::AddExample(ReducedFailure& failure, DType dtype) try {
  if (dtype == DTypeOf(failure) || failure.violation.symptom == symptoms::kHang || interrupted) return;
  const std::optional<Case> moved = Edited(failure.test_case, [&](Case& changed) {
    for (Call& call : changed.steps) ChangeDType(call, dtype);
  });
  if (!moved || !MaySend(*moved, failure.test_case)) return;
  const std::optional<ReducedFailure> again = Run(*moved, failure);
  if (again && DTypeOf(*again) == dtype) failure.examples[Name(dtype)] = ExampleOf(*again);
} catch (const InputError&) {  // NOLINT(bugprone-empty-catch): without a worker, the larger example stays
}

// Many failures shrink to the same, and it is enough that the best of them shows in a fresh worker.
std::optional<ReducedFailure> FailureReducer::Confirm(const ReducedFailure& shrunk) {
  const auto key_of = [&](const ReducedFailure& failure) {
    return FailureGroups::KeyOf(failure.test_case, failure.violation, product());
  };
  ReducedFailure hoped_for = shrunk;
  hoped_for.reproduction = Reproduction::kConfirmed;
  const auto known = confirmed_.find(key_of(shrunk));
  const bool is_known =
      known != confirmed_.end() && (Size(known->second.test_case) > 1) == (Size(shrunk.test_case) > 1);
  if (is_known && !IsBetterExample(hoped_for, known->second)) {
    known->second.examples.insert(shrunk.examples.begin(), shrunk.examples.end());
    return known->second;
  }

  std::optional<ReducedFailure> failure = RunFresh(shrunk.test_case, shrunk, Pace::kThorough);
  if (!failure) return std::nullopt;
  failure->reproduction = Reproduction::kConfirmed;
  failure->needs_several_elements = NeedsSeveralElements(*failure);
  return confirmed_.insert_or_assign(key_of(*failure), *failure).first->second;
}

// False where a call on one element would be invalid, since its refusal says nothing of the fault.
bool FailureReducer::NeedsSeveralElements(const ReducedFailure& failure) {
  const Violation& violation = failure.violation;
  if (!violation.cause_unknown || violation.inputs.empty() || Size(failure.test_case) <= 1 ||
      !Features(failure.test_case, violation.step).empty())
    return false;
  const Case single{"", {OnOneElement(CallOf(failure), violation.inputs)}};
  return MaySend(single, failure.test_case) && !Run(single, failure, Pace::kThorough);
}

// For a failure that depends on what earlier attempts left in the worker. If it does not even show twice in one, every
// attempt needs its own.
ReducedFailure FailureReducer::ShrinkInIsolation(const ReducedFailure& start) {
  const bool shows_again = Run(start.test_case, start) && Run(start.test_case, start);
  if (auto confirmed = Confirm(Shrink(start, shows_again ? Isolation::kFailures : Isolation::kAll))) return *confirmed;
  // A call that is only slow passes for a hang while one is shrunk.
  if (auto confirmed = start.violation.symptom == symptoms::kHang ? Confirm(start) : std::nullopt) return *confirmed;
  ReducedFailure intermittent = start;
  intermittent.reproduction = interrupted ? Reproduction::kNotRetried : Reproduction::kIntermittent;
  return intermittent;
}

}  // namespace opconform::harness
