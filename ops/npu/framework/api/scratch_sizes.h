// How much scratch a function of the mathematical library needs. These are the model's needs; the vendor's are larger.
#pragma once

#include "ops/npu/framework/api/contexts.h"

namespace AscendC {

inline constexpr uint32_t kModelScratchBytes = 256;

#define OPCONFORM_SCRATCH(Name)                                                                               \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& /*shape*/, uint32_t /*size*/, bool /*reuses_source*/, \
                                       uint32_t& most, uint32_t& least) {                                     \
    most = least = kModelScratchBytes;                                                                        \
  }
OPCONFORM_SCRATCH(Acos)
OPCONFORM_SCRATCH(Acosh)
OPCONFORM_SCRATCH(Asin)
OPCONFORM_SCRATCH(Asinh)
OPCONFORM_SCRATCH(Atan)
OPCONFORM_SCRATCH(Atanh)
OPCONFORM_SCRATCH(Ceil)
OPCONFORM_SCRATCH(Cos)
OPCONFORM_SCRATCH(Cosh)
OPCONFORM_SCRATCH(Erf)
OPCONFORM_SCRATCH(Erfc)
OPCONFORM_SCRATCH(Floor)
OPCONFORM_SCRATCH(Fmod)
OPCONFORM_SCRATCH(Frac)
OPCONFORM_SCRATCH(Log)
OPCONFORM_SCRATCH(Log10)
OPCONFORM_SCRATCH(Log2)
OPCONFORM_SCRATCH(Sigmoid)
OPCONFORM_SCRATCH(Sign)
OPCONFORM_SCRATCH(Sin)
OPCONFORM_SCRATCH(Sinh)
OPCONFORM_SCRATCH(Tan)
OPCONFORM_SCRATCH(Tanh)
OPCONFORM_SCRATCH(Trunc)
#undef OPCONFORM_SCRATCH

inline void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, const ge::Shape& /*from*/,
                                      const ge::Shape& /*to*/, uint32_t /*size*/, bool /*reuses_source*/,
                                      uint32_t& most, uint32_t& least) {
  most = least = kModelScratchBytes;
}

}  // namespace AscendC
