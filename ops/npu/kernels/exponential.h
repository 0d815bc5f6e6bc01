// The parts of e^t = 2^k * e^r that Celu and Erfc share. They avoid the core's Exp, which has no published bound.
#pragma once

#include "ops/npu/kernels/vector_unit.h"

namespace opconform::ops::npu {

constexpr float kLog2E = 0x1.715476p+0F;

// dst = (e^r - 1) / r - 1 for r in [-0.35, 0.41]. The minimax error is far below that of rounding.
__aicore__ inline void Expm1Excess(const VectorUnit& v, const Floats& dst, const Floats& r) {
  v.TimesPolynomial(dst, r, 0x1.aa50a8p-13F, 0x1.6d6dc6p-10F, 0x1.110b7p-7F, 0x1.5554dp-5F, 0x1.555558p-3F, 0x1p-1F);
}

// dst = 2^(k + shift), which must be a normal float.
__aicore__ inline void PowerOfTwo(const VectorUnit& v, const Floats& dst, const Ints& k, int32_t shift = 0) {
  v.Add(As<int32_t>(dst), k, 127 + shift);
  v.ShiftLeft(As<int32_t>(dst), As<int32_t>(dst), 23);
}

}  // namespace opconform::ops::npu
