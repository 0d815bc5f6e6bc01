#include "harness/base/schedule.h"

#include <algorithm>
#include <array>
#include <optional>

#include "harness/base/text.h"

namespace opconform::harness {
namespace {

using enum Verb;

bool AnyPair(const std::vector<const Tensor*>& these, const std::vector<const Tensor*>& those, auto holds) {
  return std::ranges::any_of(these, [&](const Tensor* a) {
    return std::ranges::any_of(those, [&](const Tensor* b) { return holds(*a, *b); });
  });
}

bool ShareABuffer(const Call& a, const Call& b) {
  return UsesSharedBuffer(a) && AnyPair(TensorsOf(a), TensorsOf(b), [](const Tensor& x, const Tensor& y) {
           return x.buffer && x.buffer == y.buffer;
         });
}

// A vector clock: for each stream, how much of its work is known to come first.
struct Clock {
  std::array<int, kScriptStreams> work{};

  bool Covers(const Clock& other) const { return std::ranges::equal(work, other.work, std::greater_equal()); }
  void Join(const Clock& other) { std::ranges::transform(work, other.work, work.begin(), std::ranges::max); }
};

class Lifecycle {
 public:
  explicit Lifecycle(const Case& test_case) : calls_(test_case.steps), steps_(calls_.size()) {}

  void Try(Action action) {
    // A second run would start from other contents, which no check could know.
    if (action.verb == kPlanRepeatable && UsesSharedBuffer(calls_[action.step])) action.verb = kPlan;
    if (!(Info(action.verb).takes_step ? TakeOnStep(action) : TakeOnRuntime(action))) return;
    const std::vector<int> finished = Finished();
    std::erase_if(running_, [&](int index) { return Contains(finished, index); });
    scheduled_.push_back({action, finished});
  }

  // Launching an ordinary executor is the only way to free it that every library has.
  std::vector<ScheduledAction> Close() && {
    for (int index = 0; index < std::ssize(steps_); ++index) {
      if (steps_[index].repeatable) continue;
      for (int stream = 0; stream < kScriptStreams; ++stream) Try({.verb = kLaunch, .step = index, .stream = stream});
      if (steps_[index].executor != Executor::kLive) continue;
      SyncAll();
      Try({.verb = kLaunch, .step = index});
    }
    SyncAll();
    for (int index = 0; index < std::ssize(steps_); ++index) Try({.verb = kRelease, .step = index});
    for (int event = 0; event < kScriptEvents; ++event) Try({.verb = kDestroyEvent, .event = event});
    return std::move(scheduled_);
  }

 private:
  enum class Executor { kNotMade, kLive, kSpent, kReleased };

  struct Step {
    Executor executor = Executor::kNotMade;
    bool repeatable = false;
    Clock last_use;  // of its buffers
    int stream = 0;  // of its last launch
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

  void SyncAll() {
    for (int stream = 0; stream < kScriptStreams; ++stream) {
      if (!synced_[stream].Covers(streams_[stream])) Try({.verb = kSync, .stream = stream});
    }
  }

  // A check reads whole buffers, so it also waits for later work on them, and for the checks that come before it.
  std::vector<int> Finished() const {
    std::vector<int> finished;
    std::vector<int> unfinished;
    for (const int index : running_) (host_.Covers(steps_[index].last_use) ? finished : unfinished).push_back(index);
    for (size_t i = 0; i < unfinished.size(); ++i) {
      const auto shares = [&, other = unfinished[i]](int index) { return ShareABuffer(calls_[index], calls_[other]); };
      std::ranges::copy_if(finished, std::back_inserter(unfinished), shares);
      std::erase_if(finished, shares);
    }
    return finished;
  }

  bool MayLaunch(const Action& action) const {
    const Call& call = calls_[action.step];
    // Two launches in a row give the result of one, except in place.
    if (Contains(running_, action.step) && call.in_place) return false;
    return Before(action.stream).Covers(steps_[action.step].last_use) && std::ranges::none_of(running_, [&](int index) {
             return MustWaitFor(call, calls_[index], steps_[index].stream == action.stream);
           });
  }

  bool TakeOnStep(const Action& action) {
    Step& step = steps_[action.step];
    const bool live = step.executor == Executor::kLive;
    const bool idle = host_.Covers(step.last_use) && !Contains(running_, action.step);
    const bool has_own_buffers = !UsesSharedBuffer(calls_[action.step]);
    switch (action.verb) {
      case kPlan:
      case kPlanRepeatable:
        if (step.executor != Executor::kNotMade) return false;
        step = {Executor::kLive, action.verb == kPlanRepeatable};
        return true;
      case kFeed:
        if (!live || !idle || !has_own_buffers) return false;
        step.last_use = Enqueue(action.stream);
        return true;
      case kLaunch:
        if (!live || !MayLaunch(action)) return false;
        step = {step.repeatable ? Executor::kLive : Executor::kSpent, step.repeatable, Enqueue(action.stream),
                action.stream};
        if (!Contains(running_, action.step)) running_.push_back(action.step);
        return true;
      case kRebind:
        return live && idle && step.repeatable;
      case kRelease:
        if (!idle || (step.executor != Executor::kSpent && !(live && step.repeatable))) return false;
        step.executor = Executor::kReleased;
        return true;
      default:
        return idle && has_own_buffers && step.executor == Executor::kSpent;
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
  std::vector<int> running_;  // launched, in this order, and not yet checked
  std::array<Clock, kScriptStreams> streams_;
  std::array<Clock, kScriptStreams> synced_;
  std::array<std::optional<Event>, kScriptEvents> events_;
  Clock host_;
  std::vector<ScheduledAction> scheduled_;
};

}  // namespace

std::vector<ScheduledAction> Schedule(const Case& test_case) {
  if (test_case.script.empty()) return {};
  Lifecycle lifecycle(test_case);
  for (const Action& action : test_case.script) lifecycle.Try(action);
  return std::move(lifecycle).Close();
}

bool MustWaitFor(const Call& call, const Call& earlier, bool same_stream) {
  return ShareABuffer(call, earlier) && (!same_stream || AnyPair(OutputsOf(call), OutputsOf(earlier), MayOverlap));
}

Case Joined(std::span<const Case> cases) {
  Case all{cases.back().name};
  for (const Case& test_case : cases) {
    // Scripts run last, so they would overtake a last case that has none.
    for (auto [action, finished] : cases.back().script.empty() ? std::vector<ScheduledAction>() : Schedule(test_case)) {
      if (Info(action.verb).takes_step) action.step += static_cast<int>(all.steps.size());
      all.script.push_back(action);
    }
    for (const Call& call : test_case.steps) {
      for (Tensor* tensor : TensorsOf(all.steps.emplace_back(call))) {
        if (tensor->buffer) *tensor->buffer += static_cast<int>(all.buffers.size());
      }
    }
    all.buffers.insert(all.buffers.end(), test_case.buffers.begin(), test_case.buffers.end());
    all.steps.back().protocol.order = Order::kAlone;
  }
  return all;
}

}  // namespace opconform::harness
