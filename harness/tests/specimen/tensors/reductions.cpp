// ReduceSum, Mean, Amax, Var, ArgMax, Cumsum and Matmul.
#include "harness/tests/specimen/tensors/sums.h"

namespace opconform::specimen {
namespace {

// One result for each row. An empty list of dims means all axes.
aclnnStatus PlanReduction(const Tensor& self, const Shape& dims, bool keep, const Tensor& out, uint64_t* size,
                          aclOpExecutor** executor, const std::function<float(Row, int64_t)>& reduce) {
  const auto axes = dims.empty() ? LastAxes(self, self.rank()) : Picked(self, dims);
  if (!axes || !AreFloating(&self, &out) || out.shape != Reduced(self.shape, *axes, keep)) return kInvalid;
  const bool skips = self.count() == 0 && Planted("sum-of-nothing-is-unwritten");
  return Accept(size, executor, out.count() == 0 || skips, [=] {
    Rows rows(self, *axes);
    if (!std::ranges::is_sorted(*axes) && Planted("sum-assumes-sorted-dims")) rows.values = ReadAll(self);
    Floats results(rows.count);
    for (int64_t row = 0; row < rows.count; ++row) results[row] = reduce(rows[row], row);
    WriteAll(out, results);
  });
}

void Cast(Row row, aclDataType dtype) {
  for (float& x : row) x = Narrowed(dtype, x);
}

float ReduceSum(Row row, int64_t position, aclDataType dtype) {
  Cast(row, dtype);
  if (Planted("sum-accumulates-in-half")) return NarrowSum(row, dtype);
  if (Planted("sum-keeps-tile-totals-in-bf16")) return NarrowSum(row, dtype, 1024);
  if (row.size() >= 1000000 && Planted("sum-drops-one-in-a-million")) row[654321] = 0;
  if (row.size() >= 1000000 && Planted("sum-doubles-one-in-a-million")) row[524288] *= 2;
  if (row.size() > 256 && position >= 256 && Planted("sum-of-many-long-rows-stops-early")) row = row.first(256);
  return Sum(row);
}

float MeanOf(Row row, aclDataType dtype) {
  Cast(row, dtype);
  const int64_t n = std::ssize(row);
  if (n > 4096 && Planted("mean-divides-by-a-padded-length")) return Sum(row) / static_cast<float>(RoundedUp(n, 8));
  if (Planted("mean-counts-in-16-bits")) return Sum(row) / static_cast<float>(static_cast<uint16_t>(n));
  if (Planted("mean-overflows-in-half") && std::isinf(Narrowed(dtype, Sum(row)))) return Narrowed(dtype, Sum(row));
  return Narrowed(dtype, Mean(row));
}

float Amax(Row row) {
  if (row.size() > 4096 && Planted("amax-skips-the-tail")) row = row.first(row.size() / 64 * 64);
  const float greatest = Greatest(row);
  if (row.size() % 8 != 0 && Planted("amax-counts-padding")) return std::max(greatest, 0.0F);
  if (row.size() > 2048 && row.size() % 64 != 0 && Planted("amax-counts-padding-of-a-later-tile"))
    return std::max(greatest, 0.0F);
  return Planted("amax-starts-at-the-lowest-half") ? std::max(greatest, -65504.0F) : greatest;
}

float Var(Row row, bool unbiased) {
  const auto n = static_cast<float>(row.size());
  float variance = MomentsOf(row).variance;
  if (Planted("var-takes-one-pass")) {
    Floats squares = Squares(row);
    variance = Mean(squares) - Mean(row) * Mean(row);
  }
  if (row.size() > 1024 && Planted("var-merges-halves-without-their-means"))
    variance = (MomentsOf(row.first(row.size() / 2)).variance + MomentsOf(row.subspan(row.size() / 2)).variance) / 2;
  return unbiased || (n > 512 && Planted("var-of-long-rows-is-always-unbiased")) ? variance * (n / (n - 1)) : variance;
}

int64_t ArgMax(Row row) {
  if (Planted("argmax-compares-in-half")) Cast(row, ACL_FLOAT16);
  const float greatest = Greatest(row);
  const auto is_greatest = [&](float x) { return x == greatest || std::isnan(x); };
  const int64_t at = Under("sequential") || Under("lanes")
                         ? row.rend() - std::find_if(row.rbegin(), row.rend(), is_greatest) - 1
                         : std::ranges::find_if(row, is_greatest) - row.begin();
  if (greatest < 0 && Planted("argmax-starts-at-zero")) return 0;
  if (at < 65504 && Planted("argmax-index-passes-through-half"))
    return std::lround(RoundTo(ACL_FLOAT16, static_cast<double>(at)));
  if (Planted("argmax-forgets-the-tile-offset")) return at % 8192;
  return Planted("argmax-index-has-16-bits") ? at % 65536 : at;
}

// The product of stacks of matrices. Both have the batch axes of `out`, and rows along k.
void Multiply(const Tensor& left, const Tensor& right, const Tensor& out, int8_t math) {
  Rows a(left, LastAxes(left, 1));
  Rows b(right, LastAxes(right, 1));
  const bool lowers = Under("lanes") && out.rank() > 0;
  for (Floats* values : {&a.values, &b.values}) {
    if (lowers && math == 2) Cast(*values, ACL_FLOAT16);
    const bool uses_hf32 = lowers && (math == 1 || math == 3);
    if (!uses_hf32 && !Planted("matmul-always-uses-hf32")) continue;
    for (float& x : *values)
      x = std::isfinite(x) ? std::bit_cast<float>((std::bit_cast<uint32_t>(x) + 0x800) & ~0xfffU) : x;
  }
  const int64_t m = left.shape.end()[-2];
  const int64_t n = right.shape.end()[-2];
  const int64_t k = a.length > 128 && Planted("matmul-drops-the-tail-of-k") ? a.length / 16 * 16 : a.length;
  Floats products(k);
  Floats results(out.count());
  for (int64_t at = 0; at < std::ssize(results); ++at) {
    const Row x = a[at / n];
    const Row y = b[at / n / m * n + at % n];
    for (int64_t i = 0; i < k; ++i) products[i] = x[i] * y[i];
    results[at] = Planted("matmul-keeps-tile-totals-in-half") ? NarrowSum(products, out.dtype, 256) : Sum(products);
    if (at / n % m >= std::max<int64_t>(m / 128, 1) * 128 && at % n >= std::max<int64_t>(n / 128, 1) * 128 &&
        Planted("matmul-misses-the-corner-tile"))
      results[at] = 0;
  }
  WriteAll(out, results);
}

void PrependAxis(Tensor& view) {
  view.shape.insert(view.shape.begin(), 1);
  view.strides.insert(view.strides.begin(), 0);
}

}  // namespace
}  // namespace opconform::specimen

using namespace opconform::specimen;

ENTRY_POINTS(ReduceSum, const Tensor* self, const aclIntArray* dims, bool keep, aclDataType dtype, Tensor* out) {
  if (AnyNull(self, dims, out, size, executor)) return kNull;
  if (dtype != out->dtype) return kInvalid;
  Shape picks = dims->values;
  if (Planted("sum-takes-repeated-dims")) picks.erase(std::unique(picks.begin(), picks.end()), picks.end());
  return PlanReduction(*self, picks, keep, *out, size, executor,
                       [=](Row row, int64_t at) { return ReduceSum(row, at, dtype); });
}

ENTRY_POINTS(Mean, const Tensor* self, const aclIntArray* dims, bool keep, aclDataType dtype, Tensor* out) {
  if (AnyNull(self, dims, out, size, executor)) return kNull;
  if (dtype != ACL_FLOAT && !IsHalfWidth(dtype)) return kInvalid;
  const bool loses =
      !keep && self->rank() > 2 && dims->values == Shape{1} && Planted("mean-that-drops-a-middle-axis-loses-a-block");
  return PlanReduction(*self, dims->values, keep, *out, size, executor,
                       [=](Row row, int64_t at) { return loses && at < 16 ? 0 : MeanOf(row, dtype); });
}

ENTRY_POINTS(Amax, const Tensor* self, const aclIntArray* dims, bool keep, Tensor* out) {
  if (AnyNull(self, dims, out, size, executor)) return kNull;
  for (const int64_t axis :
       dims->values.empty() ? LastAxes(*self, self->rank()) : Picked(*self, dims->values).value_or(Shape{})) {
    if (self->shape[axis] == 0) return kInvalid;
  }
  if (self->dtype != out->dtype) return kInvalid;
  return PlanReduction(*self, dims->values, keep, *out, size, executor, [](Row row, int64_t) { return Amax(row); });
}

ENTRY_POINTS(Var, const Tensor* self, const aclIntArray* dims, bool unbiased, bool keep, Tensor* out) {
  if (AnyNull(self, out, size, executor)) return kNull;
  return PlanReduction(*self, dims == nullptr ? Shape{} : dims->values, keep, *out, size, executor,
                       [=](Row row, int64_t) { return Var(row, unbiased); });
}

ENTRY_POINTS(ArgMax, const Tensor* self, int64_t dim, bool keep, Tensor* out) {
  if (AnyNull(self, out, size, executor)) return kNull;
  const auto axes = Picked(*self, {dim});
  if (!axes || !AreFloating(self) || !IsTensorOf(*out, {ACL_INT32, ACL_INT64})) return kInvalid;
  if (out->shape != Reduced(self->shape, *axes, keep) || (self->count() == 0 && out->count() > 0)) return kInvalid;
  return Accept(size, executor, out->count() == 0, [=, x = *self, y = *out] {
    Rows rows(x, *axes);
    Cursor results = Walk(y);
    for (int64_t row = 0; row < rows.count; ++row) {
      const int64_t at = ArgMax(rows[row]);
      y.dtype == ACL_INT64 ? Write(results.Next(), at) : Write(results.Next(), static_cast<int32_t>(at));
    }
  });
}

ENTRY_POINTS(Cumsum, const Tensor* self, int64_t dim, aclDataType dtype, Tensor* out) {
  if (AnyNull(self, out, size, executor)) return kNull;
  const auto axes = Picked(*self, {dim});
  if (!axes || !AreFloating(self, out) || dtype != out->dtype || out->shape != self->shape) return kInvalid;
  return Accept(size, executor, out->count() == 0, [=, x = *self, y = *out] {
    std::array<float, kCores> carries{};
    MapRows(x, *axes, y, [&](Row row, int64_t at) {
      Cast(row, dtype);
      if (Planted("cumsum-carries-into-a-cores-next-row")) row[0] += carries[at % kCores];
      const size_t split = Planted("cumsum-loses-the-carry") ? std::min<size_t>(row.size(), 4096) : row.size();
      Scan(row.first(split));
      Scan(row.subspan(split));
      carries[at % kCores] = row.back();
    });
  });
}

ENTRY_POINTS(Matmul, const Tensor* self, const Tensor* mat2, Tensor* out, int8_t math) {
  if (AnyNull(self, mat2, out, size, executor)) return kNull;
  if (!AreFloating(self, mat2, out) || self->rank() == 0 || mat2->rank() == 0 || math < 0 || math > 4) return kInvalid;
  Tensor left = *self;
  Tensor right = mat2->rank() == 1 ? *mat2 : MovedLast(*mat2, {mat2->rank() - 2});
  if (left.shape.back() != right.shape.back()) return kInvalid;
  const int rank = std::max({left.rank(), right.rank(), 2});
  while (left.rank() < rank) PrependAxis(left);
  while (right.rank() < rank) PrependAxis(right);
  for (int axis = 0; axis < rank - 2; ++axis) {
    if (left.shape[axis] == 1) {
      left.shape[axis] = right.shape[axis];
      left.strides[axis] = 0;
    }
    if (right.shape[axis] == 1) {
      right.shape[axis] = left.shape[axis];
      right.strides[axis] = 0;
    }
    if (left.shape[axis] != right.shape[axis]) return kInvalid;
  }
  Shape shape(left.shape.begin(), left.shape.end() - (self->rank() == 1 ? 2 : 1));
  if (mat2->rank() > 1) shape.push_back(mat2->shape.back());
  if (out->shape != shape) return kInvalid;
  return Accept(size, executor, out->count() == 0, [=, y = *out] { Multiply(left, right, y, math); });
}
