// Reductions, scans, norms and gates: the checks that their pages ask for, and PyTorch's terms for their values.
#include "ops/torch/arguments.h"

namespace opconform::ops {
namespace {

void Sum(Planner& p, In self, const Shape& dims, bool keep, aclDataType dtype, Out out) {
  const Operand x = p.In("self", self, kNumbers | kBool);
  p.Out("out", out, Listed(dtype, kNumbers | kBool), Reduced(x, dims, keep));
  p.terms = {Apply{"sum.dim_IntList", {x.term, dims, keep, dtype}}};
}

void Mean(Planner& p, In self, const Shape& dims, bool keep, aclDataType dtype, Out out) {
  const Operand x = p.In("self", self, kNumbers);
  p.Out("out", out, kNumbers, Reduced(x, dims, keep), Listed(dtype, kNumbers));
  p.terms = {Apply{"mean.dim", {x.As(dtype), dims, keep, dtype}}};
}

void Prod(Planner& p, In self, std::optional<int64_t> dim, bool keep, aclDataType dtype, Out out) {
  const Operand x = p.In("self", self, kNumbers | kBool);
  p.Out("out", out, Listed(dtype, kNumbers | kBool), dim ? Reduced(x, {*dim}, keep) : Single(out));
  p.terms = {dim ? Apply{"prod.dim_int", {x.As(dtype), *dim, keep, dtype}} : Apply{"prod", {x.As(dtype), dtype}}};
}

void Cumsum(Planner& p, In self, int64_t dim, aclDataType dtype, Out out) {
  const Operand x = p.In("self", self, kNumbers);
  p.Out("out", out, Listed(dtype, kNumbers), x.shape);
  p.terms = {Apply{"cumsum", {x.As(dtype), Axis(dim, x.rank()), dtype}}};
}

void Cumprod(Planner& p, In self, const Term& dim, aclDataType dtype, Out out) {
  const Operand x = p.In("input", self, kReals | kWideUnsigned);
  Require(std::holds_alternative<int64_t>(dim), "dim must be an integer");
  p.Out("out", out, Listed(dtype, kReals | kWideUnsigned), x.shape);
  p.terms = {Apply{"cumprod", {x.term, Axis(std::get<int64_t>(dim), x.rank()), dtype}}};
}

void Extreme(Planner& p, Name name, In self, const Shape& dims, bool keep, Out out) {
  const Operand x = p.In("self", self, kReals | kBool);
  p.Out("out", out, x.dtype, Reduced(x, dims, keep));
  p.terms = {Apply{name, {x.term, dims, keep}}};
}

void ExtremeOfAll(Planner& p, Name name, In self, Out out) {
  const Operand x = p.In("self", self, kReals | kBool);
  p.Out("out", out, x.dtype, Single(out));
  p.terms = {Apply{name, {x.term}}};
}

void Position(Planner& p, Name name, In self, int64_t dim, bool keep, Out out) {
  const Operand x = p.In("self", self, kReals);
  p.Out("out", out, kIndices, Reduced(x, {dim}, keep), ACL_INT64);
  p.terms = {Apply{name, {x.term, dim, keep}}};
}

void ExtremeAndPosition(Planner& p, Name name, In self, int64_t dim, bool keep, Out out, Out indices) {
  const Operand x = p.In("self", self, kFloats | kIndices | kBool);
  p.Out("out", out, x.dtype, Reduced(x, {dim}, keep));
  p.Out("indices", indices, name == "min.dim" ? kInt32 : kIndices, Reduced(x, {dim}, keep), ACL_INT64);
  p.terms = {Apply{name, {x.term, dim, keep}}};
}

void Logical(Planner& p, Name name, In self, const Shape& dims, bool keep, Out out) {
  const Operand x = p.In("self", self, kReals | kBool);
  p.Out("out", out, name == "all.dims" ? kBool | kUint8 : kBool, Reduced(x, dims, keep), ACL_BOOL);
  p.terms = {Apply{name, {x.term, dims.empty() ? Term(std::nullopt) : dims, keep}}};
}

void Spread(Planner& p, Name name, In self, Array dim, int64_t correction, bool keep, std::initializer_list<Out> outs) {
  const Operand x = p.In("self", self, kFloats);
  const Shape dims = dim != nullptr ? Values(dim) : Shape{};
  for (Out out : outs) p.Out("an output", out, x.dtype, Reduced(x, dims, keep));
  p.terms = {Apply{name, {x.term, dims, correction, keep}}};
}

void LogSumExp(Planner& p, In self, const Shape& dims, bool keep, Out out) {
  const Operand x = p.In("self", self, kFloats | kIntegers | kBool);
  p.Out("out", out, kFloats, Reduced(x, dims, keep), x.dtype);
  p.terms = {Apply{"logsumexp", {x.term, dims, keep}}};
}

void Softmax(Planner& p, Name name, In self, int64_t dim, Out out) {
  const Operand x = p.In("self", self, kFloats | kDouble);
  p.Out("out", out, kFloats | kDouble, x.shape, x.dtype);
  p.terms = {Apply{name, {x.term, Axis(dim, x.rank()), false}}};
}

void SoftmaxBackward(Planner& p, Name name, In gradient, In output, int64_t dim, Out out) {
  const Operand g = p.In("gradOutput", gradient, kFloats);
  const Operand y = p.In("output", output, Bit(g.dtype));
  Require(y.shape == g.shape, "the inputs must have one shape");
  p.Out("out", out, g.dtype, g.shape);
  p.terms = {Apply{name, {g.term, y.term, Axis(dim, g.rank()), g.dtype}}};
}

// The shape of a norm's statistics, if `row` is that of the last axes.
Shape Statistics(const Operand& x, const Shape& row) {
  Require(!row.empty() && row.size() <= x.shape.size() && std::equal(row.rbegin(), row.rend(), x.shape.rbegin()),
          "the normalized shape must be that of the input's last axes");
  Shape shape = x.shape;
  std::fill_n(shape.rbegin(), row.size(), 1);
  return shape;
}

void Normalize(Planner& p, const Operand& x, const Operand& gamma, double epsilon, Out y, Out rstd) {
  p.Out("yOut", y, x.dtype, x.shape);
  p.Out("rstdOut", rstd, ACL_FLOAT, Statistics(x, gamma.shape));
  p.terms = {Apply{"_fused_rms_norm", {x.term, aten::Amounts{gamma.shape, 2}, gamma.term, epsilon}}};
}

// Its page gives shapes that do not fit a status of their own.
void RmsNorm(Planner& p, In self, In weight, double epsilon, Out y, Out rstd) {
  constexpr int kTilingError = 561002;
  const Operand x = p.In("x", self, kFloats);
  const Operand gamma = p.In("gamma", weight, Bit(x.dtype) | kFloat);
  Checked("yOut", y, Bit(x.dtype));
  Checked("rstdOut", rstd, kFloat);
  try {
    Normalize(p, x, gamma, epsilon, y, rstd);
  } catch (const Error& error) {
    throw Error(kTilingError, "{}", error.what());
  }
}

void AddRmsNorm(Planner& p, In x1, In x2, In gamma, double epsilon, Out y, Out rstd, Out sum) {
  Operand x = p.In("x1", x1, kFloats);
  const Operand other = p.In("x2", x2, Bit(x.dtype));
  Require(other.shape == x.shape, "x1 and x2 must have one shape");
  Require(epsilon >= 0, "epsilon must not be negative");
  x.term = Apply{"add.Tensor", {x.term, other.term}};
  Normalize(p, x, p.In("gamma", gamma, Bit(x.dtype)), epsilon, y, rstd);
  p.Out("xOut", sum, x.dtype, x.shape);
  p.terms.push_back(x.term);
}

void LayerNorm(Planner& p, In input, const Shape& row, In weight, In bias, double epsilon, Out out, Out mean,
               Out rstd) {
  const Operand x = p.In("input", input, kFloats);
  const Shape statistics = Statistics(x, row);
  Apply norm{"native_layer_norm", {x.term, aten::Amounts{row, 2}}};
  for (In handle : {weight, bias}) {
    const Operand operand = p.Optional("the weight or bias", handle, Bit(x.dtype) | kFloat);
    Require(handle == nullptr || operand.shape == row, "the weight and bias must have the normalized shape");
    norm.arguments.push_back(operand.term);
  }
  norm.arguments.emplace_back(epsilon);
  p.Out("out", out, x.dtype, x.shape);
  for (Out handle : {mean, rstd}) {
    if (handle == nullptr) p.outputs.emplace_back();
    if (handle != nullptr) p.Out("an optional output", handle, x.dtype, statistics);
  }
  p.terms = {norm};
}

Operand Halve(Planner& p, In self, int64_t dim, Out out, DTypes dtypes) {
  Operand x = p.In("self", self, dtypes);
  Require(x.rank() > 0 && x.shape[Axis(dim, x.rank())] % 2 == 0, "the axis must have an even length");
  x.shape[Axis(dim, x.rank())] /= 2;
  p.Out("out", out, dtypes, x.shape, x.dtype);
  return x;
}

// PyTorch has no SwiGlu, so this composes it in FLOAT.
void SwiGlu(Planner& p, In self, int64_t dim, Out out) {
  const Operand x = Halve(p, self, dim, out, kFloats);
  const auto half = [&](size_t number) { return Apply{"chunk", {x.As(ACL_FLOAT), int64_t{2}, dim}, number}; };
  p.terms = {Apply{"mul.Tensor", {Apply{"silu", {half(0)}}, half(1)}}};
}

}  // namespace

// clang-format off
OPERATOR(ReduceSum, (In x, Array dims, bool keep, aclDataType dtype, Out out), Sum(p, x, Values(dims), keep, dtype, out))
OPERATOR(Mean, (In x, Array dims, bool keep, aclDataType dtype, Out out), Mean(p, x, Values(dims), keep, dtype, out))
OPERATOR(Prod, (In x, aclDataType dtype, Out out), Prod(p, x, std::nullopt, false, dtype, out))
OPERATOR(ProdDim, (In x, int64_t dim, bool keep, aclDataType dtype, Out out), Prod(p, x, dim, keep, dtype, out))
OPERATOR(Cumsum, (In x, int64_t dim, aclDataType dtype, Out out), Cumsum(p, x, dim, dtype, out))
OPERATOR(Cumprod, (In x, Scalar dim, aclDataType dtype, Out out), Cumprod(p, x, Value(dim), dtype, out))
OPERATOR(Amax, (In x, Array dims, bool keep, Out out), Extreme(p, "amax", x, Values(dims), keep, out))
OPERATOR(Amin, (In x, Array dims, bool keep, Out out), Extreme(p, "amin", x, Values(dims), keep, out))
OPERATOR(Max, (In x, Out out), ExtremeOfAll(p, "max", x, out))
OPERATOR(Min, (In x, Out out), ExtremeOfAll(p, "min", x, out))
OPERATOR(ArgMax, (In x, int64_t dim, bool keep, Out out), Position(p, "argmax", x, dim, keep, out))
OPERATOR(ArgMin, (In x, int64_t dim, bool keep, Out out), Position(p, "argmin", x, dim, keep, out))
OPERATOR(MaxDim, (In x, int64_t dim, bool keep, Out out, Out at), ExtremeAndPosition(p, "max.dim", x, dim, keep, out, at))
OPERATOR(MinDim, (In x, int64_t dim, bool keep, Out out, Out at), ExtremeAndPosition(p, "min.dim", x, dim, keep, out, at))
OPERATOR(All, (In x, Array dims, bool keep, Out out), Logical(p, "all.dims", x, Values(dims), keep, out))
OPERATOR(Any, (In x, Array dims, bool keep, Out out), Logical(p, "any.dims", x, Values(dims), keep, out))
OPERATOR(Var, (In x, Array dims, bool unbiased, bool keep, Out out),
         Spread(p, "var.correction", x, dims, unbiased ? 1 : 0, keep, {out}))
OPERATOR(Std, (In x, Array dims, int64_t correction, bool keep, Out out),
         Spread(p, "std.correction", x, dims, correction, keep, {out}))
OPERATOR(VarMean, (In x, Array dims, int64_t correction, bool keep, Out var, Out mean),
         Spread(p, "var_mean.correction", x, dims, correction, keep, {var, mean}))
OPERATOR(LogSumExp, (In x, Array dims, bool keep, Out out), LogSumExp(p, x, Values(dims), keep, out))
OPERATOR(Softmax, (In x, int64_t dim, Out out), Softmax(p, "_softmax", x, dim, out))
OPERATOR(LogSoftmax, (In x, int64_t dim, Out out), Softmax(p, "_log_softmax", x, dim, out))
OPERATOR(SoftmaxBackward, (In g, In y, int64_t dim, Out out), SoftmaxBackward(p, "_softmax_backward_data", g, y, dim, out))
OPERATOR(LogSoftmaxBackward, (In g, In y, int64_t dim, Out out),
         SoftmaxBackward(p, "_log_softmax_backward_data", g, y, dim, out))
OPERATOR(RmsNorm, (In x, In gamma, double epsilon, Out y, Out rstd), RmsNorm(p, x, gamma, epsilon, y, rstd))
OPERATOR(AddRmsNorm, (In x1, In x2, In gamma, double epsilon, Out y, Out rstd, Out x),
         AddRmsNorm(p, x1, x2, gamma, epsilon, y, rstd, x))
OPERATOR(LayerNorm, (In x, Array row, In weight, In bias, double epsilon, Out out, Out mean, Out rstd),
         LayerNorm(p, x, Values(row), weight, bias, epsilon, out, mean, rstd))
OPERATOR(SwiGlu, (In x, int64_t dim, Out out), SwiGlu(p, x, dim, out))
OPERATOR(Glu, (In x, int64_t dim, Out out), p.terms = {Apply{"glu", {Halve(p, x, dim, out, kFloats | kDouble).term, dim}}})
// clang-format on

}  // namespace opconform::ops
