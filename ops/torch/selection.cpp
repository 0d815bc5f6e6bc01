// Element-wise operators with a mask, an optional tensor, a second output or a tensor that is only filled.
#include <numeric>

#include "ops/torch/arguments.h"

namespace opconform::ops {
namespace {

constexpr DTypes kMaskable = kFloats | kBool | kInt8 | kIndices;
constexpr DTypes kFillable = kFloats | kBool | kIntegers | kWideUnsigned;

Operand Overwritten(Planner& p, Out self, DTypes allowed) {
  const Operand x = p.In("selfRef", self, allowed);
  p.Out("selfRef", self, x.dtype, x.shape);
  return x;
}

void Fill(Planner& p, Out self, DTypes allowed, const Term& value) {
  p.terms = {Apply{"fill.Scalar", {Overwritten(p, self, allowed).term, value}}};
}

// In the dtype of `self`.
Term OneValue(Planner& p, In value, In self, DTypes allowed) {
  const Operand x = p.In("value", value, allowed);
  Require(x.shape.empty() || x.shape == Shape{1}, "value must have shape [] or [1]");
  return Apply{"type_as", {Apply{"squeeze", {x.term}}, p.In("selfRef", self, allowed).term}};
}

// `operand` is broadcast to selfRef, and `rest` follows it.
void Update(Planner& p, Name name, Out self, DTypes allowed, const Operand& operand, std::vector<Term> rest = {}) {
  const Operand x = Overwritten(p, self, allowed);
  Require(Broadcast(x.shape, operand.shape) == x.shape, "an input must broadcast to selfRef");
  // The functional form of copy would clone all the storage under a view, which may span gigabytes.
  rest.insert(rest.begin(), {Apply{"contiguous", {x.term}}, operand.term});
  p.terms = {Apply{name, rest}};
}

void Cast(Planner& p, In self, aclDataType dtype, Out out) {
  const Operand x = p.In("self", self, kEvery);
  p.Out("out", out, Listed(dtype, kEvery), x.shape);
  p.terms = {Apply{"to.dtype", {x.term, dtype}}};
}

void Clamp(Planner& p, In self, In low, In high, Out out) {
  NotNull(low != nullptr ? low : high, "each bound", ACLNN_ERR_PARAM_NULLPTR);
  Operand all = p.In("self", self, kReals);
  std::vector<Term> arguments = {all.term};
  for (const In handle : {low, high}) {
    const Operand bound = p.Optional("a bound", handle, kReals | kBool);
    arguments.push_back(bound.term);
    if (handle != nullptr) all = {all.term, Promote(all.dtype, bound.dtype), Broadcast(all.shape, bound.shape)};
  }
  p.Out("out", out, kReals, all.shape, all.dtype);
  p.terms = {Apply{"clamp.Tensor", arguments}};
}

void Where(Planner& p, In condition, In self, In other, Out out) {
  const Operand c = p.In("condition", condition, kBool | kUint8);
  const Operand x = p.In("self", self, kEvery);
  const Operand y = p.In("other", other, kEvery);
  const aclDataType dtype = Promote(x.dtype, y.dtype);
  p.Out("out", out, kEvery, Broadcast(c.shape, Broadcast(x.shape, y.shape)), dtype);
  p.terms = {Apply{"where.self", {Apply{"to.dtype", {c.term, ACL_BOOL}}, x.As(dtype), y.As(dtype)}}};
}

void MaskedScale(Planner& p, In self, In mask, double scale, Out out) {
  const Operand x = p.In("self", self, kFloats);
  const Operand m = p.In("mask", mask, kFloat | kFloat16 | kInt8 | kUint8);
  Require(m.shape == x.shape, "mask must have the shape of self");
  p.Out("y", out, x.dtype, x.shape);
  p.terms = {Apply{"mul.Scalar", {Apply{"mul.Tensor", {x.As(ACL_FLOAT), m.term}}, scale}}};
}

void LogSigmoid(Planner& p, In self, Out out, In buffer) {
  const Operand x = p.In("self", self, kFloats);
  p.Optional("buffer", buffer, kEvery);
  p.Out("out", out, x.dtype, x.shape);
  p.terms = {Apply{"log_sigmoid", {x.term}}};
}

// The shape in which the weight broadcasts along the channels.
Shape AlongChannels(const Operand& x, const Operand& weight) {
  Require(weight.shape == Shape{1} || (x.rank() > 1 && weight.shape == Shape{x.shape[1]}),
          "weight must have one element, or one for each channel");
  Shape shape(x.rank(), 1);
  if (x.rank() > 1) shape[1] = -1;
  return shape;
}

void Prelu(Planner& p, In self, In weight, Out out) {
  const Operand x = p.In("self", self, kFloats);
  const Operand w = p.In("weight", weight, kFloats);
  const aclDataType dtype = Promote(x.dtype, w.dtype);
  p.Out("out", out, kFloats, x.shape, dtype);
  p.terms = {Apply{"_prelu_kernel", {x.As(dtype), Apply{"reshape", {w.As(dtype), AlongChannels(x, w)}}}}};
}

// The kernel gives the weight's gradient for each element, which autograd would then sum.
void PreluBackward(Planner& p, In gradient, In self, In weight, Out of_self, Out of_weight) {
  const Operand x = p.In("self", self, kFloats);
  const Operand g = p.In("gradOutput", gradient, Bit(x.dtype));
  const Operand w = p.In("weight", weight, Bit(x.dtype));
  Require(g.shape == x.shape, "gradOutput must have the shape of self");
  p.Out("gradInput", of_self, x.dtype, x.shape);
  p.Out("gradWeight", of_weight, x.dtype, w.shape);
  const Term spread = Apply{"reshape", {w.term, AlongChannels(x, w)}};
  Shape others(x.rank());
  std::iota(others.begin(), others.end(), 0);
  if (w.shape != Shape{1}) std::erase(others, 1);
  const auto result = [&](size_t i) { return Apply{"_prelu_kernel_backward", {g.term, x.term, spread}, i}; };
  p.terms = {result(0), Apply{"sum.dim_IntList", {result(1), others}}};
}

}  // namespace

// clang-format off
OPERATOR(Cast, (In x, aclDataType dtype, Out out), Cast(p, x, dtype, out))
OPERATOR(ClampTensor, (In x, In low, In high, Out out), Clamp(p, x, low, high, out))
OPERATOR(SWhere, (In condition, In x, In y, Out out), Where(p, condition, x, y, out))
OPERATOR(MaskedScale, (In x, In mask, float scale, Out out), MaskedScale(p, x, mask, scale, out))
OPERATOR(InplaceOne, (Out x), Fill(p, x, kReals | kBool | kUint16, int64_t{1}))
OPERATOR(InplaceZero, (Out x), Fill(p, x, kNumbers | kBool | kUint16, int64_t{0}))
OPERATOR(InplaceFillScalar, (Out x, Scalar value), Fill(p, x, kEvery, Value(value)))
OPERATOR(InplaceFillTensor, (Out x, In value),
         p.terms = {Apply{"fill.Tensor", {Overwritten(p, x, kFillable).term, OneValue(p, value, x, kFillable)}}})
OPERATOR(InplaceCopy, (Out x, In source), Update(p, "copy", x, kEvery, p.In("src", source, kEvery)))
OPERATOR(InplaceMaskedFillScalar, (Out x, In mask, Scalar value),
         Update(p, "masked_fill.Scalar", x, kMaskable, p.In("mask", mask, kBool), {Value(value)}))
OPERATOR(InplaceMaskedFillTensor, (Out x, In mask, In value),
         Update(p, "masked_fill.Tensor", x, kMaskable, p.In("mask", mask, kBool), {OneValue(p, value, x, kMaskable)}))
OPERATOR(LogSigmoidForward, (In x, Out out, Out buffer), LogSigmoid(p, x, out, buffer))
OPERATOR(Prelu, (In x, In weight, Out out), Prelu(p, x, weight, out))
OPERATOR(PreluBackward, (In g, In x, In weight, Out dx, Out dw), PreluBackward(p, g, x, weight, dx, dw))
// clang-format on

}  // namespace opconform::ops
