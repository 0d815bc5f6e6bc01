// What host code needs only when its operator is in a graph. An aclnn call runs none of it, so it only has to compile.
#pragma once

#include "ops/npu/framework/api/build_settings.h"
#include "ops/npu/framework/api/contexts.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
#define OPCONFORM_GRAPH_ONLY(Result, Name)         \
  template <typename... Arguments>                 \
  Result Name(Arguments&&... /*unused*/) const {   \
    opconform::ops::framework::Unsupported(#Name); \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace ge {

struct TensorDesc {
  explicit TensorDesc(const Shape& /*shape*/ = Shape(), Format /*format*/ = {}, DataType /*dtype*/ = {}) {}
  OPCONFORM_GRAPH_ONLY(Shape, GetShape)
  OPCONFORM_GRAPH_ONLY(Shape, GetOriginShape)
  OPCONFORM_GRAPH_ONLY(Format, GetFormat)
  OPCONFORM_GRAPH_ONLY(Format, GetOriginFormat)
  OPCONFORM_GRAPH_ONLY(DataType, GetDataType)
  OPCONFORM_GRAPH_ONLY(graphStatus, GetShapeRange)
  OPCONFORM_GRAPH_ONLY(graphStatus, SetShapeRange)
  OPCONFORM_GRAPH_ONLY(void, SetShape)
  OPCONFORM_GRAPH_ONLY(void, SetOriginShape)
  OPCONFORM_GRAPH_ONLY(void, SetFormat)
  OPCONFORM_GRAPH_ONLY(void, SetOriginFormat)
  OPCONFORM_GRAPH_ONLY(void, SetDataType)
};

struct Tensor {
  OPCONFORM_GRAPH_ONLY(TensorDesc, GetTensorDesc)
  OPCONFORM_GRAPH_ONLY(uint8_t*, GetData)
  OPCONFORM_GRAPH_ONLY(size_t, GetSize)
};

struct Operator {
  OPCONFORM_GRAPH_ONLY(TensorDesc, GetInputDesc)
  OPCONFORM_GRAPH_ONLY(TensorDesc, GetInputDescByName)
  OPCONFORM_GRAPH_ONLY(TensorDesc, GetDynamicInputDesc)
  OPCONFORM_GRAPH_ONLY(TensorDesc, GetOutputDesc)
  OPCONFORM_GRAPH_ONLY(TensorDesc, GetOutputDescByName)
  OPCONFORM_GRAPH_ONLY(size_t, GetInputsSize)
  OPCONFORM_GRAPH_ONLY(size_t, GetOutputsSize)
  OPCONFORM_GRAPH_ONLY(graphStatus, TryGetInputDesc)
  OPCONFORM_GRAPH_ONLY(graphStatus, UpdateOutputDesc)
  OPCONFORM_GRAPH_ONLY(graphStatus, GetInputConstData)
  OPCONFORM_GRAPH_ONLY(graphStatus, GetAttr)
  OPCONFORM_GRAPH_ONLY(graphStatus, GetName)
  OPCONFORM_GRAPH_ONLY(graphStatus, GetOpType)
};

}  // namespace ge

namespace gert {

template <typename T>
struct Range {
  explicit Range(T* least = nullptr, T* most = nullptr) : min(least), max(most != nullptr ? most : least) {}
  T* GetMin() const { return min; }
  T* GetMax() const { return max; }
  void SetMin(T* value) { min = value; }
  void SetMax(T* value) { max = value; }

  T* min;
  T* max;
};
using TensorRange = Range<Tensor>;

struct InferShapeRangeContext : NodeContext {
  OPCONFORM_GRAPH_ONLY(Range<Shape>*, GetInputShapeRange)
  OPCONFORM_GRAPH_ONLY(Range<Shape>*, GetRequiredInputShapeRange)
  OPCONFORM_GRAPH_ONLY(Range<Shape>*, GetOptionalInputShapeRange)
  OPCONFORM_GRAPH_ONLY(Range<Shape>*, GetDynamicInputShapeRange)
  OPCONFORM_GRAPH_ONLY(Range<Shape>*, GetOutputShapeRange)
  OPCONFORM_GRAPH_ONLY(TensorRange*, GetInputTensorRange)
  OPCONFORM_GRAPH_ONLY(TensorRange*, GetRequiredInputTensorRange)
  OPCONFORM_GRAPH_ONLY(TensorRange*, GetOptionalInputTensorRange)
  OPCONFORM_GRAPH_ONLY(TensorRange*, GetDynamicInputTensorRange)
};

struct OpCheckContext : InferShapeContext {};

}  // namespace gert

#undef OPCONFORM_GRAPH_ONLY
