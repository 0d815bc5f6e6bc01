// The model's stand-in for the toolkit's header of the same name. docs/npu.md lists the subset that it covers.
#pragma once

#include "ops/npu/model/api/instructions.h"
#include "ops/npu/model/api/tensors.h"
#include "ops/npu/model/api/types.h"
