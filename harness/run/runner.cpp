#include "harness/run/runner.h"

#include <fmt/core.h>

#include <deque>
#include <future>
#include <mutex>

#include "harness/base/allocation.h"
#include "harness/base/error.h"
#include "harness/base/excuse.h"
#include "harness/base/review.h"
#include "harness/check/attribution.h"
#include "harness/check/evidence.h"
#include "harness/run/case_list.h"
#include "harness/run/findings.h"
#include "harness/run/library_under_test.h"
#include "harness/run/listed_cases.h"
#include "harness/run/machine.h"
#include "harness/run/memory_budget.h"
#include "harness/run/searches.h"
#include "reports/merge.h"

namespace opconform::harness {
namespace {

// Work counts elements. However small, a case costs about as much as this many.
constexpr int64_t kWorkOfAnyCase = 4096;
constexpr int64_t kWorkOfALoopedCall = 256;
constexpr int64_t kWorkOfABoundedElement = 4;
// By level. A fresh worker has to fault in all its memory, but a failure may have to be traced through its whole batch.
constexpr int64_t kWorkOfABatch[] = {1 << 24, 1 << 25, 1 << 27};
// A library that keeps crashing or hanging must not stall the run.
constexpr int kMostLostWorkersInABatch = 32;
constexpr int kMostHangsOfAnOperator = 2;
// The model takes a second or more to be sure that a loop does not advance.
constexpr int kMostDeadlocksOfAnOperator = 8;
// It takes many calls to be sure of one.
constexpr int kMostLeaksInABatch = 3;

constexpr const char* kInterrupted = "the run was interrupted";

constexpr Seconds kLongestCount{10};

constexpr std::chrono::milliseconds kTick{100};
// A new kind of failure is saved at once, as far as that takes no more than a tenth of the time.
constexpr Seconds kFirstSave{1};
constexpr Seconds kSavingInterval{15};
constexpr int kSavingCostFactor = 10;

int64_t WorkOf(const Case& test_case) {
  const int64_t looped = CallCount(test_case) - std::ssize(test_case.steps);
  const int64_t per_element = test_case.steps[0].op->signature().reference_bytes > 0 ? kWorkOfABoundedElement : 1;
  return kWorkOfAnyCase + per_element * (Size(test_case) + test_case.path_search) + kWorkOfALoopedCall * looped +
         test_case.search;
}

int64_t BytesNeeded(const Case& test_case) { return kWorkerBytes + Footprint(test_case) + WideSpanBytes(test_case); }

int64_t UsableMemory() { return UsableResources().memory / 8 * 7; }

// Cases that run in one fresh worker, in order. Batches do not depend on the number of jobs, so neither does what a
// library has seen before each case.
struct Batch {
  std::vector<Case> cases;
  std::deque<Case> rounds;  // of searches, where they failed
  int64_t work = 0;
  int64_t bytes = 0;  // that its largest case needs
  int lost_workers = 0;
  int leaks = 0;
  reports::Measurements measurements;
  FailureGroups groups;
  std::vector<reports::Gap> gaps;
  std::vector<std::pair<reports::CaseResult, const Case*>> listed;  // with the case, if it showed anything
};

reports::CaseResult ResultOf(const Case& test_case, const Outcome& outcome, Seconds time) {
  return {test_case.name, test_case.steps[0].op->name(), outcome.measurements.cases > 0, time.count(),
          outcome.omissions.empty() ? "" : outcome.omissions[0].reason};
}

class Runner {
 public:
  Runner(const Request& request, const RunHooks& hooks) : request_(request), library_(request), hooks_(hooks) {}

  reports::Results Run() {
    // Every shard reads the same files, and merging adds their gaps up.
    if (request_.shard == 1) AddSkippedCases(request_, blank_.gaps);
    const auto operator_groups = InGroups(request_, library_.operators());
    share_of_a_group_ = 1 / static_cast<double>(operator_groups.size());
    waiting_ = library_.operators();
    for (const std::vector<const Operator*>& operators : operator_groups) {
      if (interrupted && !HasTimeToCount()) break;
      RunGroup(operators);
    }

    auto [results, groups] = Collect();
    results.run.interrupted = interrupted;
    if (!groups.all().empty()) {
      Save();
      Report("confirming and shrinking");
    }
    Triage triage{ReduceAll(groups, library_)};
    triage.causes = FindCauses(groups, triage.reduced, library_);
    Conclude(groups, triage, results);
    return results;
  }

 private:
  // After an interrupt, the cases that are left are still made, so that the report can say how many they are.
  bool HasTimeToCount() {
    if (!counting_since_) {
      Save();
      counting_since_ = Activity::Clock::now();
    }
    return Activity::Clock::now() - *counting_since_ < kLongestCount;
  }

  void RunGroup(const std::vector<const Operator*>& operators) {
    const size_t first = batches_.size();
    const size_t first_oversized = oversized_.size();
    work_ = work_done_ = 0;
    share_before_ = progress_.share_done;
    std::vector<std::vector<Case>> lists = CasesAskedFor(request_, operators, library_.selection(), library_.product());
    for (std::vector<Case>& cases : lists) {
      for (Case& test_case : std::exchange(cases, {})) {
        if (Admit(test_case)) cases.push_back(std::move(test_case));
      }
    }
    for (std::vector<Case>& cases : InOrderOfRunning(request_, std::move(lists), library_.IsModel()))
      Enqueue(std::move(cases));
    waiting_.erase(waiting_.begin(), waiting_.begin() + std::ssize(operators));
    SaveUntilDone(std::async(std::launch::async, [&] {
      RunBatches(batches_, first);
      RunBatches(oversized_, first_oversized);
    }));
  }

  // As many at once as the host has memory for. Oversized ones go the largest first, and on hardware one at a time,
  // since a device's memory is not known.
  void RunBatches(std::deque<Batch>& queue, size_t first) {
    const bool are_oversized = &queue == &oversized_;
    std::vector<Batch*> batches;
    for (size_t i = first; i < queue.size(); ++i) batches.push_back(&queue[i]);
    if (are_oversized) std::ranges::sort(batches, std::greater(), &Batch::bytes);
    free_memory_ = UsableMemory();
    MemoryBudget budget(are_oversized && request_.target.hardware ? 0 : free_memory_);
    library_.InParallel(batches.size(), [&](size_t index, int slot) {
      const MemoryBudget::Share share(budget, batches[index]->bytes);
      RunBatch(*batches[index], slot);
      // Only a failure still refers to its cases.
      if (batches[index]->groups.all().empty()) batches[index]->cases = std::vector<Case>();
    });
  }

  // The results so far, and the failures that are still to be made into findings.
  std::pair<reports::Results, FailureGroups> Collect() {
    const std::scoped_lock lock(mutex_);
    reports::Results results = blank_;
    FailureGroups groups;
    std::vector<reports::Gap> gaps;
    for (const auto* batches : {&batches_, &oversized_}) {
      for (const Batch& batch : *batches) {
        Merge(results.measurements, batch.measurements);
        groups.Merge(batch.groups);
        gaps.insert(gaps.end(), batch.gaps.begin(), batch.gaps.end());
      }
    }
    if (const uint64_t pending = progress_.cases - progress_.cases_done; pending > 0)
      gaps.push_back({.reason = kInterrupted, .cases = pending});
    for (const Operator* op : waiting_)
      gaps.push_back({.op = op->name(), .reason = "the run was interrupted before its cases were made"});
    AddGaps(results.gaps, gaps);
    return {std::move(results), std::move(groups)};
  }

  // Only a user's own cases are listed one by one.
  bool ListsCases() const { return request_.LevelOfRun() == reports::RunLevel::kCases; }

  void Conclude(const FailureGroups& groups, const Triage& triage, reports::Results& results) {
    auto by_case = AddFindings(groups, triage, library_, results);
    results.run.library_seconds = library_.library_seconds();
    const std::scoped_lock lock(mutex_);
    for (const auto* batches : {&batches_, &oversized_}) {
      for (const Batch& batch : *batches) {
        for (const auto& [result, test_case] : batch.listed) {
          // One that has failed since the groups were collected is left to the next save.
          if (test_case == nullptr || by_case.contains(test_case))
            results.cases.emplace_back(result).findings = by_case[test_case];
        }
      }
    }
  }

  void Save() {
    auto [results, groups] = Collect();
    results.run.interrupted = true;
    Conclude(groups, {}, results);
    hooks_.save(std::move(results));
  }

  void SaveUntilDone(std::future<void> work) {
    const auto now = [] { return Seconds(Activity::Clock::now().time_since_epoch()); };
    Seconds latest = now() + kFirstSave;
    while (work.wait_for(kTick) != std::future_status::ready) {
      if (now() < earliest_save_ || (!has_new_group_.exchange(false) && now() < latest)) continue;
      const Seconds start = now();
      Save();
      earliest_save_ = start + kSavingCostFactor * (now() - start);
      latest = now() + kSavingInterval;
    }
    work.get();
  }

  Outcome NotRun(const Case& test_case, Omission why) const {
    why.rules = IdsOf(RulesOf(test_case, library_.product()));
    return {.omissions = {std::move(why)}};
  }

  bool IsOverCap(const Case& test_case) const { return Footprint(test_case) > request_.max_case_bytes; }

  // Whether this run makes the case. If it was asked for but is left out, that becomes a gap.
  bool Admit(const Case& test_case) {
    if (!(request_.cases ? IsSelected(request_, test_case) : library_.Concerns(test_case))) return false;
    // Neighbours go to different shards, so each gets its share of every sweep.
    if (turn_++ % request_.shard_count != request_.shard - 1) return false;
    Outcome left_out;
    if (!library_.Concerns(test_case)) {
      left_out.omissions = {library_.WhyNotConcerned(test_case)};
    } else if (!library_.MaySend(test_case)) {
      left_out.omissions = {
          {"they can hang or corrupt a real device, so they are sent only with --unsafe", Excuse::kUnsafe}};
    } else if (request_.purpose == Purpose::kBench && test_case.timed_as.empty()) {
      left_out.omissions = {{"only a case of one plain and valid call can be timed", Excuse::kNotTimed}};
    } else if (!request_.oversized && IsOverCap(test_case)) {
      const std::string reason =
          fmt::format("they need more than {} MiB, which --max-case-mib raises", request_.max_case_bytes >> 20);
      left_out = NotRun(test_case, {reason, Excuse::kMemoryCap});
    }
    WithdrawExcuses(request_, left_out);
    AddUnjudged(test_case, left_out, library_.product(), blank_.measurements, blank_.gaps);
    if (ListsCases() && !left_out.omissions.empty()) blank_.cases.push_back(ResultOf(test_case, left_out, {}));
    return left_out.omissions.empty();
  }

  void Enqueue(std::vector<Case> cases) {
    const int64_t work_of_a_batch = kWorkOfABatch[static_cast<int>(request_.level)] / request_.target.slowness;
    std::array<bool, 2> has_batch{};  // in each of the two queues
    for (Case& test_case : cases) {
      const bool over_cap = request_.oversized && IsOverCap(test_case);
      const bool alone = over_cap || WideSpanBytes(test_case) > 0;
      std::deque<Batch>& queue = alone ? oversized_ : batches_;
      const bool first = !std::exchange(has_batch[alone ? 1 : 0], true);
      if (over_cap || first || test_case.new_process || queue.back().work >= work_of_a_batch) queue.emplace_back();
      ++progress_.cases;
      work_ += WorkOf(test_case);
      queue.back().work += WorkOf(test_case);
      queue.back().bytes = std::max(queue.back().bytes, BytesNeeded(test_case));
      queue.back().cases.push_back(std::move(test_case));
    }
  }

  // Why the case cannot be run after all, if it cannot.
  std::optional<Omission> Obstacle(const Case& test_case, const Batch& batch) {
    if (interrupted) return Omission{kInterrupted};
    if (batch.lost_workers >= kMostLostWorkersInABatch) return Omission{"the library crashed too often before them"};
    if (batch.leaks >= kMostLeaksInABatch && CallCount(test_case) > std::ssize(test_case.steps))
      return Omission{"the library leaked too often before them"};
    if (batch.bytes > free_memory_ && BytesNeeded(test_case) > free_memory_)
      return Omission{"this machine has too little free memory", Excuse::kMachineMemory};
    const std::scoped_lock lock(mutex_);
    if (std::ranges::any_of(test_case.steps, [&](const Call& call) {
          return hangs_[call.op] >= kMostHangsOfAnOperator || deadlocks_[call.op] >= kMostDeadlocksOfAnOperator;
        }))
      return Omission{"the library hung too often before them"};
    return std::nullopt;
  }

  bool IsOversized(const Case& test_case) const {
    return !oversized_.empty() && (IsOverCap(test_case) || WideSpanBytes(test_case) > 0);
  }

  void RunBatch(Batch& batch, int slot) {
    std::unique_ptr<Worker> worker;
    size_t history_begin = 0;
    std::optional<Omission> cannot_start;
    for (size_t i = 0; i < batch.cases.size(); ++i) {
      const Case& test_case = batch.cases[i];
      std::optional<Omission> obstacle = cannot_start ? cannot_start : Obstacle(test_case, batch);
      if (!obstacle && (!worker || !worker->alive())) {
        history_begin = i;
        obstacle = cannot_start = Restart(worker, slot);
      }
      const auto start = Activity::Clock::now();
      Outcome outcome = obstacle              ? NotRun(test_case, *obstacle)
                        : IsSearch(test_case) ? Search(batch, test_case, *worker)
                                              : library_.Run(*worker, test_case);
      if (interrupted && outcome.measurements.cases == 0 && outcome.omissions.empty())
        outcome = NotRun(test_case, {kInterrupted});
      if (!obstacle && !worker->alive()) ++batch.lost_workers;
      if (std::ranges::count(outcome.violations, symptoms::kLeak, &Violation::symptom) > 0) ++batch.leaks;
      // Oversized cases are tried only where memory allows.
      if (outcome.out_of_memory && IsOversized(test_case)) outcome.omissions.back().excuse = Excuse::kMachineMemory;
      WithdrawExcuses(request_, outcome);
      Record(batch, std::span(batch.cases).subspan(history_begin, i + 1 - history_begin), outcome,
             outcome.violations.empty() ? "" : worker->Log(), Activity::Clock::now() - start);
    }
    if (const std::string trouble = worker ? worker->Stop(library_.timeout()) : ""; !trouble.empty()) {
      const std::scoped_lock lock(mutex_);
      AddGap(batch.gaps,
             {batch.cases[0].steps[0].op->name(), "the library did not shut down cleanly: " + trouble, 0, "", true});
    }
  }

  Outcome Search(Batch& batch, const Case& start, Worker& worker) {
    return RunSearch(
        start, library_, worker, [&](Case round, const Violation& violation, reports::Measurements& withheld) {
          const std::string log = worker.Log();
          const std::scoped_lock lock(mutex_);
          AddFailure(batch, start, {&batch.rounds.emplace_back(std::move(round)), 1}, violation, log, withheld);
        });
  }

  std::optional<Omission> Restart(std::unique_ptr<Worker>& worker, int slot) const {
    try {
      worker = library_.StartWorker(slot);
      return std::nullopt;
    } catch (const InputError& error) {
      return Omission{error.what()};
    }
  }

  // `history` ends with the case that failed. The mutex must be held.
  void AddFailure(Batch& batch, const Case& counted, std::span<const Case> history, const Violation& violation,
                  const std::string& log, reports::Measurements& withheld) {
    const size_t groups = batch.groups.all().size();
    FailureGroup group = GroupOf(history, violation, log);
    group.cases = {&counted};
    if (violation.MayBeMisplaced()) group.withheld = std::exchange(withheld, {});
    batch.groups.Add(std::move(group), library_.product());
    if (batch.groups.all().size() > groups) has_new_group_ = true;
  }

  void Record(Batch& batch, std::span<const Case> history, Outcome& outcome, const std::string& log, Seconds time) {
    const Case& test_case = history.back();
    reports::Measurements withheld = Withhold(outcome);
    const std::scoped_lock lock(mutex_);
    if (ListsCases())
      batch.listed.emplace_back(ResultOf(test_case, outcome, time), outcome.violations.empty() ? nullptr : &test_case);
    Merge(batch.measurements, outcome.measurements);
    AddUnjudged(test_case, outcome, library_.product(), batch.measurements, batch.gaps);
    for (const Violation& violation : outcome.violations)
      AddFailure(batch, test_case, history, violation, log, withheld);
    const auto fails = [](const Violation& violation) { return violation.severity == reports::Severity::kFailure; };
    if (!outcome.violations.empty() && outcome.violations[0].symptom == symptoms::kHang)
      ++hangs_[test_case.steps[outcome.violations[0].step].op];
    if (std::ranges::any_of(outcome.violations, [&](const Violation& violation) {
          return fails(violation) && violation.rule == "kernel.deadlock";
        }))
      ++deadlocks_[test_case.steps[0].op];
    ++progress_.cases_done;
    progress_.cases_failed += std::ranges::any_of(outcome.violations, fails) ? 1 : 0;
    work_done_ += WorkOf(test_case);
    progress_.share_done =
        share_before_ + share_of_a_group_ * static_cast<double>(work_done_) / static_cast<double>(work_);
    Report(test_case.steps[0].op->name());
  }

  void Report(std::string_view activity) {
    progress_.activity = activity;
    hooks_.on_progress(progress_);
  }

  const Request& request_;
  LibraryUnderTest library_;
  const RunHooks& hooks_;
  int64_t free_memory_ = 0;  // when the batches that are running were begun
  std::deque<Batch> batches_;
  std::deque<Batch> oversized_;  // by the cap, or by a wide span
  reports::Results blank_ = library_.BlankResults();
  std::vector<const Operator*> waiting_;  // those whose cases have not been made yet
  std::optional<Activity::Clock::time_point> counting_since_;
  int64_t turn_ = 0;
  int64_t work_ = 0;  // of this group of operators
  double share_of_a_group_ = 1;
  double share_before_ = 0;

  std::atomic<bool> has_new_group_ = false;
  Seconds earliest_save_{0};

  std::mutex mutex_;  // also for what the batches have found
  Progress progress_{};
  int64_t work_done_ = 0;
  std::map<const Operator*, int> hangs_;
  std::map<const Operator*, int> deadlocks_;
};

}  // namespace

reports::Results RunRequest(const Request& request, const RunHooks& hooks) { return Runner(request, hooks).Run(); }

}  // namespace opconform::harness
