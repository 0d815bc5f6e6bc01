// One call on the device, from its buffers to its verdict.
#pragma once

#include <memory>
#include <optional>

#include "harness/judge/evidence.h"
#include "harness/judge/judgement.h"
#include "harness/judge/status.h"
#include "harness/operators/operator.h"
#include "harness/target/device.h"
#include "harness/target/guarded_tensor.h"
#include "harness/target/handles.h"

namespace opconform::harness {

// Whether the library has these optional calls. The first that it lacks is noted as an omission.
template <typename... Symbols>
bool Offers(Judgement& judgement, const Symbols&... symbols) {
  const auto has = [&](const auto& symbol) {
    if (!symbol) judgement.Omit(std::string("the optional call ") + symbol.name + " is not available");
    return static_cast<bool>(symbol);
  };
  return (has(symbols) && ...);
}

// Once the call has ended, refused or wrongly accepted, the rest does nothing.
class Step {
 public:
  Step(Device& device, const Case& test_case, int index, Judgement& judgement);

  void Plan(bool repeatable);

  // These two follow the call's protocol.
  void Launch();
  // Waits for the stream, then judges memory and values. Gives the result, if there is one of at most that size.
  std::optional<KeptResult> Finish(int64_t largest_kept);

  // These are a script's actions, and wait for nothing.
  void Feed(Stream stream);
  void LaunchOn(Stream stream);
  void Rebind();
  // Judges finished work, and readies the buffers for another launch.
  void InspectAndRestore();
  void LaunchSpent(Stream stream);
  void DestroySpent();
  void Release();

 private:
  enum class State { kNew, kPlanned, kLaunched, kSpent, kEnded };

  struct Tensors {
    std::optional<GuardedTensor> self;
    std::optional<GuardedTensor> out;
  };

  void Focus();
  bool CanRun();
  void Allocate(Tensors& tensors, bool with_data);
  void MakeExecutor(bool repeatable);
  Reply CallPlan();
  Reply CallLaunch(void* workspace, uint64_t workspace_size, aclOpExecutor* executor);
  Reply LaunchAsAsked();
  void Rehearse();
  void Restore(const Data& input);
  std::optional<KeptResult> Inspect(int64_t largest_kept);
  void End(const Clauses& clauses, const Reply& reply);
  void CheckUnchanged(const Rule& rule, Tensors& tensors, const char* probe);
  void CheckMemory(const Rule& rule, const char* name, std::optional<GuardedTensor>& tensor, bool written,
                   const char* probe);
  void CheckGolden(const Evidence& evidence);
  void* WorkspaceAddress() const { return workspace_ ? workspace_->Address() : nullptr; }
  GuardedTensor& Result() { return call_.in_place ? *tensors_->self : *tensors_->out; }

  Device& device_;
  const Case& case_;
  int index_;
  const Call& call_;
  const Operator& op_;
  Judgement& judgement_;
  Clauses clauses_;

  State state_ = State::kNew;
  Stream stream_;
  std::unique_ptr<Tensors> tensors_ = std::make_unique<Tensors>();
  std::unique_ptr<Tensors> abandoned_;  // where a rebound executor first ran
  std::optional<GuardedTensor> workspace_;
  std::optional<Handles> handles_;
  uint64_t workspace_size_ = 0;
  aclOpExecutor* executor_ = nullptr;
  bool repeatable_ = false;
};

}  // namespace opconform::harness
