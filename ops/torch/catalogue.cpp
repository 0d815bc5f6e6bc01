// The entry points of the element-wise operators in operators.inc: our checks and executors over PyTorch's kernels.
#include <algorithm>
#include <bit>
#include <variant>

#include "aclnn/aclnn_base.h"
#include "ops/api/executor.h"
#include "ops/torch/aten.h"
#include "ops/torch/entry.h"
#include "ops/torch/launch.h"

namespace opconform::ops {
namespace {

constexpr unsigned kOneOutputDType = 1;
constexpr unsigned kOneInputDType = 2;
constexpr unsigned kOneShape = 4;
constexpr unsigned kNullScalars = 8;
constexpr unsigned kFirstAsOutput = 16;  // the first input has the output's list of dtypes

struct Entry {
  std::string_view name;
  std::string_view torch_name;
  DTypes inputs;
  DTypes outputs;
  DTypes in_place;
  unsigned flags;
  DTypes scalars = ~DTypes{0};
};

using Parameter = std::variant<const aclTensor*, const aclScalar*, bool, int64_t, double>;

// PyTorch takes a bool for a number only where every argument is BOOL.
aten::Argument ArgumentOf(const Parameter& parameter, bool keeps_bool) {
  const auto convert = [&]<typename T>(T value) -> aten::Argument {
    if constexpr (std::is_arithmetic_v<T>) return aten::Number(value);
    if constexpr (std::is_same_v<T, const aclScalar*>) {
      if (value == nullptr) return nullptr;
      const aten::Number number = ReadNumber(value);
      const bool* flag = std::get_if<bool>(&number);
      return flag != nullptr && !keeps_bool ? aten::Number(int64_t{*flag ? 1 : 0}) : number;
    }
    return aten::NextTensor();
  };
  return std::visit(convert, parameter);
}

template <typename T>
std::vector<T> AllOf(const std::vector<Parameter>& parameters) {
  std::vector<T> found;
  for (const Parameter& parameter : parameters) {
    if (const T* value = std::get_if<T>(&parameter)) found.push_back(*value);
  }
  return found;
}

// Returns the dtypes of the inputs and the scalars together.
DTypes CheckDTypes(const Entry& entry, const std::vector<aclDataType>& inputs,
                   const std::vector<const aclScalar*>& scalars, aclDataType output) {
  DTypes all = 0;
  for (const aclDataType dtype : inputs) all |= Bit(dtype);
  if ((entry.flags & kOneInputDType) != 0 && !std::has_single_bit(all)) Refuse("the inputs differ in dtype");
  const aclDataType real_part = all == kComplex32 ? ACL_FLOAT16 : all == kComplex64 ? ACL_FLOAT : inputs[0];
  if ((entry.flags & kOneOutputDType) != 0 && output != (entry.name == "Abs" ? real_part : inputs[0]))
    Refuse("out has dtype {}, and the input {}", NameOf(output), NameOf(inputs[0]));
  if (entry.name == "Addcmul" && all == (kInt8 | kUint8)) Refuse("the inputs promote to INT16");
  for (const aclScalar* handle : scalars) {
    if (handle == nullptr) continue;
    ReadNumber(handle);  // refuses the dtypes that have no bit
    const aclDataType dtype = Describe(handle, "a scalar").dtype;
    if ((entry.scalars & Bit(dtype)) == 0) Refuse("a scalar has dtype {}", NameOf(dtype));
    all |= Bit(dtype);
  }
  // The vendor promotes UINT16, UINT32 and UINT64 only with themselves. PyTorch also does so with floating dtypes.
  if ((all & kWideUnsigned) != 0 && !std::has_single_bit(all)) Refuse("the arguments have no dtype in common");
  return all;
}

// PyTorch makes these checks in Python, or has no such parameter.
void CheckValues(const Entry& entry, const std::vector<aten::Argument>& arguments) {
  const auto value = [&](size_t i) {
    return std::visit([](auto number) { return static_cast<double>(number); }, std::get<aten::Number>(arguments[i]));
  };
  if (entry.name == "Hardtanh" && value(1) > value(2)) Refuse("clipValueMin is greater than clipValueMax");
  if (entry.torch_name == "DivMod" && (value(2) < 0 || value(2) > 2)) Refuse("mode is not 0, 1 or 2");
  if ((entry.name == "Shrink" && value(1) < 0) || (entry.name == "SoftshrinkBackward" && value(2) < 0))
    Refuse("lambda is negative");
}

void CheckShapes(const Entry& entry, std::vector<Tensor>& inputs, const Tensor& out) {
  std::vector<int64_t> shape;
  for (Tensor& input : inputs) {
    if ((entry.flags & kOneShape) != 0 && !std::ranges::equal(input.shape(), out.shape())) Refuse("the shapes differ");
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
    EnqueueInDefaultMode(stream, output.elements, aten::Bind(op_, inputs, output));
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

// In place, the first tensor takes the place of `out`.
aclnnStatus PlanEntry(const char* function, const Entry& entry, const std::vector<Parameter>& parameters,
                      const aclTensor* out, bool in_place, uint64_t* size, aclOpExecutor** executor) {
  return Guarded(function, [&] {
    const auto handles = AllOf<const aclTensor*>(parameters);
    const auto scalars = AllOf<const aclScalar*>(parameters);
    if (in_place) out = handles[0];
    const bool lacks_a_scalar = (entry.flags & kNullScalars) == 0 && std::ranges::count(scalars, nullptr) > 0;
    if (size == nullptr || executor == nullptr || out == nullptr || lacks_a_scalar ||
        std::ranges::count(handles, nullptr) > 0)
      throw Error(ACLNN_ERR_PARAM_NULLPTR, "an argument is a null pointer");
    const DefaultFloatMode mode;
    Tensor output = Checked("out", out, in_place ? entry.in_place : entry.outputs);
    std::vector<Tensor> inputs;
    std::vector<aclDataType> dtypes;
    dtypes.reserve(handles.size());
    const DTypes first = in_place ? entry.in_place : (entry.flags & kFirstAsOutput) != 0 ? entry.outputs : entry.inputs;
    for (const aclTensor* handle : handles)
      dtypes.push_back(inputs.emplace_back(Checked("an input", handle, inputs.empty() ? first : entry.inputs)).dtype());
    const bool is_all_bool = CheckDTypes(entry, dtypes, scalars, output.dtype()) == kBool;
    CheckShapes(entry, inputs, output);

    aten::Elementwise call{entry.torch_name, {}};
    for (const Parameter& parameter : parameters) call.arguments.push_back(ArgumentOf(parameter, is_all_bool));
    CheckValues(entry, call.arguments);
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

using T = const aclTensor*;
using S = const aclScalar*;

// clang-format off
#define EACH(f, type, ...)   f(type, a) __VA_OPT__(, EACH_2(f, __VA_ARGS__))
#define EACH_2(f, type, ...) f(type, b) __VA_OPT__(, EACH_3(f, __VA_ARGS__))
#define EACH_3(f, type, ...) f(type, c) __VA_OPT__(, EACH_4(f, __VA_ARGS__))
#define EACH_4(f, type, ...) f(type, d) __VA_OPT__(, EACH_5(f, __VA_ARGS__))
#define EACH_5(f, type, ...) f(type, e) __VA_OPT__(, f(__VA_ARGS__, g))
#define DECLARE(type, name) type name
#define PASS(type, name) name
#define PARAMETERS(...) EACH(DECLARE, __VA_ARGS__)
#define ARGUMENTS(...) {EACH(PASS, __VA_ARGS__)}

#define ONE_FORM(name, prototype, ...)                                                                              \
  ACL_FUNC_VISIBILITY aclnnStatus aclnn##name##GetWorkspaceSize(PARAMETERS prototype, aclTensor* out,               \
                                                                uint64_t* size, aclOpExecutor** executor) {         \
    return PlanEntry(__func__, {#name, __VA_ARGS__}, ARGUMENTS prototype, out, false, size, executor);              \
  }                                                                                                                 \
  PHASE_TWO(aclnn##name, name)
#define BOTH_FORMS(name, prototype, ...)                                                                            \
  ONE_FORM(name, prototype, __VA_ARGS__)                                                                            \
  ACL_FUNC_VISIBILITY aclnnStatus aclnnInplace##name##GetWorkspaceSize(PARAMETERS prototype, uint64_t* size,        \
                                                                       aclOpExecutor** executor) {                  \
    return PlanEntry(__func__, {#name, __VA_ARGS__}, ARGUMENTS prototype, nullptr, true, size, executor);           \
  }                                                                                                                 \
  PHASE_TWO(aclnnInplace##name, name)
// clang-format on

extern "C" {
#include "ops/torch/operators.inc"
}
