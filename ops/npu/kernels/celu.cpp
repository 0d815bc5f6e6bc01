// Celu: alpha * (e^(x / alpha) - 1) for x < 0, and x otherwise.
//
// For a negative alpha the exponent reaches 192, so the rounding of x / alpha alone would cost a hundred ULP. It is
// never formed. With x and alpha scaled so that alpha is `unit`, x = k * unit * ln 2 + d is split exactly, and
//   y = unit * (2^k - 1) + 2^k * (d + d * excess(d / unit)),
// where only the small last term carries rounding errors. The others are summed with compensation.
#include "kernel_operator.h"
#include "ops/npu/kernels/elementwise.h"
#include "ops/npu/kernels/exponential.h"

namespace opconform::ops::npu {
namespace {

class CeluArithmetic {
 public:
  __aicore__ inline explicit CeluArithmetic(const CeluConstants& alpha) : alpha_(alpha), grows_(alpha.unit < 0.0F) {}

  __aicore__ inline void Compute(const Batch& batch) const {
    const VectorUnit& v = batch.v;
    const Terms terms{batch.scratch.Get<int32_t>(0), batch.scratch.Get<float>(1), batch.scratch.Get<float>(2),
                      batch.scratch.Get<float>(3)};
    v.Mul(terms.head, batch.x, alpha_.shrink[0]);
    v.Mul(terms.head, terms.head, alpha_.shrink[1]);
    // Nearer to 0 than this the result rounds to x, which also serves for x > 0 and NaN.
    v.Compare(batch.mask, terms.head, CMPMODE::LT, -0x1p-30F);
    v.Max(terms.head, terms.head, alpha_.lowest);
    Reduce(batch, terms);
    Sum(batch, terms);
    Restore(batch, terms.k);
    v.Select(batch.y, batch.mask, batch.y, batch.x);
  }

 private:
  struct Terms {
    Ints k;
    Floats head;  // d = head + tail
    Floats tail;
    Floats excess;  // d * excess(d / unit)
  };

  // Takes the scaled x in `head`.
  __aicore__ inline void Reduce(const Batch& batch, const Terms& terms) const {
    const VectorUnit& v = batch.v;
    const Floats steps = terms.tail;
    v.Mul(steps, terms.head, kLog2E * alpha_.inverse);
    // The terms cancel most where k becomes 1, so that step is put off a little.
    if (grows_) v.Add(steps, steps, -0.08F);
    v.Cast(terms.k, steps, RoundMode::CAST_RINT);
    v.Cast(steps, terms.k);
    v.AddProduct(terms.head, steps, -alpha_.step_head);
    v.Mul(terms.tail, steps, -alpha_.step_tail);

    const Floats d = batch.scratch.Get<float>(4);
    const Floats r = batch.scratch.Get<float>(5);
    v.Add(d, terms.head, terms.tail);
    v.Mul(r, d, alpha_.inverse);
    Expm1Excess(v, terms.excess, r);
    v.Mul(terms.excess, terms.excess, d);
  }

  // Leaves out the factor 2^k if k > 0. Either way the first term is then |unit| * (2^-|k| - 1).
  __aicore__ inline void Sum(const Batch& batch, const Terms& terms) const {
    const VectorUnit& v = batch.v;
    const Floats decay = batch.scratch.Get<float>(4);
    const Floats first = batch.scratch.Get<float>(5);
    const Floats lost = batch.scratch.Get<float>(6);
    if (grows_) {
      v.Min(As<int32_t>(decay), terms.k, 60);
      v.Mul(As<int32_t>(decay), As<int32_t>(decay), -1);
      PowerOfTwo(v, decay, As<int32_t>(decay));
    } else {
      PowerOfTwo(v, decay, terms.k);
      v.Mul(terms.head, terms.head, decay);
      v.Mul(terms.tail, terms.tail, decay);
      v.Mul(terms.excess, terms.excess, decay);
    }
    const float magnitude = grows_ ? -alpha_.unit : alpha_.unit;
    v.Mul(decay, decay, magnitude);

    // Two of Dekker's exact sums, whose errors join the tail.
    v.Add(first, decay, -magnitude);
    v.Add(lost, first, magnitude);
    v.Sub(lost, decay, lost);
    v.Add(terms.tail, terms.tail, lost);
    v.Add(batch.y, first, terms.head);
    v.Sub(lost, first, batch.y);
    v.Add(lost, lost, terms.head);
    v.Add(terms.tail, terms.tail, lost);

    v.Add(terms.tail, terms.tail, terms.excess);
    v.Add(batch.y, batch.y, terms.tail);
  }

  // Puts back the powers of two. Only the last product can round, overflow or be subnormal.
  __aicore__ inline void Restore(const Batch& batch, const Ints& k) const {
    const VectorUnit& v = batch.v;
    if (!grows_) return v.Mul(batch.y, batch.y, alpha_.power);
    const Ints part = batch.scratch.Get<int32_t>(1);
    const Floats power = batch.scratch.Get<float>(2);
    v.Add(k, k, alpha_.exponent);
    v.ShiftRight(part, k, 1);
    v.Sub(k, k, part);
    PowerOfTwo(v, power, part);
    v.Mul(batch.y, batch.y, power);
    PowerOfTwo(v, power, k);
    v.Mul(batch.y, batch.y, power);
  }

  const CeluConstants& alpha_;
  bool grows_;
};

}  // namespace
}  // namespace opconform::ops::npu

extern "C" __global__ __aicore__ void opconform_celu(GM_ADDR input, GM_ADDR output, TileGrid grid, TileView input_view,
                                                     TileView output_view, CeluConstants alpha) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  namespace npu = opconform::ops::npu;
  npu::RunElementwise(input, output, grid, input_view, output_view, npu::CeluArithmetic(alpha));
}
