#include "harness/operators/described/settings.h"

#include "harness/base/error.h"
#include "harness/base/text.h"
#include "harness/operators/described/attribute_review.h"
#include "harness/operators/described/computation.h"
#include "harness/operators/described/own_rules.h"

namespace opconform::harness {
namespace {

std::vector<Parameter> AttributeParameters(const Signature& signature) {
  std::vector<Parameter> parameters = signature.parameters;
  std::erase_if(parameters, std::mem_fn(&Parameter::IsTensor));
  return parameters;
}

std::vector<double> ValuesToTry(const AttributeDescription& attribute, const Parameter& parameter) {
  if (parameter.role != Parameter::Role::kData) return {parameter.default_value.value_or(0)};
  if (!attribute.values.empty()) return attribute.values;
  if (parameter.dtype == DType::kBool) return {1, 0};
  const auto [low, high] = attribute.range;
  // FLOAT16 cannot hold 1.0003.
  std::vector<double> values = {1, -2.5, 0.3, 100, 2, -1, 1.0003, 1e-3, 0};
  if (!Info(parameter.dtype).IsFloating()) values = {1, -3, 2, 0, 7};
  values.insert(values.end(), {low / 2 + high / 2, low, high});
  std::erase_if(values, [&](double value) { return !std::isfinite(value) || !attribute.range.Holds(value); });
  return values;
}

// Values that the file gives go together by position. Ours are staggered, so that two attributes seldom agree.
std::vector<Attributes> Settings(const OperatorDescription& description) {
  const std::vector<Parameter> parameters = AttributeParameters(description.signature);
  std::vector<std::vector<double>> values;
  size_t count = 1;
  for (size_t i = 0; i < parameters.size(); ++i)
    count = std::max(count, values.emplace_back(ValuesToTry(description.attributes[i], parameters[i])).size());
  std::vector<Attributes> settings;
  for (size_t turn = 0; turn < count; ++turn) {
    Attributes setting;
    for (size_t i = 0; i < parameters.size(); ++i) {
      const size_t place = turn + (description.attributes[i].values.empty() && turn > 0 ? i : 0);
      setting.emplace_back(Scalar::Of(parameters[i].dtype, values[i][place % values[i].size()]));
    }
    if (AreValid(description, description.rules, AttributeValues(description, setting), DType::kFloat) &&
        !Contains(settings, setting))
      settings.push_back(std::move(setting));
  }
  if (settings.empty()) throw InputError("no attributes that were tried are valid; give each some 'values' that are");
  return settings;
}

// The call's attributes with one of them replaced, by each scalar that `variants` gives for it.
std::vector<Attributes> WithOneChanged(const Call& call, const auto& variants) {
  std::vector<Attributes> settings;
  const Attributes usual = AttributesOf(call);
  for (size_t i = 0; i < usual.size(); ++i) {
    if (ParameterAt(call, call.prototype().attributes()[i]).role != Parameter::Role::kData) continue;
    const auto* scalar = std::get_if<Scalar>(&usual[i]);
    for (const Scalar& variant : scalar != nullptr ? variants(i, *scalar) : std::vector<Scalar>()) {
      Attributes setting = usual;
      setting[i] = variant;
      if (variant != *scalar && !Contains(settings, setting)) settings.push_back(std::move(setting));
    }
  }
  return settings;
}

std::vector<Attributes> UnusualAttributes(const std::vector<AttributeDescription>& attributes, const Call& call) {
  using enum DType;
  return WithOneChanged(call, [&](size_t i, const Scalar& usual) {
    const auto [low, high] = attributes[i].range;
    std::vector<Scalar> variants;
    for (const double value : {0.0, 1.0, -3.0, 200.0, 1e20, HUGE_VAL, std::nan("")})
      variants.push_back(Scalar::Of(usual.dtype, value));
    for (const double end : {low, high, low - 1 - std::abs(low), high + 1 + std::abs(high)}) {
      if (std::isfinite(end)) variants.push_back(Scalar::Of(usual.dtype, end));
    }
    if (!call.prototype().parameters()[call.prototype().attributes()[i]].IsPointer()) return variants;
    for (const DType dtype : {kFloat, kDouble, kFloat16, kInt32, kInt64, kBool, kComplex64})
      variants.push_back(Scalar::Of(dtype, Info(dtype).IsFloating() ? 0.7 : 3));
    return variants;
  });
}

std::vector<Attributes> NearAttributes(const Call& call) {
  return WithOneChanged(call, [](size_t /*attribute*/, const Scalar& usual) {
    const double value = usual.Value();
    return std::vector{Scalar::Of(usual.dtype, -value), Scalar::Of(usual.dtype, value + 1),
                       Scalar::Of(usual.dtype, value * (1 + 0x1p-12))};
  });
}

}  // namespace

void CompleteFromFile(OperatorDescription& description) {
  description.own_rules = {&rules::kPromotion,      &rules::kNoPromotion,     &rules::kPromotedDType,
                           &rules::kImpossibleCast, &rules::kScalarCast,      &rules::kEqualDTypes,
                           &rules::kMixedOpen,      &rules::kScalarDTypeOpen, &rules::kOtherProduct,
                           &rules::kDTypeOpen,      &rules::kShapesOpen,      &rules::kRankOpen,
                           &rules::kAttributeRange, &rules::kAttributeOpen,   &rules::kLargeScalar};
  description.review = ReviewAttributes;
  description.settings = [settings = Settings(description)](uint64_t /*seed*/) { return std::vector(settings); };
  description.unusual_attributes = std::bind_front(UnusualAttributes, description.attributes);
  description.near_attributes = NearAttributes;
}

}  // namespace opconform::harness
