#include "ops/npu/framework/definition.h"

#include <algorithm>
#include <array>
#include <cstdarg>
#include <map>

#include "ops/api/immortal.h"
#include "ops/api/tensor.h"
#include "ops/npu/framework/api/build_settings.h"
#include "ops/npu/framework/api/logging.h"
#include "ops/npu/model_platform.h"

namespace opconform::ops::framework {
namespace {

constexpr size_t kMaxRows = 256;

thread_local std::string logged_error;

auto& Makers() { return Immortal<std::map<std::string, ::ops::OpDef (*)()>>(); }

size_t PlaceOf(const std::vector<TensorDef>& tensors, const std::string& name) {
  return std::ranges::find(tensors, name, &TensorDef::name) - tensors.begin();
}

std::vector<TensorDef> Merged(const std::deque<TensorDef>& usual, const std::deque<TensorDef>& on_product) {
  std::vector<TensorDef> tensors(usual.begin(), usual.end());
  for (const TensorDef& tensor : on_product) {
    if (const size_t place = PlaceOf(tensors, tensor.name); place < tensors.size()) tensors[place] = tensor;
  }
  for (const TensorDef& tensor : tensors) {
    if (tensor.option == ::ops::DYNAMIC) Refuse("the model lacks tensor lists, and {} is one", tensor.name);
  }
  return tensors;
}

// The rows in format ND whose dtypes have whole bytes. Notes in the definition if there are others.
std::vector<Row> RowsOf(Definition& definition) {
  const size_t places = definition.inputs.size() + definition.outputs.size();
  size_t declared = 1;
  for (size_t place = 0; place < places; ++place) {
    if (!definition.TensorAt(place).is_list) declared = std::max(declared, definition.TensorAt(place).dtypes.size());
  }
  std::vector<Row> rows;
  for (size_t number = 0; number < declared; ++number) {
    std::vector<Row> partial(1);
    for (size_t place = 0; place < places; ++place) {
      const TensorDef& tensor = definition.TensorAt(place);
      const size_t followed = PlaceOf(definition.inputs, tensor.dtype_of);
      const bool follows = followed < std::min(place, definition.inputs.size());
      if (!follows && !tensor.is_list && tensor.dtypes.size() != declared)
        Refuse("{} lists {} dtypes, and another tensor {}", tensor.name, tensor.dtypes.size(), declared);
      const ge::Format format = number < tensor.formats.size() ? tensor.formats[number] : ge::FORMAT_ND;
      std::vector<Row> longer;
      for (const Row& row : partial) {
        for (const ge::DataType dtype : follows          ? Row{row[followed]}
                                        : tensor.is_list ? tensor.dtypes
                                                         : Row{tensor.dtypes[number]}) {
          const bool is_modelled = format == ge::FORMAT_ND && ge::GetSizeByDataType(dtype) > 0;
          if (is_modelled) longer.emplace_back(row).push_back(dtype);
          definition.has_other_rows |= !is_modelled;
        }
      }
      partial = std::move(longer);
      if (rows.size() + partial.size() > kMaxRows) Refuse("the definition has over {} rows of dtypes", kMaxRows);
    }
    std::ranges::copy_if(partial, std::back_inserter(rows),
                         [&](const Row& row) { return std::ranges::count(rows, row) == 0; });
  }
  if (rows.empty()) Refuse("the model lacks formats other than ND, and {} has no row in that", definition.type);
  return rows;
}

Definition ReadDefinition() {
  const auto maker = Makers().size() == 1 ? Makers().begin() : Makers().find(TheBuildSettings().type);
  if (maker == Makers().end())
    Refuse("op_host must register one operator with OP_ADD, and registers {}", Makers().size());
  const ::ops::OpDef def = maker->second();
  const auto& configs = def.ai_core.configs;
  auto config = configs.end();
  for (const char* soc : {"ascend910_93", "ascend910b"}) {
    const auto found = std::ranges::find_if(configs, [&](const auto& entry) { return entry.first == soc; });
    if (found != configs.end()) config = found;
  }
  if (config == configs.end())
    Refuse("the model is of Atlas A2 and A3, and {} has no AddConfig for ascend910b or ascend910_93", def.op_type);

  Definition definition{def.op_type,
                        Merged(def.inputs, config->second.inputs),
                        Merged(def.outputs, config->second.outputs),
                        {def.attributes.begin(), def.attributes.end()},
                        {},
                        FunctionsOf(def.op_type)};
  if (definition.outputs.empty()) Refuse("{} has no output", def.op_type);
  definition.rows = RowsOf(definition);
  HostFunctions& functions = definition.functions;
  if (def.infer_shape != nullptr) functions.infer_shape = def.infer_shape;
  if (def.ai_core.tiling != nullptr) functions.tiling = def.ai_core.tiling;
  if (functions.tiling == nullptr) Refuse("op_host registers no tiling function for {}", def.op_type);
  for (const size_t input : functions.inputs_by_value) {
    if (input < definition.inputs.size()) definition.inputs[input].by_value = true;
  }
  return definition;
}

}  // namespace

HostFunctions& FunctionsOf(const std::string& type) { return Immortal<std::map<std::string, HostFunctions>>()[type]; }

bool AddDefinition(const char* type, ::ops::OpDef (*make)()) { return Makers().emplace(type, make).second; }

const Definition& TheDefinition() {
  static const Definition kDefinition = ReadDefinition();
  return kDefinition;
}

const TensorDef& Definition::TensorAt(size_t place) const {
  return place < inputs.size() ? inputs[place] : outputs[place - inputs.size()];
}

std::optional<size_t> Definition::InputOverwrittenBy(size_t output) const {
  const size_t input = PlaceOf(inputs, outputs[output].name);
  return input < inputs.size() ? std::optional(input) : std::nullopt;
}

gert::NodeContext Definition::NewNode() const {
  gert::NodeContext node{{type.c_str()}, {static_cast<uint32_t>(ModelOptions().cores)}};
  for (size_t i = 0; i < inputs.size(); ++i) node.input_instances.push_back({i, 1});
  for (size_t i = 0; i < outputs.size(); ++i) node.output_instances.push_back({i, 1});
  return node;
}

// Without a function, an output has the shape of the input that it follows or overwrites, or else keeps its own.
bool Definition::Tile(gert::TilingContext& context) const {
  if (functions.parse != nullptr) {
    context.compile_info = functions.new_compile_info();
    if (functions.parse(&context) != ge::GRAPH_SUCCESS) return false;
  }
  return functions.tiling(&context) == ge::GRAPH_SUCCESS;
}

bool Definition::InferShapes(gert::NodeContext& node) const {
  gert::InferShapeContext context{node};
  for (size_t i = 0; i < outputs.size(); ++i) {
    const size_t input = InputOverwrittenBy(i).value_or(PlaceOf(inputs, outputs[i].shape_of));
    if (input < inputs.size()) {
      context.outputs[i].shape = node.inputs[input].shape;
    } else if (functions.infer_shape != nullptr) {
      context.outputs[i].shape = {};
    }
  }
  if (functions.infer_shape != nullptr && functions.infer_shape(&context) != ge::GRAPH_SUCCESS) return false;
  node.outputs = std::move(context.outputs);
  return true;
}

AttributeValues::AttributeValues(std::vector<AttributeDef> attributes) : attributes_(std::move(attributes)) {
  using enum AttributeDef::Kind;
  for (AttributeDef& attribute : attributes_) {
    const bool is_float = attribute.kind == kFloat || attribute.kind == kListFloat;
    const size_t size = is_float ? attribute.floats.size() : attribute.ints.size();
    // Zeros follow the values, for a number that has none and for host code that reads past a short list.
    attribute.ints.resize(attribute.ints.size() + 16);
    attribute.floats.resize(attribute.floats.size() + 16);
    const void* data = is_float ? static_cast<const void*>(attribute.floats.data()) : attribute.ints.data();
    if (attribute.kind == kString) data = attribute.text.c_str();
    if (attribute.kind >= kListInt) data = &lists_.emplace_back(gert::ContinuousVector{data, size});
    pointers_.values.push_back(data);
  }
}

void LogError(const char* format, ...) {  // NOLINT(modernize-avoid-variadic-functions)
  std::array<char, 512> text{};
  va_list values;
  va_start(values, format);
  std::vsnprintf(text.data(), text.size(), format, values);
  va_end(values);
  if (logged_error.empty()) logged_error = text.data();
}

std::string TakeLoggedError() { return std::exchange(logged_error, {}); }

}  // namespace opconform::ops::framework

int ge::GetSizeByDataType(DataType dtype) {
  const auto size = static_cast<int>(opconform::ops::SizeOf(static_cast<aclDataType>(dtype)));
  return size > 0 ? size : -1;
}

std::string ge::TypeUtils::DataTypeToSerialString(DataType dtype) {
  return "DT_" + opconform::ops::NameOf(static_cast<aclDataType>(dtype));
}
