// OpDef, by which an operator declares its tensors, dtypes and attributes.
#pragma once

#include <deque>

#include "ops/npu/framework/api/registry.h"

#pragma GCC visibility push(default)
namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope : uint32_t { ALL, TILING };

enum class FormatCheckOption : uint32_t { DEFAULT, STRICT };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
  ScalarVar(ScalarType /*type*/, double number) : value(number) {}

  double value;
};

// The public fields of these classes are the framework's, and are not in the vendor's.
struct OpParamDef {
  OpParamDef& ParamType(Option value) { return option = value, *this; }
  OpParamDef& DataType(std::vector<ge::DataType> values) { return dtypes = std::move(values), *this; }
  OpParamDef& DataTypeList(std::vector<ge::DataType> values) { return is_list = true, DataType(std::move(values)); }
  OpParamDef& Format(std::vector<ge::Format> values) { return formats = std::move(values), *this; }
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL) {
    if (what == FollowType::ALL || what == FollowType::DTYPE) dtype_of = input;
    if (what == FollowType::ALL || what == FollowType::SHAPE) shape_of = input;
    return *this;
  }
  OpParamDef& ValueDepend(Option /*option*/, DependScope /*scope*/ = {}) { return by_value = true, *this; }
  OpParamDef& Scalar() { return is_scalar = true, *this; }
  OpParamDef& ScalarList() {
    is_scalar_list = true;
    return *this;
  }
  OpParamDef& OutputShapeDependOnCompute() {
    has_computed_shape = true;
    return *this;
  }
  OpParamDef& InitValue(uint64_t /*zero*/) { return starts_at_zero = true, *this; }
  OpParamDef& InitValue(const ScalarVar& value) {
    if (value.value != 0) opconform::ops::framework::Unsupported("InitValue with a number other than zero");
    return InitValue(uint64_t{0});
  }
  OpParamDef& InitValue(const std::vector<ScalarVar>& for_each_dtype) {
    for (const ScalarVar& value : for_each_dtype) InitValue(value);
    return *this;
  }
  OPCONFORM_IGNORED(OpParamDef, FormatList, const std::vector<ge::Format>&)
  OPCONFORM_IGNORED(OpParamDef, UnknownShapeFormat, const std::vector<ge::Format>&)
  OPCONFORM_IGNORED(OpParamDef, DataTypeForBinQuery, const std::vector<ge::DataType>&)
  OPCONFORM_IGNORED(OpParamDef, FormatForBinQuery, const std::vector<ge::Format>&)
  OPCONFORM_IGNORED(OpParamDef, Comment, const char*)
  OPCONFORM_IGNORED(OpParamDef, Version, uint32_t)
  // The framework packs every view, and converts every scalar to its tuple's dtype.
  OPCONFORM_IGNORED(OpParamDef, AutoContiguous, void)
  OPCONFORM_IGNORED(OpParamDef, IgnoreContiguous, void)
  OPCONFORM_IGNORED(OpParamDef, To, ge::DataType)
  OPCONFORM_IGNORED(OpParamDef, To, const char*)

  std::string name;
  Option option = REQUIRED;
  std::vector<ge::DataType> dtypes;
  std::vector<ge::Format> formats;
  bool is_list = false;  // each of its dtypes goes with every tuple
  std::string dtype_of;
  std::string shape_of;
  bool by_value = false;
  bool is_scalar = false;
  bool is_scalar_list = false;
  bool has_computed_shape = false;
  bool starts_at_zero = false;
};

struct OpAttrDef {
  enum class Kind { kInt, kFloat, kBool, kString, kListInt, kListFloat, kListBool, kListListInt };

  OpAttrDef& AttrType(Option value) { return option = value, *this; }
  OpAttrDef& Int() { return kind = Kind::kInt, *this; }
  OpAttrDef& Float() { return kind = Kind::kFloat, *this; }
  OpAttrDef& Bool() { return kind = Kind::kBool, *this; }
  OpAttrDef& String() { return kind = Kind::kString, *this; }
  OpAttrDef& ListInt() { return kind = Kind::kListInt, *this; }
  OpAttrDef& ListFloat() { return kind = Kind::kListFloat, *this; }
  OpAttrDef& Int(int64_t value) { return ListInt({value}).Int(); }
  OpAttrDef& Float(float value) { return ListFloat({value}).Float(); }
  OpAttrDef& Bool(bool value) { return ListInt({value ? 1 : 0}).Bool(); }
  OpAttrDef& String(const char* value) { return text = value, has_default = true, String(); }
  OpAttrDef& ListInt(std::vector<int64_t> values) { return ints = std::move(values), has_default = true, ListInt(); }
  OpAttrDef& ListFloat(std::vector<float> values) {
    return floats = std::move(values), has_default = true, ListFloat();
  }
  OpAttrDef& ListBool() { return Of(Kind::kListBool); }
  OpAttrDef& ListBool(const std::vector<bool>& values) { return ListInt({values.begin(), values.end()}).ListBool(); }
  OpAttrDef& ListListInt() { return Of(Kind::kListListInt); }
  OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& /*values*/) { return ListListInt(); }
  OpAttrDef& Of(Kind value) {
    kind = value;
    return *this;
  }
  OPCONFORM_IGNORED(OpAttrDef, Comment, const char*)
  OPCONFORM_IGNORED(OpAttrDef, Version, uint32_t)

  std::string name;
  Option option = REQUIRED;
  Kind kind = Kind::kInt;
  bool has_default = false;
  std::vector<int64_t> ints;
  std::vector<float> floats;
  std::string text;
};

struct OpTensorDefs {
  OpParamDef& Input(const char* name) { return Named(inputs, name); }
  OpParamDef& Output(const char* name) { return Named(outputs, name); }

  template <typename Def>
  static Def& Named(std::deque<Def>& defs, const std::string& name) {
    for (Def& def : defs) {
      if (def.name == name) return def;
    }
    return defs.emplace_back(Def{name});
  }

  std::deque<OpParamDef> inputs;
  std::deque<OpParamDef> outputs;
};

// On one product, its tensors replace the operator's own, or add to them.
struct OpAICoreConfig : OpTensorDefs {
  OpAICoreConfig() = default;
  explicit OpAICoreConfig(const char* /*soc*/) {}
  OPCONFORM_IGNORED(OpAICoreConfig, DynamicCompileStaticFlag, bool)
  OPCONFORM_IGNORED(OpAICoreConfig, DynamicFormatFlag, bool)
  OPCONFORM_IGNORED(OpAICoreConfig, DynamicRankSupportFlag, bool)
  OPCONFORM_IGNORED(OpAICoreConfig, DynamicShapeSupportFlag, bool)
  OPCONFORM_IGNORED(OpAICoreConfig, NeedCheckSupportFlag, bool)
  OPCONFORM_IGNORED(OpAICoreConfig, PrecisionReduceFlag, bool)
  OPCONFORM_IGNORED(OpAICoreConfig, ExtendCfgInfo, const char*, const char*)
};

struct OpAICoreDef {
  OpAICoreDef& SetTiling(ge::graphStatus (*function)(gert::TilingContext*)) { return tiling = function, *this; }
  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config = {}) {
    return configs.emplace_back(soc, config), *this;
  }
  OPCONFORM_IGNORED(OpAICoreDef, LaunchWithZeroEleOutputTensors, bool)
  using Check = ge::graphStatus (*)(const ge::Operator&, ge::AscendString&);
  OPCONFORM_IGNORED(OpAICoreDef, SetCheckSupport, Check)
  OPCONFORM_IGNORED(OpAICoreDef, SetOpSelectFormat, Check)
  OPCONFORM_IGNORED(OpAICoreDef, SetOpSupportInfo, Check)
  OPCONFORM_IGNORED(OpAICoreDef, SetOpSpecInfo, Check)

  ge::graphStatus (*tiling)(gert::TilingContext*) = nullptr;
  std::vector<std::pair<std::string, OpAICoreConfig>> configs;
};

class OpDef : public OpTensorDefs {
 public:
  explicit OpDef(const char* name) : op_type(name) {}

  OpAttrDef& Attr(const char* name) { return Named(attributes, name); }
  OpAICoreDef& AICore() { return ai_core; }
  OpDef& SetInferShape(ge::graphStatus (*function)(gert::InferShapeContext*)) { return infer_shape = function, *this; }
  OPCONFORM_IGNORED(OpDef, SetInferDataType, ge::graphStatus (*)(gert::InferDataTypeContext*))
  OPCONFORM_IGNORED(OpDef, SetInferShapeRange, ge::graphStatus (*)(gert::InferShapeRangeContext*))
  OPCONFORM_IGNORED(OpDef, EnableFallBack, void)
  OPCONFORM_IGNORED(OpDef, FormatMatchMode, FormatCheckOption)
  OPCONFORM_IGNORED(OpDef, Comment, CommentSection, const char*)

  std::string op_type;
  std::deque<OpAttrDef> attributes;
  OpAICoreDef ai_core;
  ge::graphStatus (*infer_shape)(gert::InferShapeContext*) = nullptr;
};

#undef OPCONFORM_IGNORED

}  // namespace ops

namespace opconform::ops::framework {
// It is made later, when the constants of its file have their values.
bool AddDefinition(const char* type, ::ops::OpDef (*make)());
}  // namespace opconform::ops::framework
#pragma GCC visibility pop

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a class
#define OP_ADD(type, ...)                    \
  static const bool opconform_added_##type = \
      opconform::ops::framework::AddDefinition(#type, []() -> ::ops::OpDef { return type(#type); });
// NOLINTEND(bugprone-macro-parentheses)
