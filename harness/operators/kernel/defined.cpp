#include "harness/operators/kernel/defined.h"

#include <fmt/core.h>
#include "harness/base/excuse.h"
#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/check/bounded_reference.h"
#include "harness/check/result_checker.h"
#include "harness/operators/kernel/name_match.h"
#include "harness/operators/python/python.h"
#include "reports/merge.h"

namespace opconform::harness {
namespace {

// A list's member goes with the same one of the first list. Any other output has the shape to which the inputs
// broadcast.
Shape PlainShape(const Call& call, size_t position) {
  const Parameter& parameter = ParameterAt(call, position);
  if (parameter.IsRead()) return call.TensorAt(position)->shape;
  Shape shape;
  for (const size_t input : call.prototype().inputs()) {
    const Tensor* tensor = call.TensorAt(input);
    if (tensor == nullptr) continue;
    if (parameter.member && ParameterAt(call, input).member == parameter.member) return tensor->shape;
    shape = BroadcastShape(shape, tensor->shape).value_or(shape);
  }
  return shape;
}

class DefinedOperator : public Contract, public ResultChecker {
 public:
  explicit DefinedOperator(KernelDefinition definition)
      : definition_(std::move(definition)),
        match_(definition_.computes ? NameMatch::Of(definition_, *definition_.computes) : std::nullopt) {}

  RuleList OwnRules() const override { return {}; }
  RuleList ResultRules() const override {
    if (!definition_.signature.reference.empty()) return BoundedRules();
    return match_ ? match_->described().contract().ResultRules() : RuleList();
  }
  bool MayDecline() const override { return true; }
  bool MayLimitSizes() const override { return definition_.has_own_api; }

  // The description sweeps only the dtypes that it lists.
  bool DefinesValues(const Call& call) const override {
    if (!definition_.signature.reference.empty()) return !definition_.has_own_reference;
    const std::optional<Call> described = Described(call);
    return described && HasJudgedValues(*described, Product::kAtlasA2) &&
           Contains(described->op->contract().InputDTypes(Product::kAtlasA2), LeadingDType(call));
  }

  void Review(const Call& call, Product /*product*/, RuleList& found) const override {
    if (!HasNullArgument(call) && definition_.TupleFor(call) == nullptr) found.push_back(&rules::kInputDType);
  }

  std::vector<DType> InputDTypes(Product /*product*/) const override {
    std::vector<DType> dtypes;
    for (const DTypeInfo& type : NamedDTypes()) {
      if (definition_.FirstTupleOf(type.dtype) != nullptr) dtypes.push_back(type.dtype);
    }
    return dtypes;
  }

  // The library corrects the shape, if it infers any.
  Tensor DefaultOutput(const Call& call, size_t number) const override {
    const size_t position = call.prototype().outputs()[number];
    const auto fits_inputs = [&](const DTypeTuple& tuple) {
      return std::ranges::all_of(call.prototype().inputs(), [&](size_t input) {
        return call.TensorAt(input) == nullptr || call.TensorAt(input)->dtype == tuple[ColumnOf(call, input)];
      });
    };
    const auto tuple = std::ranges::find_if(definition_.tuples, fits_inputs);
    const DType dtype = tuple != definition_.tuples.end() ? (*tuple)[ColumnOf(call, position)] : LeadingDType(call);
    for (const CallPattern& pattern : definition_.patterns) {
      if (const auto lengths = pattern.LengthsOf(call))
        return {dtype, pattern.With(*lengths).TensorAt(position)->shape};
    }
    return {dtype, PlainShape(call, position)};
  }

  // Only an element-wise call, or one from the folder's tests, is sure to be one that the operator was meant to get.
  bool IsGuess(const Call& call) const override {
    const auto is_it = [&](const CallPattern& pattern) {
      return pattern.is_given && AreAlike(pattern.example, call) && !HasDrawnIndices(pattern.example);
    };
    if (HasNullArgument(call) || std::ranges::any_of(definition_.patterns, is_it)) return false;
    const Prototype& prototype = call.prototype();
    const auto is_member = [&](size_t position) { return ParameterAt(call, position).member.has_value(); };
    const bool has_only_lists = std::ranges::all_of(prototype.tensors(), is_member);
    const bool broadcasts = definition_.signature.broadcasts;
    const bool relates_shapes = definition_.reads_shape && !broadcasts && !has_only_lists;
    if (!has_only_lists && std::ranges::any_of(prototype.tensors(), is_member)) return true;
    if (relates_shapes && (prototype.inputs().size() > 1 || (!definition_.infers_shapes && !match_))) return true;
    if (!broadcasts && !HaveOneShape(call)) return true;
    for (size_t position = 0; position < call.arguments.size(); ++position) {
      const Parameter& parameter = ParameterAt(call, position);
      const Argument& argument = call.arguments[position];
      if (parameter.IsTensor()) {
        const Tensor* tensor = call.TensorAt(position);
        if (tensor == nullptr || tensor->shape != PlainShape(call, position)) return true;
        if (MayBeIndex(call, position) && prototype.inputs().size() > 1) return true;
      } else if (parameter.dtype == DType::kBool) {
        // A flag may be reserved.
        if (!match_ && definition_.defaults.contains(parameter.name) && argument != definition_.DefaultOf(parameter))
          return true;
      } else if (parameter.kind == Parameter::Kind::kIntArray || parameter.dtype == DType::kInt64) {
        if ((relates_shapes && argument != Argument()) || argument != definition_.DefaultOf(parameter)) return true;
      }
    }
    return false;
  }

  void Check(const CallResult& result, Judgement& judgement) const override {
    if (!match_) return;
    std::optional<Call> described = Described(result.call);
    if (described && HasJudgedValues(*described, Product::kAtlasA2)) return CheckAs(*described, result, judgement);
    if (described) described->Output()->shape = described->op->contract().DefaultOutput(*described, 0).shape;
    if (!described || !HasJudgedValues(*described, Product::kAtlasA2))
      return judgement.ExcuseValues(Excuse::kNoFormula, Count(result.call.Output()->shape));
    judgement.Omit(fmt::format("the operator infers another shape than {} has, which was matched by name; if it "
                               "computes something else, add --no-match",
                               described->op->name()),
                   ResultRules());
  }

  Bytes RoundedResult(const Call& call, std::span<const ElementReader> inputs, size_t output) const override {
    const std::optional<Call> described = Described(call);
    if (!described || !HasJudgedValues(*described, Product::kAtlasA2)) return {};
    return described->op->checker().RoundedResult(*described, inputs, output);
  }

 private:
  std::optional<Call> Described(const Call& call) const { return match_ ? match_->ToDescribed(call) : std::nullopt; }

  // The figures and the findings go under the folder's name.
  void CheckAs(const Call& described, const CallResult& result, Judgement& judgement) const {
    const size_t before = judgement.outcome().violations.size();
    described.op->checker().Check({described, result.inputs, result.outputs}, judgement);
    for (Violation& violation : std::span(judgement.outcome().violations).subspan(before))
      violation.expected += fmt::format("; the formula is that of {}, matched by name", described.op->name());
    reports::Measurements renamed;
    const auto rename = [&](auto& from, auto& to) {
      const auto& name = described.op->name();
      for (auto entry = from.lower_bound({name}); entry != from.end() && entry->first.op == name;
           entry = from.erase(entry))
        to[{result.call.op->name(), entry->first.dtype}] = std::move(entry->second);
    };
    rename(judgement.measurements().accuracy, renamed.accuracy);
    rename(judgement.measurements().distributions, renamed.distributions);
    Merge(judgement.measurements(), renamed);
  }

  KernelDefinition definition_;
  std::optional<NameMatch> match_;
};

}  // namespace

const DTypeTuple* KernelDefinition::TupleFor(const Call& call) const {
  const auto found = std::ranges::find(tuples, 0, [&](const DTypeTuple& tuple) { return CountMisfits(call, tuple); });
  return found == tuples.end() ? nullptr : &*found;
}

const DTypeTuple* KernelDefinition::FirstTupleOf(DType leading) const {
  const auto found = std::ranges::find(tuples, leading, [](const DTypeTuple& tuple) { return tuple[0]; });
  return found == tuples.end() ? nullptr : &*found;
}

Argument KernelDefinition::DefaultOf(const Parameter& parameter) const {
  const auto found = defaults.find(parameter.name);
  if (found == defaults.end()) return {};
  if (parameter.kind == Parameter::Kind::kIntArray) return IntArray(found->second.begin(), found->second.end());
  return Scalar::Of(parameter.dtype, found->second.empty() ? 0 : found->second[0]);
}

std::shared_ptr<const Operator> MakeDefined(KernelDefinition definition) {
  // A golden file states no limit. These allow for the few steps of an element-wise kernel.
  constexpr OpenClLimits kLimits{.wide = 16, .narrow = 4, .complex = 16};
  Signature signature = definition.signature;
  if (!signature.reference.empty()) signature.reference_bytes = kPythonBytes;
  // Of a guess, only the sizes that were tried are known to be accepted.
  for (const CallPattern& pattern : definition.patterns) {
    if (pattern.is_given) continue;
    signature.least_size = std::max(signature.least_size, Size(pattern.example));
    signature.greatest_size = std::min(signature.greatest_size, Size(pattern.example));
  }
  const std::shared_ptr<const CaseSource> cases = MakeDefinedCases(definition);
  const auto parts = std::make_shared<DefinedOperator>(std::move(definition));
  return std::make_shared<Operator>(signature, parts, cases,
                                    signature.reference.empty() ? parts : MakePythonChecker({kLimits}));
}

}  // namespace opconform::harness
