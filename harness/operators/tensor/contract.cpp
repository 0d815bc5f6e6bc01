// The rules on the shapes of an operator that names its axes.
#include "harness/operators/described/contract.h"

#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/check/bounded_reference.h"
#include "harness/operators/described/computation.h"
#include "harness/operators/described/own_rules.h"
#include "harness/operators/tensor/binding.h"

namespace opconform::harness {
namespace {

// Of a tensor that is too long to look through, nothing is assumed. Another call may have written a shared buffer.
bool HoldsOnly(const Tensor& tensor, Interval range) {
  constexpr int64_t kMostSearched = 1 << 16;
  const DTypeInfo& type = Info(tensor.dtype);
  const auto holds = [&](uint64_t bits) { return range.Holds(PartValue(type, bits & type.Mask())); };
  const int64_t count = Count(tensor.shape);
  if (count == 0 || tensor.buffer) return count == 0;
  if (const auto* uniform = std::get_if<Uniform>(&tensor.data))
    return holds(PartBits(type, uniform->low)) && holds(PartBits(type, uniform->high));
  const auto* literal = std::get_if<Literal>(&tensor.data);
  if (const auto* patched = std::get_if<Patched>(&tensor.data)) {
    if (!std::ranges::all_of(patched->patches, [&](const auto& patch) { return holds(patch.second); })) return false;
    literal = &patched->base;
  }
  if (literal != nullptr)
    return std::ranges::all_of(
        std::span(literal->parts).first(std::min(count * type.Parts(), std::ssize(literal->parts))), holds);
  return count <= kMostSearched &&
         std::ranges::all_of(LiteralOf(type, Generate(tensor.data, type, 0, count)).parts, holds);
}

class TensorContract : public DescribedContract {
 public:
  explicit TensorContract(SharedTensorDescription description)
      : DescribedContract(description), own_(std::move(description)) {}

  RuleList ResultRules() const override {
    RuleList all;
    for (const ShapeVariant& variant : own_->variants) {
      const auto moves = &oracle::TensorFormula::Output::is_rearrangement;
      if (variant.formula && std::ranges::any_of(variant.formula->outputs, moves)) all = {own_->copy_rule};
    }
    if (!own_->signature.reference.empty()) return BoundedRules();
    const bool casts = std::ranges::count(own_->signature.parameters, Parameter::Role::kDType, &Parameter::role) > 0;
    for (const Rule* rule :
         casts || !std::ranges::all_of(own_->variants, &ShapeVariant::OnlyMoves) ? BoundedRules() : RuleList())
      all.push_back(rule);
    return all;
  }

  bool IsDeterministic(const Call& call, Product product) const override {
    return RulesFor(*own_, call, product).is_deterministic;
  }

  bool Broadcasts(const Call& call) const override {
    if (!own_->broadcasts || !CanBind(call)) return false;
    const Binding binding = Bind(*own_, call);
    return std::ranges::any_of(
        binding.broadcast, [&](const auto& input) { return input.second != binding.axes[binding.variant->Leading()]; });
  }

  std::optional<std::pair<double, double>> ValueRange(const Call& call, size_t position) const override {
    const Parameter& parameter = ParameterAt(call, position);
    if (!parameter.is_bounded || !CanBind(call)) return std::nullopt;
    const Interval range = ValueRangeOf(Bind(*own_, call), parameter.declared).value();
    return std::pair(range.low, range.high);
  }

 private:
  static bool CanBind(const Call& call) {
    const Prototype& prototype = call.prototype();
    const auto is_given = [&](size_t position) {
      return !std::holds_alternative<std::monostate>(call.arguments[position]) ||
             prototype.parameters()[position].is_optional;
    };
    return std::ranges::all_of(prototype.inputs(), is_given) && std::ranges::all_of(prototype.attributes(), is_given);
  }

  // No page says whether the axis that a tensor of rank 0 counts as having goes with a real one.
  static bool HasRowBesideScalar(const Call& call, const Binding& binding) {
    return std::ranges::any_of(call.prototype().tensors(), [&](size_t position) {
      const Tensor* tensor = call.TensorAt(position);
      return tensor != nullptr && !tensor->shape.empty() &&
             binding.pattern(ParameterAt(call, position).declared).HasPick();
    });
  }

  void ReviewNulls(const Call& call, RuleList& found) const {
    const std::vector<Parameter>& parameters = call.prototype().parameters();
    uint64_t null = 0;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (std::holds_alternative<std::monostate>(call.arguments[i])) null |= uint64_t{1} << parameters[i].declared;
    }
    for (const std::vector<size_t>& set : own_->open_nulls) {
      if (!std::ranges::all_of(set, [&](size_t declared) { return (null >> declared) % 2 == 1; })) continue;
      std::erase(found, &rules::kNullArgument);
      found.push_back(&rules::kNullOpen);
    }
  }

  static const Rule* RuleFor(Fit fit, const CallRules& chosen) {
    const Rule* rule =
        fit == Fit::kWrongOutput && chosen.output_relation != nullptr ? chosen.output_relation : chosen.broken_relation;
    if (fit == Fit::kWrongOutput || fit == Fit::kMismatch)
      return rule->kind == RuleKind::kRequired && chosen.relation_status != nullptr ? chosen.relation_status : rule;
    // An axis that is not there may send a device past the end of a shape.
    const bool is_open = fit == Fit::kEmptyAxisList || (fit == Fit::kRepeatedAxis && chosen.repeated_axis != nullptr) ||
                         chosen.invalid_attribute->kind == RuleKind::kOpen;
    return !is_open                   ? chosen.invalid_attribute
           : fit == Fit::kAxisOutside ? &rules::kShapesOpen
                                      : &rules::kAttributeOpen;
  }

  void ReviewShapes(const Call& call, const CallRules& chosen, RuleList& found) const override {
    ReviewNulls(call, found);
    const auto [least, most] = RanksOf(chosen);
    const bool is_low = call.Input() != nullptr && call.Input()->shape.size() < least;
    if (HasRankAbove(call, kHighestRank)) {
      found.push_back(chosen.high_rank);
    } else if (is_low || (call.Input() != nullptr && call.Input()->shape.size() > most)) {
      found.push_back(chosen.unlisted_rank);
    }
    if (!CanBind(call)) return;
    const Binding binding = Bind(*own_, call);
    if (binding.fit != Fit::kFits) {
      // A library may take a scalar for a row, and skip an empty member of a list.
      const bool is_doubtful =
          (is_low && call.Input()->shape.empty()) || (!binding.members.empty() && HasEmptyTensor(call));
      return found.push_back(is_doubtful ? &rules::kShapesOpen : RuleFor(binding.fit, chosen));
    }
    if (binding.is_scalar && HasRowBesideScalar(call, binding)) return found.push_back(&rules::kShapesOpen);
    if (!binding.variant->is_offered) found.push_back(&rules::kShapeNotOffered);
    for (int axis = 0; axis < std::ssize(binding.axes); ++axis) {
      if (!IsListed(binding, axis))
        found.push_back(binding.Length(axis) < 0 ? &rules::kValueOutside : &rules::kLengthOpen);
    }
    ReviewValues(call, binding, found);
  }

  void ReviewValues(const Call& call, const Binding& binding, RuleList& found) const {
    for (const size_t position : call.prototype().inputs()) {
      const Parameter& parameter = ParameterAt(call, position);
      if (parameter.is_bounded &&
          !HoldsOnly(*call.TensorAt(position), ValueRangeOf(binding, parameter.declared).value()))
        found.push_back(&rules::kValueOutside);
    }
    for (size_t i = 0; i < own_->attributes.size(); ++i) {
      const AttributeDescription& attribute = own_->attributes[i];
      const auto* scalar = std::get_if<Scalar>(&call.Attribute(i));
      const bool has_range = std::isfinite(attribute.range.low) || std::isfinite(attribute.range.high);
      if (scalar == nullptr || has_range || attribute.values.empty() ||
          own_->AttributeAt(i).role != Parameter::Role::kData)
        continue;
      const auto [low, high] = std::ranges::minmax(attribute.values);
      const Interval listed{Scalar::Of(scalar->dtype, low).Value(), Scalar::Of(scalar->dtype, high).Value()};
      if (!listed.Holds(scalar->Value())) found.push_back(&rules::kAttributeUnlisted);
    }
  }

  Shape OutputShape(const Call& call, size_t number) const override {
    if (!CanBind(call)) return call.Input()->shape;
    Call inputs = call;
    const Parameter& parameter = ParameterAt(call, call.prototype().outputs()[number]);
    for (const size_t position : call.prototype().outputs()) {
      if (!ParameterAt(call, position).IsRead()) inputs.arguments[position] = {};
    }
    const Binding binding = Bind(*own_, inputs);
    if (binding.fit > Fit::kInvalid) return call.Input()->shape;
    return ShapeOf(binding, parameter);
  }

  SharedTensorDescription own_;
};

}  // namespace

std::shared_ptr<const Contract> MakeTensorContract(SharedTensorDescription description) {
  return std::make_shared<TensorContract>(std::move(description));
}

}  // namespace opconform::harness
