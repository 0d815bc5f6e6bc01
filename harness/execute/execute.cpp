#include "harness/execute/execute.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/base/excuse.h"
#include "harness/base/kernel_rules.h"
#include "harness/base/lower.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/device/run_at_once.h"
#include "harness/execute/diagnostics.h"
#include "harness/execute/step.h"
#include "harness/operators/python/python.h"

namespace opconform::harness {
namespace {

using enum Verb;

// It is slow, since it loads code and takes page faults.
constexpr int64_t kPreemptionsOfAFirstCall = 100;

bool NumbersItsTensors(const Call& call) {
  return call.prototype().tensors().size() + call.prototype().attributes().size() == call.arguments.size();
}

class Interpreter {
 public:
  Interpreter(Device& device, const Case& test_case, Judgement& judgement)
      : device_(device), case_(test_case), judgement_(judgement) {}

  void Run() {
    const std::vector<Action> actions = Lower(case_);
    FindStepsToSkip(actions);
    for (int i = 0; i < std::ssize(actions); ++i) {
      const Action& action = actions[i];
      judgement_.BeginAction(i);
      if (Info(action.verb).takes_step) {
        if (!skipped_.contains(action.step)) TakeOnItsThread(action);
      } else if (!skips_script_) {
        TakeOnRuntime(action);
      }
      CheckFloatMode();
      TakeDiagnostics(device_, case_, judgement_);
    }
  }

 private:
  // What the action needs and the library lacks, if anything.
  std::optional<Omission> Lacking(const Action& action) {
    const auto first_missing = [](const auto&... symbols) -> std::optional<Omission> {
      const char* name = nullptr;
      ((name = name == nullptr && !symbols ? symbols.name : name), ...);
      if (name == nullptr) return std::nullopt;
      return Omission{fmt::format("the optional call {} is not available", name), Excuse::kOptionalCall};
    };
    const Runtime& r = device_.runtime();
    if (action.stream == kDefaultStream && !device_.HasDefaultStream())
      return Omission{"the library has no default stream", Excuse::kOptionalCall};
    if (Info(action.verb).takes_event && !device_.HasEvents())
      return Omission{"the library has no events", Excuse::kOptionalCall};
    const Protocol& protocol = case_.steps[action.step].protocol;
    const bool loops = action.verb == kLoop;
    if (action.on_other_thread && !device_.OtherThreadProblem().empty())
      return Omission{"a second thread cannot use the device: " + device_.OtherThreadProblem(), Excuse::kSecondThread};
    if (action.Creates() && protocol.HasGuardPage() && (judgement_.criteria().hardware || !CanGuardPages(device_)))
      return Omission{"device memory is not the host's, so it can have no guard pages", Excuse::kNoGuardPages};
    if (action.verb == kFeed) return first_missing(r.aclrtMemcpyAsync);
    if (action.verb == kRebind && !NumbersItsTensors(case_.steps[action.step]))
      return Omission{"no page says how tensors are numbered beside a list or a null one", Excuse::kOptionalCall};
    if (action.verb == kRebind) return first_missing(r.aclSetInputTensorAddr, r.aclSetOutputTensorAddr);
    if (action.verb == kPlanRepeatable || action.verb == kDestroySpent || (loops && protocol.RepeatsExecutor()))
      return first_missing(r.aclSetAclOpExecutorRepeatable, r.aclDestroyAclOpExecutor);
    return std::nullopt;
  }

  // Of an action that needs an optional call.
  static const Rule& RuleOf(const Action& action, bool in_script) {
    if (in_script) return rules::kLifecycle;
    if (action.stream == kDefaultStream) return rules::kDefaultStream;
    if (action.on_other_thread) return action.verb == kLoop ? rules::kConcurrent : rules::kHandOff;
    if (action.Creates()) return rules::kReadsInside;
    return action.verb == kFeed ? rules::kStreams : rules::kRepeatable;
  }

  // A step that follows its protocol is skipped alone. A script is free of races only as a whole.
  void FindStepsToSkip(const std::vector<Action>& actions) {
    const std::vector<int> unscripted = UnscriptedSteps(case_);
    const auto is_scripted = [&](int step) { return !std::ranges::binary_search(unscripted, step); };
    for (const Action& action : actions) {
      const bool in_script = !Info(action.verb).takes_step || is_scripted(action.step);
      if (in_script ? skips_script_ : skipped_.contains(action.step)) continue;
      std::optional<Omission> lacking = Lacking(action);
      if (!lacking) continue;
      judgement_.Omit(std::move(lacking->reason), {&RuleOf(action, in_script)}, lacking->excuse);
      skips_script_ |= in_script;
      for (int step = 0; step < std::ssize(case_.steps); ++step) {
        if (in_script ? is_scripted(step) : step == action.step) skipped_.insert(step);
      }
    }
  }

  void Focus(int step) {
    device_.activity().BeginStep(step);
    judgement_.Focus(step, case_.steps[step]);
  }

  void CheckFloatMode() {
    std::string change = device_.TakeModeChange();
    if (change.empty() || std::exchange(mode_changed_, true)) return;
    judgement_.Violate(rules::kFloatModeKept, symptoms::kModeChanged, "the caller's floating-point mode as it was",
                       std::move(change), {"ModeChanges"});
  }

  void TakeOnItsThread(const Action& action) {
    Focus(action.step);
    if (action.Creates()) judgement_.Exercise(rules::kFloatModeKept);
    if (Info(action.verb).takes_stream && action.on_other_thread) device_.StreamOf(action.stream);
    if (action.verb == kLoop) return TakeLoop(action);
    const auto take = [&] { InItsMode(action, [&] { TakeOnStep(action); }); };
    action.on_other_thread ? device_.OnOtherThread(Device::Role::kLauncher, take).get() : take();
  }

  void InItsMode(const Action& action, const auto& body) {
    device_.SetFloatMode(case_.steps[action.step].protocol.float_mode);
    body();
    device_.SetFloatMode(FloatMode::kDefault);
  }

  // A loop on the other thread waits for the next, and then both start at the same moment.
  void TakeLoop(const Action& action) {
    if (action.on_other_thread) {
      waiting_loop_ = action;
      return;
    }
    const std::optional<Action> other = std::exchange(waiting_loop_, std::nullopt);
    const auto loop_of = [&](const Action& own) -> Work {
      device_.StreamOf(own.stream);
      return [&, own](const Partner& partner) {
        InItsMode(own, [&] { steps_.at(own.step).Loop(own.stream, !other, partner); });
      };
    };
    if (!case_.timed_as.empty()) {
      steps_.at(action.step).TimeLoop(action.stream);
    } else if (!other) {
      loop_of(action)({});
    } else {
      // A signal may cut short a call into a driver, and a machine with a device has cores to spare.
      const int64_t preemptions =
          judgement_.criteria().hardware ? 0 : kPreemptionsOfAFirstCall + case_.steps[action.step].protocol.times;
      RunAtOnce(device_, {loop_of(action), loop_of(*other)}, preemptions);
      Focus(other->step);
      steps_.at(other->step).ConcludeLoop();
      Focus(action.step);
    }
    steps_.at(action.step).ConcludeLoop();
  }

  void TakeOnStep(const Action& action) {
    if (action.Creates()) {
      steps_.try_emplace(action.step, device_, case_, action.step, buffers_, action.verb == kCreateZeroed, judgement_);
      return;
    }
    Step& step = steps_.at(action.step);
    switch (action.verb) {
      case kPlan:
      case kPlanRepeatable:
        return step.Plan(action.verb == kPlanRepeatable, action.misuse);
      case kFill:
        return step.Fill();
      case kFeed:
        return step.Feed(action.stream);
      case kWarmUp:
        return step.WarmUp(action.stream);
      case kRestore:
        return step.Restore();
      case kRebind:
        return step.Rebind();
      case kLaunch:
        return step.Launch(action.stream, action.misuse);
      case kLaunchSpent:
        return step.LaunchSpent(action.stream);
      case kAwait:
        return step.Await();
      case kCheck:
        step.Check(compares_ ? &comparer_ : nullptr);
        step.KeepTiming();
        return step.CheckForLeak();
      case kDestroySpent:
        return step.DestroySpent();
      default:
        step.DestroyExecutor();
        steps_.erase(action.step);
    }
  }

  void TakeOnRuntime(const Action& action) {
    const Runtime& runtime = device_.runtime();
    aclrtEvent& event = events_.at(action.event);
    switch (action.verb) {
      case kRecord:
        device_.Require(runtime.aclrtCreateEvent, &event);
        return device_.Require(runtime.aclrtRecordEvent, event, device_.StreamOf(action.stream));
      case kWait:
        return device_.Require(runtime.aclrtStreamWaitEvent, device_.StreamOf(action.stream), event);
      case kSyncEvent:
        return device_.Require(runtime.aclrtSynchronizeEvent, event);
      case kDestroyEvent:
        return device_.Require(runtime.aclrtDestroyEvent, event);
      case kSync:
        return device_.Sync(action.stream);
      default:
        return device_.RenewStream(action.stream);
    }
  }

  Device& device_;
  const Case& case_;
  Judgement& judgement_;
  const bool compares_ = (CallCount(case_) > 1 || !case_.script.empty()) && case_.timed_as.empty();
  bool mode_changed_ = false;
  std::optional<Action> waiting_loop_;
  std::set<int> skipped_;
  bool skips_script_ = false;
  SharedBuffers buffers_;
  std::map<int, Step> steps_;  // from their creation to their release
  std::array<aclrtEvent, kScriptEvents> events_{};
  ResultComparer comparer_;
};

void ReportDeviceError(std::string error, Judgement& judgement) {
  judgement.Violate(rules::kValidCall, symptoms::kDeviceError, "every runtime call succeeds", std::move(error), {})
      .cause_unknown = true;
  judgement.outcome().device_lost = true;
}

// A fault that the model explains leaves its device as good as new.
void RunToEnd(Interpreter& interpreter, Device& device, const Case& test_case, Judgement& judgement) {
  try {
    interpreter.Run();
  } catch (const DeviceError&) {
    TakeDiagnostics(device, test_case, judgement);
    if (std::ranges::count(judgement.outcome().violations, symptoms::kKernelFault, &Violation::symptom) == 0) throw;
    DiscardQueuedWork(device);
  }
  if (!device.runtime().opconformTakeDiagnostic) return;
  for (const Rule& rule : rules::kKernel) judgement.Exercise(rule);
}

// If the library wants another shape for an output, the outcome holds only that.
Outcome ExecuteAsItIs(Device& device, const Case& test_case, const Criteria& criteria) {
  Judgement judgement(criteria, test_case.search > 0, test_case.wants_details);
  judgement.Focus(0, test_case.steps[0]);
  // It outlives the handlers, so that no buffer is freed under work that is still queued.
  std::optional<Interpreter> interpreter(std::in_place, device, test_case, judgement);
  try {
    RunToEnd(*interpreter, device, test_case, judgement);
  } catch (const CaseDeclined& declined) {
    // A fault of an earlier step stands.
    std::vector<Violation> violations = std::move(judgement.outcome().violations);
    std::erase_if(violations, [](const Violation& violation) { return violation.symptom == symptoms::kRefused; });
    judgement.outcome() = {.violations = std::move(violations),
                           .omissions = {declined.why},
                           .path = {.branches = std::move(judgement.outcome().path.branches)}};
    DiscardQueuedWork(device);
  } catch (const OutputShapeInferred& inferred) {
    judgement.outcome() = {.inferred = {{judgement.step(), inferred.output, inferred.shape}}};
    DiscardQueuedWork(device);
  } catch (const OutOfDeviceMemory& error) {
    judgement.Omit(fmt::format("the device is out of memory ({})", error.what()), RulesOf(test_case, criteria.product));
    judgement.outcome().out_of_memory = true;
    device.Drain();
  } catch (const DeviceError& error) {
    ReportDeviceError(error.what(), judgement);
  }
  device.SetFloatMode(FloatMode::kDefault);
  interpreter.reset();
  if (std::string error = device.TakeReleaseError(); !error.empty() && !judgement.outcome().device_lost)
    ReportDeviceError(std::move(error), judgement);
  Outcome& outcome = judgement.outcome();
  if (!outcome.omissions.empty() && outcome.violations.empty() && outcome.measurements.calls.empty())
    outcome.measurements = {};
  return std::move(outcome);
}

// Phase 1 reads no elements, so one of each tensor will do, however large its shape.
Case WithoutStorage(Case test_case) {
  for (Tensor* tensor : TensorsOf(test_case.steps[0])) tensor->strides = Shape(tensor->shape.size(), 0);
  return test_case;
}

}  // namespace

Outcome Execute(Device& device, const Case& given, const Criteria& criteria) {
  constexpr size_t kMostCorrections = 32;
  std::optional<Case> remade;
  try {
    remade = given.plans_only ? WithoutStorage(given) : WithGoldenInputs(given, criteria.product);
  } catch (const InputError& error) {
    const auto is_guess = [](const Call& call) {
      return call.op->contract().IsGuess(call) || !call.op->contract().DefinesValues(call);
    };
    return {.omissions = {{error.what(), std::ranges::any_of(given.steps, is_guess) ? std::optional(Excuse::kNoFormula)
                                                                                    : std::nullopt}}};
  }
  const Case& test_case = remade ? *remade : given;
  Outcome outcome = ExecuteAsItIs(device, test_case, criteria);
  std::vector<OutputShape> inferred;
  while (!outcome.inferred.empty()) {
    const OutputShape& latest = inferred.emplace_back(outcome.inferred[0]);
    if (inferred.size() > kMostCorrections || latest.output >= OutputsOf(test_case.steps[latest.step]).size())
      return {.omissions = {{"the operator infers no steady shapes for its outputs", Excuse::kDeclined}}};
    outcome = ExecuteAsItIs(device, WithOutputShapes(test_case, inferred), criteria);
  }
  outcome.inferred = std::move(inferred);
  return outcome;
}

}  // namespace opconform::harness
