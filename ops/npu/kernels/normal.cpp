// Normal: mean + std * z. Elements 4n to 4n + 3 take their z from Philox block n, as two Box-Muller pairs.
#include "kernel_operator.h"
#include "ops/npu/kernels/elementwise.h"
#include "ops/npu/kernels/philox.h"

namespace opconform::ops::npu {
namespace {

// A tile may start inside a block, and so touch one more; slices must also start on 32 bytes.
constexpr int32_t kSliceLanes = kElementwiseLanes / 4 + 8;
// Planes 0 and 1 hold the table that puts the draws in order. The slices follow.
constexpr int32_t kDrawsLane = 2 * kElementwiseLanes;
constexpr int32_t kSpareLane = kDrawsLane + 4 * kSliceLanes;
constexpr int32_t kPhiloxLane = kSpareLane + 2 * kSliceLanes;
static_assert(kPhiloxLane + Philox::kSlices * kSliceLanes <= kScratchPlanes * kElementwiseLanes);

struct NormalArithmetic {
  __aicore__ inline void Compute(const Batch& batch) const {
    const auto skipped = static_cast<int32_t>(batch.first % 4);
    const int32_t count = Greatest(batch.count, 4);  // So that no slice of draws is computed and then left unread.
    const VectorUnit elements(count);
    const VectorUnit blocks(CeilDiv(skipped + count, 4));
    const Ints order = batch.scratch.Get<int32_t>(0);
    Interleave(elements, order, batch.scratch.Get<int32_t>(1), skipped);

    const PhiloxWords bits =
        Philox(blocks, batch.scratch, kPhiloxLane, kSliceLanes).Generate(batch.first / 4, offset, seed);
    const Floats draws = batch.scratch.Slice<float>(kDrawsLane, 4 * kSliceLanes);
    for (int32_t i = 0; i < 4; i += 2) {
      BoxMuller(blocks, batch.scratch, draws[i * kSliceLanes], draws[(i + 1) * kSliceLanes], bits.word[i],
                bits.word[i + 1]);
    }

    elements.Gather(As<uint8_t>(batch.y), As<uint8_t>(draws), order, 4);
    elements.Mul(batch.y, batch.y, deviation);
    elements.Add(batch.y, batch.y, batch.x);
  }

  // Draw j is lane j / 4 of slice j % 4.
  __aicore__ static inline void Interleave(const VectorUnit& v, const Ints& order, const Ints& block, int32_t first) {
    v.Count(order, first);
    v.ShiftRight(block, order, 2);
    v.Mul(order, order, 4 * kSliceLanes);
    v.Accumulate(order, block, 4 - 16 * kSliceLanes);
  }

  // Turns the low 23 bits of each word into a float in [0, range), in place.
  __aicore__ static inline Floats Uniform(const VectorUnit& v, const Ints& bits, float range) {
    const Floats uniform = As<float>(bits);
    v.ShiftLeft(bits, bits, 9);
    v.ShiftRightUnsigned(bits, bits, 9);
    v.Cast(uniform, bits);
    v.Mul(uniform, uniform, range * 0x1p-23F);
    return uniform;
  }

  __aicore__ static inline void BoxMuller(const VectorUnit& v, Planes& scratch, const Floats& sine,
                                          const Floats& cosine, const Ints& radius_bits, const Ints& angle_bits) {
    const Floats radius = Uniform(v, radius_bits, 1.0F);
    v.Max(radius, radius, 1e-7F);
    v.Ln(radius, radius);
    v.Mul(radius, radius, -2.0F);
    v.Sqrt(radius, radius);

    // In half turns the angle reduces exactly to [-1/2, 1/2], and each half turn flips the radius's sign bit.
    const Floats angle = Uniform(v, angle_bits, 2.0F);
    const Ints turns = scratch.Slice<int32_t>(kSpareLane, kSliceLanes);
    const Floats square = scratch.Slice<float>(kSpareLane + kSliceLanes, kSliceLanes);
    v.Cast(turns, angle, RoundMode::CAST_RINT);
    v.Cast(square, turns);
    v.Sub(angle, angle, square);
    v.ShiftLeft(turns, turns, 31);
    v.Or(As<int32_t>(radius), As<int32_t>(radius), turns);

    // Minimax, with absolute errors under 0.13 * 2^-24.
    v.Mul(square, angle, angle);
    v.TimesPolynomial(sine, square, 0x1.3911b2p-4F, -0x1.31fbeep-1F, 0x1.466504p+1F, -0x1.4abba2p+2F);
    v.Add(sine, sine, 0x1.921fb4p+1F);
    v.Mul(sine, sine, angle);
    v.Mul(sine, sine, radius);
    v.TimesPolynomial(cosine, square, -0x1.889edap-6F, 0x1.e0a1dcp-3F, -0x1.55cd26p+0F, 0x1.03c1d4p+2F,
                      -0x1.3bd3ccp+2F);
    v.Add(cosine, cosine, 1.0F);
    v.Mul(cosine, cosine, radius);
  }

  float deviation;
  uint64_t seed;
  uint64_t offset;
};

}  // namespace
}  // namespace opconform::ops::npu

extern "C" __global__ __aicore__ void opconform_normal(GM_ADDR mean, GM_ADDR output, TileGrid grid, TileView mean_view,
                                                       TileView output_view, float deviation, uint64_t seed,
                                                       uint64_t offset) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  namespace npu = opconform::ops::npu;
  npu::RunElementwise(mean, output, grid, mean_view, output_view, npu::NormalArithmetic{deviation, seed, offset});
}
