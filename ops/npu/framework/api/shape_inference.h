// The shape inference that the vendor's operator repositories share.
#pragma once

#include <algorithm>

#include "ops/npu/framework/api/host_utilities.h"

namespace Ops::Base {

inline bool BroadcastShape(const gert::Shape* a, const gert::Shape* b, gert::Shape* result) {
  gert::Shape longer = a->GetDimNum() > b->GetDimNum() ? *a : *b;
  const gert::Shape& shorter = a->GetDimNum() > b->GetDimNum() ? *b : *a;
  for (size_t axis = 0; axis < shorter.GetDimNum(); ++axis) {
    int64_t& dim = longer[longer.GetDimNum() - shorter.GetDimNum() + axis];
    if (dim == 1) dim = shorter[axis];
    if (dim != shorter[axis] && shorter[axis] != 1) return false;
  }
  *result = longer;
  return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
  gert::Shape all;
  for (const gert::Shape* shape : shapes) {
    if (!BroadcastShape(&all, shape, &all)) return false;
  }
  *result = all;
  return true;
}

inline ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  for (gert::Tensor& output : context->outputs) output.shape = context->inputs[0].shape;
  return ge::GRAPH_SUCCESS;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
  gert::Shape& result = context->outputs[0].shape = {};
  for (size_t i = 0; i < inputs; ++i) {
    if (!BroadcastShape(&result, &context->inputs[i].shape, &result)) return ge::GRAPH_FAILED;
  }
  return ge::GRAPH_SUCCESS;
}
inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, context->inputs.size());
}

template <typename Axis>
ge::graphStatus ReduceDims(const gert::Shape& shape, const Axis* axes, int32_t count, bool keeps, gert::Shape& result) {
  const auto rank = static_cast<int64_t>(shape.GetDimNum());
  if (std::any_of(axes, axes + count, [&](int64_t axis) { return !CheckAxisBounds(rank, axis); }))
    return ge::GRAPH_FAILED;
  result = {};
  for (int64_t axis = 0; axis < rank; ++axis) {
    const bool reduced = std::any_of(axes, axes + count, [&](int64_t given) { return (given + rank) % rank == axis; });
    if (keeps || !reduced) result.AppendDim(reduced ? 1 : shape[axis]);
  }
  return ge::GRAPH_SUCCESS;
}
template <typename Axis>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* shape, const Axis* axes, int32_t count, gert::Shape* result) {
  return ReduceDims(*shape, axes, count, true, *result);
}
template <typename Axis>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* shape, const Axis* axes, int32_t count,
                                          gert::Shape* result) {
  return ReduceDims(*shape, axes, count, false, *result);
}
template <typename Axis>
ge::graphStatus ReduceDims(const gert::Shape* shape, const gert::Tensor* axes, int32_t count, bool keeps,
                           gert::Shape* result) {
  return ReduceDims(*shape, axes->GetData<Axis>(), count, keeps, *result);
}

// The second input has the axes, and the first attribute says whether they are kept.
inline ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
  gert::Shape axes;
  if (!GetConstIntToShape(context, 1, axes)) return ge::GRAPH_FAILED;
  const bool* keeps = context->GetAttrs()->GetBool(0);
  return ReduceDims(context->inputs[0].shape, &axes[0], static_cast<int32_t>(axes.GetDimNum()),
                    keeps != nullptr && *keeps, context->outputs[0].shape);
}

}  // namespace Ops::Base
