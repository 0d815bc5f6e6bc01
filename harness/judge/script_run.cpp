#include "harness/judge/script_run.h"

#include <algorithm>

namespace opconform::harness {

using enum Verb;

void ScriptRun::Run() {
  const std::vector<Move> moves = Schedule(case_);
  if (!std::ranges::all_of(moves, [&](const Move& move) { return CanTake(move); })) return;
  for (const auto& [action, finished] : moves) {
    Info(action.verb).takes_step ? TakeOnStep(action) : TakeOnRuntime(action);
    for (const int step : finished) steps_.at(step).InspectAndRestore();
  }
}

bool ScriptRun::CanTake(const Move& move) {
  const Runtime& r = device_.runtime();
  const Verb verb = move.action.verb;
  if (verb == kFeed) return Offers(judgement_, r.aclrtMemcpyAsync);
  if (verb == kRebind) return Offers(judgement_, r.aclSetInputTensorAddr, r.aclSetOutputTensorAddr);
  if (verb == kPlanRepeatable || verb == kDestroySpent)
    return Offers(judgement_, r.aclSetAclOpExecutorRepeatable, r.aclDestroyAclOpExecutor);
  if (!Info(verb).takes_event || device_.HasEvents()) return true;
  judgement_.Omit("the library has no events");
  return false;
}

void ScriptRun::TakeOnStep(const Action& action) {
  Step& step = steps_.try_emplace(action.step, device_, case_, action.step, judgement_).first->second;
  const auto stream = static_cast<Stream>(action.stream);
  switch (action.verb) {
    case kPlan:
    case kPlanRepeatable:
      return step.Plan(action.verb == kPlanRepeatable);
    case kFeed:
      return step.Feed(stream);
    case kLaunch:
      return step.LaunchOn(stream);
    case kRebind:
      return step.Rebind();
    case kLaunchSpent:
      return step.LaunchSpent(stream);
    case kDestroySpent:
      return step.DestroySpent();
    default:
      step.Release();
      steps_.erase(action.step);
  }
}

void ScriptRun::TakeOnRuntime(const Action& action) {
  const Runtime& runtime = device_.runtime();
  const auto stream = static_cast<Stream>(action.stream);
  aclrtEvent& event = events_.at(action.event);
  switch (action.verb) {
    case kRecord:
      device_.Require(runtime.aclrtCreateEvent, &event);
      return device_.Require(runtime.aclrtRecordEvent, event, device_.StreamOf(stream));
    case kWait:
      return device_.Require(runtime.aclrtStreamWaitEvent, device_.StreamOf(stream), event);
    case kSyncEvent:
      return device_.Require(runtime.aclrtSynchronizeEvent, event);
    case kDestroyEvent:
      return device_.Require(runtime.aclrtDestroyEvent, event);
    case kSync:
      return device_.Sync(stream);
    default:
      return device_.RenewStream(stream);
  }
}

}  // namespace opconform::harness
