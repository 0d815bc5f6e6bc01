// The softmax family. A statistic of a row, such as its sum, fills one block unless the call asks for it unbroadcast.
#include "ops/npu/model/api/softmax.h"

#include "ops/npu/model/computation.h"

namespace opconform::ops::model {
namespace {

class SoftmaxCall : public LibraryCall {
 public:
  SoftmaxCall(const char* call, const Local& src, const Local* scratch, const SoftmaxRows& shape,
              Overlap allowed = Overlap::kExact)
      : LibraryCall(call, src, int64_t{shape.rows} * shape.columns, scratch, allowed), shape_(shape) {
    RequireReal(src);
    if (shape.is_fractal) Fail(rule::kUnsupported, "the model lacks the NZ format");
    RequireWholeBlocks(src, shape.rows, shape.columns);
    RequireRange("oriSrcK", shape.used, shape.columns > 0 ? 1 : 0, shape.columns);
    if (shape.is_basic_block && (shape.rows % 8 != 0 || shape.columns % 64 != 0))
      Irregular(rule::kArgument, "{} rows of {} are no basic block", shape.rows, shape.columns);
  }

  Matrix ReadRows(const Local& tensor) { return Read(tensor, {shape_.rows, shape_.columns}); }
  // A destination that starts among the source's rows spoils the later ones. That is harmless if they are spare.
  Matrix ReadRowsFor(const Local& dst, const Local& src) {
    Matrix rows = ReadRows(src);
    const int64_t first = (dst.begin - src.begin) / src.lane_bytes;
    if (dst.buffer != src.buffer || first <= 0 || first >= rows.size()) return rows;
    Irregular(rule::kOperandOverlap, "the destination at byte {} overlaps the source at byte {}", dst.begin, src.begin);
    for (int64_t i = first; i < rows.size(); ++i) rows[i] = kNoValue;
    allowed_ = Overlap::kAny;
    return rows;
  }
  Matrix ReadStatistic(const Local& tensor) { return Read(tensor, {shape_.rows, WidthOf(tensor)}); }
  void WriteStatistic(const Local& tensor, const Matrix& values) {
    if (IsGiven(tensor)) Write(tensor, values.Tiled(WidthOf(tensor)));
  }

  // These leave the padding out.
  Matrix Maxima(const Matrix& rows) const { return Fold(rows.Resized(shape_.used), Greater); }
  Matrix Sums(const Matrix& rows) const { return RowSums(rows.Resized(shape_.used)); }
  // A statistic, as the core lays its block along the row.
  Matrix Along(const Matrix& statistic) const { return statistic.Tiled(shape_.columns); }

 private:
  int64_t WidthOf(const Local& tensor) const { return shape_.broadcasts ? LanesInBlock(tensor) : 1; }

  SoftmaxRows shape_;
};

}  // namespace

SoftmaxRows SoftmaxRowsOf(const AscendC::SoftmaxConfig& config, AscendC::SoftMaxShapeInfo shape,
                          const AscendC::ShapeInfo& own, const SoftMaxTiling& tiling, int32_t lane_bytes,
                          bool is_fractal, bool is_basic_block) {
  if (config.oriSrcM > 0 && config.oriSrcK > 0) {
    shape = {config.oriSrcM, static_cast<uint32_t>(RoundUp(config.oriSrcK, kBlockBytes / lane_bytes)), 0,
             config.oriSrcK};
    is_basic_block = false;
  } else if (shape.srcK == 0 && own.shapeDim > 0 && own.originalShapeDim > 0) {
    shape = {1, own.shape[own.shapeDim - 1], 0, own.originalShape[own.originalShapeDim - 1]};
    for (int axis = 0; axis + 1 < own.shapeDim; ++axis) shape.srcM *= own.shape[axis];
  } else if (shape.srcK == 0) {
    shape = {tiling.srcM, tiling.srcK, 0, tiling.srcK};
  }
  return {shape.srcM, shape.srcK,     shape.oriSrcK,
          is_fractal, is_basic_block, config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL};
}

void Softmax(const char* name, SoftmaxKind kind, const Local& dst, const Local& src, const SoftmaxState& out,
             const SoftmaxState& in, bool updates, const Local& scratch, const SoftmaxRows& shape) {
  SoftmaxCall call(name, src, &scratch, shape, kind == SoftmaxKind::kLog ? Overlap::kLaneWise : Overlap::kExact);
  const Matrix x = call.ReadRowsFor(dst, src);
  const Matrix own_max = call.Maxima(x);
  const Matrix old_max = updates ? call.ReadStatistic(in.max) : Matrix();
  const Matrix max = updates ? Zip(own_max, old_max, Greater) : own_max;
  const Matrix powers = Exponentials(x - call.Along(max));
  Matrix sum = call.Sums(powers);
  if (updates) {
    const Matrix decay = Exponentials(old_max - max);
    const Matrix old_sum = decay * call.ReadStatistic(in.sum);
    sum = sum + old_sum;
    call.WriteStatistic(out.decay, kind == SoftmaxKind::kUndivided ? decay : old_sum / sum);
    call.WriteStatistic(out.own_max, own_max);
  }
  Matrix y = kind == SoftmaxKind::kUndivided ? powers : powers / call.Along(sum);
  // The vendor's logarithm is decimal, and of the rounded quotient, which may underflow.
  if (kind == SoftmaxKind::kLog) y = Zip(Rounded(y, Lane::kFloat), 0, [](double p, double) { return std::log10(p); });
  call.Write(dst, y);
  call.WriteStatistic(out.sum, sum);
  call.WriteStatistic(out.max, max);
}

void SoftmaxFrom(const Local& dst, const Local& src, const SoftmaxState& in, const Local& scratch,
                 const SoftmaxRows& shape) {
  SoftmaxCall call("SimpleSoftMax", src, &scratch, shape);
  const Matrix powers = Exponentials(call.ReadRowsFor(dst, src) - call.Along(call.ReadStatistic(in.max)));
  call.Write(dst, powers / call.Along(call.ReadStatistic(in.sum)));
}

// Each eighth of a row is first shifted by a multiple of its mean's distance from the row's.
void ShiftedSoftmax(const Local& dst, const Local& src, const SoftmaxState& out, const SoftmaxState& in, bool updates,
                    const Local& scratch, const AscendC::SoftMaxParams& params) {
  constexpr int64_t kParts = 8;
  constexpr int64_t kHead = 512;
  SoftmaxCall call("SoftmaxFlashV3", src, &scratch, {params.srcM, params.srcK, params.oriSrcK, false, true});
  RequireLane(src, {Lane::kHalf});
  RequireLane(out.sum, {Lane::kFloat});
  RequireRange("splitMeanCnt", params.splitMeanCnt, kParts, kParts);
  RequireRange("srcK", params.srcK, kHead, params.oriSrcK);
  const int64_t part = params.srcK / kParts;
  const double gain = params.alpha / (1.0 - params.alpha);
  const Matrix x = call.ReadRows(src);
  // The means are of these lanes, which are the eighths only in a row of 512.
  Matrix means(x.rows(), kParts, [](int64_t, int64_t) { return Number(); });
  for (int64_t i = 0; i < x.size(); ++i) {
    const int64_t j = i % x.columns();
    Number& mean = means[i / x.columns() * kParts + (j < kHead ? j / 64 : j % 64 / 8)];
    mean = Depending({mean.value + x[i].value / static_cast<double>(part)}, mean, x[i]);
  }
  const Matrix own_mean = RowMeans(means);
  const Matrix shifts = (own_mean - means) * gain;
  const Matrix shifted = x - Matrix(x.rows(), x.columns(), [&](int64_t i, int64_t j) { return shifts(i, j / part); });

  const Matrix old_mean = updates ? call.ReadStatistic(in.mean) : own_mean;
  const double loops = updates ? params.loopCnt : 1;
  const Matrix mean = (own_mean + old_mean * (loops - 1)) / loops;
  const Matrix offset = (own_mean - mean) * gain;
  Matrix max = call.Maxima(shifted) + offset;
  Matrix old_sum;
  if (updates) {
    const Matrix old_max = call.ReadStatistic(in.max) + (old_mean - mean) * gain;
    max = Zip(max, old_max, Greater);
    old_sum = Exponentials(old_max - max) * call.ReadStatistic(in.sum);
    call.WriteStatistic(out.decay, Exponentials(old_max - max));
  }
  const Matrix powers = Exponentials(shifted - call.Along(max - offset));
  call.Write(dst, powers);
  call.WriteStatistic(out.mean, mean);
  call.WriteStatistic(out.sum, call.Sums(powers) + old_sum);
  call.WriteStatistic(out.max, max);
}

void SoftmaxGradient(const char* name, bool sums_only, const Local& dst, const Local& gradient, const Local& src,
                     const Local& scratch, const SoftmaxRows& shape) {
  SoftmaxCall call(name, src, &scratch, shape);
  const Matrix dy = call.ReadRows(gradient);
  const Matrix y = call.ReadRows(src);
  const Matrix sums = call.Sums(dy * y);
  if (sums_only) return call.WriteStatistic(dst, sums);
  call.Write(dst, (dy - sums) * y);
}

bool ReplaceRows(const Local& rows, const Local& max, uint32_t from, float to, const SoftmaxRows& shape) {
  SoftmaxCall call("AdjustSoftMaxRes", rows, nullptr, shape);
  RequireReal(max);
  const Matrix matches = Zip(call.ReadStatistic(max).Resized(1), ValueOf(max.lane, from), std::equal_to());
  const Matrix old = call.ReadRows(rows);
  call.Write(rows, {old.rows(), old.columns(), [&](int64_t i, int64_t j) {
                      return Depending(matches[i].value != 0 ? Number{to} : old(i, j), matches[i]);
                    }});
  const Number count = RowSums(matches.Transposed())[0];
  return call.core().ToScalar(ResultRegister{count.value > 0, count.undefined == 0 || shape.rows == 0}) != 0;
}

}  // namespace opconform::ops::model
