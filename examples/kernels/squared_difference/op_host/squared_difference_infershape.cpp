#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
  if (*context->GetInputShape(0) != *context->GetInputShape(1)) return ge::GRAPH_FAILED;
  *context->GetOutputShape(0) = *context->GetInputShape(0);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(SquaredDifference).InferShape(InferShape);

}  // namespace ops
