// The entry points of the element-wise operators in operators.inc: our checks and executors over PyTorch's kernels.
#include <algorithm>
#include <bit>
#include <variant>

#include "aclnn/aclnn_base.h"
#include "ops/api/executor.h"
#include "ops/runtime/runtime.h"
#include "ops/torch/aten.h"
#include "ops/torch/entry.h"
#include "ops/torch/strides.h"

namespace opconform::ops {
namespace {

constexpr unsigned kOneOutputDType = 1;
constexpr unsigned kOneInputDType = 2;

struct Entry {
  std::string_view name;
  std::string_view torch_name;
  DTypes inputs;
  DTypes outputs;
  DTypes in_place;
  unsigned agreement;
};

using Attribute = std::variant<const aclScalar*, float>;

aten::Number NumberOf(const Attribute& attribute) {
  if (const float* value = std::get_if<float>(&attribute)) return *value;
  // Only Swish's may be null.
  if (std::get<const aclScalar*>(attribute) == nullptr) return 1.0;
  return ReadNumber(std::get<const aclScalar*>(attribute));
}

// The vendor promotes UINT16, UINT32 and UINT64 only with themselves. PyTorch also does so with floating dtypes.
void CheckPromotion(const Entry& entry, const std::vector<aclDataType>& inputs,
                    const std::vector<Attribute>& attributes) {
  DTypes all = 0;
  for (const aclDataType dtype : inputs) all |= Bit(dtype);
  if (entry.name == "Addcmul" && all == (kInt8 | kUint8)) Refuse("the inputs promote to INT16");
  for (const Attribute& attribute : attributes) {
    const auto* handle = std::get_if<const aclScalar*>(&attribute);
    if (handle != nullptr && *handle != nullptr) all |= Bit(Describe(*handle, "a scalar").dtype);
  }
  if ((all & kWideUnsigned) != 0 && !std::has_single_bit(all)) Refuse("the arguments have no dtype in common");
}

// PyTorch takes a bool for a number only where every argument is BOOL.
void WidenBools(const std::vector<aclDataType>& inputs, std::vector<aten::Number>& numbers) {
  const auto is_bool = [](const aten::Number& number) { return std::holds_alternative<bool>(number); };
  if (std::ranges::count(inputs, ACL_BOOL) == std::ssize(inputs) && std::ranges::all_of(numbers, is_bool)) return;
  for (aten::Number& number : numbers) {
    if (is_bool(number)) number = int64_t{std::get<bool>(number) ? 1 : 0};
  }
}

void CheckShapes(std::vector<Tensor>& inputs, const Tensor& out) {
  std::vector<int64_t> shape;
  for (Tensor& input : inputs) {
    const std::vector<int64_t> own(input.shape().rbegin(), input.shape().rend());
    shape.resize(std::max(shape.size(), own.size()), 1);
    for (size_t axis = 0; axis < own.size(); ++axis) shape[axis] = own[axis] == 1 ? shape[axis] : own[axis];
    input.BroadcastTo(out);
  }
  std::ranges::reverse(shape);
  if (!std::ranges::equal(shape, out.shape()))
    Refuse("out has shape {}; it must be the inputs' {}", ListText(out.shape()), ListText(shape));
}

class ElementwiseExecutor : public Executor {
 public:
  ElementwiseExecutor(std::string_view name, aten::Elementwise call, std::vector<Tensor> inputs, Tensor out)
      : Executor(name, 0), op_(std::move(call)), inputs_(std::move(inputs)), out_(std::move(out)) {
    const View output = out_.Locate();
    if (output.elements > 0) CheckDistinctElements(output, out_.name());
    Locate(output);
  }

  bool Uses(const aclTensor* tensor) const override {
    return tensor == out_.handle() || std::ranges::count(inputs_, tensor, &Tensor::handle) > 0;
  }

  void Launch(aclOpExecutor* handle, void* /*workspace*/, aclrtStream stream) const override {
    const View output = out_.Locate();
    const std::vector<View> inputs = Locate(output);
    for (const View& input : inputs) CheckHasAddress(input, "an input");
    CheckHasAddress(output, out_.name());
    Spend(handle);
    if (output.elements == 0) return;
    Enqueue(stream, output.elements, [compute = aten::Bind(op_, inputs, output)] {
      const DefaultFloatMode mode;
      compute();
    });
  }

 private:
  // The result is copied to the output, so an input may overlap that.
  std::vector<View> Locate(const View& output) const {
    std::vector<View> views(inputs_.size());
    std::ranges::transform(inputs_, views.begin(), &Tensor::Locate);
    RefuseNegativeStrides(output);
    std::ranges::for_each(views, RefuseNegativeStrides);
    return views;
  }

  aten::Elementwise op_;
  std::vector<Tensor> inputs_;
  Tensor out_;
};

// In place, `out` is the first input.
aclnnStatus PlanEntry(const char* function, const Entry& entry, const std::vector<const aclTensor*>& handles,
                      const std::vector<Attribute>& attributes, const aclTensor* out, bool in_place, uint64_t* size,
                      aclOpExecutor** executor) {
  return Guarded(function, [&] {
    const bool lacks_a_scalar = entry.name != "Swish" && std::ranges::count(attributes, Attribute(nullptr)) > 0;
    if (size == nullptr || executor == nullptr || out == nullptr || lacks_a_scalar ||
        std::ranges::count(handles, nullptr) > 0)
      throw Error(ACLNN_ERR_PARAM_NULLPTR, "an argument is a null pointer");
    const DefaultFloatMode mode;
    Tensor output = Checked("out", out, in_place ? entry.in_place : entry.outputs);
    std::vector<Tensor> inputs;
    std::vector<aclDataType> dtypes;
    dtypes.reserve(handles.size());
    for (const aclTensor* handle : handles)
      dtypes.push_back(
          inputs.emplace_back(Checked("an input", handle, in_place && inputs.empty() ? entry.in_place : entry.inputs))
              .dtype());
    if ((entry.agreement & kOneInputDType) != 0 && std::ranges::count(dtypes, dtypes[0]) < std::ssize(dtypes))
      Refuse("the inputs differ in dtype");
    const aclDataType real_part = dtypes[0] == ACL_COMPLEX32   ? ACL_FLOAT16
                                  : dtypes[0] == ACL_COMPLEX64 ? ACL_FLOAT
                                                               : dtypes[0];
    if ((entry.agreement & kOneOutputDType) != 0 && output.dtype() != (entry.name == "Abs" ? real_part : dtypes[0]))
      Refuse("out has dtype {}, and the input {}", NameOf(output.dtype()), NameOf(dtypes[0]));
    CheckShapes(inputs, output);

    aten::Elementwise call{entry.torch_name, std::vector<aten::Number>(attributes.size())};
    std::ranges::transform(attributes, call.numbers.begin(), NumberOf);
    // NumberOf has refused the dtypes that have no bit.
    CheckPromotion(entry, dtypes, attributes);
    WidenBools(dtypes, call.numbers);
    const auto value = [&](size_t i) {
      return std::visit([](auto number) { return static_cast<double>(number); }, call.numbers[i]);
    };
    // PyTorch makes this check in Python.
    if (entry.name == "Hardtanh" && value(0) > value(1)) Refuse("clipValueMin is greater than clipValueMax");
    if (const std::string why = aten::WhyRefused(call, dtypes, output.dtype()); !why.empty())
      Refuse("PyTorch: {}", why);
    *executor = HandOut(
        std::make_shared<ElementwiseExecutor>(entry.name, std::move(call), std::move(inputs), std::move(output)));
    *size = 0;
  });
}

}  // namespace
}  // namespace opconform::ops

using namespace opconform::ops;

// For each prototype: its parameters before the output, and those as the two lists that PlanEntry takes.
// clang-format off
#define PARAMETERS_T    const aclTensor* a
#define PARAMETERS_TT   PARAMETERS_T, const aclTensor* b
#define PARAMETERS_TTT  PARAMETERS_TT, const aclTensor* c
#define PARAMETERS_TS   PARAMETERS_T, const aclScalar* p
#define PARAMETERS_TSS  PARAMETERS_TS, const aclScalar* q
#define PARAMETERS_TSSS PARAMETERS_TSS, const aclScalar* r
#define PARAMETERS_TTS  PARAMETERS_TT, const aclScalar* p
#define PARAMETERS_TTTS PARAMETERS_TTT, const aclScalar* p
#define PARAMETERS_TFFF PARAMETERS_T, float p, float q, float r
#define LISTS_T    {a}, {}
#define LISTS_TT   {a, b}, {}
#define LISTS_TTT  {a, b, c}, {}
#define LISTS_TS   {a}, {p}
#define LISTS_TSS  {a}, {p, q}
#define LISTS_TSSS {a}, {p, q, r}
#define LISTS_TTS  {a, b}, {p}
#define LISTS_TTTS {a, b, c}, {p}
#define LISTS_TFFF {a}, {p, q, r}

#define ONE_FORM(name, prototype, ...)                                                                              \
  ACL_FUNC_VISIBILITY aclnnStatus aclnn##name##GetWorkspaceSize(PARAMETERS_##prototype, aclTensor* out,             \
                                                                uint64_t* size, aclOpExecutor** executor) {         \
    return PlanEntry(__func__, {#name, __VA_ARGS__}, LISTS_##prototype, out, false, size, executor);                \
  }                                                                                                                 \
  PHASE_TWO(aclnn##name, name)
#define BOTH_FORMS(name, prototype, ...)                                                                            \
  ONE_FORM(name, prototype, __VA_ARGS__)                                                                            \
  ACL_FUNC_VISIBILITY aclnnStatus aclnnInplace##name##GetWorkspaceSize(PARAMETERS_##prototype, uint64_t* size,      \
                                                                       aclOpExecutor** executor) {                  \
    return PlanEntry(__func__, {#name, __VA_ARGS__}, LISTS_##prototype, a, true, size, executor);                   \
  }                                                                                                                 \
  PHASE_TWO(aclnnInplace##name, name)
// clang-format on

extern "C" {
#include "ops/torch/operators.inc"
}
