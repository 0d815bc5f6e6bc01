#include "harness/operators/elementwise/elementwise.h"

#include <utility>

#include "harness/base/review.h"
#include "harness/check/element_reference.h"
#include "harness/check/value_rules.h"
#include "harness/check/values.h"
#include "harness/operators/described/computation.h"
#include "harness/operators/described/contract.h"
#include "harness/operators/described/own_rules.h"
#include "harness/operators/described/settings.h"
#include "harness/operators/elementwise/formula_analysis.h"
#include "harness/operators/python/python.h"

namespace opconform::harness {
namespace {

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

class ElementwiseContract : public DescribedContract {
 public:
  using DescribedContract::DescribedContract;

  RuleList ResultRules() const override { return ValueRules(page().formulas, page().dtypes.outputs[0]); }

 private:
  void ReviewShapes(const Call& call, const CallRules& chosen, RuleList& found) const override {
    if (InputsOf(call).size() == call.prototype().inputs().size()) {
      const std::optional<Shape> shape = ResultShape(call);
      if (!shape) found.push_back(chosen.no_broadcast != nullptr ? chosen.no_broadcast : chosen.other_shapes);
      if (shape && call.Output() != nullptr && call.Output()->shape != *shape) found.push_back(chosen.other_shapes);
      if (shape && page().signature.broadcasts && HasTooManyAxisGroups(call, *shape))
        found.push_back(&rules::kRankOpen);
    }
    const auto [least, most] = RanksOf(chosen);
    if (HasRankAbove(call, most))
      found.push_back(HasRankAbove(call, kHighestRank) ? chosen.high_rank : &rules::kRankOpen);
    const auto is_low = [rank = least](const Tensor* input) { return input->shape.size() < rank; };
    if (chosen.low_rank != nullptr && std::ranges::any_of(InputsOf(call), is_low)) found.push_back(chosen.low_rank);
  }

  Shape OutputShape(const Call& call, size_t /*number*/) const override {
    return ResultShape(call).value_or(call.Input()->shape);
  }
};

class ElementwiseReferences : public ReferenceSource {
 public:
  explicit ElementwiseReferences(SharedDescription description) : description_(std::move(description)) {}

  std::unique_ptr<Reference> ReferenceFor(const CallResult& result, size_t /*output*/,
                                          Judgement& judgement) const override {
    const Call& call = result.call;
    CallRules chosen = RulesFor(*description_, call, judgement.criteria().product);
    const DType dtype = ComputedDType(*description_, call).value();
    const bool has_domain = chosen.domain && chosen.domain->is_complex == (Info(dtype).Parts() == 2);
    return MakeElementReference(
        result,
        {.formulas = description_->FormulasIn(dtype),
         .dtype = dtype,
         .attributes = AttributeReadings(*description_, chosen, call, dtype),
         .domain = has_domain ? std::optional(chosen.domain->holds) : std::nullopt,
         .opencl = description_->opencl,
         .dispute = HasOpenLargeScalar(*description_, chosen, call, dtype) ? &rules::kLargeScalar : nullptr},
        judgement);
  }

  bool ReadsAnyBoolByte() const override { return true; }

 private:
  SharedDescription description_;
};

// A sample serves every product and form, so it must lie in all of them.
std::vector<FormulaAnalysis::DomainOf> RealDomains(const OperatorDescription& description) {
  std::vector<FormulaAnalysis::DomainOf> domains;
  const auto add = [&](const CallRules& chosen, const std::vector<DType>& dtypes) {
    if (chosen.domain && !chosen.domain->is_complex) domains.push_back({dtypes, chosen.domain->holds});
  };
  add(description.rules, {});
  for (const RuleOverride& other : description.overrides) {
    CallRules chosen;
    other.apply(chosen);
    add(chosen, other.dtypes);
  }
  return domains;
}

}  // namespace

std::shared_ptr<const Operator> MakeElementwise(OperatorDescription description) {
  const auto shared = std::make_shared<const OperatorDescription>(std::move(description));
  return std::make_shared<Operator>(
      shared->signature, std::make_shared<ElementwiseContract>(shared), MakeElementwiseCases(shared),
      shared->signature.reference.empty() ? MakeValueChecker(std::make_shared<ElementwiseReferences>(shared))
                                          : MakePythonChecker({shared->opencl}));
}

std::shared_ptr<const Operator> MakeDescribed(OperatorDescription description, std::vector<double> hints) {
  if (!description.signature.reference.empty()) description.signature.reference_bytes = kPythonBytes;
  CompleteFromFile(description);
  const auto analysis = std::make_shared<FormulaAnalysis>(
      description.formulas.on_reals, description.dtypes.inputs.size(),
      AttributeValues(description, description.settings(0)[0]), std::move(hints), RealDomains(description));
  description.own_rules.insert(description.own_rules.end(), {&rules::kBoolBytes, &rules::kNoBroadcast});
  description.sample_data = std::bind_front(&FormulaAnalysis::SampleData, analysis);
  description.hard_inputs = std::bind_front(&FormulaAnalysis::HardInputsOf, analysis);
  return MakeElementwise(std::move(description));
}

}  // namespace opconform::harness
