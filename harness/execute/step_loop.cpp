// A step that makes its whole call many times, as a network does. Only what is cheap is checked on the way.
#include <fmt/core.h>

#include "harness/device/memory_meter.h"
#include "harness/execute/step.h"

namespace opconform::harness {

bool Step::Round::IsLike(const Round& other) const {
  const auto launch_status = [](const Round& round) { return round.launch ? round.launch->status : kAnyError; };
  return plan.status == other.plan.status && launch_status(*this) == launch_status(other) &&
         AreSame(outputs, other.outputs);
}

// What a library sets up on first use can race only then, so two threads enter each phase of their first calls
// together.
Step::Round Step::MakeWholeCall(int stream, const Partner& partner) {
  partner.Meet();
  Round round{CallPhase1({})};
  if (!MayLaunch(round.plan)) return round;
  if (call_.protocol.RepeatsExecutor()) AskToRepeat();
  AllocateWorkspace();
  const auto launch = [&] {
    device_.SetFloatMode(call_.protocol.float_mode);
    round.launch = CallPhase2(stream);
  };
  partner.Meet();
  call_.protocol.launcher == Launcher::kOtherThread ? device_.OnOtherThread(Device::Role::kLauncher, launch).get()
                                                    : launch();
  partner.Meet();
  device_.Sync(stream);
  if (round.launch->status != kStatusSuccess) return round;
  if (repeat_ == Repeat::kGranted) {
    device_.Release(device_.runtime().aclDestroyAclOpExecutor, executor_);
    repeat_ = Repeat::kNotAsked;
  }
  round.outputs = memory_->ReadOutputs();
  return round;
}

void Step::Loop(int stream, bool watches_memory, const Partner& partner) {
  loop_ = std::make_unique<LoopRecord>();
  auto& [first, last, calls, leaks, timing] = *loop_;
  for (;;) {
    last = MakeWholeCall(stream, partner);
    partner.Leave();
    if (++calls == 1) first = last;
    if (watches_memory && LeakDetector::IsDue(calls)) leaks.Add(calls, MeasureMemoryUse(device_));
    // An executor that cannot be launched cannot be freed either, which is no leak of the library's.
    const bool is_sound = last.launch ? last.launch->status == kStatusSuccess : last.plan.status != kStatusSuccess;
    if (partner.HasFailed() || !is_sound || !last.IsLike(first) || leaks.IsExhausting()) return;
    if (calls >= call_.protocol.times) {
      if (!leaks.IsUndecided()) return;
      device_.activity().BeginFurtherCall(static_cast<int>(calls) + 1);
    }
    handles_.emplace(device_, call_, memory_->buffers());
    if (last.launch) memory_->RestoreOutputs();
  }
}

void Step::ConcludeLoop() {
  if (!loop_) return;
  state_ = State::kEnded;
  const size_t violations = judgement_.outcome().violations.size();
  if (JudgePlan(loop_->last.plan)) {
    loop_->last.launch->status == kStatusSuccess ? BeginWrites() : CheckReply(rules_, *loop_->last.launch);
  }
  for (Violation& violation : std::span(judgement_.outcome().violations).subspan(violations))
    violation.actual += fmt::format(", in call {} of the loop", loop_->calls);
}

// Work that a faulty call has left undone holds memory too, and that is no second fault.
void Step::CheckForLeak() {
  if (loop_ && judgement_.outcome().violations.empty()) loop_->leaks.Conclude(judgement_);
}

CallResult Step::FirstResultOfLoop() {
  CallResult result = memory_->Result();
  for (size_t i = 0; i < loop_->first.outputs.size(); ++i)
    result.outputs[i] = ReaderOf(loop_->first.outputs[i], Info(call_.Output(i)->dtype).Size());
  return result;
}

}  // namespace opconform::harness
