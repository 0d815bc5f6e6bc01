// What a back end defines for ops/api; each library links exactly one. Neither is called for an empty output, and
// either may throw Error.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"
#include "ops/api/plan.h"

namespace opconform::ops::backend {

// Phase 1. The plan's addresses are not final, and may be null.
uint64_t WorkspaceSize(const Plan& plan);

// Phase 2: queues the work on the stream. The workspace has at least the size asked for.
void Launch(const Plan& plan, void* workspace, aclrtStream stream);

}  // namespace opconform::ops::backend
