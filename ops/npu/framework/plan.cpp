// The two phases of an operator that was built from source: its tuple, its shapes, its tiling, and then its launch.
#include <algorithm>
#include <cctype>
#include <cstring>
#include <ranges>

#include "acl/acl.h"
#include "ops/api/executor.h"
#include "ops/api/scalar.h"
#include "ops/npu/framework/api/entry_points.h"
#include "ops/npu/framework/definition.h"
#include "ops/npu/framework/diagnostics.h"
#include "ops/npu/framework/launch.h"
#include "ops/npu/framework/prototype.h"
#include "ops/npu/framework/staging.h"
#include "ops/npu/framework/trace.h"
#include "ops/npu/model/api/numbers.h"
#include "ops/runtime/runtime.h"

namespace opconform::ops::framework {
namespace {

constexpr int64_t kMostInferredElements = int64_t{1} << 26;
constexpr size_t kLargestWorkspace = size_t{1} << 30;

// As Views are.
using Tensors = std::vector<std::vector<Tensor>>;

// Each number that is not part of a name becomes N, and so does a list of them.
std::string WithoutNumbers(std::string_view text) {
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool in_name =
        !plain.empty() && (std::isalnum(static_cast<unsigned char>(plain.back())) != 0 || plain.back() == '_');
    if (in_name || std::isdigit(static_cast<unsigned char>(text[at])) == 0) {
      plain += text[at];
      continue;
    }
    at = text.substr(0, text.find_first_not_of("0123456789.,- ", at)).find_last_of("0123456789");
    if (plain.ends_with('-')) plain.pop_back();
    plain += 'N';
  }
  return plain;
}

// Refusals for one reason are counted together.
[[noreturn]] void Decline(const std::string& reason, std::vector<int64_t> branches = {}) {
  const size_t colon = std::min(reason.find(": "), reason.size());
  Post({OPCONFORM_DECLINED, "", reason.substr(0, colon) + WithoutNumbers(std::string_view(reason).substr(colon)), 0,
        std::move(branches)});
  Refuse("{}", reason);
}

// Runs host code, which returns false to refuse the call.
void Consult(const char* function, Trace& trace, const auto& accepts) {
  bool accepted = false;
  trace.During([&] { accepted = accepts(); });
  if (accepted) return;
  const std::string error = TakeLoggedError();
  Decline(fmt::format("the operator's {} refuses them{}{}", function, error.empty() ? "" : ": ", error),
          trace.branches());
}

// Nothing for a null pointer. A long double holds every int64_t.
std::optional<std::vector<long double>> NumbersOf(const Argument& argument, const char* name) {
  using Numbers = std::vector<long double>;
  if (const auto* value = std::get_if<double>(&argument)) return Numbers{*value};
  if (const auto* value = std::get_if<int64_t>(&argument)) return Numbers{static_cast<long double>(*value)};
  if (const auto* scalar = std::get_if<const aclScalar*>(&argument); scalar != nullptr && *scalar != nullptr)
    return VisitScalar(Describe(*scalar, name), name,
                       [](auto value) { return Numbers{static_cast<long double>(value)}; });
  if (const auto* array = std::get_if<const aclIntArray*>(&argument); array != nullptr && *array != nullptr) {
    const std::vector<int64_t> values = Describe(*array, name);
    return Numbers(values.begin(), values.end());
  }
  return std::nullopt;
}

int64_t Whole(long double value) { return std::abs(value) < 0x1p63L ? static_cast<int64_t>(value) : 0; }

void AppendAs(ge::DataType dtype, long double value, std::vector<std::byte>& bytes) {
  const auto single = static_cast<float>(value);
  uint64_t bits = Whole(value);
  if (dtype == ge::DT_FLOAT) bits = std::bit_cast<uint32_t>(single);
  if (dtype == ge::DT_DOUBLE) bits = std::bit_cast<uint64_t>(static_cast<double>(value));
  if (dtype == ge::DT_FLOAT16) bits = model::HalfBits(single);
  if (dtype == ge::DT_BF16) bits = model::Bfloat16Bits(single);
  if (dtype == ge::DT_BOOL) bits = value != 0 ? 1 : 0;
  for (int i = 0; i < ge::GetSizeByDataType(dtype); ++i, bits >>= 8) bytes.push_back(static_cast<std::byte>(bits));
}

Tensors TensorsOf(const Definition& definition, const std::vector<Argument>& arguments) {
  Tensors tensors(definition.tuples[0].size());
  const size_t inputs = definition.inputs.size();
  for (size_t place = 0; place < tensors.size(); ++place) {
    const TensorDef& def = definition.TensorAt(place);
    const Argument& argument = arguments[place < inputs ? place : place + definition.attributes.size()];
    // A state is optional if its input is.
    const size_t declared = place < inputs ? place : definition.InputOverwrittenBy(place - inputs).value_or(place);
    std::vector<const aclTensor*> handles;
    if (const auto* list = std::get_if<const aclTensorList*>(&argument)) {
      handles = Describe(NotNull(*list, def.name.c_str(), ACLNN_ERR_PARAM_NULLPTR), def.name.c_str());
    } else if (const auto* handle = std::get_if<const aclTensor*>(&argument)) {
      if (*handle != nullptr || definition.TensorAt(declared).option != ::ops::OPTIONAL) handles = {*handle};
    }
    std::vector<aclDataType> dtypes;
    dtypes.reserve(definition.tuples.size());
    for (const DTypeTuple& tuple : definition.tuples) dtypes.push_back(static_cast<aclDataType>(tuple[place]));
    for (const aclTensor* handle : handles) tensors[place].emplace_back(def.name.c_str(), handle, dtypes);
  }
  return tensors;
}

size_t TupleOf(const Definition& definition, const Tensors& tensors) {
  const auto fits = [](const std::vector<Tensor>& members, ge::DataType dtype) {
    return std::ranges::count(members, static_cast<aclDataType>(dtype), &Tensor::dtype) == std::ssize(members);
  };
  const auto tuple = std::ranges::find_if(
      definition.tuples, [&](const DTypeTuple& its) { return std::ranges::equal(tensors, its, fits); });
  if (tuple == definition.tuples.end()) Refuse("no tuple of the definition has these dtypes together");
  return tuple - definition.tuples.begin();
}

std::vector<AttributeDef> AttributesOf(const Definition& definition, const std::vector<Argument>& arguments) {
  std::vector<AttributeDef> attributes = definition.attributes;
  for (size_t i = 0; i < attributes.size(); ++i) {
    AttributeDef& attribute = attributes[i];
    const Argument& argument = arguments[definition.inputs.size() + i];
    if (const auto* text = std::get_if<const char*>(&argument); text != nullptr && *text != nullptr) {
      attribute.text = *text;
    } else if (const auto numbers = NumbersOf(argument, attribute.name.c_str())) {
      attribute.floats.assign(numbers->begin(), numbers->end());
      attribute.ints.resize(numbers->size());
      std::ranges::transform(*numbers, attribute.ints.begin(), Whole);
    } else if (!attribute.has_default && attribute.option != ::ops::OPTIONAL) {
      throw Error(ACLNN_ERR_PARAM_NULLPTR, "{} is a null pointer", attribute.name);
    }
  }
  return attributes;
}

// Host code sees a tensor of rank 0 as one of one element.
gert::Tensor HostTensorOf(const Tensor& given, bool with_values) {
  gert::Tensor tensor;
  for (const int64_t extent : given.shape()) tensor.shape.AppendDim(extent);
  if (tensor.shape.IsScalar()) tensor.shape = {1};
  if (with_values && given.Address() != nullptr) tensor.values = Packed(given.Locate());
  return tensor;
}

gert::NodeContext NodeOf(const Definition& definition, size_t tuple, const Tensors& given,
                         const std::vector<Argument>& arguments) {
  std::vector<std::vector<gert::Tensor>> tensors(given.size());
  for (size_t place = 0; place < given.size(); ++place) {
    const TensorDef& def = definition.TensorAt(place);
    for (const Tensor& member : given[place])
      tensors[place].push_back(HostTensorOf(member, def.by_value || def.is_scalar_list));
    if (!given[place].empty() || place >= definition.inputs.size()) continue;
    if (const auto numbers = NumbersOf(arguments[place], def.name.c_str())) {
      gert::Tensor& tensor = tensors[place].emplace_back();
      tensor.shape = {std::ssize(*numbers)};
      for (const long double number : *numbers) AppendAs(definition.tuples[tuple][place], number, tensor.values);
      // As for a list attribute.
      tensor.values.resize(tensor.values.size() + 128);
    } else if (def.option != ::ops::OPTIONAL) {
      throw Error(ACLNN_ERR_PARAM_NULLPTR, "{} is a null pointer", def.name);
    }
  }
  return definition.NodeOf(tuple, std::move(tensors));
}

void CheckShape(const std::string& name, size_t number, const gert::Shape& given, const gert::Shape& inferred,
                bool refuses_others) {
  if (!refuses_others && inferred == UnsetShape())
    return Post({OPCONFORM_FAULT, kInferredShape, fmt::format("the operator's shape inference leaves {} unset", name)});
  if (IsUnknown(inferred)) return;
  const std::vector<int64_t> dims = inferred.IsScalar() ? std::vector<int64_t>{1} : inferred.dims();
  if (dims == given.dims()) return;
  const std::string difference =
      fmt::format("{} has shape {}, and the operator infers {}", name, ListText(given.dims()), ListText(dims));
  if (!refuses_others) return Post({OPCONFORM_FAULT, kInferredShape, difference});
  if (dims.size() > kMaxRank || std::ranges::min(dims) < 0 || inferred.GetShapeSize() < 0 ||
      inferred.GetShapeSize() > kMostInferredElements)
    Decline("the operator infers a shape that is negative, or has over 8 axes or 2^26 elements");
  Post({OPCONFORM_OUTPUT_SHAPE, "", difference, number, dims});
  Refuse("{}", difference);
}

void CheckShapes(const Definition& definition, const gert::NodeContext& given, bool refuses_others, Trace& trace) {
  gert::NodeContext inferred = given;
  Consult("shape inference", trace, [&] { return definition.InferShapes(inferred); });
  // Among the tensors that the operator's own prototype writes, the states come first.
  size_t number = 0;
  for (size_t input = 0; input < definition.inputs.size(); ++input)
    number += definition.IsState(input) ? given.input_instances[input].count : 0;
  for (size_t i = 0; i < definition.outputs.size(); ++i) {
    const auto [start, count] = given.output_instances[i];
    if (refuses_others && definition.InputOverwrittenBy(i)) continue;
    for (size_t index = start; index < start + count; ++index, ++number) {
      if (definition.outputs[i].has_computed_shape) continue;
      CheckShape(TensorName(definition.outputs[i].name), number, given.outputs[index].shape,
                 inferred.outputs[index].shape, refuses_others);
    }
  }
}

// A kernel's loops and tails depend on whether a count is 0, 1 or more, so each word of the data counts as a branch.
void PostTiling(const gert::TilingContext& context, std::vector<int64_t> branches) {
  constexpr size_t kMostWords = 128;
  for (size_t i = 0; i < std::min(context.tiling.size / 4, kMostWords); ++i) {
    uint32_t word = 0;
    std::memcpy(&word, &context.tiling.bytes[4 * i], sizeof word);
    branches.push_back(-1 - static_cast<int64_t>(3 * i + std::min(word, 2U)));
  }
  branches.push_back(INT32_MIN + static_cast<int64_t>(std::bit_width(context.cores)));
  Post({.kind = OPCONFORM_TILED, .numbers = std::move(branches), .tiling_key = context.key, .cores = context.cores});
}

void Tile(const Definition& definition, gert::TilingContext& context, Trace& trace) {
  Consult("tiling function", trace, [&] { return definition.Tile(context); });
  if (std::ranges::max(context.workspaces) > kLargestWorkspace) {
    constexpr const char* kReason = "the operator asks for over 1 GiB of workspace, which is more than the model has";
    Post({OPCONFORM_UNSUPPORTED, "", kReason});
    Refuse("{}", kReason);
  }
  context.attributes = {};
  PostTiling(context, trace.branches());
}

// The model keeps the workspace, so the caller is asked for none.
class KernelExecutor : public Executor {
 public:
  KernelExecutor(Tensors tensors, std::shared_ptr<const Tiling> tiling)
      : Executor(TheDefinition().type, 0), tensors_(std::move(tensors)), tiling_(std::move(tiling)) {}

  bool Uses(const aclTensor* handle) const override {
    return std::ranges::count(tensors_ | std::views::join, handle, &Tensor::handle) > 0;
  }

  void Launch(aclOpExecutor* handle, void* /*workspace*/, aclrtStream stream) const override {
    Views views(tensors_.size());
    int64_t elements = 0;
    for (size_t place = 0; place < views.size(); ++place) {
      for (const Tensor& tensor : tensors_[place]) {
        CheckHasAddress(views[place].emplace_back(tensor.Locate()), tensor.name());
        elements = std::max(elements, views[place].back().elements);
      }
    }
    Spend(handle);
    if (!tiling_) return;
    Enqueue(stream, elements, [views, tiling = tiling_] {
      const DefaultFloatMode mode;
      RunKernel(*tiling, views);
    });
  }

 private:
  Tensors tensors_;
  std::shared_ptr<const Tiling> tiling_;  // null if the outputs are empty
};

}  // namespace

aclnnStatus PlanCall(const char* function, bool checks_shapes, const std::vector<Argument>& arguments,
                     uint64_t* workspace_size, aclOpExecutor** executor) {
  return Guarded(function, [&] {
    NotNull(workspace_size, "workspaceSize", ACLNN_ERR_PARAM_NULLPTR);
    NotNull(executor, "executor", ACLNN_ERR_PARAM_NULLPTR);
    const DefaultFloatMode mode;
    const Definition& definition = TheDefinition();
    Tensors tensors = TensorsOf(definition, arguments);
    const size_t tuple = TupleOf(definition, tensors);
    const AttributeValues attributes(AttributesOf(definition, arguments));
    gert::NodeContext node = NodeOf(definition, tuple, tensors, arguments);
    node.attributes = attributes.pointers();
    TakeLoggedError();
    Trace trace(reinterpret_cast<void*>(definition.functions.tiling), 0);
    CheckShapes(definition, node, checks_shapes, trace);

    std::shared_ptr<Tiling> tiling;
    const auto has_elements = [](const gert::Tensor& output) {
      return output.dtype != ge::DT_UNDEFINED && output.GetShapeSize() > 0;
    };
    if (node.outputs.empty() || std::ranges::any_of(node.outputs, has_elements)) {
      tiling = std::make_shared<Tiling>(Tiling{tuple, {{std::move(node)}}});
      TakeLoggedError();
      Tile(definition, tiling->context, trace);
      tiling->logged_error = TakeLoggedError();
    }
    *executor = HandOut(std::make_shared<KernelExecutor>(std::move(tensors), std::move(tiling)));
    *workspace_size = 0;
  });
}

aclnnStatus LaunchCall(const char* function, void* workspace, uint64_t workspace_size, aclOpExecutor* executor,
                       aclrtStream stream) {
  return Guarded(function, [&] { Launch(TheDefinition().type, workspace, workspace_size, executor, stream); });
}

}  // namespace opconform::ops::framework
