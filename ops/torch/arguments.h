// Checks on the arguments that are not tensors, and the macro that makes an operator's two entry points.
#pragma once

#include <algorithm>

#include "aclnn/aclnn_base.h"
#include "ops/torch/planner.h"

namespace opconform::ops {

using aten::Apply;
using aten::Term;
using In = const aclTensor*;
using Out = const aclTensor*;
using Array = const aclIntArray*;
using Scalar = const aclScalar*;
using List = const aclTensorList*;
using Name = std::string_view;

inline Shape Values(Array array) { return Describe(NotNull(array, "an array", ACLNN_ERR_PARAM_NULLPTR), "an array"); }

inline Term Value(Scalar scalar) {
  return std::visit([](auto value) { return Term(value); },
                    ReadNumber(NotNull(scalar, "a scalar", ACLNN_ERR_PARAM_NULLPTR)));
}

// A tensor of rank 0 has one axis to pick.
inline int64_t Axis(int64_t dim, int64_t rank) {
  rank = std::max<int64_t>(rank, 1);
  if (dim < -rank || dim >= rank) Refuse("axis {} is outside a tensor of rank {}", dim, rank);
  return dim < 0 ? dim + rank : dim;
}

inline Shape Axes(Shape dims, int64_t rank) {
  for (int64_t& dim : dims) dim = Axis(dim, rank);
  for (const int64_t dim : dims) Require(std::ranges::count(dims, dim) == 1, "no axis may be repeated");
  return dims;
}

// No axes means all of them.
inline Shape Reduced(const Operand& x, const Shape& dims, bool keep) {
  const Shape axes = Axes(dims, x.rank());
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    const bool reduced = axes.empty() || std::ranges::count(axes, axis) > 0;
    if (!reduced || keep) shape.push_back(reduced ? 1 : x.shape[axis]);
  }
  return shape;
}

// Pages give a single value the shape [1], and frameworks pass [].
inline Shape Single(Out out) { return out != nullptr && Describe(out, "out")->shape.empty() ? Shape{} : Shape{1}; }

inline aclDataType Listed(aclDataType dtype, DTypes allowed) {
  if (SizeOf(dtype) == 0 || (Bit(dtype) & allowed) == 0) Refuse("dtype {} is not listed", NameOf(dtype));
  return dtype;
}

}  // namespace opconform::ops

// The parameters stand in parentheses. The rest is a statement that fills in the Planner `p`.
// clang-format off
#define UNPACK(...) __VA_ARGS__
#define OPERATOR(name, parameters, ...)                                                                             \
  extern "C" {                                                                                                      \
  ACL_FUNC_VISIBILITY aclnnStatus aclnn##name##GetWorkspaceSize(UNPACK parameters, uint64_t* size,                  \
                                                                aclOpExecutor** executor) {                         \
    return PlanTerms(__func__, #name, size, executor, [&](Planner& p) { __VA_ARGS__; });                            \
  }                                                                                                                 \
  PHASE_TWO(aclnn##name, name)                                                                                      \
  }
// clang-format on
