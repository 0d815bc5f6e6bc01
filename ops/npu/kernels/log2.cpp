// Log2. With x = 2^e * (1 + f) and 1 + f in [sqrt(1/2), sqrt(2)), it is e + (f + f * q(f)), exact on powers of two.
//
// The core's Ln has no published bound, so FLOAT results take only their special values from it. A 16-bit result is
// Ln(x) / ln 2, which leaves Ln room for a thousand ULP.
#include "kernel_operator.h"
#include "ops/npu/kernels/elementwise.h"
#include "ops/npu/kernels/exponential.h"

namespace opconform::ops::npu {
namespace {

struct Log2Arithmetic {
  __aicore__ inline void Compute(const Batch& batch) const {
    const VectorUnit& v = batch.v;
    if (batch.narrow) {
      v.Ln(batch.y, batch.x);
      return v.Mul(batch.y, batch.y, kLog2E);
    }
    const Floats e = batch.scratch.Get<float>(0);
    const Floats f = batch.scratch.Get<float>(1);
    Decompose(batch, e, f);
    // Minimax, with a relative error of 0.12 * 2^-24.
    v.TimesPolynomial(batch.y, f, -0x1.db6fe2p-4F, 0x1.7e7d3cp-3F, -0x1.81be4ap-3F, 0x1.a22c92p-3F, -0x1.eb677cp-3F,
                      0x1.278b0ap-2F, -0x1.7156d6p-2F, 0x1.ec7026p-2F, -0x1.715476p-1F, 0x1.c551dap-2F);
    v.Add(batch.y, batch.y, f);
    v.Add(batch.y, batch.y, e);

    const Floats ln = batch.scratch.Get<float>(2);
    const Floats size = batch.scratch.Get<float>(3);
    v.Ln(ln, batch.x);
    v.Abs(size, ln);
    v.Compare(batch.mask, size, CMPMODE::LT, 0x1p127F);
    v.Select(batch.y, batch.mask, batch.y, ln);
  }

  __aicore__ static inline void Decompose(const Batch& batch, const Floats& e, const Floats& f) {
    constexpr int32_t kSqrtHalfBits = 0x3f3504f3;
    const VectorUnit& v = batch.v;
    const Ints bits = As<int32_t>(f);
    const Ints exponent = batch.scratch.Get<int32_t>(2);
    // A subnormal's bits, read as an integer, are x * 2^149. It goes on with an exponent field below 0.
    v.Cast(f, As<int32_t>(batch.x));
    v.Add(bits, bits, -(149 << 23));
    v.Compare(batch.mask, batch.x, CMPMODE::LT, 0x1p-126F);
    v.Select(f, batch.mask, f, batch.x);

    v.Add(exponent, bits, -kSqrtHalfBits);
    v.ShiftRight(exponent, exponent, 23);
    v.Cast(e, exponent);
    v.ShiftLeft(exponent, exponent, 23);
    v.Sub(bits, bits, exponent);
    v.Add(f, f, -1.0F);
  }
};

}  // namespace
}  // namespace opconform::ops::npu

extern "C" __global__ __aicore__ void opconform_log2(GM_ADDR input, GM_ADDR output, TileGrid grid, TileView input_view,
                                                     TileView output_view) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  namespace npu = opconform::ops::npu;
  npu::RunElementwise(input, output, grid, input_view, output_view, npu::Log2Arithmetic{});
}
