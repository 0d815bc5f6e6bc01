// The model's stand-in for the toolkit's header of the same name. docs/model.md lists the subset that it covers.
#pragma once

#include "ops/npu/model/api/copies.h"
#include "ops/npu/model/api/debugging.h"
#include "ops/npu/model/api/instructions.h"
#include "ops/npu/model/api/intrinsics.h"
#include "ops/npu/model/api/library.h"
#include "ops/npu/model/api/pools.h"
#include "ops/npu/model/api/queues.h"
#include "ops/npu/model/api/reductions.h"
#include "ops/npu/model/api/scalars.h"
#include "ops/npu/model/api/standard.h"
#include "ops/npu/model/api/sync.h"
#include "ops/npu/model/api/system.h"
#include "ops/npu/model/api/tensor_lists.h"
