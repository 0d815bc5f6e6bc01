#include "ops/torch/planner.h"

#include "ops/torch/launch.h"

namespace opconform::ops {
namespace {

void CheckCast(aclDataType from, aclDataType to) {
  if ((to == ACL_BOOL && from != ACL_BOOL) || (IsComplex(from) && (Bit(to) & (kIntegers | kWideUnsigned)) != 0))
    Refuse("{} cannot be cast to {}", NameOf(from), NameOf(to));
}

class TermExecutor : public Executor {
 public:
  TermExecutor(std::string_view name, Planner plan) : Executor(name, 0), plan_(std::move(plan)) {
    for (const std::optional<View>& output : Outputs()) {
      if (output && output->elements > 0) CheckDistinctElements(*output, "an output");
    }
    if (const std::string why = aten::WhyRefused(plan_.terms, Inputs()); !why.empty()) Refuse("PyTorch: {}", why);
  }

  bool Uses(const aclTensor* tensor) const override {
    return std::ranges::count(plan_.inputs, tensor, &Tensor::handle) > 0 ||
           std::ranges::any_of(plan_.outputs, [&](const auto& output) { return output && output->handle() == tensor; });
  }

  // Every result is computed before any is copied to its output, so an input may overlap an output.
  void Launch(aclOpExecutor* handle, void* /*workspace*/, aclrtStream stream) const override {
    const std::vector<View> inputs = Inputs();
    const std::vector<std::optional<View>> outputs = Outputs();
    int64_t elements = 0;
    const auto count = [&](const View& view) {
      CheckHasAddress(view, "a tensor");
      elements = std::max(elements, view.elements);
    };
    std::ranges::for_each(inputs, count);
    for (const std::optional<View>& output : outputs) {
      if (output) count(*output);
    }
    Spend(handle);
    EnqueueInDefaultMode(stream, elements, aten::Bind(plan_.terms, inputs, outputs));
  }

 private:
  static View Locate(const Tensor& tensor) {
    const View view = tensor.Locate();
    RefuseNegativeStrides(view);
    return view;
  }

  std::vector<View> Inputs() const {
    std::vector<View> views(plan_.inputs.size());
    std::ranges::transform(plan_.inputs, views.begin(), Locate);
    return views;
  }

  std::vector<std::optional<View>> Outputs() const {
    std::vector<std::optional<View>> views(plan_.outputs.size());
    std::ranges::transform(plan_.outputs, views.begin(),
                           [](const auto& output) { return output ? std::optional(Locate(*output)) : std::nullopt; });
    return views;
  }

  Planner plan_;
};

}  // namespace

aten::Term Operand::As(aclDataType other) const {
  CheckCast(dtype, other);
  return other == dtype ? term : aten::Apply{"to.dtype", {term, other}};
}

Operand Planner::In(const char* name, const aclTensor* handle, DTypes allowed) {
  const Tensor& tensor = inputs.emplace_back(Checked(name, handle, allowed));
  return {aten::Input{inputs.size() - 1}, tensor.dtype(), {tensor.shape().begin(), tensor.shape().end()}};
}

void Planner::Out(const char* name, const aclTensor* handle, DTypes allowed, const Shape& shape, aclDataType result) {
  const Tensor tensor = Checked(name, handle, allowed);
  CheckCast(result, tensor.dtype());
  if (!std::ranges::equal(tensor.shape(), shape))
    Refuse("{} has shape {}; it must be {}", name, ListText(tensor.shape()), ListText(shape));
  outputs.emplace_back(tensor);
}

aclnnStatus PlanTerms(const char* function, std::string_view name, uint64_t* size, aclOpExecutor** executor,
                      const std::function<void(Planner&)>& plan) {
  return Guarded(function, [&] {
    NotNull(size, "workspaceSize", ACLNN_ERR_PARAM_NULLPTR);
    NotNull(executor, "executor", ACLNN_ERR_PARAM_NULLPTR);
    const DefaultFloatMode mode;
    Planner planner;
    plan(planner);
    *executor = HandOut(std::make_shared<TermExecutor>(name, std::move(planner)));
    *size = 0;
  });
}

aclDataType Promote(aclDataType first, aclDataType second) {
  if (first == second) return first;
  const DTypes both = Bit(first) | Bit(second);
  if ((both & kWideUnsigned) != 0) Refuse("{} and {} have no dtype in common", NameOf(first), NameOf(second));
  if (both == (kInt8 | kUint8)) return ACL_INT16;
  if (IsHalf(first) && IsHalf(second)) return ACL_FLOAT;
  if (both == (kDouble | kComplex64)) return ACL_COMPLEX128;
  for (const aclDataType dtype : {ACL_COMPLEX128, ACL_COMPLEX64, ACL_DOUBLE, ACL_FLOAT, ACL_FLOAT16, ACL_BF16,
                                  ACL_INT64, ACL_INT32, ACL_INT16, ACL_INT8}) {
    if ((both & Bit(dtype)) != 0) return dtype;
  }
  return ACL_UINT8;
}

Shape Broadcast(Shape first, Shape second) {
  if (first.size() < second.size()) first.swap(second);
  second.insert(second.begin(), first.size() - second.size(), 1);
  for (size_t axis = 0; axis < first.size(); ++axis) {
    if (first[axis] == 1) first[axis] = second[axis];
    Require(second[axis] == 1 || second[axis] == first[axis], "the inputs' shapes must broadcast");
  }
  return first;
}

}  // namespace opconform::ops
