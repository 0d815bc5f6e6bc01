// Erfc. For a = |x| and t = 1 / (a + 2), erfc(a) = t * e^(g(t - 1/4) - a^2), where g is a polynomial of degree 10.
//
// An error in the exponent is a relative error in the result, and a^2 reaches 102. So a and t are each cut to a head of
// 12 bits, whose products are exact without a fused multiply-add, and what was cut off joins the exponent as a small
// correction. That also corrects any error in the core's Div. A 16-bit result needs none of this care.
#include "kernel_operator.h"
#include "ops/npu/kernels/elementwise.h"
#include "ops/npu/kernels/exponential.h"

namespace opconform::ops::npu {
namespace {

struct ErfcArithmetic {
  // erfc(a) = t * e^(g - square - rest)
  struct Terms {
    Floats t;
    Floats g;  // Without its constant term.
    Floats square;
    Floats rest;
  };

  __aicore__ inline void Compute(const Batch& batch) const {
    const VectorUnit& v = batch.v;
    const Terms terms{batch.scratch.Get<float>(0), batch.scratch.Get<float>(1), batch.scratch.Get<float>(2),
                      batch.scratch.Get<float>(3)};
    const Floats a = batch.scratch.Get<float>(4);
    v.Abs(a, batch.x);
    v.Min(a, a, 10.1F);  // Here the result has rounded to 0.
    v.Add(batch.y, a, 2.0F);
    v.Fill(terms.t, 1.0F);
    v.Div(terms.t, terms.t, batch.y);
    if (batch.narrow) {
      Estimate(batch, a, terms);
    } else {
      Expand(batch, a, terms);
      Exponentiate(batch, terms);
    }

    const Floats mirrored = batch.scratch.Get<float>(0);
    v.Fill(mirrored, 2.0F);
    v.Sub(mirrored, mirrored, batch.y);
    v.Compare(batch.mask, batch.x, CMPMODE::LT, 0.0F);
    v.Select(batch.y, batch.mask, mirrored, batch.y);
  }

  // Rounds to a multiple of `unit`, by way of a sum whose last place that is.
  __aicore__ static inline void RoundTo(const VectorUnit& v, const Floats& dst, const Floats& a, float unit) {
    v.Add(dst, a, unit * 0x1p23F);
    v.Add(dst, dst, unit * -0x1p23F);
  }

  // Minimax, with an absolute error of 0.12 * 2^-24.
  static constexpr float kConstantTerm = 0x1.5dd968p-6F;
  __aicore__ static inline void HigherTerms(const VectorUnit& v, const Floats& g, const Floats& centred) {
    v.TimesPolynomial(g, centred, -0x1.1dad3cp+7F, 0x1.0c8266p+7F, -0x1.9036c4p+1F, -0x1.2c407ep+5F, 0x1.c0f486p+2F,
                      0x1.20f176p+3F, -0x1.433cf8p+1F, -0x1.802aeap+1F, 0x1.83d50ep-1F, 0x1.5864b2p+1F);
  }

  __aicore__ static inline void Estimate(const Batch& batch, const Floats& a, const Terms& terms) {
    const VectorUnit& v = batch.v;
    v.Add(batch.y, terms.t, -0.25F);
    HigherTerms(v, terms.g, batch.y);
    v.Add(terms.g, terms.g, kConstantTerm);
    v.Mul(terms.square, a, a);
    v.Sub(batch.y, terms.g, terms.square);
    v.Exp(batch.y, batch.y);
    v.Mul(batch.y, batch.y, terms.t);
  }

  __aicore__ static inline void Expand(const Batch& batch, const Floats& a, const Terms& terms) {
    const VectorUnit& v = batch.v;
    const Floats head = terms.square;
    const Floats tail = batch.scratch.Get<float>(5);
    const Floats miss = batch.scratch.Get<float>(6);
    RoundTo(v, head, a, 0x1p-8F);
    v.Sub(tail, a, head);
    RoundTo(v, terms.t, terms.t, 0x1p-13F);
    // miss = t * (a + 2) - 1 is under 2^-10, and the true reciprocal is t / (1 + miss).
    v.Add(miss, head, 2.0F);
    v.Mul(miss, miss, terms.t);
    v.Add(miss, miss, -1.0F);
    v.Mul(batch.y, tail, terms.t);
    v.Add(miss, miss, batch.y);

    // rest = (a^2 - head^2) + ln(1 + miss) - g(0)
    v.Add(terms.rest, a, head);
    v.Mul(terms.rest, terms.rest, tail);
    v.Mul(terms.square, head, head);
    v.Mul(batch.y, miss, miss);
    v.Add(terms.rest, terms.rest, miss);
    v.AddProduct(terms.rest, batch.y, -0.5F);
    v.Add(terms.rest, terms.rest, -kConstantTerm);

    const Floats centred = tail;
    v.Sub(batch.y, batch.y, miss);
    v.Mul(batch.y, batch.y, terms.t);
    v.Add(centred, terms.t, -0.25F);
    v.Add(centred, centred, batch.y);
    HigherTerms(v, terms.g, centred);
  }

  __aicore__ static inline void Exponentiate(const Batch& batch, const Terms& terms) {
    constexpr float kLn2Head = 0x1.62e4p-1F;
    constexpr float kLn2Tail = 0x1.7f7d1cp-20F;
    const VectorUnit& v = batch.v;
    const Ints k = batch.scratch.Get<int32_t>(4);
    const Floats steps = batch.scratch.Get<float>(5);
    const Floats r = batch.scratch.Get<float>(6);
    v.Sub(steps, terms.g, terms.square);
    v.Sub(steps, steps, terms.rest);
    v.Mul(steps, steps, kLog2E);
    v.Cast(k, steps, RoundMode::CAST_RINT);
    v.Cast(steps, k);
    v.AddProduct(terms.square, steps, kLn2Head);  // Exact.
    v.AddProduct(terms.rest, steps, kLn2Tail);
    v.Sub(r, terms.g, terms.square);
    v.Sub(r, r, terms.rest);

    Expm1Excess(v, batch.y, r);
    v.Mul(batch.y, batch.y, r);
    v.Add(batch.y, batch.y, r);
    v.Mul(batch.y, batch.y, terms.t);
    v.Add(batch.y, batch.y, terms.t);
    // In two steps, since 2^k may be too small for a normal float.
    PowerOfTwo(v, steps, k, 64);
    v.Mul(batch.y, batch.y, steps);
    v.Mul(batch.y, batch.y, 0x1p-64F);
  }
};

}  // namespace
}  // namespace opconform::ops::npu

extern "C" __global__ __aicore__ void opconform_erfc(GM_ADDR input, GM_ADDR output, TileGrid grid, TileView input_view,
                                                     TileView output_view) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  namespace npu = opconform::ops::npu;
  npu::RunElementwise(input, output, grid, input_view, output_view, npu::ErfcArithmetic{});
}
