#include "harness/check/value_rules.h"
#include "harness/model/review.h"
#include "harness/operators/elementwise/computation.h"

namespace opconform::harness {
namespace {

constexpr size_t kHighestRank = 8;
// In these dtypes, the vendor's broadcasting takes fewer groups of neighbouring axes that are broadcast alike than
// this.
constexpr std::array kNarrowlyBroadcast = {DType::kComplex64, DType::kComplex128, DType::kDouble,
                                           DType::kInt16,     DType::kUint16,     DType::kUint64};
constexpr int kTooManyAxisGroups = 6;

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

bool HasTooManyAxisGroups(const Call& call, const Shape& shape) {
  const auto is_narrow = [](const Tensor* input) { return Contains(kNarrowlyBroadcast, input->dtype); };
  return AxisGroups(call, shape) >= kTooManyAxisGroups &&
         (std::ranges::any_of(InputsOf(call), is_narrow) || Contains(kNarrowlyBroadcast, PromotedInputs(call)));
}

bool IsRequired(const Rule* rule) { return rule != nullptr && rule->kind == RuleKind::kRequired; }

class ElementwiseReview {
 public:
  ElementwiseReview(const ElementwiseDescription& page, const Call& call, Product product, RuleList& found)
      : page_(page), call_(call), product_(product), rules_(RulesFor(page, call, product)), found_(found) {}

  void Run() {
    Add(rules_.any_call);
    ReviewInputDTypes();
    if (call_.Output() != nullptr) ReviewOutputDType();
    ReviewShapes();
    if (HasOtherFormat(call_)) Add(rules_.other_format);
    if (HasEmptyTensor(call_)) Add(rules_.empty_tensor);
    if (page_.review) page_.review(page_, call_, product_, found_);
    for (const size_t position : call_.prototype().tensors()) {
      const Tensor* tensor = call_.TensorAt(position);
      if (tensor != nullptr && !IsDense(*tensor) &&
          Contains(rules_.contiguous, call_.prototype().parameters()[position].name))
        Add(&rules::kStridesOpen);
    }
  }

 private:
  void Add(const Rule* rule) {
    if (rule != nullptr) found_.push_back(rule);
  }

  // The rule that the dtype falls under, if `list_of` does not give it for the product.
  const Rule* UnlistedRule(DType dtype, const Rule* unlisted, const auto& list_of) const {
    if (Contains(list_of(page_.DTypesOn(product_)), dtype) && (dtype != DType::kBf16 || HasBf16(product_)))
      return nullptr;
    const bool elsewhere =
        Contains(list_of(page_.dtypes), dtype) ||
        std::ranges::any_of(page_.dtypes_on, [&](const auto& other) { return Contains(list_of(other.second), dtype); });
    return elsewhere && rules_.listed_elsewhere != nullptr ? rules_.listed_elsewhere : unlisted;
  }

  const Rule* UnlistedInputRule(DType dtype, size_t input, const Rule* unlisted) const {
    return UnlistedRule(dtype, unlisted, [&](const DTypeLists& lists) -> const auto& {
      return call_.in_place && input == 0 ? lists.in_place : lists.inputs[input];
    });
  }

  void ReviewInputDTypes() {
    bool mixed = false;
    for (size_t i = 0; i < call_.prototype().inputs().size(); ++i) {
      if (call_.Input(i) == nullptr) continue;
      Add(UnlistedInputRule(call_.Input(i)->dtype, i, rules_.unlisted_input));
      mixed |= call_.Input(i)->dtype != LeadingDType(call_);
    }
    const std::optional<DType> promoted = PromotedInputs(call_);
    if (promoted && rules_.unlisted_promotion != nullptr)
      Add(UnlistedInputRule(*promoted, 0, rules_.unlisted_promotion));
    if (!mixed) return;
    Add(rules_.mixed_inputs);
    if (!promoted) Add(HasEveryInput() ? rules_.no_promotion : &rules::kDTypeOpen);
  }

  void ReviewOutputDType() {
    const DTypeInfo& output = Info(call_.Output()->dtype);
    const DType computed = ComputedDType(page_, call_).value_or(DType::kFloat);
    const DTypeInfo& result = Info(ResultDType(page_, computed));
    const std::optional<DType> promoted = PromotedInputs(call_);
    // In place, the list of the input's dtypes has the last word.
    const Rule* unlisted = call_.in_place
                               ? nullptr
                               : UnlistedRule(output.dtype, rules_.unlisted_output,
                                              [](const DTypeLists& lists) -> const auto& { return lists.outputs; });
    // Pages name the promoted dtype where they mean the result's, so the cast must be impossible from both.
    if (rules_.impossible_cast != nullptr && !IsRequired(unlisted) && promoted &&
        IsImpossibleCast(Info(*promoted), output) && IsImpossibleCast(result, output))
      return Add(rules_.impossible_cast);

    const bool is_lossy = output.kind < result.kind;
    if (is_lossy && !(call_.in_place && IsRequired(rules_.lossy_cast))) Add(rules_.lossy_cast);
    // A page that asks for one dtype throughout means that of the inputs, even if they are integers and the result is
    // not.
    const bool follows_inputs = IsRequired(rules_.mixed_output) && result.dtype == computed;
    // A condition's in-place form could take no dtype but BOOL without this cast.
    const bool is_implied = call_.in_place && result.kind == NumberKind::kBool && !IsRequired(rules_.mixed_output);
    if (promoted && output.dtype != (follows_inputs ? *promoted : result.dtype) && !is_implied)
      Add(rules_.mixed_output);
    if (is_lossy && IsRequired(rules_.lossy_cast)) return;

    Add(unlisted);
    const bool exotic = output.kind == NumberKind::kNotANumber || output.dtype == DType::kComplex32;
    if (exotic && unlisted != nullptr && !IsRequired(unlisted)) Add(&rules::kExoticOutput);
  }

  void ReviewShapes() {
    const Signature& signature = page_.signature;
    if (HasEveryInput()) {
      const std::optional<Shape> shape = ResultShape(call_);
      if (!shape) Add(rules_.no_broadcast != nullptr ? rules_.no_broadcast : rules_.other_shapes);
      if (shape && call_.Output() != nullptr && call_.Output()->shape != *shape) Add(rules_.other_shapes);
      if (shape && signature.broadcasts && HasTooManyAxisGroups(call_, *shape)) Add(&rules::kRankOpen);
    }
    const std::pair ranks = rules_.ranks.value_or(std::pair(signature.min_rank, signature.max_rank));
    if (HasRankAbove(call_, ranks.second))
      Add(HasRankAbove(call_, kHighestRank) ? rules_.high_rank : &rules::kRankOpen);
    if (std::ranges::any_of(InputsOf(call_), [&](const Tensor* input) { return input->shape.size() < ranks.first; }))
      Add(rules_.low_rank);
  }

  bool HasEveryInput() const { return InputsOf(call_).size() == call_.prototype().inputs().size(); }

  const ElementwiseDescription& page_;
  const Call& call_;
  Product product_;
  ElementwiseRules rules_;
  RuleList& found_;
};

class ElementwiseContract : public Contract {
 public:
  explicit ElementwiseContract(SharedDescription description) : page_(std::move(description)) {}

  RuleList OwnRules() const override { return page_->own_rules; }

  RuleList ResultRules() const override { return ValueRules(page_->formulas, page_->dtypes.outputs); }

  void Review(const Call& call, Product product, RuleList& found) const override {
    ElementwiseReview(*page_, call, product, found).Run();
  }

  const Rule* OptionalDTypeRule() const override {
    const Rule* rule = page_->rules.unlisted_output;
    return rule->kind == RuleKind::kOpen && !rule->values_open ? rule : nullptr;
  }

  std::vector<DType> InputDTypes(Product product) const override {
    const DTypeLists& lists = page_->DTypesOn(product);
    std::vector<DType> dtypes = lists.inputs[0];
    if (!page_->signature.in_place_api.empty()) {
      std::ranges::copy_if(lists.in_place, std::back_inserter(dtypes),
                           [&](DType dtype) { return !Contains(lists.inputs[0], dtype); });
    }
    return OnProduct(std::move(dtypes), product);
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
  SharedDescription page_;
};

}  // namespace

std::shared_ptr<const Contract> MakeElementwiseContract(SharedDescription description) {
  return std::make_shared<ElementwiseContract>(std::move(description));
}

}  // namespace opconform::harness
