// The high-level reductions, along one axis of a matrix.
#include "ops/npu/model/api/axis_reductions.h"

#include "ops/npu/model/computation.h"

namespace opconform::ops::model {
namespace {

struct AxisReduction {
  std::string_view name;
  Lane other_lane;  // than float
  double (*combine)(double a, double b);
  bool averages = false;
};

constexpr auto kPlus = [](double a, double b) { return a + b; };

constexpr AxisReduction kAxisReductions[] = {
    {"Sum", Lane::kHalf, kPlus},
    {"Mean", Lane::kHalf, kPlus, true},
    {"ReduceSum", Lane::kFloat, kPlus},
    {"ReduceMean", Lane::kFloat, kPlus, true},
    {"ReduceProd", Lane::kFloat, [](double a, double b) { return a * b; }},
    {"ReduceMax", Lane::kHalf, Greater},
    {"ReduceMin", Lane::kHalf, Lesser},
    {"ReduceAny", Lane::kUint8, Greater},
    {"ReduceAll", Lane::kUint8, Lesser},
};

}  // namespace

void ReduceAxis(const char* name, const Local& dst, const Local& src, const Local& scratch, const AxisShape& shape,
                bool reuses_source) {
  const AxisReduction& reduction = *std::ranges::find(kAxisReductions, std::string_view(name), &AxisReduction::name);
  LibraryCall call(name, src, shape.rows * shape.columns, &scratch, Overlap::kLaneWise);
  RequireLane(src, {Lane::kFloat, reduction.other_lane});
  const int64_t pitch = shape.pitch > 0 ? shape.pitch : RoundUpToBlocks(src, shape.columns);
  RequireWholeBlocks(src, shape.rows, pitch);
  RequireRange("the length of a row", shape.columns, 0, pitch);
  Matrix x = call.Read(src, {shape.rows, shape.columns, pitch});
  if (!shape.along_rows) x = x.Transposed();
  if (reuses_source) call.Consume(src, shape.rows * pitch);
  call.Write(dst, Fold(x, reduction.combine) / (reduction.averages ? static_cast<double>(x.columns()) : 1));
}

void RunningSums(const Local& dst, const Local* last_row, const Local& src, const Local& scratch,
                 const AxisShape& shape) {
  LibraryCall call("CumSum", src, shape.rows * shape.columns, &scratch, Overlap::kExact);
  RequireReal(src);
  RequireWholeBlocks(src, shape.rows, shape.columns);
  if (shape.rows * shape.columns == 0) return Irregular(rule::kArgument, "outter and inner must be positive");
  Matrix sums = call.Read(src, {shape.rows, shape.columns});
  const int64_t step = shape.along_rows ? 1 : shape.columns;
  for (int64_t i = step; i < sums.size(); ++i) {
    if (!shape.along_rows || i % shape.columns != 0)
      sums[i] = Depending({sums[i].value + sums[i - step].value}, sums[i], sums[i - step]);
  }
  call.Write(dst, sums);
  if (last_row != nullptr)
    call.Write(*last_row, {1, shape.columns, [&](int64_t, int64_t j) { return sums(shape.rows - 1, j); }});
}

void SumOfXors(const Local& dst, const Local& a, const Local& b, const Local& scratch, int64_t count,
               bool reuses_source) {
  LibraryCall call("ReduceXorSum", a, count, &scratch, Overlap::kLaneWise);
  RequireLane(a, {Lane::kInt16});
  const Matrix xors = Zip(call.Read(a, count), call.Read(b, count),
                          [](double x, double y) { return static_cast<int>(x) ^ static_cast<int>(y); });
  for (const Local* source : {&a, &b}) call.Consume(*source, reuses_source ? count : 0);
  call.Write(dst, RowSums(xors));
}

}  // namespace opconform::ops::model
