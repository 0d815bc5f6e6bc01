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

constexpr size_t kMaxTuples = 256;

thread_local std::string logged_error;

auto& Makers() { return Immortal<std::map<std::string, ::ops::OpDef (*)()>>(); }

size_t PlaceOf(const std::vector<TensorDef>& tensors, const std::string& name) {
  return std::ranges::find(tensors, name, &TensorDef::name) - tensors.begin();
}

std::vector<TensorDef> Merged(const std::deque<TensorDef>& usual, const std::deque<TensorDef>& on_product) {
  std::vector<TensorDef> tensors(usual.begin(), usual.end());
  for (const TensorDef& tensor : on_product) {
    const size_t place = PlaceOf(tensors, tensor.name);
    (place < tensors.size() ? tensors[place] : tensors.emplace_back()) = tensor;
  }
  return tensors;
}

// In these the elements lie as in ND, and the format only names the axes.
bool IsPlain(ge::Format format) {
  using enum ge::Format;
  constexpr std::array kPlain = {FORMAT_ND,    FORMAT_NCHW,  FORMAT_NHWC, FORMAT_HWCN,
                                 FORMAT_NCDHW, FORMAT_NDHWC, FORMAT_NC,   FORMAT_NCL};
  return std::ranges::count(kPlain, format) > 0;
}

// A call has only dtypes to choose its tuple by, so one tuple is kept for them: in ND if there is one, or else the
// first.
void AddTuple(Definition& definition, const DTypeTuple& tuple, const std::vector<ge::Format>& formats) {
  const size_t same = std::ranges::find(definition.tuples, tuple) - definition.tuples.begin();
  if (same == definition.tuples.size()) {
    definition.tuples.push_back(tuple);
    definition.formats.push_back(formats);
  }
  definition.has_other_tuples |= definition.formats[same] != formats;
  if (std::ranges::count(formats, ge::FORMAT_ND) == std::ssize(formats)) definition.formats[same] = formats;
}

// Those in plain formats whose dtypes have whole bytes. Notes in the definition if there are others.
void AddTuples(Definition& definition) {
  const size_t places = definition.inputs.size() + definition.outputs.size();
  size_t declared = 1;
  for (size_t place = 0; place < places; ++place) {
    if (!definition.TensorAt(place).is_list) declared = std::max(declared, definition.TensorAt(place).dtypes.size());
  }
  for (size_t number = 0; number < declared; ++number) {
    std::vector<DTypeTuple> partial(1);
    std::vector<ge::Format> formats;
    for (size_t place = 0; place < places; ++place) {
      const TensorDef& tensor = definition.TensorAt(place);
      const size_t followed = PlaceOf(definition.inputs, tensor.dtype_of);
      const bool follows = followed < std::min(place, definition.inputs.size());
      if (!follows && !tensor.is_list && tensor.dtypes.size() != declared)
        Refuse("{} lists {} dtypes, and another tensor {}", tensor.name, tensor.dtypes.size(), declared);
      formats.push_back(number < tensor.formats.size() ? tensor.formats[number] : ge::FORMAT_ND);
      std::vector<DTypeTuple> longer;
      for (const DTypeTuple& tuple : partial) {
        for (const ge::DataType dtype : follows          ? DTypeTuple{tuple[followed]}
                                        : tensor.is_list ? tensor.dtypes
                                                         : DTypeTuple{tensor.dtypes[number]}) {
          const bool is_modelled = IsPlain(formats.back()) && ge::GetSizeByDataType(dtype) > 0;
          if (is_modelled) longer.emplace_back(tuple).push_back(dtype);
          definition.has_other_tuples |= !is_modelled;
        }
      }
      partial = std::move(longer);
      if (definition.tuples.size() + partial.size() > kMaxTuples)
        Refuse("the definition has over {} tuples of dtypes", kMaxTuples);
    }
    for (const DTypeTuple& tuple : partial) AddTuple(definition, tuple, formats);
  }
  if (definition.tuples.empty())
    Refuse("the model lacks blocked formats and dtypes of under a byte, and {} has no other tuple", definition.type);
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
                        {},
                        FunctionsOf(def.op_type)};
  for (const AttributeDef& attribute : definition.attributes) {
    if (attribute.kind == AttributeDef::Kind::kListListInt)
      Refuse("the model lacks attributes that are lists of lists, and {} is one", attribute.name);
  }
  AddTuples(definition);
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

bool Definition::IsState(size_t input) const {
  const TensorDef& tensor = inputs[input];
  if (PlaceOf(outputs, tensor.name) < outputs.size()) return true;
  return !tensor.by_value && !tensor.is_scalar &&
         (outputs.empty() || tensor.name.ends_with("Ref") || tensor.name.ends_with("_ref"));
}

// An output that is left out keeps its index, with no dtype.
gert::NodeContext Definition::NodeOf(size_t tuple, std::vector<std::vector<gert::Tensor>> tensors) const {
  gert::NodeContext node{{type.c_str()}, {static_cast<uint32_t>(ModelOptions().cores)}};
  for (size_t place = 0; place < tensors.size(); ++place) {
    const bool is_input = place < inputs.size();
    std::vector<gert::Tensor>& all = is_input ? node.inputs : node.outputs;
    (is_input ? node.input_instances : node.output_instances).push_back({all.size(), tensors[place].size()});
    if (!is_input && tensors[place].empty()) all.emplace_back();
    for (gert::Tensor& tensor : tensors[place]) {
      tensor.dtype = tuples[tuple][place];
      tensor.format = formats[tuple][place];
      all.push_back(std::move(tensor));
    }
  }
  return node;
}

bool Definition::Tile(gert::TilingContext& context) const {
  if (functions.parse != nullptr) {
    context.compile_info = functions.new_compile_info();
    if (functions.parse(&context) != ge::GRAPH_SUCCESS) return false;
  }
  return functions.tiling(&context) == ge::GRAPH_SUCCESS;
}

// Without a function, an output has the shape of the input that it follows or overwrites, or else keeps its own.
bool Definition::InferShapes(gert::NodeContext& node) const {
  const auto infer = [&](const gert::Shape& blank) -> std::optional<std::vector<gert::Tensor>> {
    gert::InferShapeContext context{node};
    for (size_t i = 0; i < outputs.size(); ++i) {
      const size_t input = InputOverwrittenBy(i).value_or(PlaceOf(inputs, outputs[i].shape_of));
      for (size_t member = 0; member < node.output_instances[i].count; ++member) {
        gert::Shape& shape = context.outputs[node.output_instances[i].start + member].shape;
        if (const gert::Shape* followed = context.GetDynamicInputShape(input, member)) {
          shape = *followed;
        } else if (functions.infer_shape != nullptr) {
          shape = blank;
        }
      }
    }
    if (functions.infer_shape != nullptr && functions.infer_shape(&context) != ge::GRAPH_SUCCESS) return std::nullopt;
    return std::move(context.outputs);
  };
  auto inferred = infer({});
  if (!inferred) return false;
  // Only another blank tells a scalar from a shape that was left alone.
  const auto is_scalar = [](const gert::Tensor& output) { return output.shape.IsScalar(); };
  const auto again = std::ranges::any_of(*inferred, is_scalar) ? infer(UnsetShape()) : std::nullopt;
  for (size_t i = 0; again && i < inferred->size(); ++i) {
    if (is_scalar((*inferred)[i]) && (*again)[i].shape == UnsetShape()) (*inferred)[i].shape = UnsetShape();
  }
  node.outputs = *std::move(inferred);
  return true;
}

bool IsUnknown(const gert::Shape& shape) {
  return shape == UnsetShape() || std::ranges::any_of(shape.dims(), [](int64_t dim) { return dim == -1 || dim == -2; });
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
    if (attribute.kind == kListBool) data = flags_.emplace_back(attribute.ints.begin(), attribute.ints.end()).data();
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
