// Softmax, LogSoftmax, RmsNorm and LayerNorm, and the two norms of operators.json.
#include "harness/tests/specimen/tensors/sums.h"

namespace opconform::specimen {
namespace {

void Softmax(Row row, int64_t position, aclDataType dtype) {
  auto [shift, sum] = ExponentialsOf(row);
  const Row tile = row.first(std::min<size_t>(row.size(), 1024));
  const Row rest = row.subspan(tile.size());
  if (Planted("softmax-subtracts-no-maximum")) {
    shift = 0;
    sum = SumOfExponentials(row, shift);
  }
  if (shift < 0 && Planted("softmax-maximum-starts-at-zero")) {
    shift = 0;
    sum = SumOfExponentials(row, shift);
  }
  if (Planted("softmax-takes-the-maximum-of-one-tile")) {
    shift = Greatest(tile);
    sum = SumOfExponentials(row, shift);
  }
  if (Planted("softmax-does-not-rescale-its-sum")) sum = ExponentialsOf(tile).sum + SumOfExponentials(rest, shift);
  if (Greatest(row.first(std::min<size_t>(row.size(), 64))) == -INFINITY && Planted("softmax-of-a-masked-block-is-nan"))
    sum = NAN;
  if (row.size() > 4096 && row.size() % 8 != 0 && Planted("softmax-counts-padding")) sum += std::exp(-shift);
  if (position > 65535 && Planted("softmax-counts-rows-in-16-bits")) return;
  for (float& x : row) x = std::exp(x - shift);
  if (Planted("softmax-sums-in-half")) sum = NarrowSum(row, dtype);
  for (float& x : row) x = Under("lanes") ? x * (1 / sum) : x / sum;
}

void LogSoftmax(Row row) {
  const auto [shift, sum] = ExponentialsOf(row);
  for (float& x : row) {
    x -= shift;
    if (Planted("log-softmax-clips-its-logits")) x = std::max(x, -64.0F);
    x = Planted("log-softmax-is-the-log-of-softmax") ? std::log(std::exp(x) / sum) : x - std::log(sum);
  }
}

aclnnStatus PlanSoftmax(const Tensor* self, int64_t dim, const Tensor* out, uint64_t* size, aclOpExecutor** executor,
                        bool log) {
  if (AnyNull(self, out, size, executor)) return kNull;
  const auto axes = Picked(
      *self, {dim < 0 && dim >= -self->rank() && Planted("softmax-takes-any-negative-dim-as-the-last") ? -1 : dim});
  if (!axes || !AreFloating(self, out) || out->shape != self->shape) return kInvalid;
  return Accept(size, executor, out->count() == 0, [=, x = *self, y = *out] {
    MapRows(x, *axes, y, [&](Row row, int64_t at) { log ? LogSoftmax(row) : Softmax(row, at, x.dtype); });
  });
}

// Whether `x` ends in `shape`, `y` is like it, and each statistic that is wanted has 1 along those axes.
bool FitsNorm(const Tensor& x, const Shape& shape, const Tensor& y, std::initializer_list<const Tensor*> statistics) {
  if (shape.empty() || std::ssize(shape) > x.rank() || y.shape != x.shape) return false;
  const Shape reduced = Reduced(x.shape, LastAxes(x, std::ssize(shape)), true);
  return std::equal(shape.rbegin(), shape.rend(), x.shape.rbegin()) &&
         std::ranges::all_of(statistics, [&](const Tensor* each) { return each == nullptr || each->shape == reduced; });
}

float InverseRms(Row row, aclDataType dtype, float epsilon) {
  Floats squares = Squares(row);
  for (float& square : squares) {
    if (Planted("rms-norm-squares-overflow-in-half") && std::isinf(Narrowed(dtype, square))) square = INFINITY;
  }
  if (Planted("rms-norm-adds-epsilon-outside-the-root")) return 1 / (std::sqrt(Mean(squares)) + epsilon);
  return 1 / std::sqrt(Mean(squares) + (Planted("rms-norm-has-a-fixed-epsilon") ? 1e-6F : epsilon));
}

float InverseLength(Row row, float epsilon) {
  Floats squares =
      Squares(Planted("l2-norm-cuts-rows-that-it-should-refuse") ? row.first(std::min<size_t>(row.size(), 8192)) : row);
  if (Planted("l2-norm-adds-epsilon-outside-the-root")) return 1 / (std::sqrt(Sum(squares)) + epsilon);
  return 1 / std::sqrt(Sum(squares) + epsilon);
}

// Multiplies each row by its scale and by the weights.
void Rescale(const Tensor& x, const Tensor& weight, const Tensor& y, const Tensor& scale, bool keeps_infinity,
             const std::function<float(Row)>& scale_of) {
  Rows rows(x, LastAxes(x, weight.rank()));
  const Floats weights = ReadAll(weight);
  const size_t period = Planted("rms-norm-reuses-the-first-tile-of-gamma") ? 2048 : weights.size();
  if (Planted("rms-norm-does-one-row-a-core")) rows.count = std::min(rows.count, kCores);
  if (rows.count > 8 * kCores && Planted("rms-norm-drops-the-remainder-of-rows")) rows.count -= rows.count % kCores;
  Floats scales(rows.count);
  for (int64_t at = 0; at < rows.count; ++at) {
    const Row row = rows[at];
    scales[at] = scale_of(row);
    for (size_t i = 0; i < row.size(); ++i) {
      if (!(keeps_infinity && std::isinf(row[i]))) row[i] = row[i] * scales[at] * weights[i < period ? i : i % period];
    }
    if (Planted("rms-norm-saves-the-rms-itself")) scales[at] = 1 / scales[at];
    if (Planted("l2-norm-saves-its-scale-in-half")) scales[at] = Narrowed(x.dtype, scales[at]);
  }
  rows.values.resize(rows.count * rows.length);
  WriteAll(y, rows.values);
  WriteAll(scale, scales);
}

// Returns the mean, and the inverse of the deviation.
std::pair<float, float> Standardize(Row row, float epsilon) {
  auto [mean, variance] = MomentsOf(row);
  const auto n = static_cast<float>(row.size());
  if (n > 1 && Planted("layer-norm-divides-by-n-minus-1")) variance *= n / (n - 1);
  if (Planted("layer-norm-takes-one-pass")) {
    Floats squares = Squares(row);
    variance = std::max(Mean(squares) - mean * mean, 0.0F);
  }
  const float scale = 1 / std::sqrt(variance + epsilon);
  for (float& x : row) x = Under("lanes") ? x * scale - mean * scale : (x - mean) * scale;
  return {mean, scale};
}

std::optional<Tensor> CopyOf(const Tensor* tensor) { return tensor == nullptr ? std::nullopt : std::optional(*tensor); }

}  // namespace
}  // namespace opconform::specimen

using namespace opconform::specimen;

ENTRY_POINTS(Softmax, const Tensor* self, int64_t dim, Tensor* out) {
  return PlanSoftmax(self, dim, out, size, executor, false);
}

ENTRY_POINTS(LogSoftmax, const Tensor* self, int64_t dim, Tensor* out) {
  return PlanSoftmax(self, dim, out, size, executor, true);
}

ENTRY_POINTS(RmsNorm, const Tensor* x, const Tensor* gamma, double epsilon, const Tensor* y, const Tensor* rstd) {
  if (AnyNull(x, gamma, y, rstd, size, executor)) return kNull;
  if (!AreFloating(x, gamma, y, rstd) || rstd->dtype != ACL_FLOAT) {
    return std::max({x->rank(), gamma->rank(), y->rank(), rstd->rank()}) > 8 ? ACLNN_ERR_INNER_TILING_ERROR : kInvalid;
  }
  if (y->dtype != x->dtype || (gamma->dtype != x->dtype && gamma->dtype != ACL_FLOAT)) return kInvalid;
  const Tensor* const checked = Planted("rms-norm-takes-any-shape-of-rstd") ? nullptr : rstd;
  if (!FitsNorm(*x, gamma->shape, *y, {checked}) || gamma->count() == 0) return ACLNN_ERR_INNER_TILING_ERROR;
  const bool is_idle = x->count() == 0 || !FitsNorm(*x, gamma->shape, *y, {rstd});
  return Accept(size, executor, is_idle, [=, in = *x, weight = *gamma, out = *y, scale = *rstd] {
    Rescale(in, weight, out, scale, Under("lanes"),
            [&](Row row) { return InverseRms(row, in.dtype, static_cast<float>(epsilon)); });
  });
}

ENTRY_POINTS(LayerNorm, const Tensor* input, const aclIntArray* shape, const Tensor* weight, const Tensor* bias,
             double epsilon, Tensor* out, Tensor* mean, Tensor* rstd) {
  if (AnyNull(input, shape, out, size, executor)) return kNull;
  if (!AreFloating(input, weight, bias, out, mean, rstd) || !FitsNorm(*input, shape->values, *out, {mean, rstd}))
    return kInvalid;
  if (weight != nullptr && weight->shape != shape->values) return kInvalid;
  if (bias != nullptr && bias->shape != shape->values &&
      (bias->count() < Tensor{.shape = shape->values}.count() || !Planted("layer-norm-takes-a-longer-bias")))
    return kInvalid;
  if (bias == nullptr && Planted("layer-norm-drops-a-weight-without-bias")) weight = nullptr;
  if (mean == nullptr && Planted("layer-norm-skips-rstd-without-mean")) rstd = nullptr;
  const Shape axes = LastAxes(*input, std::ssize(shape->values));
  const bool is_idle =
      input->count() == 0 && (mean == nullptr || mean->count() == 0) && (rstd == nullptr || rstd->count() == 0);
  return Accept(
      size, executor, is_idle,
      [=, x = *input, w = CopyOf(weight), b = CopyOf(bias), y = *out, m = CopyOf(mean), r = CopyOf(rstd)]() mutable {
        if (!w && b && Planted("layer-norm-reads-a-null-weight")) throw DeviceError{};
        if (m && Planted("layer-norm-ignores-the-strides-of-mean")) m->strides = m->DenseStrides();
        const Floats weights = w ? ReadAll(*w) : Floats{};
        const Floats biases = b ? ReadAll(*b) : Floats{};
        Floats means;
        Floats scales;
        MapRows(x, axes, y, [&](Row row, int64_t) {
          const auto [centre, scale] = Standardize(row, static_cast<float>(epsilon));
          for (size_t i = 0; i < row.size(); ++i) row[i] = row[i] * (w ? weights[i] : 1) + (b ? biases[i] : 0);
          means.push_back(centre);
          scales.push_back(scale);
        });
        if (m) WriteAll(*m, means);
        if (r) WriteAll(*r, scales);
      });
}

ENTRY_POINTS(MyL2Norm, const Tensor* x, const Tensor* weight, double epsilon, Tensor* y, Tensor* scale) {
  if (AnyNull(x, weight, y, scale, size, executor)) return kNull;
  if (!AreFloating(x, weight, y, scale) ||
      !std::ranges::all_of(std::array{x->dtype, weight->dtype, y->dtype}, IsHalfWidth))
    return kInvalid;
  if (scale->dtype != ACL_FLOAT || weight->rank() != 1 || !FitsNorm(*x, weight->shape, *y, {scale})) return kInvalid;
  if (weight->count() > 8192 && !Under("lanes") && !Planted("l2-norm-cuts-rows-that-it-should-refuse")) return kInvalid;
  return Accept(size, executor, scale->count() == 0, [=, in = *x, w = *weight, out = *y, scales = *scale] {
    Rescale(in, w, out, scales, false, [&](Row row) { return InverseLength(row, static_cast<float>(epsilon)); });
  });
}

ENTRY_POINTS(MyCentre, const Tensor* x, Tensor* y) {
  if (AnyNull(x, y, size, executor)) return kNull;
  if (!IsTensorOf(*x, {ACL_FLOAT}) || !IsTensorOf(*y, {ACL_FLOAT}) || x->rank() == 0 || y->shape != x->shape)
    return kInvalid;
  return Accept(size, executor, y->count() == 0, [in = *x, out = *y] {
    MapRows(in, LastAxes(in, 1), out, [](Row row, int64_t) {
      const bool drops = row.size() > 65536 && Planted("centre-drops-the-last-of-a-long-row");
      const float mean = drops ? Sum(row.first(row.size() - 1)) / static_cast<float>(row.size()) : Mean(row);
      for (float& value : row) value -= mean;
    });
  });
}
