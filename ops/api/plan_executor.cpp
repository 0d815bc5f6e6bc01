// The executor of the five operators, which hands a Plan to the back end.
#include "ops/api/backend.h"
#include "ops/api/executor.h"
#include "ops/api/overlap.h"

namespace opconform::ops {
namespace {

constexpr std::array<std::string_view, std::variant_size_v<Operation>> kOperatorNames = {
    "Celu", "Log2", "Erfc", "ReflectionPad1d", "NormalTensorFloat"};

// The plan for the addresses that the tensors have now.
Plan Locate(const Call& call) {
  const Plan plan{call.operation, call.input.Locate(), call.output.Locate()};
  if (plan.input.data == nullptr || plan.output.data == nullptr || Coincide(plan.input, plan.output)) return plan;
  if (const Overlap overlap = Overlaps(plan.input, plan.output); overlap != Overlap::kNo) {
    Refuse("{} at {} {} {} at {}; they must be the same view or share no memory", call.output.name(),
           static_cast<void*>(plan.output.data), Verb(overlap), call.input.name(), static_cast<void*>(plan.input.data));
  }
  return plan;
}

class PlanExecutor : public Executor {
 public:
  PlanExecutor(Call&& call, uint64_t size) : Executor(OperatorName(call.operation), size), call_(std::move(call)) {}

  bool Uses(const aclTensor* tensor) const override {
    return tensor == call_.input.handle() || tensor == call_.output.handle();
  }

  void Launch(aclOpExecutor* handle, void* workspace, aclrtStream stream) const override {
    const Plan plan = Locate(call_);
    CheckHasAddress(plan.input, call_.input.name());
    CheckHasAddress(plan.output, call_.output.name());
    Spend(handle);
    if (plan.output.elements > 0) backend::Launch(plan, workspace, stream);
  }

 private:
  Call call_;
};

}  // namespace

std::string_view OperatorName(const Operation& operation) { return kOperatorNames[operation.index()]; }

void Prepare(Call&& call, uint64_t& workspace_size, aclOpExecutor*& executor) {
  const Plan plan = Locate(call);
  uint64_t size = 0;
  if (plan.output.elements > 0) {
    CheckDistinctElements(plan.output, call.output.name());
    size = backend::WorkspaceSize(plan);
  }
  executor = HandOut(std::make_shared<PlanExecutor>(std::move(call), size));
  workspace_size = size;
}

}  // namespace opconform::ops
