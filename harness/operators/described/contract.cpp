#include "harness/operators/described/contract.h"

#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/operators/described/computation.h"

namespace opconform::harness {
namespace {

bool IsRequired(const Rule* rule) { return rule != nullptr && rule->kind == RuleKind::kRequired; }

class DTypeReview {
 public:
  DTypeReview(const OperatorDescription& page, const Call& call, Product product, const CallRules& chosen,
              RuleList& found)
      : page_(page), call_(call), prototype_(call.prototype()), product_(product), rules_(chosen), found_(found) {}

  void Run() {
    ReviewInputs();
    if (const std::optional<DType> dtype = DTypeAttribute(call_)) ReviewAttribute(*dtype);
    for (size_t i = 0; i < prototype_.outputs().size(); ++i) {
      const bool is_input = prototype_.parameters()[prototype_.outputs()[i]].IsRead() && !call_.in_place;
      if (call_.Output(i) == nullptr) continue;
      if (!is_input) ReviewOutput(i);
      // As where a real value fills an integer tensor.
      if (is_input && Info(call_.Output(i)->dtype).kind < Info(PromotedInputs(call_).value_or(DType::kBool)).kind)
        Add(&rules::kDTypeOpen);
    }
  }

 private:
  void Add(const Rule* rule) {
    if (rule != nullptr) found_.push_back(rule);
  }

  bool IsListedCombination() const {
    return std::ranges::any_of(page_.combinations, [&](const std::vector<DType>& row) {
      return std::ranges::all_of(prototype_.tensors(), [&](size_t position) {
        const Tensor* tensor = call_.TensorAt(position);
        return tensor == nullptr || tensor->dtype == row[prototype_.parameters()[position].declared];
      });
    });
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

  void ReviewInputs() {
    std::optional<DType> first;
    bool mixed = false;
    bool has_every_input = true;
    for (const size_t position : prototype_.inputs()) {
      const Parameter& parameter = prototype_.parameters()[position];
      const Tensor* input = call_.TensorAt(position);
      has_every_input &= input != nullptr;
      if (input == nullptr) continue;
      Add(UnlistedInputRule(input->dtype, parameter.number, rules_.unlisted_input));
      if (parameter.role != Parameter::Role::kData) continue;
      mixed |= input->dtype != first.value_or(input->dtype);
      first = input->dtype;
    }
    const std::optional<DType> promoted = PromotedInputs(call_);
    if (promoted && rules_.unlisted_promotion != nullptr)
      Add(UnlistedInputRule(*promoted, FirstDataInput(page_.signature), rules_.unlisted_promotion));
    if (!mixed || IsListedCombination()) return;
    Add(rules_.mixed_inputs);
    if (!promoted) Add(has_every_input ? rules_.no_promotion : &rules::kDTypeOpen);
  }

  void ReviewAttribute(DType dtype) {
    const auto is_dtype = [&](size_t position) {
      return prototype_.parameters()[position].role == Parameter::Role::kDType;
    };
    const size_t number = std::ranges::find_if(prototype_.attributes(), is_dtype) - prototype_.attributes().begin();
    if (!Contains(page_.attributes[number].dtypes, dtype)) return Add(rules_.unlisted_scalar);
    if (dtype == DType::kBf16 && !HasBf16(product_)) Add(&rules::kOtherProduct);
    const DTypeInfo& from = Info(PromotedInputs(call_).value_or(dtype));
    if (from.Parts() > Info(dtype).Parts()) Add(&rules::kDTypeOpen);
  }

  void ReviewOutput(size_t number) {
    const DTypeInfo& output = Info(call_.Output(number)->dtype);
    const DType computed = ComputedDType(page_, call_).value_or(DType::kFloat);
    const bool names_axes = page_.signature.names_axes;
    const DTypeInfo& result = Info(names_axes ? UsualOutputDType(page_, call_, number) : ResultDType(page_, computed));
    const std::optional<DType> promoted = PromotedInputs(call_);
    const size_t list = prototype_.parameters()[prototype_.outputs()[number]].number;
    // In place, the list of the input's dtypes has the last word.
    const Rule* unlisted =
        call_.in_place ? nullptr
                       : UnlistedRule(output.dtype, rules_.unlisted_output,
                                      [&](const DTypeLists& lists) -> const auto& { return lists.outputs[list]; });
    // Pages name the promoted dtype where they mean the result's, so the cast must be impossible from both.
    if (rules_.impossible_cast != nullptr && !IsRequired(unlisted) && promoted &&
        IsImpossibleCast(Info(*promoted), output) && IsImpossibleCast(result, output))
      return Add(rules_.impossible_cast);

    const bool is_lossy = output.kind < result.kind;
    if (is_lossy && !(call_.in_place && IsRequired(rules_.lossy_cast))) Add(rules_.lossy_cast);
    // A page that asks for one dtype throughout means that of the inputs, even if they are integers and the result is
    // not.
    const bool follows_inputs = IsRequired(rules_.mixed_output) && result.dtype == computed && !names_axes;
    // A condition's in-place form could take no dtype but BOOL without this cast.
    const bool is_implied = call_.in_place && result.kind == NumberKind::kBool && !IsRequired(rules_.mixed_output);
    if (promoted && output.dtype != (follows_inputs ? *promoted : result.dtype) && !is_implied &&
        !IsListedCombination())
      Add(rules_.mixed_output);
    if (is_lossy && IsRequired(rules_.lossy_cast)) return;

    Add(unlisted);
    const bool exotic = output.kind == NumberKind::kNotANumber || output.dtype == DType::kComplex32;
    if (exotic && unlisted != nullptr && !IsRequired(unlisted)) Add(&rules::kExoticOutput);
  }

  const OperatorDescription& page_;
  const Call& call_;
  const Prototype& prototype_;
  Product product_;
  const CallRules& rules_;
  RuleList& found_;
};

}  // namespace

void DescribedContract::Review(const Call& call, Product product, RuleList& found) const {
  const CallRules chosen = RulesFor(*page_, call, product);
  const auto add = [&](const Rule* rule) {
    if (rule != nullptr) found.push_back(rule);
  };
  add(chosen.any_call);
  DTypeReview(*page_, call, product, chosen, found).Run();
  ReviewShapes(call, chosen, found);
  if (HasOtherFormat(call)) add(chosen.other_format);
  if (HasEmptyTensor(call)) add(chosen.empty_tensor);
  if (page_->review) page_->review(*page_, call, product, found);
  const Prototype& prototype = call.prototype();
  for (const size_t position : prototype.tensors()) {
    const Tensor* tensor = call.TensorAt(position);
    const Parameter& declared = page_->signature.parameters[prototype.parameters()[position].declared];
    if (tensor != nullptr && Contains(chosen.contiguous, declared.name) && !IsDense(*tensor)) add(&rules::kStridesOpen);
  }
}

const Rule* DescribedContract::OptionalDTypeRule() const {
  const Rule* rule = page_->rules.unlisted_output;
  return rule->kind == RuleKind::kOpen && !rule->values_open ? rule : nullptr;
}

std::vector<DType> DescribedContract::InputDTypes(Product product) const {
  const DTypeLists& lists = page_->DTypesOn(product);
  std::vector<DType> dtypes = lists.inputs[0];
  if (!page_->signature.in_place_api.empty()) {
    std::ranges::copy_if(lists.in_place, std::back_inserter(dtypes),
                         [&](DType dtype) { return !Contains(lists.inputs[0], dtype); });
  }
  return OnProduct(std::move(dtypes), product);
}

Tensor DescribedContract::DefaultOutput(const Call& call, size_t number) const {
  return {UsualOutputDType(*page_, call, number), OutputShape(call, number)};
}

}  // namespace opconform::harness
