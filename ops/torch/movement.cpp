// Operators that only move elements: the checks that their pages ask for, and PyTorch's terms for their values.
#include "ops/torch/arguments.h"

namespace opconform::ops {
namespace {

void Gather(Planner& p, In self, int64_t dim, In indices, Out out) {
  const Operand x = p.In("self", self, kEvery & ~kComplex);
  const Operand index = p.In("index", indices, kIndices);
  dim = Axis(dim, x.rank());
  Require(index.rank() == x.rank(), "index must have self's rank");
  for (int64_t axis = 0; axis < x.rank(); ++axis)
    Require(axis == dim || index.shape[axis] <= x.shape[axis], "index must be no larger than self");
  p.Out("out", out, x.dtype, index.shape);
  // PyTorch takes no negative index.
  const int64_t length = x.rank() > 0 ? std::max<int64_t>(x.shape[dim], 1) : 1;
  p.terms = {Apply{"gather", {x.term, dim, Apply{"remainder.Scalar", {index.As(ACL_INT64), length}}}}};
}

void IndexSelect(Planner& p, In self, int64_t dim, In indices, Out out) {
  Operand x = p.In("self", self, kEvery);
  const Operand index = p.In("index", indices, kIndices);
  Require(x.rank() > 0 && index.rank() <= 1, "self must have an axis, and index at most one");
  x.shape[Axis(dim, x.rank())] = index.rank() == 0 ? 1 : index.shape[0];
  p.Out("out", out, x.dtype, x.shape);
  p.terms = {Apply{"index_select", {x.term, dim, index.term}}};
}

void Join(Planner& p, Name name, List list, int64_t dim, Out out, DTypes dtypes) {
  aten::TensorList tensors;
  std::optional<Operand> whole;
  for (In handle : Describe(NotNull(list, "tensors", ACLNN_ERR_PARAM_NULLPTR), "tensors")) {
    Operand member = p.In("a member", handle, dtypes);
    if (name == "stack") member.shape.insert(member.shape.begin() + Axis(dim, member.rank() + 1), 1);
    Require(member.rank() > 0 && (!whole || member.rank() == whole->rank()), "the members must have one rank above 0");
    if (whole) {
      const int64_t axis = Axis(dim, member.rank());
      int64_t& length = whole->shape[axis];
      Require(!__builtin_add_overflow(length, member.shape[axis], &length), "the joined length overflows");
      member.shape[axis] = length;
      Require(member.shape == whole->shape, "the members must have the same other axes");
      member.dtype = Promote(member.dtype, whole->dtype);
    }
    tensors.members.push_back(member.term);
    whole = member;
  }
  if (!whole) Refuse("the list is empty");
  p.Out("out", out, dtypes, whole->shape, whole->dtype);
  p.terms = {Apply{name, {tensors, Axis(dim, whole->rank())}}};
}

void Permute(Planner& p, In self, const Shape& dims, Out out) {
  const Operand x = p.In("self", self, kEvery);
  Require(std::ssize(dims) == x.rank(), "dims must name every axis");
  Shape shape = Axes(dims, x.rank());
  for (int64_t& axis : shape) axis = x.shape[axis];
  p.Out("out", out, x.dtype, shape);
  p.terms = {Apply{"permute_copy", {x.term, dims}}};
}

void KeepShape(Planner& p, Name name, In self, const Term& attribute, Out out, DTypes dtypes) {
  const Operand x = p.In("self", self, dtypes);
  p.Out("out", out, x.dtype, x.shape);
  p.terms = {Apply{name, {x.term, attribute}}};
}

constexpr DTypes kTriangles = kReals | kBool | kWideUnsigned | kComplex32 | kComplex64;

// The amounts come in pairs, the last axis first.
void Padded(Planner& p, const Operand& x, const Shape& amounts, Out out) {
  Require(amounts.size() % 2 == 0 && std::ssize(amounts) <= 2 * x.rank(), "the padding must be a pair for each axis");
  Shape shape = x.shape;
  for (size_t i = 0; i < amounts.size(); ++i) {
    int64_t& length = shape[shape.size() - 1 - i / 2];
    Require(!__builtin_add_overflow(length, amounts[i], &length), "the padding overflows");
  }
  p.Out("out", out, x.dtype, shape);
}

void Pad(Planner& p, Name name, int64_t axes, In self, const Shape& amounts, Out out, DTypes dtypes = kEvery) {
  const Operand x = p.In("self", self, dtypes);
  Require(std::ssize(amounts) == 2 * axes && (x.rank() == axes + 1 || x.rank() == axes + 2),
          "the rank or padding is wrong");
  for (int64_t i = 0; i < 2 * axes; ++i)
    Require(amounts[i] >= 0 && amounts[i] < x.shape[x.rank() - 1 - i / 2], "the padding must be shorter than its axis");
  Require(x.shape[x.rank() - 1 - axes] > 0, "only the batch may be empty");
  Padded(p, x, amounts, out);
  p.terms = {Apply{name, {x.term, aten::Amounts{amounts, 1}}}};
}

void ConstantPad(Planner& p, In self, const Shape& amounts, const Term& value, Out out) {
  const Operand x = p.In("self", self, kEvery);
  Padded(p, x, amounts, out);
  for (int64_t i = 0; i < std::ssize(amounts); ++i)
    Require(amounts[i] > -x.shape[x.rank() - 1 - i / 2] || amounts[i] >= 0,
            "the padding must not cut off a whole axis");
  p.terms = {Apply{"constant_pad_nd", {x.term, aten::Amounts{amounts, 1}, value}}};
}

constexpr DTypes kCircular = kFloats | kInt8 | kInt32;

}  // namespace

// clang-format off
OPERATOR(Gather, (In x, int64_t dim, In index, Out out), Gather(p, x, dim, index, out))
OPERATOR(IndexSelect, (In x, int64_t dim, In index, Out out), IndexSelect(p, x, dim, index, out))
OPERATOR(Cat, (List xs, int64_t dim, Out out), Join(p, "cat", xs, dim, out, kEvery & ~Bit(ACL_COMPLEX128)))
OPERATOR(Stack, (List xs, int64_t dim, Out out), Join(p, "stack", xs, dim, out, kEvery))
OPERATOR(Permute, (In x, Array dims, Out out), Permute(p, x, Values(dims), out))
OPERATOR(Flip, (In x, Array dims, Out out), KeepShape(p, "flip", x, Values(dims), out, kNumbers | kBool))
OPERATOR(Tril, (In x, int64_t diagonal, Out out), KeepShape(p, "tril", x, diagonal, out, kTriangles))
OPERATOR(Triu, (In x, int64_t diagonal, Out out), KeepShape(p, "triu", x, diagonal, out, kTriangles))
OPERATOR(InplaceTril, (In x, int64_t diagonal), KeepShape(p, "tril", x, diagonal, x, kTriangles))
OPERATOR(InplaceTriu, (In x, int64_t diagonal), KeepShape(p, "triu", x, diagonal, x, kTriangles))
OPERATOR(ReflectionPad2d, (In x, Array by, Out out), Pad(p, "reflection_pad2d", 2, x, Values(by), out))
OPERATOR(ReflectionPad3d, (In x, Array by, Out out), Pad(p, "reflection_pad3d", 3, x, Values(by), out))
OPERATOR(ReplicationPad1d, (In x, Array by, Out out), Pad(p, "replication_pad1d", 1, x, Values(by), out))
OPERATOR(ReplicationPad2d, (In x, Array by, Out out), Pad(p, "replication_pad2d", 2, x, Values(by), out))
OPERATOR(ReplicationPad3d, (In x, Array by, Out out), Pad(p, "replication_pad3d", 3, x, Values(by), out))
OPERATOR(CircularPad2d, (In x, Array by, Out out), Pad(p, "_pad_circular", 2, x, Values(by), out, kCircular))
OPERATOR(CircularPad3d, (In x, Array by, Out out), Pad(p, "_pad_circular", 3, x, Values(by), out, kCircular))
OPERATOR(ConstantPadNd, (In x, Array by, Scalar value, Out out), ConstantPad(p, x, Values(by), Value(value), out))
// clang-format on

}  // namespace opconform::ops
