// Quantisation. The pages give the precision of each step, and it decides which integer results, so each is rounded.
#include "ops/npu/model/api/quantization.h"

#include "ops/npu/model/computation.h"

namespace opconform::ops::model {

void Quantise(const Local& dst, const Local& src, Source scale, Source offset, const Local& scratch, int64_t channels,
              int64_t count) {
  LibraryCall call("AscendQuant", src, count, &scratch, Overlap::kExact);
  RequireReal(src);
  RequireWholeBlocks(src, 1, count);
  if (scale.tensor != nullptr && (channels == 0 || channels % 32 != 0 || count % channels != 0))
    Fail(rule::kArgument, "the {} scales must be a multiple of 32 that divides the {} elements", channels, count);
  const auto halves = [&](Source source, int64_t length) {
    return Rounded(call.Read(source, Lane::kFloat, length), Lane::kHalf).Tiled(count);
  };
  const Matrix scaled = Rounded(halves({&src}, count) * halves(scale, channels), Lane::kHalf);
  call.Write(dst, Rounded(scaled + halves(offset, channels), Lane::kHalf));
}

void Dequantise(const Local& dst, const Local& src, Source scale, const Local& scratch, AscendC::DequantParams shape,
                bool folds_single_row) {
  using enum Lane;
  LibraryCall call("AscendDequant", src, int64_t{shape.m} * shape.n, &scratch, Overlap::kLaneWise);
  const bool is_packed = scale.tensor != nullptr && scale.tensor->lane == kUint64;
  is_packed ? RequireLane(dst, {kHalf}) : RequireLane(dst, {kFloat, kBfloat16});
  RequireRange("calCount", shape.calCount, 1, shape.n);
  RequireWholeBlocks(src, shape.m, shape.n);
  if (folds_single_row && shape.m == 1 && shape.calCount % LanesInBlock(dst) == 0 && shape.n % shape.calCount == 0)
    shape = {shape.n / shape.calCount, shape.calCount, shape.calCount};
  Matrix factors;
  if (is_packed) {
    // The low word of each is a float.
    Local words = AsUnsigned(*scale.tensor, 4);
    words.lane = kFloat;
    factors = call.Read(words, {shape.calCount, 1, 2}).Transposed();
  } else {
    if (scale.tensor != nullptr) RequireLane(*scale.tensor, {kFloat, kBfloat16});
    factors = call.Read(scale, kFloat, shape.calCount);
  }
  const Matrix x = Rounded(call.Read(src, {shape.m, shape.calCount, shape.n}), kFloat);
  call.Write(dst, Rounded(x * factors, kFloat).Resized(RoundUpToBlocks(dst, shape.n)));
}

void Antiquantise(const Local& dst, const Local& src, Source offset, Source scale, const Local& scratch, int64_t count,
                  int64_t k, int64_t groups, bool is_transposed) {
  using enum Lane;
  LibraryCall call("AscendAntiQuant", dst, count, &scratch, Overlap::kNone);
  RequireLane(src, {kInt8, kInt4});
  RequireLane(dst, {kHalf, kBfloat16});
  const Matrix x = src.lane == kInt4 ? Nibbles(call.Read(AsUnsigned(src), count / 2)) : call.Read(src, count);
  if (scale.tensor != nullptr && (k == 0 || groups == 0 || count % k != 0 || k % groups != 0))
    Fail(rule::kArgument, "{} elements do not divide into a K of {} in {} groups", count, k, groups);
  const auto spread = [&](Source source) -> Matrix {
    if (source.tensor == nullptr) return ValueOf(dst.lane, source.scalar);
    const int64_t n = count / k;
    const int64_t group = k / groups;
    const Matrix values = call.Read(*source.tensor, groups * n);
    return {1, count,
            [&](int64_t, int64_t i) { return values[is_transposed ? i / group : i / n / group * n + i % n]; }};
  };
  const Lane working = dst.lane == kHalf ? kHalf : kFloat;
  call.Write(dst, Rounded(Rounded(x + spread(offset), working) * spread(scale), working));
}

}  // namespace opconform::ops::model
