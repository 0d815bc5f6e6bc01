// The two-phase protocol, once for all operators.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

#include "aclnn/acl_meta.h"
#include "ops/api/float_mode.h"
#include "ops/api/tensor.h"

namespace opconform::ops {

// What phase 1 hands out.
class Executor {
 public:
  Executor(std::string_view operator_name, uint64_t size) : op(operator_name), workspace_size(size) {}
  virtual ~Executor() = default;

  virtual bool Uses(const aclTensor* tensor) const = 0;
  // Checks the tensors at their present addresses, calls Spend, and queues the work.
  virtual void Launch(aclOpExecutor* handle, void* workspace, aclrtStream stream) const = 0;

  const std::string_view op;
  const uint64_t workspace_size;
  std::atomic<bool> repeatable = false;

 protected:
  // Of two threads that race to spend an executor, the second is refused here.
  void Spend(aclOpExecutor* handle) const;
};

aclOpExecutor* HandOut(std::shared_ptr<Executor> executor);

void CheckDistinctElements(const View& output, const char* name);
void CheckHasAddress(const View& view, const char* name);

// A call of one of the five operators that has passed its own checks.
struct Call {
  Operation operation;
  Tensor input;
  Tensor output;
};

// Checks the call for overlap and hands out an executor for it.
void Prepare(Call&& call, uint64_t& workspace_size, aclOpExecutor*& executor);

std::string_view OperatorName(const Operation& operation);

// `op` is the operator that the entry point stands for. A call that fails the checks leaves the executor unspent.
void Launch(std::string_view op, void* workspace, uint64_t workspace_size, aclOpExecutor* executor, aclrtStream stream);

// These serve the executor calls of acl_meta.h. A library on the vendor's runtime does not export those.
void MakeRepeatable(aclOpExecutor* executor);
void DestroyExecutor(aclOpExecutor* executor);
bool ExecutorUses(aclOpExecutor* executor, const aclTensor* tensor);

template <typename MakeCall>
aclnnStatus PhaseOne(const char* function, uint64_t* workspace_size, aclOpExecutor** executor, MakeCall make_call) {
  return Guarded(function, [&] {
    NotNull(workspace_size, "workspaceSize", ACLNN_ERR_PARAM_NULLPTR);
    NotNull(executor, "executor", ACLNN_ERR_PARAM_NULLPTR);
    const DefaultFloatMode mode;  // attributes are rounded and compared
    Prepare(make_call(), *workspace_size, *executor);
  });
}

template <typename Op>
aclnnStatus PhaseTwo(const char* function, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                     aclrtStream stream) {
  return Guarded(function, [&] { Launch(OperatorName(Op{}), workspace, workspace_size, executor, stream); });
}

}  // namespace opconform::ops
