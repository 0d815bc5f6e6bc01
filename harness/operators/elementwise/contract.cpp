#include "harness/check/value_rules.h"
#include "harness/model/review.h"
#include "harness/operators/elementwise/computation.h"

namespace opconform::harness {
namespace {

constexpr size_t kHighestRank = 8;
// The vendor's broadcasting takes fewer groups of neighbouring axes that are broadcast alike than this.
constexpr int kTooManyAxisGroups = 6;

void Add(const Rule* rule, RuleList& found) {
  if (rule != nullptr) found.push_back(rule);
}

// Nothing if the inputs' shapes do not go together.
std::optional<Shape> ResultShape(const Call& call) {
  std::optional<Shape> shape;
  for (const Tensor* input : InputsOf(call)) {
    if (shape && !call.op->signature().broadcasts && *shape != input->shape) return std::nullopt;
    shape = shape ? BroadcastShape(*shape, input->shape) : input->shape;
    if (!shape) break;
  }
  return shape;
}

int AxisGroups(const Call& call, const Shape& shape) {
  std::vector<unsigned> broadcast(shape.size());
  for (const Tensor* input : InputsOf(call)) {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const bool has_axis = axis + input->shape.size() >= shape.size();
      const int64_t extent = has_axis ? input->shape[axis + input->shape.size() - shape.size()] : 1;
      broadcast[axis] = 2 * broadcast[axis] + (extent == shape[axis] ? 0 : 1);
    }
  }
  return static_cast<int>(std::ranges::unique(broadcast).begin() - broadcast.begin());
}

class ElementwiseContract : public Contract {
 public:
  explicit ElementwiseContract(SharedDescription description) : page_(std::move(description)), rules_(page_->rules) {}

  RuleList OwnRules() const override { return page_->own_rules; }

  RuleList ResultRules() const override { return ValueRules(page_->formulas, page_->dtypes.outputs); }

  void Review(const Call& call, Product product, RuleList& found) const override {
    ReviewInputDTypes(call, product, found);
    if (call.Output() != nullptr) ReviewOutputDType(call, product, found);
    ReviewShapes(call, found);
    if (HasOtherFormat(call)) Add(call.in_place ? rules_.other_format_in_place : rules_.other_format, found);
    if (HasEmptyTensor(call)) Add(rules_.empty_tensor, found);
    if (page_->review) page_->review(*page_, call, found);
    for (const size_t position : call.prototype().tensors()) {
      const Tensor* tensor = call.TensorAt(position);
      if (tensor != nullptr && !IsDense(*tensor) &&
          Contains(page_->contiguous, call.prototype().parameters()[position].name))
        found.push_back(&rules::kStridesOpen);
    }
  }

  const Rule* OptionalDTypeRule() const override {
    return rules_.unlisted_output->kind == RuleKind::kOpen && !rules_.unlisted_output->values_open
               ? rules_.unlisted_output
               : nullptr;
  }

  std::vector<DType> InputDTypes(Product product) const override {
    return OnProduct(page_->DTypesOn(product).inputs[0], product);
  }

  Tensor DefaultOutput(const Call& call, size_t /*number*/) const override {
    const std::vector<DType>& listed = page_->dtypes.outputs;
    DType dtype = ResultDType(*page_, ComputedDType(*page_, call).value_or(DType::kFloat));
    const auto lists_it = [&](const auto& product) { return Contains(product.second.outputs, dtype); };
    if (!Contains(listed, dtype) && std::ranges::none_of(page_->dtypes_on, lists_it))
      dtype = Contains(listed, DType::kFloat) ? DType::kFloat : listed[0];
    return {dtype, ResultShape(call).value_or(call.Input()->shape)};
  }

 private:
  // The rule that the dtype falls under, if `list_of` does not give it for the product.
  const Rule* UnlistedRule(DType dtype, Product product, const Rule* unlisted, const auto& list_of) const {
    if (Contains(list_of(page_->DTypesOn(product)), dtype) && (dtype != DType::kBf16 || HasBf16(product)))
      return nullptr;
    const bool elsewhere =
        Contains(list_of(page_->dtypes), dtype) || std::ranges::any_of(page_->dtypes_on, [&](const auto& other) {
          return Contains(list_of(other.second), dtype);
        });
    return elsewhere && rules_.listed_elsewhere != nullptr ? rules_.listed_elsewhere : unlisted;
  }

  void ReviewInputDTypes(const Call& call, Product product, RuleList& found) const {
    bool mixed = false;
    for (size_t i = 0; i < call.prototype().inputs().size(); ++i) {
      if (call.Input(i) == nullptr) continue;
      const auto list_of = [&](const DTypeLists& lists) -> const auto& {
        return call.in_place && i == 0 ? lists.in_place : lists.inputs[i];
      };
      Add(UnlistedRule(call.Input(i)->dtype, product, rules_.unlisted_input, list_of), found);
      mixed |= call.Input(i)->dtype != LeadingDType(call);
    }
    if (!mixed) return;
    Add(rules_.mixed_inputs, found);
    if (!PromotedInputs(call)) found.push_back(&rules::kDTypeOpen);
  }

  void ReviewOutputDType(const Call& call, Product product, RuleList& found) const {
    const DTypeInfo& output = Info(call.Output()->dtype);
    const DType computed = ComputedDType(*page_, call).value_or(DType::kFloat);
    const DTypeInfo& result = Info(ResultDType(*page_, computed));
    const bool is_lossy = output.kind < result.kind;
    // In place, the list of the input's dtypes has the last word.
    if (is_lossy && (!call.in_place || rules_.lossy_cast->kind != RuleKind::kRequired)) Add(rules_.lossy_cast, found);
    // A page that asks for one dtype throughout means that of the inputs, even if they are integers and the result is
    // not.
    const std::optional<DType> promoted = PromotedInputs(call);
    const bool follows_inputs = rules_.mixed_output == &rules::kEqualDTypes && result.dtype == computed;
    if (promoted && output.dtype != (follows_inputs ? *promoted : result.dtype)) Add(rules_.mixed_output, found);
    if (call.in_place || (is_lossy && rules_.lossy_cast->kind == RuleKind::kRequired)) return;

    const Rule* unlisted = UnlistedRule(call.Output()->dtype, product, rules_.unlisted_output,
                                        [](const DTypeLists& lists) -> const auto& { return lists.outputs; });
    Add(unlisted, found);
    const bool exotic = output.kind == NumberKind::kNotANumber || output.dtype == DType::kComplex32;
    if (exotic && unlisted != nullptr && unlisted->kind != RuleKind::kRequired) found.push_back(&rules::kExoticOutput);
  }

  void ReviewShapes(const Call& call, RuleList& found) const {
    const Signature& signature = page_->signature;
    const std::optional<Shape> shape = ResultShape(call);
    if (InputsOf(call).size() == call.prototype().inputs().size()) {
      if (!shape || (call.Output() != nullptr && call.Output()->shape != *shape)) Add(rules_.other_shapes, found);
      if (shape && signature.broadcasts && AxisGroups(call, *shape) >= kTooManyAxisGroups)
        found.push_back(&rules::kRankOpen);
    }
    if (HasRankAbove(call, signature.max_rank))
      Add(HasRankAbove(call, kHighestRank) ? rules_.high_rank : &rules::kRankOpen, found);
    if (std::ranges::any_of(InputsOf(call),
                            [&](const Tensor* input) { return input->shape.size() < signature.min_rank; }))
      Add(rules_.low_rank, found);
  }

  SharedDescription page_;
  const ElementwiseRules& rules_;
};

}  // namespace

std::shared_ptr<const Contract> MakeElementwiseContract(SharedDescription description) {
  return std::make_shared<ElementwiseContract>(std::move(description));
}

}  // namespace opconform::harness
