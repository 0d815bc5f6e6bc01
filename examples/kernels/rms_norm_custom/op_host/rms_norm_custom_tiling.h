#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

// clang-format off
BEGIN_TILING_DATA_DEF(RmsNormCustomTiling)
  TILING_DATA_FIELD_DEF(int64_t, rows);
  TILING_DATA_FIELD_DEF(int64_t, width);
  TILING_DATA_FIELD_DEF(float, epsilon);
END_TILING_DATA_DEF;
// clang-format on

REGISTER_TILING_DATA_CLASS(RmsNormCustom, RmsNormCustomTiling)

}  // namespace optiling
