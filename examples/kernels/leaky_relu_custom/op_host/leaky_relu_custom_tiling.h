#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

// clang-format off
BEGIN_TILING_DATA_DEF(LeakyReluCustomTiling)
  TILING_DATA_FIELD_DEF(int64_t, count);
  TILING_DATA_FIELD_DEF(int64_t, perCore);
  TILING_DATA_FIELD_DEF(float, slope);
END_TILING_DATA_DEF;
// clang-format on

REGISTER_TILING_DATA_CLASS(LeakyReluCustom, LeakyReluCustomTiling)

}  // namespace optiling
