// The executor of the five operators, which hands a Plan to the back end.
#include "ops/api/backend.h"
#include "ops/api/executor.h"
#include "ops/api/overlap.h"

namespace opconform::ops {
namespace {

constexpr std::array<std::string_view, std::variant_size_v<Operation>> kOperatorNames = {
    "Celu", "Log2", "Erfc", "ReflectionPad1d", "NormalTensorFloat"};

// The plan for the addresses that the tensors have now.
Plan Locate(const Call& call) { return {call.operation, call.input.Locate(), call.output.Locate()}; }

void CheckOverlap(const Call& call, const Plan& plan) {
  if (plan.input.data == nullptr || plan.output.data == nullptr || Coincide(plan.input, plan.output)) return;
  if (const Overlap overlap = Overlaps(plan.input, plan.output); overlap != Overlap::kNo) {
    Refuse("{} at {} {} {} at {}; they must be the same view or share no memory", call.output.name(),
           static_cast<void*>(plan.output.data), Verb(overlap), call.input.name(), static_cast<void*>(plan.input.data));
  }
}

// Nothing else in a call can change after the first phase.
using Addresses = std::pair<const std::byte*, const std::byte*>;
Addresses AddressesOf(const Plan& plan) { return {plan.input.data, plan.output.data}; }

class PlanExecutor : public Executor {
 public:
  PlanExecutor(Call&& call, Addresses checked, uint64_t size)
      : Executor(OperatorName(call.operation), size), call_(std::move(call)), checked_(checked) {}

  bool Uses(const aclTensor* tensor) const override {
    return tensor == call_.input.handle() || tensor == call_.output.handle();
  }

  void Launch(aclOpExecutor* handle, void* workspace, aclrtStream stream) const override {
    const Plan plan = Locate(call_);
    if (AddressesOf(plan) != checked_) CheckOverlap(call_, plan);
    CheckHasAddress(plan.input, call_.input.name());
    CheckHasAddress(plan.output, call_.output.name());
    Spend(handle);
    if (plan.output.elements > 0) backend::Launch(plan, workspace, stream);
  }

 private:
  Call call_;
  Addresses checked_;
};

}  // namespace

std::string_view OperatorName(const Operation& operation) { return kOperatorNames[operation.index()]; }

void Prepare(Call&& call, uint64_t& workspace_size, aclOpExecutor*& executor) {
  const Plan plan = Locate(call);
  CheckOverlap(call, plan);
  uint64_t size = 0;
  if (plan.output.elements > 0) {
    CheckDistinctElements(plan.output, call.output.name());
    size = backend::WorkspaceSize(plan);
  }
  executor = HandOut(std::make_shared<PlanExecutor>(std::move(call), AddressesOf(plan), size));
  workspace_size = size;
}

}  // namespace opconform::ops
