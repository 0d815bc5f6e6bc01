// The two phases of an operator that was built from source: its row, its shapes, its tiling, and then its launch.
#include <algorithm>
#include <cstring>

#include "acl/acl.h"
#include "ops/api/executor.h"
#include "ops/api/scalar.h"
#include "ops/npu/framework/api/entry_points.h"
#include "ops/npu/framework/definition.h"
#include "ops/npu/framework/diagnostics.h"
#include "ops/npu/framework/launch.h"
#include "ops/npu/framework/trace.h"
#include "ops/npu/model/api/numbers.h"
#include "ops/runtime/runtime.h"

namespace opconform::ops::framework {
namespace {

constexpr int64_t kMostInferredElements = int64_t{1} << 26;
constexpr size_t kLargestWorkspace = size_t{1} << 30;

// Of the inputs and then the outputs; none for what is left out or given by value.
using Tensors = std::vector<std::optional<Tensor>>;

[[noreturn]] void Decline(const std::string& reason) {
  // Without its numbers, so that refusals for one reason are counted together.
  const size_t number = reason.find(": ") == std::string::npos ? reason.size() : reason.find_first_of("0123456789");
  Post({OPCONFORM_DECLINED, "", number < reason.size() ? reason.substr(0, number) + "..." : reason});
  Refuse("{}", reason);
}

[[noreturn]] void DeclineFor(const char* function) {
  const std::string error = TakeLoggedError();
  Decline(fmt::format("the operator's {} refuses them{}{}", function, error.empty() ? "" : ": ", error));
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
  Tensors tensors(definition.rows[0].size());
  for (size_t place = 0; place < tensors.size(); ++place) {
    const TensorDef& def = definition.TensorAt(place);
    const bool is_input = place < definition.inputs.size();
    const auto* handle =
        std::get_if<const aclTensor*>(&arguments[is_input ? place : place + definition.attributes.size()]);
    if (handle == nullptr || (*handle == nullptr && def.option == ::ops::OPTIONAL)) continue;
    std::vector<aclDataType> dtypes;
    dtypes.reserve(definition.rows.size());
    for (const Row& row : definition.rows) dtypes.push_back(static_cast<aclDataType>(row[place]));
    tensors[place].emplace(def.name.c_str(), *handle, dtypes);
  }
  return tensors;
}

size_t RowOf(const Definition& definition, const Tensors& tensors) {
  const auto fits = [](const std::optional<Tensor>& tensor, ge::DataType dtype) {
    return !tensor || tensor->dtype() == static_cast<aclDataType>(dtype);
  };
  const auto row =
      std::ranges::find_if(definition.rows, [&](const Row& r) { return std::ranges::equal(tensors, r, fits); });
  if (row == definition.rows.end()) Refuse("no row of the definition has these dtypes together");
  return row - definition.rows.begin();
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
gert::NodeContext NodeOf(const Definition& definition, const Row& row, const Tensors& tensors,
                         const std::vector<Argument>& arguments) {
  gert::NodeContext node = definition.NewNode();
  for (size_t place = 0; place < tensors.size(); ++place) {
    const TensorDef& def = definition.TensorAt(place);
    const bool is_input = place < definition.inputs.size();
    gert::Tensor& tensor = (is_input ? node.inputs : node.outputs).emplace_back();
    if (tensors[place]) {
      for (const int64_t extent : tensors[place]->shape()) tensor.shape.AppendDim(extent);
      if (tensor.shape.IsScalar()) tensor.shape = {1};
    } else if (const auto numbers = is_input ? NumbersOf(arguments[place], def.name.c_str()) : std::nullopt) {
      tensor.shape = {std::ssize(*numbers)};
      for (const long double number : *numbers) AppendAs(row[place], number, tensor.values);
      // As for a list attribute.
      tensor.values.resize(tensor.values.size() + 128);
    } else if (!is_input || def.option == ::ops::OPTIONAL) {
      continue;
    } else {
      throw Error(ACLNN_ERR_PARAM_NULLPTR, "{} is a null pointer", def.name);
    }
    tensor.dtype = row[place];
  }
  return node;
}

void CheckShapes(const Definition& definition, const gert::NodeContext& given, bool refuses_others) {
  gert::NodeContext inferred = given;
  if (!definition.InferShapes(inferred)) DeclineFor("shape inference");
  for (size_t i = 0; i < given.outputs.size(); ++i) {
    const gert::Shape& shape = inferred.outputs[i].shape;
    const std::vector<int64_t> dims = shape.IsScalar() ? std::vector<int64_t>{1} : shape.dims();
    if (given.GetOutputDesc(i) == nullptr || dims == given.outputs[i].shape.dims()) continue;
    const std::string difference =
        fmt::format("{} has shape {}, and the operator infers {}", definition.outputs[i].name,
                    ListText(given.outputs[i].shape.dims()), ListText(dims));
    if (!refuses_others) {
      Post({OPCONFORM_FAULT, kInferredShape, difference});
      continue;
    }
    if (dims.size() > kMaxRank || std::ranges::min(dims) < 0 || shape.GetShapeSize() < 0 ||
        shape.GetShapeSize() > kMostInferredElements)
      Decline("the operator infers a shape that is unknown, or has over 8 axes or 2^26 elements");
    Post({OPCONFORM_OUTPUT_SHAPE, "", difference, i, dims});
    Refuse("{}", difference);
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

void Tile(const Definition& definition, gert::TilingContext& context) {
  Trace trace(reinterpret_cast<void*>(definition.functions.tiling), 0);
  trace.During([&] {
    if (!definition.Tile(context)) DeclineFor("tiling function");
  });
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
    return std::ranges::any_of(tensors_, [&](const auto& tensor) { return tensor && tensor->handle() == handle; });
  }

  void Launch(aclOpExecutor* handle, void* /*workspace*/, aclrtStream stream) const override {
    std::vector<std::optional<View>> views(tensors_.size());
    for (size_t place = 0; place < views.size(); ++place) {
      if (tensors_[place]) CheckHasAddress(views[place].emplace(tensors_[place]->Locate()), tensors_[place]->name());
    }
    Spend(handle);
    if (!tiling_) return;
    int64_t elements = 0;
    for (const std::optional<View>& view : views) elements = std::max(elements, view ? view->elements : 0);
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
    const size_t row = RowOf(definition, tensors);
    const AttributeValues attributes(AttributesOf(definition, arguments));
    gert::NodeContext node = NodeOf(definition, definition.rows[row], tensors, arguments);
    node.attributes = attributes.pointers();
    TakeLoggedError();
    CheckShapes(definition, node, checks_shapes);

    std::shared_ptr<Tiling> tiling;
    const auto has_elements = [](const gert::Tensor& output) {
      return output.dtype != ge::DT_UNDEFINED && output.GetShapeSize() > 0;
    };
    if (std::ranges::any_of(node.outputs, has_elements)) {
      tiling = std::make_shared<Tiling>(Tiling{row, {{std::move(node)}}});
      Tile(definition, tiling->context);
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
