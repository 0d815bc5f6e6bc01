#include "harness/operators/described/attribute_review.h"

#include "harness/base/text.h"
#include "harness/operators/described/computation.h"
#include "harness/operators/described/own_rules.h"

namespace opconform::harness {
namespace {

// Whether a library may well take it for another value, or refuse it.
bool IsExtreme(const Scalar& scalar, const DTypeInfo& taken_as) {
  const double size = std::abs(scalar.Value());
  if (Info(scalar.dtype).kind > NumberKind::kReal || !std::isfinite(size)) return true;
  return size > oracle::MaxFinite(taken_as.format) ||
         (size != 0 && taken_as.format != oracle::kDouble && size < oracle::MinNormal(oracle::kFloat));
}

// A null argument is a fault of its own, which hides no other.
Call WithoutNullScalars(const OperatorDescription& description, Call call) {
  const Call usual = WithSetting(description, call, description.settings(0)[0]);
  for (size_t i = 0; i < description.attributes.size(); ++i) {
    if (!std::holds_alternative<Scalar>(call.Attribute(i))) call.Attribute(i) = usual.Attribute(i);
  }
  return call;
}

// A framework passes each number in the widest dtype of its kind, whatever the tensors' dtype.
bool FrameworksPass(DType scalar, DType tensors) {
  return scalar == DType::kDouble || scalar == DType::kInt64 || (scalar == DType::kBool && tensors == DType::kBool);
}

// For the dtype of an aclScalar. Null if it must be accepted.
const Rule* ScalarDTypeRule(const OperatorDescription& description, const CallRules& chosen, const Call& call,
                            size_t number, Product product) {
  const AttributeDescription& attribute = description.attributes[number];
  const DTypeInfo& scalar = Info(std::get<Scalar>(call.Attribute(number)).dtype);
  const DTypeInfo& tensors = Info(PromotedInputs(call).value_or(DType::kFloat));
  const bool is_unlisted = !attribute.dtypes.empty() && !Contains(attribute.dtypes, scalar.dtype);
  if (is_unlisted && chosen.unlisted_scalar->kind == RuleKind::kRequired) return chosen.unlisted_scalar;

  if (attribute.promotes && !Promoted(tensors.dtype, scalar.dtype)) {
    // The vendor's table for a tensor and a scalar allows the other pairs, and its table for two tensors does not.
    const bool no_table_allows =
        (tensors.kind == NumberKind::kInteger && scalar.kind == NumberKind::kReal) || tensors.kind == NumberKind::kBool;
    return no_table_allows && chosen.no_promotion == &rules::kNoPromotion ? chosen.no_promotion
                                                                          : &rules::kScalarDTypeOpen;
  }
  if (!attribute.promotes && IsImpossibleCast(scalar, Info(ComputedDType(description, call).value_or(DType::kFloat)))) {
    // No table converts an integer to BOOL, but PyTorch's default alpha is the integer 1 for BOOL tensors too.
    return scalar.IsFloating() && chosen.scalar_cast != nullptr ? chosen.scalar_cast : &rules::kScalarDTypeOpen;
  }

  if (is_unlisted) return chosen.unlisted_scalar;
  if (!attribute.dtypes.empty())
    return scalar.dtype == DType::kBf16 && !HasBf16(product) ? &rules::kOtherProduct : nullptr;
  const bool is_usual = scalar.dtype == UsualScalarDType(description, call);
  return is_usual || FrameworksPass(scalar.dtype, tensors.dtype) ? nullptr : &rules::kMixedOpen;
}

// Whether nothing says what the call computes with this attribute.
bool HasUnstatedValue(const OperatorDescription& description, const Call& call, size_t number, DType computed) {
  const Scalar& scalar = std::get<Scalar>(call.Attribute(number));
  if (IsScalarHandle(call, number) && Info(scalar.dtype).IsFloating() && !Info(computed).IsFloating()) return true;
  if (IsScalarHandle(call, number) && computed == DType::kBool) return !HoldsInteger(Info(computed), scalar.Value());
  const DType widened = Info(computed).format == oracle::kDouble ? DType::kDouble : DType::kFloat;
  return IsExtreme(scalar, Info(description.attributes[number].cast.value_or(widened)));
}

}  // namespace

bool AreValid(const OperatorDescription& description, const CallRules& chosen, Numbers values, DType computed) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (!description.attributes[i].range.Holds(values[i].real)) return false;
  }
  for (const bool fact : {!Info(computed).IsFloating(), computed == DType::kBool}) values.push_back({fact ? 1.0 : 0.0});
  return !chosen.valid || oracle::WholeValue(*chosen.valid, {.attributes = values}).value_or(0) != 0;
}

void ReviewAttributes(const OperatorDescription& description, const Call& call, Product product, RuleList& found) {
  const CallRules chosen = RulesFor(description, call, product);
  if (description.attributes.empty() && !chosen.valid) return;
  const std::optional<Call> completed =
      HasNullArgument(call) ? std::optional(WithoutNullScalars(description, call)) : std::nullopt;
  const Call& whole = completed ? *completed : call;
  const DType computed = ComputedDType(description, whole).value_or(DType::kFloat);
  bool is_unstated = false;
  for (size_t i = 0; i < description.attributes.size(); ++i) {
    if (!std::holds_alternative<Scalar>(whole.Attribute(i))) continue;
    if (ParameterAt(whole, whole.prototype().attributes()[i]).role != Parameter::Role::kData) continue;
    const Rule* rule = IsScalarHandle(whole, i) ? ScalarDTypeRule(description, chosen, whole, i, product) : nullptr;
    if (rule != nullptr) found.push_back(rule);
    if (rule != nullptr && rule->kind == RuleKind::kRequired) return;
    is_unstated |= HasUnstatedValue(description, whole, i, computed);
  }
  if (is_unstated) return found.push_back(&rules::kAttributeOpen);
  if (HasOpenLargeScalar(description, chosen, whole, computed)) found.push_back(&rules::kLargeScalar);

  const std::vector<Numbers> readings = AttributeReadings(description, chosen, whole, computed);
  const auto valid = std::ranges::count_if(
      readings, [&](const Numbers& values) { return AreValid(description, chosen, values, computed); });
  if (valid < std::ssize(readings)) found.push_back(valid == 0 ? chosen.invalid_attribute : &rules::kAttributeOpen);
}

}  // namespace opconform::harness
