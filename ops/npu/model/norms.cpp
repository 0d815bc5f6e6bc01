// The normalisations.
#include "ops/npu/model/api/norms.h"

#include "ops/npu/model/computation.h"

namespace opconform::ops::model {
namespace {

struct Moments {
  // Of each row.
  explicit Moments(const Matrix& x) : mean(RowMeans(x)), variance(RowMeans((x - mean) * (x - mean))) {}
  Moments(Matrix means, Matrix variances) : mean(std::move(means)), variance(std::move(variances)) {}

  Matrix InverseDeviation(double epsilon) const {
    return Zip(variance, epsilon, [](double v, double e) { return 1 / std::sqrt(v + e); });
  }
  Matrix Standardised(const Matrix& x, double epsilon) const { return (x - mean) * InverseDeviation(epsilon); }

  Matrix mean;
  Matrix variance;
};

class NormCall : public LibraryCall {
 public:
  NormCall(const char* call, const Local& x, const Local& scratch, const NormRows& shape, Overlap allowed)
      : LibraryCall(call, x, shape.rows * shape.columns, &scratch, allowed), shape_(shape) {
    RequireReal(x);
    RequireWholeBlocks(x, shape.rows, shape.columns);
    RequireRange("the length of a row without its padding", shape.used, 1, shape.columns);
  }

  Matrix ReadRows(const Local& tensor) { return Read(tensor, {shape_.rows, shape_.used, shape_.columns}); }
  Matrix ReadColumn(const Local& tensor) { return Read(tensor, {shape_.rows, 1}); }
  // Either weight may be left out.
  Matrix Weighted(const Matrix& x, const NormWeights& weights) {
    return x * (IsGiven(weights.gamma) ? Read(weights.gamma, shape_.used) : 1) +
           (IsGiven(weights.beta) ? Read(weights.beta, shape_.used) : 0);
  }
  // Only a float source is ever reused.
  void ReuseIfAllowed(const Local& tensor) {
    if (shape_.reuses_source && tensor.lane == Lane::kFloat) Consume(tensor, shape_.rows * shape_.columns);
  }
  void WriteRows(const Local& tensor, const Matrix& values) { Write(tensor, values.Resized(shape_.columns)); }

 private:
  NormRows shape_;
};

}  // namespace

void NormaliseLayers(const char* name, const NormResults& out, const Local& src, const NormResidual& residual,
                     const NormWeights& weights, const Local& scratch, const NormRows& shape) {
  NormCall call(name, src, scratch, shape, out.wants_inverse_deviation ? Overlap::kLaneWise : Overlap::kExact);
  Matrix x = call.ReadRows(src);
  if (IsGiven(residual.sublayer)) {
    RequireRange("H", shape.columns, 1, 2040);
    x = x * residual.alpha + call.ReadRows(residual.sublayer);
  }
  const Moments moments(x);
  const Matrix y = call.Weighted(moments.Standardised(x, weights.epsilon), weights);
  call.ReuseIfAllowed(src);
  call.WriteRows(out.y, y);
  call.Write(out.mean, moments.mean);
  call.Write(out.spread, out.wants_inverse_deviation ? moments.InverseDeviation(weights.epsilon) : moments.variance);
}

void NormaliseWith(const Local& y, const Local& inverse_deviation, const Local& mean, const Local& variance,
                   const Local& src, const NormWeights& weights, const Local& scratch, const NormRows& shape) {
  NormCall call("Normalize", src, scratch, shape, Overlap::kLaneWise);
  const Moments moments(call.ReadColumn(mean), call.ReadColumn(variance));
  call.WriteRows(y, call.Weighted(moments.Standardised(call.ReadRows(src), weights.epsilon), weights));
  call.Write(inverse_deviation, moments.InverseDeviation(weights.epsilon));
}

void NormaliseByRms(const Local& y, const Local& src, const NormWeights& weights, const Local& scratch,
                    const NormRows& shape) {
  NormCall call("RmsNorm", src, scratch, shape, Overlap::kExact);
  const Matrix x = call.ReadRows(src);
  call.WriteRows(y, call.Weighted(Moments(0, RowMeans(x * x)).Standardised(x, weights.epsilon), weights));
}

// The moments are of each column, and the weights of each row.
void NormaliseBatch(const NormResults& out, const Local& src, const NormWeights& weights, const Local& scratch,
                    const NormRows& shape) {
  NormCall call("BatchNorm", src, scratch, shape, Overlap::kExact);
  const Matrix x = call.ReadRows(src).Transposed();
  const Moments moments(x);
  const Matrix y = moments.Standardised(x, weights.epsilon).Transposed();
  call.Write(out.y, y * call.ReadColumn(weights.gamma) + call.ReadColumn(weights.beta));
  call.Write(out.mean, moments.mean);
  call.Write(out.spread, moments.variance);
}

void NormaliseGroups(const NormResults& out, const Local& src, const NormWeights& weights, const Local& scratch,
                     const GroupNormTiling& tiling, bool reuses_source) {
  Core::Enter("GroupNorm");
  if (tiling.g == 0 || tiling.c == 0 || tiling.c % tiling.g != 0)
    Fail(rule::kArgument, "{} channels do not divide into {} groups", tiling.c, tiling.g);
  if (tiling.hw % LanesInBlock(src) != 0)
    Fail(rule::kUnsupported, "the layout of channels that are not whole blocks is not documented");
  const int64_t planes = int64_t{tiling.n} * tiling.c;
  NormCall call("GroupNorm", src, scratch, {planes, tiling.hw, tiling.hw, reuses_source}, Overlap::kExact);
  const Matrix x = call.ReadRows(src).Reshaped(int64_t{tiling.n} * tiling.g, int64_t{tiling.c} / tiling.g * tiling.hw);
  const Moments moments(x);
  const auto of_planes = [&](const Local& weight) { return call.Read(weight, tiling.c).Tiled(planes).Transposed(); };
  const Matrix y = moments.Standardised(x, weights.epsilon).Reshaped(planes, tiling.hw) * of_planes(weights.gamma) +
                   of_planes(weights.beta);
  call.ReuseIfAllowed(src);
  call.Write(out.y, y);
  call.Write(out.mean, moments.mean);
  call.Write(out.spread, moments.variance);
}

void LayerGradient(const Local& dx, const Local& standardised, const Local& dy, const Local& src, const Local& variance,
                   const Local& mean, const NormWeights& weights, const Local& scratch, const NormRows& shape) {
  NormCall call("LayerNormGrad", src, scratch, shape, Overlap::kExact);
  const Moments moments(call.ReadColumn(mean), call.ReadColumn(variance));
  const Matrix z = moments.Standardised(call.ReadRows(src), weights.epsilon);
  const Matrix g = call.Weighted(call.ReadRows(dy), weights);
  call.ReuseIfAllowed(src);
  // RowMeans(z) is zero unless the given mean is not the rows' own.
  call.WriteRows(dx,
                 (g - RowMeans(g) - (z - RowMeans(z)) * RowMeans(g * z)) * moments.InverseDeviation(weights.epsilon));
  call.WriteRows(standardised, z);
}

void WeightGradients(const Local& dgamma, const Local& dbeta, const Local& standardised, const Local& dy,
                     const Local& scratch, const NormRows& shape) {
  NormCall call("LayerNormGradBeta", dy, scratch, shape, Overlap::kExact);
  const Matrix g = call.ReadRows(dy);
  const Matrix z = call.ReadRows(standardised);
  call.ReuseIfAllowed(dy);
  call.WriteRows(dgamma, RowSums((g * z).Transposed()).Transposed());
  call.WriteRows(dbeta, RowSums(g.Transposed()).Transposed());
}

void WelfordStep(const WelfordState& out, const WelfordState& in, const Local& src, const Local& scratch,
                 const AscendC::WelfordUpdateParam& step, bool copies_rest, bool reuses_source) {
  NormCall call("WelfordUpdate", src, scratch, {1, step.abLength, step.abComputeLength, reuses_source},
                Overlap::kExact);
  RequireLane(in.mean, {Lane::kFloat});
  RequireRange("rnLength", step.rnLength, 1, 1);
  const int64_t length = copies_rest ? step.abLength : step.abComputeLength;
  const Matrix x = call.ReadRows(src);
  Matrix mean = call.Read(in.mean, length);
  Matrix squares = call.Read(in.squares, length);
  // The vendor's sample expects the bits that rounding each step gives.
  const auto rounded = [](const Matrix& values) { return Rounded(values, Lane::kFloat); };
  const Matrix distance = rounded(x - mean.Resized(x.size()));
  const Matrix new_mean = rounded(mean.Resized(x.size()) + rounded(distance * step.nRec));
  const Matrix new_squares = squares.Resized(x.size()) + rounded(distance * rounded(x - new_mean));
  for (int64_t i = 0; i < x.size(); ++i) {
    mean[i] = new_mean[i];
    squares[i] = new_squares[i];
  }
  call.ReuseIfAllowed(src);
  call.Write(out.mean, mean);
  call.Write(out.squares, squares);
}

void WelfordMerge(const WelfordState& out, const WelfordState& in, const Local& counts, const Local& scratch,
                  const AscendC::WelfordFinalizePara& parts) {
  NormCall call("WelfordFinalize", in.mean, scratch, {1, parts.abLength, parts.abLength}, Overlap::kLaneWise);
  const Matrix means = call.ReadRows(in.mean);
  Matrix weights = parts.rnLength;
  if (IsGiven(counts)) {
    weights = call.ReadRows(counts);
  } else if (parts.headCountLength + parts.tailCountLength != parts.abLength) {
    Irregular(rule::kArgument, "headCountLength and tailCountLength do not add up to abLength");
  } else if (parts.tailCountLength > 0) {
    RequireRange("tailCount", parts.tailCount, 1, UINT32_MAX);
    weights = {1, parts.abLength, [&](int64_t, int64_t j) {
                 return Number{static_cast<double>(j < parts.headCountLength ? parts.headCount : parts.tailCount)};
               }};
  }
  const Matrix mean = weights.size() == 1 ? RowSums(means) * parts.abRec : RowSums(means * weights) * parts.rRec;
  const Matrix squares = RowSums(call.ReadRows(in.squares) + weights * (means - mean) * (means - mean));
  call.Write(out.mean, mean);
  call.Write(out.squares, squares * parts.rRec);
}

}  // namespace opconform::ops::model
