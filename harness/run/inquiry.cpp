#include "harness/run/inquiry.h"

#include <algorithm>

#include "harness/cases/script.h"
#include "harness/cases/shrink.h"
#include "harness/cases/view.h"
#include "harness/judge/evidence.h"
#include "harness/judge/execute.h"
#include "harness/operators/review.h"

namespace opconform::harness {
namespace {

constexpr Seconds kShrinkingBudget{10};
constexpr int kMostShrinkingAttempts = 1000;
// While a hang is shrunk, this much silence counts as one. The result must then hang for the full limit.
constexpr Seconds kBriefTimeout{0.5};
constexpr int kRetries = 50;
constexpr int kSteadinessRuns = 4;
constexpr int kDoubtedSteadinessRuns = 20;

class Inquiry {
 public:
  Inquiry(const Subject& subject, int slot, Deadline deadline) : subject_(subject), slot_(slot), deadline_(deadline) {}

  std::optional<Exhibit> Alone(const Exhibit& found) {
    if (!HasTime()) return found;
    const auto alone = RunFresh(found.test_case, found, QuickTimeout(found));
    return alone ? std::optional(ShrinkAndConfirm(*alone, QuickTimeout(found))) : std::nullopt;
  }

  Exhibit WithHistory(Exhibit found, std::span<const Case> history) {
    const Seconds timeout = QuickTimeout(found);
    if (auto with_history = RunWithHistory(history, found, timeout)) {
      Exhibit shrunk = ShrinkAndConfirm(*with_history, timeout);
      if (shrunk.reproduction != Reproduction::kConfirmed) return shrunk;
      if (shrunk.test_case.steps.size() > 1) {
        shrunk.reproduction = Reproduction::kNeedsEarlierCalls;
      } else {
        // One call is left. Either chance decided, or it is an earlier call that fails in its own right.
        CheckSteadiness(shrunk, kDoubtedSteadinessRuns);
      }
      return shrunk;
    }
    if (HasTime()) found.reproduction = Reproduction::kIntermittent;
    return found;
  }

  void CheckSteadiness(Exhibit& exhibit, int runs) {
    if (exhibit.reproduction > Reproduction::kNeedsEarlierCalls || exhibit.violation.symptom == symptoms::kHang) return;
    const Deadline stop = Activity::Clock::now() + kShrinkingBudget / 10;
    for (int run = 0; run < runs && HasTime() && Activity::Clock::now() < stop; ++run) {
      if (!RunFresh(exhibit.test_case, exhibit, subject_.timeout()) && !interrupted)
        exhibit.reproduction = Reproduction::kIntermittent;
    }
  }

 private:
  bool HasTime() const { return !interrupted && Activity::Clock::now() < deadline_; }

  Seconds QuickTimeout(const Exhibit& found) const {
    return found.violation.symptom == symptoms::kHang ? std::min(kBriefTimeout, subject_.timeout())
                                                      : subject_.timeout();
  }

  // Whether the violation may be the same bug. Where the cause is unknown its rule may change as the case shrinks,
  // until a single element is left.
  static bool Resembles(const Violation& violation, const Exhibit& original) {
    const Violation& other = original.violation;
    const bool rule_may_change =
        other.cause_unknown && violation.cause_unknown && other.far_off && Size(original.test_case) > 1;
    return violation.symptom == other.symptom && violation.severity == other.severity &&
           violation.far_off == other.far_off && (violation.rule == other.rule || rule_may_change);
  }

  std::optional<Exhibit> Run(const Case& test_case, const Exhibit& original, Seconds timeout) {
    if (!worker_ || !worker_->alive()) worker_ = subject_.StartWorker(slot_);
    const Outcome outcome = worker_->Run(test_case, subject_.LimitFor(test_case, timeout));
    const Violation* best = nullptr;
    for (const Violation& violation : outcome.violations) {
      if (!Resembles(violation, original)) continue;
      if (best == nullptr || (violation.rule == original.violation.rule && best->rule != violation.rule))
        best = &violation;
    }
    if (best == nullptr) return std::nullopt;
    Exhibit exhibit{test_case, *best, worker_->Log()};
    // Outlasting the brief limit proves nothing, and is not what the reader should be told.
    if (timeout < subject_.timeout()) exhibit.violation.actual = original.violation.actual;
    return exhibit;
  }

  std::optional<Exhibit> RunFresh(const Case& test_case, const Exhibit& original, Seconds timeout) {
    worker_.reset();
    return Run(test_case, original, timeout);
  }

  // With ever more of what the worker had run before; then the case alone, over and over.
  std::optional<Exhibit> RunWithHistory(std::span<const Case> history, const Exhibit& found, Seconds timeout) {
    for (size_t length = 1; length < history.size() && HasTime();) {
      length = std::min(2 * length, history.size());
      if (auto exhibit = RunFresh(Joined(history.last(length)), found, timeout)) return exhibit;
    }
    if (!HasTime() || Size(found.test_case) > kWindow) return std::nullopt;
    return RunFresh(Joined(std::vector(kRetries, found.test_case)), found, timeout);
  }

  // Shrinking must not turn a valid call into an invalid one, nor make a case that would not have been sent.
  bool MaySend(const Case& candidate, const Case& current) const {
    const auto refusals = [&](const Case& test_case) {
      std::vector<const Rule*> rules = {nullptr};
      for (const Call& call : test_case.steps) rules.push_back(RequiredRefusal(Review(call, subject_.product())));
      return rules;
    };
    const std::vector<const Rule*> known = refusals(current);
    return subject_.Concerns(candidate) && (subject_.request().unsafe || !IsUnsafe(candidate, subject_.product())) &&
           Footprint(candidate) <= std::max(Footprint(current), subject_.request().max_case_bytes) &&
           std::ranges::all_of(refusals(candidate), [&](const Rule* rule) { return Contains(known, rule); });
  }

  Exhibit Shrink(Exhibit best, Seconds timeout, bool always_fresh) {
    const Deadline stop = Activity::Clock::now() + kShrinkingBudget;
    int attempts = 0;
    const auto may_go_on = [&] {
      return attempts < kMostShrinkingAttempts && HasTime() && Activity::Clock::now() < stop;
    };
    const auto edits_of_best = [&] {
      return Simplifications(best.test_case, best.violation.step, best.violation.input);
    };
    for (bool progress = subject_.request().shrink; std::exchange(progress, false);) {
      std::vector<Edit> edits = edits_of_best();
      // After a success the same place in the list is tried again, since it now holds the next step of that kind.
      for (size_t i = 0; i < edits.size() && may_go_on();) {
        const std::optional<Case> candidate = Edited(best.test_case, edits[i++]);
        if (!candidate || !MaySend(*candidate, best.test_case)) continue;
        ++attempts;
        auto smaller = always_fresh ? RunFresh(*candidate, best, timeout) : Run(*candidate, best, timeout);
        if (!smaller) continue;
        i = smaller->test_case.steps.size() < best.test_case.steps.size() ? 0 : i - 1;
        best = *std::move(smaller);
        edits = edits_of_best();
        progress = true;
      }
    }
    return best;
  }

  // One worker serves all the attempts, unless what they leave behind in it turns out to matter.
  Exhibit ShrinkAndConfirm(const Exhibit& start, Seconds timeout) {
    for (const bool always_fresh : {false, true}) {
      const Exhibit shrunk = Shrink(start, timeout, always_fresh);
      if (auto confirmed = RunFresh(shrunk.test_case, shrunk, subject_.timeout())) {
        confirmed->reproduction = Reproduction::kConfirmed;
        return *std::move(confirmed);
      }
    }
    Exhibit unsteady = start;
    unsteady.reproduction = interrupted ? Reproduction::kNotRetried : Reproduction::kIntermittent;
    return unsteady;
  }

  const Subject& subject_;
  int slot_;
  Deadline deadline_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace

// Where no worker can be started, a finding stands as it was found.

std::optional<Exhibit> InvestigateAlone(const Suspect& suspect, const Subject& subject, int slot, Deadline deadline) {
  try {
    return Inquiry(subject, slot, deadline).Alone(AsFound(suspect));
  } catch (const InputError&) {
    return AsFound(suspect);
  }
}

Exhibit InvestigateWithHistory(const Suspect& suspect, const Subject& subject, int slot, Deadline deadline) {
  try {
    return Inquiry(subject, slot, deadline).WithHistory(AsFound(suspect), suspect.history);
  } catch (const InputError&) {
    return AsFound(suspect);
  }
}

void CheckSteadiness(Exhibit& exhibit, const Subject& subject, int slot, Deadline deadline) {
  try {
    Inquiry(subject, slot, deadline).CheckSteadiness(exhibit, kSteadinessRuns);
  } catch (const InputError& error) {
    exhibit.log += std::string("\nIt could not be run again: ") + error.what();
  }
}

}  // namespace opconform::harness
