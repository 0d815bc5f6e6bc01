// IMPL_OP_OPTILING and IMPL_OP_INFERSHAPE, by which an operator registers its host functions.
#pragma once

#include "ops/npu/framework/api/contexts.h"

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

namespace gert {

class OpImplRegisterV2 {
 public:
  explicit OpImplRegisterV2(const char* type) : functions_(&opconform::ops::framework::FunctionsOf(type)) {}

  OpImplRegisterV2& InferShape(ge::graphStatus (*function)(InferShapeContext*)) {
    return functions_->infer_shape = function, *this;
  }
  OpImplRegisterV2& InferDataType(ge::graphStatus (* /*function*/)(InferDataTypeContext*)) { return *this; }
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
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs) {
    return InputsDataDependency(inputs);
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
