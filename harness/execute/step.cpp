#include "harness/execute/step.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/base/excuse.h"
#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/check/evidence.h"

namespace opconform::harness {
namespace {

// Every operator's phase 2 has this one prototype.
using LaunchFunction = aclnnStatus(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream);

constexpr uint64_t kUnsetSize = 0xdeadbeefdeadbeef;
constexpr uint64_t kLargestWorkspace = uint64_t{1} << 48;
// Looking for writes after phase 1 doubles the copying, so large tensors are spared it.
constexpr int64_t kLargestCheckedTwice = int64_t{1} << 17;

constexpr const char* kDeclinedToRepeat = "the library declined to make the executor repeatable";

// A byte other than 0 and 1 has no meaning as a BOOL. A shared buffer holds such where an earlier call was refused.
bool ReadsAnInvalidBool(const CallResult& result) {
  for (size_t i = 0; i < result.inputs.size(); ++i) {
    const Tensor& input = *result.call.Input(i);
    if (input.dtype == DType::kBool && input.buffer &&
        std::ranges::any_of(result.inputs[i](0, Count(input.shape)),
                            [](std::byte bits) { return bits > std::byte{1}; }))
      return true;
  }
  return false;
}

RuleList RepeatRules(const Case& test_case) {
  return test_case.script.empty() ? RuleList{&rules::kRepeatable} : RuleList{&rules::kRepeatable, &rules::kLifecycle};
}

}  // namespace

Step::Step(Device& device, const Case& test_case, int index, SharedBuffers& shared, bool zeroed, Judgement& judgement)
    : device_(device),
      case_(test_case),
      index_(index),
      call_(test_case.steps[index]),
      shared_(shared),
      judgement_(judgement),
      rules_(Review(call_, judgement.criteria().product, judgement.criteria().support)),
      zeroed_(zeroed),
      memory_(std::make_unique<CallMemory>(device, test_case, call_, shared, zeroed)),
      handles_(std::in_place, device, call_, memory_->buffers()) {}

void Step::Plan(bool repeatable, Misuse misuse) {
  if (std::exchange(state_, State::kEnded) == State::kEnded) return;
  workspace_.reset();
  if (!JudgePlan(CallPhase1(misuse))) return;

  if (repeatable) AskToRepeat();
  if (repeat_ == Repeat::kDeclined) judgement_.Omit(kDeclinedToRepeat, RepeatRules(case_), Excuse::kOptionalCall);
  if (Size(call_) <= kLargestCheckedTwice &&
      !memory_->CheckUnchanged(rules::kPlanWritesNothing, "BytesChanged", judgement_) && !UsesSharedBuffer(call_)) {
    // One write is one violation, however many checks follow.
    memory_->Reset(zeroed_);
  }
  AllocateWorkspace();
  state_ = State::kPlanned;
}

bool Step::HasExecutor() const { return executor_ != nullptr && workspace_size_ <= kLargestWorkspace; }

// Running a call that should have been refused could take a real device down, and would tell nothing more.
bool Step::MayLaunch(const Reply& plan) const {
  return plan.status == kStatusSuccess && RequiredRefusal(rules_) == nullptr && !HasNullArgument(call_) &&
         HasExecutor();
}

// Returns whether the call may be launched.
bool Step::JudgePlan(const Reply& reply) {
  for (const Rule* rule : rules_) judgement_.Exercise(*rule);
  CheckReply(rules_, reply);
  if (reply.status == kStatusSuccess && RequiredRefusal(rules_) == nullptr && !HasExecutor()) {
    const std::string lacking =
        executor_ == nullptr ? "no executor" : fmt::format("the workspace size {:#x}", workspace_size_);
    judgement_
        .Violate(rules::kValidCall, symptoms::kNoExecutor, "a workspace size and an executor",
                 fmt::format("{} returned 0 but left {}", reply.function, lacking), {"GaveExecutor", {}, 1, 1})
        .cause_unknown = true;
  }
  return MayLaunch(reply);
}

void Step::AskToRepeat() {
  const bool granted = device_.Invoke(device_.runtime().aclSetAclOpExecutorRepeatable, executor_) == kStatusSuccess;
  repeat_ = granted ? Repeat::kGranted : Repeat::kDeclined;
}

// Keeps one that has the right size already.
void Step::AllocateWorkspace() {
  const Shape shape = {static_cast<int64_t>(workspace_size_)};
  if (workspace_ && workspace_view_.shape == shape) return;
  workspace_.reset();
  if (workspace_size_ == 0) return;
  workspace_view_.shape = shape;
  const Allocation allocation = AllocationOf({&workspace_view_, false});
  workspace_.emplace(device_, allocation, DeviceMemory(device_, allocation.size), false, true);
}

Reply Step::CallPhase1(Misuse misuse) {
  if (const char* function = handles_->refused_by()) {
    // That is as good a refusal as any, so it counts as the one that is due.
    const Rule* due = RequiredRefusal(rules_);
    return {fmt::format("{} gave no handle, which counts as if phase 1", function),
            due != nullptr && due->status != kAnyError ? due->status : kStatusInvalid, device_.RecentError()};
  }
  workspace_size_ = kUnsetSize;
  executor_ = nullptr;
  std::vector<AbiValue> arguments = handles_->arguments();
  arguments.push_back(AbiPointer(misuse == Misuse::kNullSizePointer ? nullptr : &workspace_size_));
  arguments.push_back(AbiPointer(misuse == Misuse::kNullExecutorPointer ? nullptr : static_cast<void*>(&executor_)));
  Reply reply{call_.prototype().plan_name()};
  void* function = device_.library().Entry(reply.function);
  const PlanReturn returned =
      device_.Enter(reply.function, [&] { return CallPlan(function, call_.prototype(), arguments); });
  reply.status = returned.status;
  plan_time_ = returned.time;
  if (reply.status != kStatusSuccess) reply.message = device_.RecentError();
  return reply;
}

Reply Step::CallPhase2(int stream, Misuse misuse) {
  stream_ = stream;
  Reply reply{call_.prototype().name()};
  const Symbol<LaunchFunction> launch{reply.function.c_str(),
                                      reinterpret_cast<LaunchFunction*>(device_.library().Entry(reply.function))};
  reply.status =
      device_.Invoke(launch, workspace_ && misuse != Misuse::kNullWorkspace ? workspace_->Address() : nullptr,
                     misuse == Misuse::kShortWorkspace ? workspace_size_ / 2 : workspace_size_,
                     misuse == Misuse::kNullExecutor ? nullptr : executor_, device_.StreamOf(stream));
  if (reply.status != kStatusSuccess) reply.message = device_.RecentError();
  return reply;
}

void Step::CheckReply(const RuleList& found, const Reply& reply) {
  if (IsOutOfMemory(reply.status) && RequiredRefusal(found) == nullptr) throw OutOfDeviceMemory(Describe(reply));
  judgement_.outcome().refusal = reply.status == kStatusSuccess ? std::nullopt : std::optional(reply);
  CheckStatus(found, reply, judgement_);
  if (reply.status != kStatusSuccess)
    memory_->CheckUnchanged(rules::kRefusalWritesNothing, "BytesChangedByRefusal", judgement_);
}

void Step::Fill() {
  if (state_ == State::kPlanned) memory_->ResetInputs(zeroed_ = false);
}

void Step::Feed(int stream) {
  if (state_ != State::kPlanned) return;
  if (!std::exchange(zeroed_, false)) memory_->ResetInputs(true);
  memory_->ResetInputsInStream(device_.StreamOf(stream));
}

void Step::WarmUp(int stream) {
  if (state_ != State::kPlanned || repeat_ == Repeat::kDeclined) return;
  const Reply reply = CallPhase2(stream);
  device_.Sync(stream);
  if (IsOutOfMemory(reply.status)) throw OutOfDeviceMemory(Describe(reply));
}

void Step::Restore() {
  if (state_ != State::kPlanned) return;
  memory_->Reset(zeroed_);
  if (workspace_) workspace_->Reset(false);
}

void Step::Rebind() {
  if (state_ != State::kPlanned || repeat_ != Repeat::kGranted) return;
  old_memory_ = std::exchange(memory_, std::make_unique<CallMemory>(device_, case_, call_, shared_, zeroed_));
  const auto rebind = [&](const auto& set_address, const Prototype::Positions& positions) {
    bool accepted = true;
    for (size_t i = 0; i < positions.size(); ++i) {
      accepted &= device_.Invoke(set_address, executor_, i, handles_->TensorAt(positions[i]),
                                 memory_->buffers()[positions[i]]->Address()) == kStatusSuccess;
    }
    return accepted;
  };
  const bool inputs = rebind(device_.runtime().aclSetInputTensorAddr, call_.prototype().inputs());
  const bool outputs = rebind(device_.runtime().aclSetOutputTensorAddr, call_.prototype().outputs());
  // No page says whether selfRef counts as an output too.
  if (inputs && (outputs || call_.in_place)) return;
  state_ = State::kEnded;
  judgement_.Omit("the library declined to give the executor new addresses", RepeatRules(case_), Excuse::kOptionalCall);
}

void Step::BeginWrites() {
  state_ = State::kLaunched;
  memory_->BeginWrites();
  if (workspace_) workspace_->BeginWrite(workspace_view_);
}

void Step::Launch(int stream, Misuse misuse) {
  if (state_ != State::kPlanned && (state_ != State::kLaunched || repeat_ != Repeat::kGranted)) return;
  const Rule* rule = LaunchRule(misuse);
  if (rule != nullptr) judgement_.Exercise(*rule);
  const Reply reply = CallPhase2(stream, misuse);
  if (misuse == Misuse::kNullExecutor) return CheckReply({rule}, reply);
  if (rule == &rules::kUnsafeLaunch) return rules_.push_back(rule), BeginWrites();
  const bool must_refuse = misuse == Misuse::kNullWorkspace && workspace_size_ > 0;
  if (reply.status == kStatusSuccess && !must_refuse) return BeginWrites();

  state_ = State::kEnded;
  device_.Sync(stream);
  CheckReply(must_refuse ? RuleList{rule} : rules_, reply);
  // The vendor's library frees even a repeatable executor when it refuses a null workspace.
  if (must_refuse) repeat_ = Repeat::kNotAsked;
}

// A library may run the executor once more or refuse it, so only the memory around the result is judged.
void Step::LaunchSpent(int stream) {
  if (state_ != State::kLaunched && state_ != State::kSpent) return;
  rules_.push_back(&rules::kUnsafeLaunch);
  judgement_.Exercise(rules::kUnsafeLaunch);
  CallPhase2(stream);
  BeginWrites();
}

void Step::Await() {
  if (state_ == State::kLaunched) device_.Sync(stream_);
}

void Step::Check(ResultComparer* comparer) {
  if (state_ != State::kLaunched) return;
  state_ = repeat_ == Repeat::kGranted ? State::kPlanned : State::kSpent;
  judgement_.Exercise(rules::kValidCall);
  RuleList features = Features(case_, index_);
  if (repeat_ == Repeat::kDeclined)
    std::erase_if(features, [&](const Rule* feature) { return Contains(RepeatRules(case_), feature); });
  for (const Rule* feature : features) judgement_.Exercise(*feature);
  ++judgement_.measurements().calls[{call_.op->name(), Name(LeadingDType(call_))}];

  const size_t violations = judgement_.outcome().violations.size();
  memory_->CheckOnlyOutputsChanged(judgement_);
  if (workspace_) CheckForStrayWrite(*workspace_, "the workspace", rules::kWorkspace, "StrayBytes", judgement_);
  if (old_memory_) old_memory_->CheckUnchanged(rules::kRepeatable, "StrayBytes", judgement_);
  if (const auto open = std::ranges::find_if(rules_, &Rule::values_open); open != rules_.end()) {
    judgement_.CountCall(reports::Aspect::kMemory);
    ++judgement_.EvidenceOf(reports::Aspect::kValues).excused[std::string((*open)->id)].calls;
  } else {
    CheckValues(judgement_.outcome().violations.size() == violations ? comparer : nullptr);
    for (const reports::Aspect aspect : AspectsOf(features)) judgement_.CountCall(aspect);
  }
  memory_->EndWrites();
  for (Violation& violation : std::span(judgement_.outcome().violations).subspan(violations))
    violation.may_refuse = std::ranges::count(rules_, RuleKind::kOpen, &Rule::kind) > 0;
}

void Step::CheckValues(ResultComparer* comparer) {
  const ResultChecker& checker = call_.op->checker();
  const CallResult result = memory_->Result();
  if (!checker.ReadsAnyBoolByte() && ReadsAnInvalidBool(result))
    return judgement_.ExcuseValues(Excuse::kInvalidBool, Count(call_.Output()->shape));
  if (judgement_.wants_details()) {
    judgement_.outcome().details.push_back({index_, ReadAll(result.inputs, InputsOf(call_)),
                                            ReadAll(result.outputs, OutputsOf(call_)),
                                            std::vector<bool>(Count(call_.Output()->shape))});
  }
  // The library is judged against the oracle as ever. A golden vector tests the oracle, on this build and machine.
  if (call_.golden &&
      LiteralOf(Info(call_.Output()->dtype), checker.RoundedResult(call_, result.inputs, 0)) != *call_.golden)
    judgement_.Omit("the oracle disagrees with a golden vector, so this build of opconform cannot be trusted", {});
  const size_t violations = judgement_.outcome().violations.size();
  checker.Check(result, judgement_);
  // A wrong result may be work that is waiting on another stream, and would go on to corrupt later cases. It is not
  // compared, since it would only be reported again for differing from a right one.
  if (judgement_.outcome().violations.size() > violations) return device_.Drain();
  if (comparer == nullptr || !call_.op->contract().IsDeterministic(call_, judgement_.criteria().product)) return;
  if (loop_ && !AreSame(loop_->first.outputs, loop_->last.outputs))
    comparer->Add(index_, FirstResultOfLoop(), judgement_);
  comparer->Add(index_, result, judgement_);
}

void Step::DestroySpent() {
  if (state_ != State::kSpent) return;
  judgement_.Exercise(rules::kUnsafeLaunch);
  device_.Invoke(device_.runtime().aclDestroyAclOpExecutor, executor_);
}

void Step::DestroyExecutor() {
  if (repeat_ != Repeat::kGranted) return;
  // After a refusal or a misuse, the library may have freed it already.
  if (state_ == State::kPlanned && !Contains(rules_, &rules::kUnsafeLaunch)) {
    device_.Release(device_.runtime().aclDestroyAclOpExecutor, executor_);
  } else {
    device_.Invoke(device_.runtime().aclDestroyAclOpExecutor, executor_);
  }
}

}  // namespace opconform::harness
