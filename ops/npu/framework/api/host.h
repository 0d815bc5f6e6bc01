// All that an operator's host code may use. The vendor's many headers lead here.
#pragma once

#include "ops/npu/framework/api/tiling_data.h"

// A kernel reads the host's header only for its tiling struct.
#ifndef ASCENDC_TPL_KERNEL
// The vendor's headers bring these in, and operators rely on that.
#include <algorithm>
#include <array>
#include <cfloat>
#include <climits>
#include <cmath>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "ops/npu/framework/api/build_settings.h"
#include "ops/npu/framework/api/entry_points.h"
#include "ops/npu/framework/api/host_utilities.h"
#include "ops/npu/framework/api/library_tiling.h"
#include "ops/npu/framework/api/logging.h"
#include "ops/npu/framework/api/op_def.h"
#include "ops/npu/framework/api/secure_c.h"
#include "ops/npu/framework/api/shape_inference.h"
#endif
