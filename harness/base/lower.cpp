#include "harness/base/lower.h"

#include <algorithm>
#include <ranges>

#include "harness/base/schedule.h"

namespace opconform::harness {
namespace {

using enum Verb;

class Lowering {
 public:
  explicit Lowering(const Case& test_case) : case_(test_case) {}

  std::vector<Action> Run() && {
    const std::vector<int> steps = UnscriptedSteps(case_);
    for (size_t i = 0; i < steps.size(); ++i) {
      if (i + 1 < steps.size() && RunTogether(steps[i], steps[i + 1])) {
        AddLoops({steps[i], steps[i + 1]});
        ++i;
      } else if (ProtocolOf(steps[i]).times > 1) {
        AddLoops({steps[i]});
      } else {
        AddByProtocol(steps[i]);
      }
    }
    FinishAll();
    AddScript();
    return std::move(actions_);
  }

 private:
  const Protocol& ProtocolOf(int step) const { return case_.steps[step].protocol; }

  void Add(Verb verb, int step, Misuse misuse = {}) {
    const int stream = Info(verb).takes_stream ? static_cast<int>(ProtocolOf(step).stream) : 0;
    const bool handed_off =
        ProtocolOf(step).launcher == Launcher::kOtherThread && (verb == kWarmUp || verb == kLaunch || verb == kRelease);
    actions_.push_back({.verb = verb, .step = step, .stream = stream, .misuse = misuse, .on_other_thread = handed_off});
  }

  bool RunTogether(int step, int next) const {
    return ProtocolOf(step).order == Order::kConcurrent && ProtocolOf(next).CanLoop() &&
           ProtocolOf(next).launcher == Launcher::kSameThread && !UsesSharedBuffer(case_.steps[next]);
  }

  // Of one step, or of two at once.
  void AddLoops(const std::vector<int>& steps) {
    FinishAll();
    for (const int step : steps) Add(kCreate, step);
    if (steps.size() > 1) {
      const int free_stream = ProtocolOf(steps[1]).stream == Stream::kSecond ? 0 : 1;
      actions_.push_back({.verb = kLoop, .step = steps[0], .stream = free_stream, .on_other_thread = true});
    }
    Add(kLoop, steps.back());
    for (const int step : steps) Add(kCheck, step);
    for (const int step : steps) Add(kRelease, step);
  }

  void AddByProtocol(int step) {
    const Protocol& protocol = ProtocolOf(step);
    const auto must_wait_for = [&](int earlier) {
      return MustWaitFor(case_.steps[step], case_.steps[earlier], protocol.stream == ProtocolOf(earlier).stream);
    };
    if (UsesSharedBuffer(case_.steps[step]) && std::ranges::any_of(in_flight_, must_wait_for)) FinishAll();
    Add(protocol.fill == Fill::kBeforePlan && protocol.reuse == Reuse::kNone ? kCreate : kCreateZeroed, step);
    Add(protocol.RepeatsExecutor() ? kPlanRepeatable : kPlan, step,
        protocol.MisusesPlan() ? protocol.misuse : Misuse::kNone);
    in_flight_.push_back(step);
    if (protocol.order != Order::kInterleaved) AddLaunch(step);
    if (protocol.order == Order::kAlone || protocol.order == Order::kConcurrent) FinishAll();
  }

  void AddLaunch(int step) {
    const Protocol& protocol = ProtocolOf(step);
    // The first run is on zeros, so that anything that the library keeps from it makes the second wrong.
    if (protocol.reuse != Reuse::kNone) Add(kWarmUp, step), Add(kRestore, step);
    if (protocol.reuse == Reuse::kReplan) Add(kPlan, step);
    if (protocol.reuse == Reuse::kRebind) Add(kRebind, step);
    if (protocol.fill == Fill::kInStream) {
      Add(kFeed, step);
    } else if (protocol.fill == Fill::kAfterPlan || protocol.reuse != Reuse::kNone) {
      Add(kFill, step);
    }
    const bool spent = protocol.misuse == Misuse::kSpentExecutor;
    Add(kLaunch, step, spent || protocol.MisusesPlan() ? Misuse::kNone : protocol.misuse);
    // The real executor is still alive, and running it is the only way to free it that every library has.
    if (protocol.misuse == Misuse::kNullExecutor) Add(kLaunch, step);
    if (spent) Add(kLaunchSpent, step);
  }

  void FinishAll() {
    for (const int step : std::views::reverse(in_flight_)) {
      if (ProtocolOf(step).order == Order::kInterleaved) AddLaunch(step);
    }
    for (const int step : in_flight_) Add(kAwait, step), Add(kCheck, step);
    for (const int step : in_flight_) Add(kRelease, step);
    in_flight_.clear();
  }

  void AddScript() {
    std::vector<bool> repeatable(case_.steps.size());
    for (const auto& [action, finished] : Schedule(case_)) {
      if (action.Plans()) Add(kCreate, action.step);
      if (action.verb == kPlanRepeatable) repeatable[action.step] = true;
      actions_.push_back(action);
      if (action.verb == kLaunchSpent) Add(kAwait, action.step), Add(kCheck, action.step);
      for (const int step : finished) {
        Add(kCheck, step);
        if (repeatable[step]) Add(kRestore, step);
      }
    }
  }

  const Case& case_;
  std::vector<int> in_flight_;
  std::vector<Action> actions_;
};

}  // namespace

std::vector<Action> Lower(const Case& test_case) {
  // Only a repeatable executor can be destroyed without a launch.
  if (test_case.plans_only) return {{kCreate}, {kPlanRepeatable}, {kRelease}};
  return Lowering(test_case).Run();
}

}  // namespace opconform::harness
