// Turns a failed call of the runtime into an Error.
#pragma once

#include "acl/acl.h"
#include "aclnn/opdev/op_errno.h"
#include "ops/api/error.h"

namespace opconform::ops::npu {

inline void Check(int64_t status, const char* what) {
  if (status == 0) return;
  const char* message = aclGetRecentErrMsg();
  throw Error(ACLNN_ERR_RUNTIME_ERROR, "{} failed with {}: {}", what, status, message != nullptr ? message : "");
}

}  // namespace opconform::ops::npu
