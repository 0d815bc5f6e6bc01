// Matrix products and losses: the checks that their pages ask for, and PyTorch's terms for their values.
#include "ops/torch/arguments.h"

namespace opconform::ops {
namespace {

// A vector gains an axis, which the result then drops.
Shape ProductShape(const Operand& a, const Operand& b) {
  Require(a.rank() > 0 && b.rank() > 0 && a.shape.back() == b.shape[std::max<int64_t>(b.rank() - 2, 0)],
          "the summed axes must have one length");
  const auto batch = [](const Operand& x) {
    return Shape(x.shape.begin(), x.shape.end() - std::min<int64_t>(x.rank(), 2));
  };
  Shape shape = Broadcast(batch(a), batch(b));
  if (a.rank() > 1) shape.push_back(a.shape[a.rank() - 2]);
  if (b.rank() > 1) shape.push_back(b.shape.back());
  return shape;
}

// Every cubeMathType keeps the inputs' precision. A rank of 0 stands for any.
void Matmul(Planner& p, In self, In mat2, int64_t rank, Out out) {
  const Operand a = p.In("self", self, kFloats);
  const Operand b = p.In("mat2", mat2, kFloats);
  Require(rank == 0 || (a.rank() == rank && b.rank() == rank), "an input has the wrong rank");
  const aclDataType dtype = Promote(a.dtype, b.dtype);
  p.Out("out", out, kFloats, ProductShape(a, b), dtype);
  p.terms = {Apply{"matmul", {a.As(dtype), b.As(dtype)}}};
}

void TimesVector(Planner& p, Name name, In self, int64_t rank, In vector, DTypes dtypes, Out out) {
  const Operand a = p.In("self", self, dtypes);
  const Operand b = p.In("the vector", vector, Bit(a.dtype));
  Require(a.rank() == rank && b.rank() == 1, "an input has the wrong rank");
  p.Out("out", out, a.dtype, ProductShape(a, b));
  p.terms = {Apply{name, {a.term, b.term}}};
}

void Addmm(Planner& p, In self, In mat1, In mat2, const Term& beta, const Term& alpha, Out out) {
  const Operand bias = p.In("self", self, kFloats);
  const Operand a = p.In("mat1", mat1, kFloats);
  const Operand b = p.In("mat2", mat2, kFloats);
  Require(a.rank() == 2 && b.rank() == 2, "mat1 and mat2 must be matrices");
  const Shape shape = ProductShape(a, b);
  Require(Broadcast(bias.shape, shape) == shape, "self must broadcast to the product");
  const aclDataType dtype = Promote(bias.dtype, Promote(a.dtype, b.dtype));
  p.Out("out", out, kFloats, shape, dtype);
  p.terms = {Apply{"addmm", {bias.As(dtype), a.As(dtype), b.As(dtype), beta, alpha}}};
}

void Ger(Planner& p, In self, In vec2, Out out) {
  const Operand a = p.In("self", self, kNumbers | kBool);
  const Operand b = p.In("vec2", vec2, kNumbers | kBool);
  Require(a.rank() == 1 && b.rank() == 1, "the inputs must be vectors");
  p.Out("out", out, kNumbers | kBool, {a.shape[0], b.shape[0]}, Promote(a.dtype, b.dtype));
  p.terms = {Apply{"outer", {a.term, b.term}}};
}

void CheckReduction(int64_t reduction) { Require(reduction >= 0 && reduction <= 2, "reduction must be 0, 1 or 2"); }

// `rest` follows the two tensors. `single` is the output's shape under a reduction.
void Loss(Planner& p, Name name, In self, In target, int64_t reduction, const std::vector<Term>& rest, Out out,
          const Shape& single, DTypes dtypes = kFloats) {
  const Operand x = p.In("self", self, dtypes);
  const Operand y = p.In("target", target, dtypes);
  CheckReduction(reduction);
  const aclDataType dtype = Promote(x.dtype, y.dtype);
  const Shape shape = Broadcast(x.shape, y.shape);
  p.Out("out", out, dtypes, reduction == 0 ? shape : single, dtype);
  // As torch.nn.functional does before it calls these kernels.
  const Term both = Apply{"broadcast_tensors", {aten::TensorList{{x.As(dtype), y.As(dtype)}}}};
  Apply loss{name, {both, both, reduction}};
  for (const size_t i : {0U, 1U}) std::get<Apply>(loss.arguments[i]).member = i;
  loss.arguments.insert(loss.arguments.end(), rest.begin(), rest.end());
  p.terms = {loss};
}

// Reduction 3 is the sum over the length of the first axis, which PyTorch takes in Python.
void KlDiv(Planner& p, In self, In target, int64_t reduction, bool log_target, Out out) {
  Loss(p, "kl_div", self, target, reduction == 3 ? 2 : reduction, {log_target}, out, Single(out));
  if (reduction == 3 && p.inputs[0].rank() > 0) p.terms = {Apply{"div.Scalar", {p.terms[0], p.inputs[0].shape()[0]}}};
}

void CrossEntropy(Planner& p, Name name, In self, In target, std::initializer_list<In> weights, int64_t reduction,
                  Out out) {
  const Operand x = p.In("self", self, kFloats);
  const Operand y = p.In("target", target, Bit(x.dtype));
  Require(y.shape == x.shape, "self and target must have one shape");
  CheckReduction(reduction);
  Apply loss{name, {x.term, y.term}};
  for (In handle : weights) {
    const Operand weight = p.Optional("a weight", handle, Bit(x.dtype));
    Require(Broadcast(weight.shape, x.shape) == x.shape, "a weight must broadcast to self");
    loss.arguments.push_back(weight.term);
  }
  loss.arguments.emplace_back(reduction);
  p.Out("out", out, x.dtype, reduction == 0 ? x.shape : Single(out));
  p.terms = {loss};
}

void NllLoss(Planner& p, In self, In target, In weight, int64_t reduction, int64_t ignored, Out out, Out total) {
  const Operand x = p.In("self", self, kFloats);
  const Operand y = p.In("target", target, kIndices | kUint8);
  const Operand w = p.In("weight", weight, Bit(x.dtype));
  Require((x.rank() == 1 || x.rank() == 2) && y.shape == Shape(x.shape.begin(), x.shape.end() - 1) &&
              w.shape == Shape{x.shape.back()},
          "the shapes must be [N, C], [N] and [C]");
  CheckReduction(reduction);
  p.Out("out", out, x.dtype, reduction == 0 && x.rank() == 2 ? y.shape : Single(out));
  p.Out("totalWeightOut", total, x.dtype, Single(total));
  p.terms = {Apply{"nll_loss_forward", {x.term, y.As(ACL_INT64), w.term, reduction, ignored}}};
}

}  // namespace

// clang-format off
OPERATOR(Matmul, (In a, In b, Out out, int8_t), Matmul(p, a, b, 0, out))
OPERATOR(Mm, (In a, In b, Out out, int8_t), Matmul(p, a, b, 2, out))
OPERATOR(BatchMatMul, (In a, In b, Out out, int8_t), Matmul(p, a, b, 3, out))
OPERATOR(Addmm, (In c, In a, In b, Scalar beta, Scalar alpha, Out out, int8_t), Addmm(p, c, a, b, Value(beta), Value(alpha), out))
OPERATOR(Mv, (In a, In b, Out out, int8_t), TimesVector(p, "mv", a, 2, b, kFloats, out))
OPERATOR(Dot, (In a, In b, Out out), TimesVector(p, "dot", a, 1, b, kFloats | kInt8 | kUint8 | kInt32, out))
OPERATOR(Ger, (In a, In b, Out out), Ger(p, a, b, out))
OPERATOR(MseLoss, (In x, In y, int64_t reduction, Out out), Loss(p, "mse_loss", x, y, reduction, {}, out, {}))
OPERATOR(L1Loss, (In x, In y, int64_t reduction, Out out), Loss(p, "l1_loss", x, y, reduction, {}, out, {}, kFloats | kInt64))
OPERATOR(SmoothL1Loss, (In x, In y, int64_t reduction, float beta, Out out),
         Loss(p, "smooth_l1_loss", x, y, reduction, {double{beta}}, out, Single(out)))
OPERATOR(SoftMarginLoss, (In x, In y, int64_t reduction, Out out), Loss(p, "soft_margin_loss", x, y, reduction, {}, out, {}))
OPERATOR(KlDiv, (In x, In y, int64_t reduction, bool log_target, Out out), KlDiv(p, x, y, reduction, log_target, out))
OPERATOR(BinaryCrossEntropy, (In x, In y, In weight, int64_t reduction, Out out),
         CrossEntropy(p, "binary_cross_entropy", x, y, {weight}, reduction, out))
OPERATOR(BinaryCrossEntropyWithLogits, (In x, In y, In weight, In positive, int64_t reduction, Out out),
         CrossEntropy(p, "binary_cross_entropy_with_logits", x, y, {weight, positive}, reduction, out))
OPERATOR(NLLLoss, (In x, In y, In weight, int64_t reduction, int64_t ignored, Out out, Out total),
         NllLoss(p, x, y, weight, reduction, ignored, out, total))
// clang-format on

}  // namespace opconform::ops
