#include "harness/judge/step.h"

#include <fmt/core.h>

#include <algorithm>

#include "aclnnop/aclnn_celu.h"
#include "harness/cases/view.h"
#include "harness/judge/attribution.h"
#include "harness/operators/review.h"
#include "harness/operators/rules.h"

namespace opconform::harness {
namespace {

using Role = GuardedTensor::Role;
// Every operator's phase 2 has this one prototype.
using LaunchFunction = decltype(aclnnCelu);

constexpr uint64_t kUnsetSize = 0xdeadbeefdeadbeef;
constexpr uint64_t kLargestWorkspace = uint64_t{1} << 48;
// Looking for writes after phase 1 doubles the copying, so large tensors are spared it.
constexpr int64_t kLargestCheckedTwice = int64_t{1} << 17;

}  // namespace

Step::Step(Device& device, const Case& test_case, int index, Judgement& judgement)
    : device_(device),
      case_(test_case),
      index_(index),
      call_(test_case.steps[index]),
      op_(OperatorNamed(call_.op)),
      judgement_(judgement),
      clauses_(Review(call_, judgement.criteria().product)),
      stream_(call_.protocol.stream) {}

void Step::Focus() {
  device_.activity().BeginStep(index_);
  judgement_.Focus(index_, call_.op);
}

bool Step::CanRun() {
  const Runtime& runtime = device_.runtime();
  const Protocol& protocol = call_.protocol;
  if (protocol.stream == Stream::kDefault && device_.Invoke(runtime.aclrtSynchronizeStream, nullptr) != ACL_SUCCESS) {
    judgement_.Omit("the library has no default stream");
    return false;
  }
  return (protocol.fill != Fill::kInStream || Offers(judgement_, runtime.aclrtMemcpyAsync)) &&
         (!protocol.RepeatsExecutor() ||
          Offers(judgement_, runtime.aclSetAclOpExecutorRepeatable, runtime.aclDestroyAclOpExecutor)) &&
         (protocol.reuse != Reuse::kRebind ||
          Offers(judgement_, runtime.aclSetInputTensorAddr, runtime.aclSetOutputTensorAddr));
}

void Step::Allocate(Tensors& tensors, bool with_data) {
  if (call_.self) {
    Tensor self = *call_.self;
    if (!with_data) self.data = Literal{};
    tensors.self.emplace(device_, std::move(self), Role::kInput);
  }
  if (call_.out) tensors.out.emplace(device_, *call_.out, Role::kOutput);
}

void Step::Plan(bool repeatable) {
  Focus();
  state_ = State::kEnded;
  if (!CanRun()) return;
  for (const Rule* rule : clauses_) judgement_.Exercise(*rule);
  Allocate(*tensors_, call_.protocol.fill == Fill::kBeforePlan && call_.protocol.reuse == Reuse::kNone);
  const auto address = [](const std::optional<GuardedTensor>& tensor) { return tensor ? tensor->Address() : nullptr; };
  handles_.emplace(device_, call_, address(tensors_->self), address(tensors_->out));
  MakeExecutor(repeatable);
}

void Step::MakeExecutor(bool repeatable) {
  state_ = State::kEnded;
  executor_ = nullptr;
  workspace_.reset();
  const Reply reply = CallPlan();
  judgement_.outcome().refused = reply.status != kStatusSuccess;
  // Running a call that should have been refused could take a real device down, and would tell nothing more.
  if (reply.status != kStatusSuccess || RequiredRefusal(clauses_) != nullptr) return End(clauses_, reply);
  JudgeStatus(clauses_, reply, judgement_);

  if (executor_ == nullptr || workspace_size_ > kLargestWorkspace) {
    const std::string lacking =
        executor_ == nullptr ? "no executor" : fmt::format("the workspace size {:#x}", workspace_size_);
    judgement_
        .Violate(rules::kValidCall, symptoms::kNoExecutor, "a workspace size and an executor",
                 fmt::format("{} returned 0 but left {}", reply.function, lacking), {"GaveExecutor", {}, 1, 1})
        .cause_unknown = true;
    return;
  }
  if (repeatable) {
    repeatable_ = device_.Invoke(device_.runtime().aclSetAclOpExecutorRepeatable, executor_) == kStatusSuccess;
    if (!repeatable_) judgement_.Omit("the library declined to make the executor repeatable");
  }
  if (Size(call_) <= kLargestCheckedTwice) CheckUnchanged(rules::kPlanWritesNothing, *tensors_, "BytesChangedByPlan");
  if (workspace_size_ > 0) {
    workspace_.emplace(device_, Tensor{DType::kUint8, {static_cast<int64_t>(workspace_size_)}}, Role::kWorkspace);
  }
  state_ = State::kPlanned;
}

Reply Step::CallPlan() {
  if (const char* function = handles_->refused_by()) {
    // That is as good a refusal as any, so it counts as the one that is due.
    const Rule* due = RequiredRefusal(clauses_);
    return {fmt::format("{} gave no handle, which counts as if phase 1", function),
            due != nullptr && due->status != kAnyError ? due->status : kStatusInvalid, device_.RecentError()};
  }

  workspace_size_ = kUnsetSize;
  std::vector<AbiValue> arguments = handles_->arguments();
  arguments.emplace_back(call_.protocol.misuse == Misuse::kNullSizePointer ? nullptr : &workspace_size_);
  arguments.emplace_back(call_.protocol.misuse == Misuse::kNullExecutorPointer ? nullptr
                                                                               : static_cast<void*>(&executor_));
  const EntryPoint& entry = op_.Entry(call_.in_place);
  Reply reply{entry.PlanName()};
  void* function = device_.library().Entry(reply.function);
  reply.status = device_.Enter(reply.function, [&] { return entry.plan(function, arguments); });
  if (reply.status != kStatusSuccess) reply.message = device_.RecentError();
  return reply;
}

void Step::End(const Clauses& clauses, const Reply& reply) {
  state_ = State::kEnded;
  JudgeStatus(clauses, reply, judgement_);
  if (reply.status != kStatusSuccess) CheckUnchanged(rules::kRefusalWritesNothing, *tensors_, "BytesChanged");
}

Reply Step::CallLaunch(void* workspace, uint64_t workspace_size, aclOpExecutor* executor) {
  Reply reply{std::string(op_.Entry(call_.in_place).name)};
  const Symbol<LaunchFunction> launch{reply.function.c_str(),
                                      reinterpret_cast<LaunchFunction*>(device_.library().Entry(reply.function))};
  reply.status = device_.Invoke(launch, workspace, workspace_size, executor, device_.StreamOf(stream_));
  if (reply.status != kStatusSuccess) reply.message = device_.RecentError();
  return reply;
}

// Runs the executor once on zeros, so that anything that is kept from that run spoils the one that is judged.
void Step::Rehearse() {
  CallLaunch(WorkspaceAddress(), workspace_size_, executor_);
  device_.Sync(stream_);
  Restore(Literal{});
}

void Step::Restore(const Data& input) {
  for (auto* tensor : {&tensors_->self, &tensors_->out, &workspace_}) {
    if (*tensor) (*tensor)->Refill(input);
  }
}

void Step::Rebind() {
  if (state_ != State::kPlanned || !repeatable_) return;
  Focus();
  abandoned_ = std::exchange(tensors_, std::make_unique<Tensors>());
  Allocate(*tensors_, call_.protocol.reuse == Reuse::kNone);
  const Runtime& runtime = device_.runtime();
  const int input =
      device_.Invoke(runtime.aclSetInputTensorAddr, executor_, 0, handles_->self(), tensors_->self->Address());
  const int output =
      device_.Invoke(runtime.aclSetOutputTensorAddr, executor_, 0, handles_->result(), Result().Address());
  // No page says whether selfRef counts as an output too.
  if (input == kStatusSuccess && (output == kStatusSuccess || call_.in_place)) return;
  state_ = State::kEnded;
  judgement_.Omit("the library declined to give the executor new addresses");
}

Reply Step::LaunchAsAsked() {
  switch (call_.protocol.misuse) {
    case Misuse::kNullExecutor: {
      const Reply reply = CallLaunch(WorkspaceAddress(), workspace_size_, nullptr);
      End({&rules::kNullAtLaunch}, reply);
      // The real executor is still alive, and running it is the only way to free it that every library has.
      state_ = State::kLaunched;
      break;
    }
    case Misuse::kNullWorkspace:
      return CallLaunch(nullptr, workspace_size_, executor_);
    case Misuse::kShortWorkspace:
      return CallLaunch(WorkspaceAddress(), workspace_size_ / 2, executor_);
    case Misuse::kSpentExecutor:
      CallLaunch(WorkspaceAddress(), workspace_size_, executor_);
      break;
    default:
      break;
  }
  return CallLaunch(WorkspaceAddress(), workspace_size_, executor_);
}

void Step::Launch() {
  if (state_ != State::kPlanned) return;
  Focus();
  const Protocol& protocol = call_.protocol;
  if (repeatable_ || protocol.reuse == Reuse::kReplan) Rehearse();
  if (protocol.reuse == Reuse::kReplan) MakeExecutor(false);
  if (protocol.reuse == Reuse::kRebind) Rebind();
  if (state_ != State::kPlanned) return;
  if (protocol.fill == Fill::kInStream) {
    tensors_->self->RefillInStream(call_.self->data, device_.StreamOf(stream_));
  } else if (protocol.fill == Fill::kAfterPlan || protocol.reuse != Reuse::kNone) {
    tensors_->self->Refill(call_.self->data);
  }
  LaunchOn(stream_);
}

void Step::Feed(Stream stream) {
  if (state_ != State::kPlanned) return;
  Focus();
  tensors_->self->Refill(Literal{});
  tensors_->self->RefillInStream(call_.self->data, device_.StreamOf(stream));
}

void Step::LaunchOn(Stream stream) {
  if (state_ != State::kPlanned && (state_ != State::kLaunched || !repeatable_)) return;
  Focus();
  stream_ = stream;
  state_ = State::kLaunched;
  const Rule* misuse = LaunchRule(call_);
  if (misuse != nullptr) judgement_.Exercise(*misuse);
  const Reply reply = LaunchAsAsked();
  if (misuse == &rules::kUnsafeLaunch) return clauses_.push_back(misuse);
  const bool must_refuse = call_.protocol.misuse == Misuse::kNullWorkspace && workspace_size_ > 0;
  if (reply.status == kStatusSuccess && !must_refuse) return;
  device_.Sync(stream_);
  End(must_refuse ? Clauses{misuse} : clauses_, reply);
  // The vendor's library frees even a repeatable executor when it refuses a null workspace.
  if (must_refuse) repeatable_ = false;
}

std::optional<KeptResult> Step::Finish(int64_t largest_kept) {
  Focus();
  const bool launched = std::exchange(state_, State::kEnded) == State::kLaunched;
  if (launched) device_.Sync(stream_);
  Release();
  return launched ? Inspect(largest_kept) : std::nullopt;
}

void Step::Release() {
  Focus();
  if (repeatable_) device_.Invoke(device_.runtime().aclDestroyAclOpExecutor, executor_);
}

void Step::InspectAndRestore() {
  if (state_ != State::kLaunched) return;
  Focus();
  Inspect(-1);
  state_ = repeatable_ ? State::kPlanned : State::kSpent;
  if (repeatable_) Restore(call_.self->data);
}

// A library may run the executor once more or refuse it, so only the memory around the result is judged.
void Step::LaunchSpent(Stream stream) {
  if (state_ != State::kSpent) return;
  Focus();
  stream_ = stream;
  clauses_.push_back(&rules::kUnsafeLaunch);
  judgement_.Exercise(rules::kUnsafeLaunch);
  CallLaunch(WorkspaceAddress(), workspace_size_, executor_);
  device_.Sync(stream_);
  Inspect(-1);
}

void Step::DestroySpent() {
  if (state_ != State::kSpent) return;
  Focus();
  judgement_.Exercise(rules::kUnsafeLaunch);
  device_.Invoke(device_.runtime().aclDestroyAclOpExecutor, executor_);
}

std::optional<KeptResult> Step::Inspect(int64_t largest_kept) {
  judgement_.Exercise(rules::kValidCall);
  for (const Rule* feature : Features(case_, index_)) judgement_.Exercise(*feature);
  ++judgement_.measurements().calls[{call_.op, Name(call_.self->dtype)}];
  CheckMemory(call_.in_place ? rules::kOutsideView : rules::kInputUnchanged, "the input", tensors_->self,
              call_.in_place, "StrayBytes");
  CheckMemory(rules::kOutsideView, "the output", tensors_->out, true, "StrayBytes");
  CheckMemory(rules::kWorkspace, "the workspace", workspace_, true, "StrayBytes");
  if (abandoned_) CheckUnchanged(rules::kRepeatable, *abandoned_, "StrayBytes");
  if (std::ranges::any_of(clauses_, &Rule::values_open)) return std::nullopt;

  const Evidence evidence{call_, tensors_->self->Original(), Result().Current()};
  if (call_.golden) CheckGolden(evidence);
  const size_t violations = judgement_.outcome().violations.size();
  op_.Judge(evidence, judgement_);
  // A wrong result may be work that is waiting on another stream, and would go on to spoil later cases.
  if (judgement_.outcome().violations.size() > violations) device_.Drain();
  if (Size(call_) > largest_kept) return std::nullopt;
  const auto input = evidence.input(0, Count(call_.self->shape));
  const auto output = evidence.output(0, Count(call_.Result()->shape));
  return KeptResult{index_, call_, {input.begin(), input.end()}, {output.begin(), output.end()}};
}

// The library is judged against the oracle as ever. A golden vector vouches for the oracle, on this build and machine.
void Step::CheckGolden(const Evidence& evidence) {
  const Bytes reference = op_.Reference(call_, evidence.input(0, Count(call_.self->shape)));
  if (LiteralOf(Info(call_.Result()->dtype), reference) == *call_.golden) return;
  judgement_.Omit("the oracle disagrees with a golden vector, so this build of opconform cannot be trusted", true);
}

void Step::CheckUnchanged(const Rule& rule, Tensors& tensors, const char* probe) {
  CheckMemory(rule, "the input", tensors.self, false, probe);
  CheckMemory(rule, "the output", tensors.out, false, probe);
}

void Step::CheckMemory(const Rule& rule, const char* name, std::optional<GuardedTensor>& tensor, bool written,
                       const char* probe) {
  if (!tensor) return;
  judgement_.Exercise(rule);
  const auto stray = tensor->FindStrayWrite(written);
  if (!stray) return;
  judgement_.Violate(
      rule, symptoms::kStrayWrite, fmt::format("no write to {}{}", name, written ? " outside its view" : ""),
      fmt::format("{} bytes changed, the first at byte {} of its storage of {} bytes", stray->bytes, stray->first_byte,
                  StoredCount(tensor->tensor()) * Info(tensor->tensor().dtype).Size()),
      {probe});
  // One write is one violation, however many checks follow.
  if (&rule == &rules::kPlanWritesNothing) tensor->Refill(tensor->tensor().data);
}

}  // namespace opconform::harness
