#include "harness/operators/described/computation.h"

#include "harness/base/text.h"
#include "harness/check/input_records.h"

namespace opconform::harness {
namespace {

using oracle::ValueKind;

bool StaysInteger(const OperatorDescription& description, DType promoted) {
  const ValueKind kind =
      description.integer_formulas ? ValueKind::kInteger : description.formulas.on_reals.kind_on_integers;
  const auto is_integer = [](DType dtype) { return !Info(dtype).IsFloating(); };
  return is_integer(promoted) &&
         (kind == ValueKind::kBool || description.signature.names_axes ||
          (kind == ValueKind::kInteger && std::ranges::any_of(description.dtypes.outputs[0], is_integer)));
}

bool IsBeyond(const DTypeInfo& type, const oracle::Number& value) {
  if (!type.IsFloating()) return !HoldsInteger(type, static_cast<long double>(value.real) + value.low);
  return std::isfinite(value.real) && std::isinf(oracle::Round(type.format, value.real));
}

// What an integer may become in a dtype that cannot hold it: it wraps or saturates.
Numbers ConvertedIntegers(const DTypeInfo& type, const Scalar& scalar) {
  const DTypeInfo& own = Info(scalar.dtype);
  const uint64_t bits = own.is_signed ? static_cast<uint64_t>(SignExtend(own, scalar.bits)) : scalar.bits;
  return {NumberOf(type, bits & type.Mask()), NumberOf(type, PartBits(type, scalar.Value()))};
}

// The other values that a library may take the attribute for.
Numbers ConversionsOf(const OperatorDescription& description, const CallRules& chosen, const Call& call, size_t number,
                      const oracle::Number& value, const DTypeInfo& computed) {
  const AttributeDescription& attribute = description.attributes[number];
  const bool is_converted = attribute.promotes && chosen.large_scalars == LargeScalars::kConverted;
  if (attribute.cast || std::isnan(value.real)) return {};
  if (!computed.IsFloating()) {
    const auto* scalar = std::get_if<Scalar>(&call.Attribute(number));
    const bool changes = is_converted && scalar != nullptr && IsBeyond(computed, value);
    return changes ? ConvertedIntegers(computed, *scalar) : Numbers();
  }
  const double first = oracle::Round(computed.format.width == 16 ? oracle::kFloat : computed.format, value.real);
  const bool compares = description.formulas.on_reals.kind_on_integers == ValueKind::kBool;
  if (IsBeyond(computed, value) && !is_converted && !compares) return {{first}};
  return {{first}, {oracle::Round(computed.format, value.real)}, {oracle::Round(computed.format, first)}};
}

}  // namespace

bool IsImpossibleCast(const DTypeInfo& from, const DTypeInfo& to) {
  if (from.kind == NumberKind::kBool || from.kind == NumberKind::kNotANumber) return false;
  return to.kind == NumberKind::kBool || (to.kind == NumberKind::kInteger && from.kind == NumberKind::kComplex);
}

bool IsScalarHandle(const Call& call, size_t attribute) {
  return call.prototype().parameters()[call.prototype().attributes()[attribute]].kind == Parameter::Kind::kScalar;
}

size_t FirstDataInput(const Signature& signature) {
  size_t number = 0;
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.IsRead() && parameter.role == Parameter::Role::kData) return number;
    number += parameter.IsRead() ? 1 : 0;
  }
  return 0;
}

std::optional<DType> PromotedInputs(const Call& call) {
  const Prototype& prototype = call.prototype();
  std::optional<DType> promoted;
  for (const size_t position : prototype.inputs()) {
    const Tensor* input = call.TensorAt(position);
    if (input == nullptr) return std::nullopt;
    if (prototype.parameters()[position].role != Parameter::Role::kData) continue;
    promoted = Promoted(promoted.value_or(input->dtype), input->dtype);
    if (!promoted) return std::nullopt;
  }
  return promoted.value_or(LeadingDType(call));
}

std::optional<DType> ComputedDType(const OperatorDescription& description, const Call& call) {
  if (const std::optional<DType> given = DTypeAttribute(call)) return given;
  std::optional<DType> promoted = PromotedInputs(call);
  if (!promoted || Info(*promoted).IsFloating()) return promoted;
  for (size_t i = 0; i < description.attributes.size(); ++i) {
    const auto* scalar = std::get_if<Scalar>(&call.Attribute(i));
    if (scalar == nullptr || !IsScalarHandle(call, i) || !description.attributes[i].promotes) continue;
    if (Info(scalar->dtype).IsFloating()) return DType::kFloat;
    if (promoted == DType::kBool && Info(scalar->dtype).kind == NumberKind::kInteger) promoted = scalar->dtype;
  }
  return StaysInteger(description, *promoted) ? *promoted : DType::kFloat;
}

CallRules RulesFor(const OperatorDescription& description, const Call& call, Product product) {
  const auto has_dtype = [&](DType dtype) {
    return ComputedDType(description, call) == dtype || std::ranges::count(InputsOf(call), dtype, &Tensor::dtype) > 0;
  };
  CallRules chosen = description.rules;
  for (const RuleOverride& other : description.overrides) {
    if (other.in_place.value_or(call.in_place) == call.in_place &&
        (other.products.empty() || Contains(other.products, product)) &&
        (other.dtypes.empty() || std::ranges::any_of(other.dtypes, has_dtype)) &&
        (!other.when ||
         oracle::WholeValue(*other.when, {.attributes = AttributeValues(description, AttributesOf(call))}) == 1))
      other.apply(chosen);
  }
  return chosen;
}

DType ResultDType(const OperatorDescription& description, DType computed) {
  const Formulas& formulas = description.formulas;
  const DTypeInfo& type = Info(computed);
  if (formulas.on_reals.kind_on_integers == ValueKind::kBool) return DType::kBool;
  if (!type.IsFloating() || (type.Parts() == 2 && !formulas.on_complex)) return computed;
  const bool is_complex = (type.Parts() == 2 ? *formulas.on_complex : formulas.on_reals).parts.size() == 2;
  for (const DTypeInfo& result : NamedDTypes()) {
    if (result.format == type.format && result.kind == (is_complex ? NumberKind::kComplex : NumberKind::kReal))
      return result.dtype;
  }
  return DType::kComplex64;
}

DType UsualOutputDType(const OperatorDescription& description, const Call& call, size_t number) {
  const Parameter& parameter = ParameterAt(call, call.prototype().outputs()[number]);
  if (parameter.IsRead() && !call.in_place) return call.Output(number)->dtype;
  const DType computed = ComputedDType(description, call).value_or(DType::kFloat);
  const std::vector<DType>& listed = description.dtypes.outputs[parameter.number];
  const auto is_listed = [&](DType dtype) {
    return Contains(listed, dtype) || std::ranges::any_of(description.dtypes_on, [&](const auto& product) {
             return Contains(product.second.outputs[parameter.number], dtype);
           });
  };
  const DType result = number == 0 ? ResultDType(description, computed) : computed;
  if (is_listed(result)) return result;
  return Contains(listed, DType::kFloat) ? DType::kFloat : listed[0];
}

DType UsualScalarDType(const OperatorDescription& description, const Call& call) {
  const std::optional<DType> promoted = PromotedInputs(call);
  const bool is_number = promoted && Info(*promoted).kind != NumberKind::kNotANumber;
  return is_number && StaysInteger(description, *promoted) ? *promoted : DType::kFloat;
}

Call WithSetting(const OperatorDescription& description, Call call, const Attributes& setting) {
  call = WithAttributes(std::move(call), setting);
  for (size_t i = 0; i < setting.size(); ++i) {
    auto* scalar = std::get_if<Scalar>(&call.Attribute(i));
    if (scalar == nullptr || !IsScalarHandle(call, i)) continue;
    const std::vector<DType>& listed = description.attributes[i].dtypes;
    const DType usual = UsualScalarDType(description, call);
    const DType widest = Info(usual).IsFloating() ? DType::kDouble : DType::kInt64;
    const DType dtype = listed.empty() || Contains(listed, usual) ? usual
                        : Contains(listed, widest)                ? widest
                                                                  : listed[0];
    *scalar = Scalar::Of(dtype, scalar->Value());
  }
  return call;
}

Numbers AttributeValues(const OperatorDescription& description, const Attributes& attributes) {
  Numbers values;
  for (const AttributeDescription& attribute : description.attributes) {
    const auto* scalar = std::get_if<Scalar>(&attributes[values.size()]);
    const oracle::Number value =
        scalar != nullptr ? NumberOf(Info(scalar->dtype), scalar->bits) : oracle::Number{attribute.if_null};
    values.push_back(attribute.cast ? oracle::Number{Scalar::Of(*attribute.cast, value.real).Value()} : value);
  }
  return values;
}

bool HasOpenLargeScalar(const OperatorDescription& description, const CallRules& chosen, const Call& call,
                        DType computed) {
  const Numbers values = AttributeValues(description, AttributesOf(call));
  for (size_t i = 0; i < values.size(); ++i) {
    const AttributeDescription& attribute = description.attributes[i];
    const bool is_stated = attribute.cast || (attribute.promotes && chosen.large_scalars != LargeScalars::kOpen);
    const bool is_given = std::holds_alternative<Scalar>(call.Attribute(i));
    const bool takes_dtype = is_given && (IsScalarHandle(call, i) || Info(computed).IsFloating());
    if (!is_stated && takes_dtype && IsBeyond(Info(computed), values[i])) return true;
  }
  return false;
}

std::vector<Numbers> AttributeReadings(const OperatorDescription& description, const CallRules& chosen,
                                       const Call& call, DType computed) {
  std::vector<Numbers> readings = {AttributeValues(description, AttributesOf(call))};
  for (size_t i = 0; i < description.attributes.size(); ++i) {
    const size_t count = readings.size();
    for (const oracle::Number& value : ConversionsOf(description, chosen, call, i, readings[0][i], Info(computed))) {
      for (size_t k = 0; k < count; ++k) {
        Numbers other = readings[k];
        other[i] = value;
        if (!Contains(readings, other)) readings.push_back(std::move(other));
      }
    }
  }
  return readings;
}

}  // namespace opconform::harness
