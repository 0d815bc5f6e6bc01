#include "harness/cases/script.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <set>

namespace opconform::harness {
namespace {

using enum Verb;

constexpr VerbInfo kVerbs[] = {
    {"plan", true, false, false},
    {"plan-repeatable", true, false, false},
    {"feed", true, false, true},
    {"launch", true, false, true},
    {"rebind", true, false, false},
    {"release", true, false, false},
    {"record", false, true, true},
    {"wait", false, true, true},
    {"sync-event", false, true, false},
    {"destroy-event", false, true, false},
    {"sync", false, false, true},
    {"renew-stream", false, false, true},
    {"launch-spent", true, false, true, true},
    {"destroy-spent", true, false, false, true},
};

// A vector clock: for each stream, how much of its work is known to come first.
struct Clock {
  std::array<int, kScriptStreams> work{};

  bool Covers(const Clock& other) const { return std::ranges::equal(work, other.work, std::greater_equal()); }
  void Join(const Clock& other) { std::ranges::transform(work, other.work, work.begin(), std::ranges::max); }
};

class Lifecycle {
 public:
  explicit Lifecycle(const Case& test_case) : calls_(test_case.steps), steps_(calls_.size()) {}

  void Try(const Action& action) {
    if (!(Info(action.verb).takes_step ? TakeOnStep(action) : TakeOnRuntime(action))) return;
    Move& move = moves_.emplace_back(Move{action});
    std::ranges::copy_if(running_, std::back_inserter(move.finished),
                         [&](int index) { return host_.Covers(steps_[index].last_use); });
    for (const int index : move.finished) running_.erase(index);
  }

  // Launching an ordinary executor is the only way to free it that every library has.
  std::vector<Move> Close() && {
    for (int index = 0; index < std::ssize(steps_); ++index) {
      for (int stream = 0; stream < kScriptStreams && !steps_[index].repeatable; ++stream)
        Try({.verb = kLaunch, .step = index, .stream = stream});
    }
    for (int stream = 0; stream < kScriptStreams; ++stream) {
      if (!synced_[stream].Covers(streams_[stream])) Try({.verb = kSync, .stream = stream});
    }
    for (int index = 0; index < std::ssize(steps_); ++index) Try({.verb = kRelease, .step = index});
    for (int event = 0; event < kScriptEvents; ++event) Try({.verb = kDestroyEvent, .event = event});
    return std::move(moves_);
  }

 private:
  enum class Executor { kNotMade, kLive, kSpent, kReleased };

  struct Step {
    Executor executor = Executor::kNotMade;
    bool repeatable = false;

    Clock last_use;  // of its buffers
  };

  // The vendor asks for a reset between two uses of an event, so here each is recorded once and waited for once.
  struct Event {
    Clock recorded;
    std::optional<Clock> awaited;
  };

  // What work queued now would come after.
  Clock Before(int stream) const {
    Clock clock = streams_[stream];
    clock.Join(host_);
    return clock;
  }

  Clock Enqueue(int stream) {
    streams_[stream] = Before(stream);
    ++streams_[stream].work[stream];
    return streams_[stream];
  }

  bool TakeOnStep(const Action& action) {
    Step& step = steps_[action.step];
    const bool live = step.executor == Executor::kLive;
    const bool idle = host_.Covers(step.last_use);
    switch (action.verb) {
      case kPlan:
      case kPlanRepeatable:
        if (step.executor != Executor::kNotMade) return false;
        step = {Executor::kLive, action.verb == kPlanRepeatable};
        return true;
      case kFeed:
        if (live && idle) step.last_use = Enqueue(action.stream);
        return live && idle;
      case kLaunch:
        // Two launches in a row give the result of one, except in place.
        if (!live || !Before(action.stream).Covers(step.last_use) ||
            (running_.contains(action.step) && calls_[action.step].in_place))
          return false;
        step = {step.repeatable ? Executor::kLive : Executor::kSpent, step.repeatable, Enqueue(action.stream)};
        running_.insert(action.step);
        return true;
      case kRebind:
        return live && idle && step.repeatable;
      case kRelease:
        if (!idle || (step.executor != Executor::kSpent && !(live && step.repeatable))) return false;
        step.executor = Executor::kReleased;
        return true;
      default:
        return idle && step.executor == Executor::kSpent;
    }
  }

  bool TakeOnRuntime(const Action& action) {
    std::optional<Event>& event = events_[action.event];
    switch (action.verb) {
      case kRecord:
        if (event) return false;
        event = {Enqueue(action.stream)};
        return true;
      case kWait:
        if (!event || event->awaited) return false;
        streams_[action.stream].Join(event->recorded);
        event->awaited = Enqueue(action.stream);
        return true;
      case kSyncEvent:
        if (event) host_.Join(event->recorded);
        return event.has_value();
      case kDestroyEvent:
        if (!event || !host_.Covers(event->awaited.value_or(event->recorded))) return false;
        event.reset();
        return true;
      case kSync:
        host_.Join(streams_[action.stream]);
        synced_[action.stream] = streams_[action.stream];
        return true;
      default:
        // The vendor asks for a sync of the stream itself, and no event may outlive the stream it was recorded on.
        return synced_[action.stream].Covers(streams_[action.stream]) &&
               std::ranges::none_of(events_, &std::optional<Event>::has_value);
    }
  }

  const std::vector<Call>& calls_;
  std::vector<Step> steps_;
  std::set<int> running_;  // launched, and not yet known to be finished
  std::array<Clock, kScriptStreams> streams_;
  std::array<Clock, kScriptStreams> synced_;
  std::array<std::optional<Event>, kScriptEvents> events_;
  Clock host_;
  std::vector<Move> moves_;
};

}  // namespace

std::span<const VerbInfo> Verbs() { return kVerbs; }

std::vector<int> UnscriptedSteps(const Case& test_case) {
  std::vector<int> steps(test_case.steps.size());
  std::iota(steps.begin(), steps.end(), 0);
  for (const Action& action : test_case.script) {
    if (action.verb == kPlan || action.verb == kPlanRepeatable) steps[action.step] = -1;
  }
  std::erase(steps, -1);
  return steps;
}

bool HasUnsafeAction(const Case& test_case) {
  return std::ranges::any_of(test_case.script, [](const Action& action) { return Info(action.verb).unsafe; });
}

std::vector<Move> Schedule(const Case& test_case) {
  if (test_case.script.empty()) return {};
  Lifecycle lifecycle(test_case);
  for (const Action& action : test_case.script) lifecycle.Try(action);
  return std::move(lifecycle).Close();
}

void EraseSteps(Case& test_case, int first, int count) {
  test_case.steps.erase(test_case.steps.begin() + first, test_case.steps.begin() + first + count);
  std::erase_if(test_case.script, [&](const Action& action) {
    return Info(action.verb).takes_step && action.step >= first && action.step < first + count;
  });
  for (Action& action : test_case.script) action.step -= action.step >= first + count ? count : 0;
}

Case Joined(std::span<const Case> cases) {
  Case all{cases.back().name};
  for (const Case& test_case : cases) {
    // Scripts run last, so they would overtake a last case that has none.
    for (Move move : cases.back().script.empty() ? std::vector<Move>() : Schedule(test_case)) {
      if (Info(move.action.verb).takes_step) move.action.step += static_cast<int>(all.steps.size());
      all.script.push_back(move.action);
    }
    all.steps.insert(all.steps.end(), test_case.steps.begin(), test_case.steps.end());
    all.steps.back().protocol.order = Order::kAlone;
  }
  return all;
}

}  // namespace opconform::harness
