// IMPL_OP_OPTILING and IMPL_OP_INFERSHAPE, by which an operator registers its host functions.
#pragma once

#include "ops/npu/framework/api/graph_mode.h"

#pragma GCC visibility push(default)
namespace opconform::ops::framework {

struct HostFunctions {
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  ge::graphStatus (*parse)(gert::TilingParseContext*) = nullptr;
  std::shared_ptr<void> (*new_compile_info)() = nullptr;
  std::vector<int32_t> inputs_by_value;
};

HostFunctions& FunctionsOf(const std::string& type);

}  // namespace opconform::ops::framework
#pragma GCC visibility pop

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations
// A setting that only the graph compiler, or the documentation, uses.
#define OPCONFORM_IGNORED(Class, Name, ...) \
  Class& Name(__VA_ARGS__) { return *this; }
// NOLINTEND(bugprone-macro-parentheses)

namespace gert {

enum TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

class OpImplRegisterV2 {
 public:
  explicit OpImplRegisterV2(const char* type) : functions_(&opconform::ops::framework::FunctionsOf(type)) {}

  OpImplRegisterV2& InferShape(ge::graphStatus (*function)(InferShapeContext*)) {
    return functions_->infer_shape = function, *this;
  }
  OpImplRegisterV2& Tiling(ge::graphStatus (*function)(TilingContext*), size_t /*capacity*/ = 0) {
    return functions_->tiling = function, *this;
  }
  template <typename CompileInfo>
  OpImplRegisterV2& TilingParse(ge::graphStatus (*function)(TilingParseContext*)) {
    functions_->new_compile_info = []() -> std::shared_ptr<void> { return std::make_shared<CompileInfo>(); };
    return functions_->parse = function, *this;
  }
  OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs) {
    return functions_->inputs_by_value.insert(functions_->inputs_by_value.end(), inputs), *this;
  }
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                               std::initializer_list<TilingPlacement> /*where*/ = {}) {
    return InputsDataDependency(inputs);
  }
  OPCONFORM_IGNORED(OpImplRegisterV2, InferDataType, ge::graphStatus (*)(InferDataTypeContext*))
  OPCONFORM_IGNORED(OpImplRegisterV2, InferOutDataTypeSameWithFirstInput, void)
  OPCONFORM_IGNORED(OpImplRegisterV2, InferShapeRange, ge::graphStatus (*)(InferShapeRangeContext*))
  OPCONFORM_IGNORED(OpImplRegisterV2, GenSimplifiedKey, ge::graphStatus (*)(TilingContext*, char*))
  OPCONFORM_IGNORED(OpImplRegisterV2, CheckSupport, ge::graphStatus (*)(const OpCheckContext*, ge::AscendString&))
  OPCONFORM_IGNORED(OpImplRegisterV2, OpSelectFormat, ge::graphStatus (*)(const OpCheckContext*, ge::AscendString&))
  OPCONFORM_IGNORED(OpImplRegisterV2, HostInputs, std::initializer_list<int32_t>)
  OPCONFORM_IGNORED(OpImplRegisterV2, NullableOutputs, std::initializer_list<int32_t>)
  OPCONFORM_IGNORED(OpImplRegisterV2, OutputShapeDependOnCompute, std::initializer_list<int32_t>)
  template <typename Value = int64_t>
  OpImplRegisterV2& PrivateAttr(const char* /*name*/, const Value& /*value*/ = {}) {
    return *this;
  }

 private:
  opconform::ops::framework::HostFunctions* functions_;
};

}  // namespace gert

#define OPCONFORM_PASTE(a, b) OPCONFORM_PASTE_EXPANDED(a, b)
#define OPCONFORM_PASTE_EXPANDED(a, b) a##b
#define IMPL_OP(type) \
  static gert::OpImplRegisterV2 OPCONFORM_PASTE(opconform_registered_, __COUNTER__) = gert::OpImplRegisterV2(#type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
