// The two-phase protocol, once for all operators.
#pragma once

#include <cstdint>

#include "aclnn/acl_meta.h"
#include "ops/api/float_mode.h"
#include "ops/api/tensor.h"

namespace opconform::ops {

// A call that has passed its operator's own checks.
struct Call {
  Operation operation;
  Tensor input;
  Tensor output;
};

// Checks the call for overlap and hands out an executor for it.
void Prepare(Call call, uint64_t& workspace_size, aclOpExecutor*& executor);

// `expected` is the operation that the entry point stands for; only its type counts. A call that fails these
// checks leaves the executor unspent.
void Launch(const Operation& expected, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
            aclrtStream stream);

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
  return Guarded(function, [&] { Launch(Op{}, workspace, workspace_size, executor, stream); });
}

}  // namespace opconform::ops
