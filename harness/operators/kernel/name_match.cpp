#include "harness/operators/kernel/name_match.h"

#include <algorithm>
#include <cctype>

#include "harness/base/text.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {
namespace {

using Kind = Parameter::Kind;

// The name itself if it has none left.
std::string_view WithoutOneAffix(std::string_view name) {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  if (digits > 1 && digits < name.size() && name[digits - 1] == 'v') return name.substr(0, digits - 1);
  for (const std::string_view suffix : {"custom", "kernel", "op"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  return name.starts_with("custom") ? WithoutPrefix(name, "custom") : WithoutPrefix(name, "my");
}

const Parameter& AttributeAt(const Prototype& prototype, size_t number) {
  return prototype.parameters()[prototype.attributes()[number]];
}

// A whole number with another name is more likely a count of tiles than a term of the formula.
bool MayStandFor(const Parameter& own, const Parameter& described) {
  if (own.dtype == DType::kString) return false;
  if (own.kind == Kind::kIntArray || described.kind == Kind::kIntArray) return own.kind == described.kind;
  return Info(own.dtype).IsFloating() || own.dtype == described.dtype ||
         LettersAndDigits(own.name) == LettersAndDigits(described.name);
}

// The framework hands the folder a floating attribute as a FLOAT.
double ValueSeen(const Scalar& scalar) {
  return Info(scalar.dtype).IsFloating() ? Scalar::Of(DType::kFloat, scalar.Value()).Value() : scalar.Value();
}

}  // namespace

std::string LettersAndDigits(std::string_view name) {
  std::string bare = LowerCase(name);
  std::erase_if(bare, [](unsigned char c) { return std::isalnum(c) == 0; });
  return bare;
}

std::optional<NameMatch> NameMatch::Of(const KernelDefinition& definition, const Operator& described) {
  const Prototype own(definition.signature.api, definition.signature.parameters);
  const Prototype& other = described.prototype();
  if (own.inputs().size() != other.inputs().size() || own.outputs().size() != other.outputs().size() ||
      own.tensors().size() != other.tensors().size() || std::ranges::any_of(own.parameters(), &Parameter::is_list))
    return std::nullopt;

  NameMatch match(described);
  auto& numbers = match.own_numbers_;
  numbers.resize(other.attributes().size());
  for (const bool by_name : {true, false}) {
    for (size_t i = 0; i < numbers.size(); ++i) {
      for (size_t k = 0; k < own.attributes().size() && !numbers[i]; ++k) {
        const Parameter& ours = AttributeAt(own, k);
        const Parameter& theirs = AttributeAt(other, i);
        if (!Contains(numbers, k) && MayStandFor(ours, theirs) &&
            (!by_name || LettersAndDigits(ours.name) == LettersAndDigits(theirs.name)))
          numbers[i] = k;
      }
      if (!by_name && !numbers[i] && !AttributeAt(other, i).default_value) return std::nullopt;
    }
  }
  for (size_t k = 0; k < own.attributes().size(); ++k) {
    if (Contains(numbers, k)) continue;
    const Parameter& parameter = AttributeAt(own, k);
    if (!parameter.is_optional && !definition.defaults.contains(parameter.name)) return std::nullopt;
    match.fixed_.emplace_back(k, definition.DefaultOf(parameter));
  }
  return match;
}

std::optional<Call> NameMatch::ToDescribed(const Call& own) const {
  const auto is_fixed = [&](const auto& fixed) { return own.Attribute(fixed.first) == fixed.second; };
  if (HasNullArgument(own) || own.prototype().tensors() != own.op->prototype().tensors() ||
      !std::ranges::all_of(fixed_, is_fixed))
    return std::nullopt;
  Call call = Sample(*described_, LeadingDType(own), {2, 3}, 0);
  for (size_t i = 0; i < own.prototype().inputs().size(); ++i) *call.Input(i) = *own.Input(i);
  for (size_t i = 0; i < own.prototype().outputs().size(); ++i) *call.Output(i) = *own.Output(i);
  for (size_t i = 0; i < own_numbers_.size(); ++i) {
    const Parameter& parameter = AttributeAt(call.prototype(), i);
    if (parameter.kind == Kind::kIntArray) {
      call.Attribute(i) = own.Attribute(*own_numbers_[i]);
      continue;
    }
    if (own_numbers_[i] && own.Attribute(*own_numbers_[i]) == Argument()) return std::nullopt;
    const double value =
        own_numbers_[i] ? ValueSeen(std::get<Scalar>(own.Attribute(*own_numbers_[i]))) : *parameter.default_value;
    const Scalar usual = Scalar::Of(std::get<Scalar>(call.Attribute(i)).dtype, value);
    call.Attribute(i) = usual.Value() == value || !parameter.IsPointer() ? usual : Scalar::Of(DType::kFloat, value);
  }
  call.protocol = own.protocol;
  call.vendor_inputs = own.vendor_inputs;
  return call;
}

std::optional<Call> NameMatch::ToOwn(const Call& described, Call usual) const {
  if (described.in_place || HasNullArgument(described) || UsesSharedBuffer(described)) return std::nullopt;
  for (size_t i = 0; i < usual.prototype().inputs().size(); ++i) *usual.Input(i) = *described.Input(i);
  for (size_t i = 0; i < usual.prototype().outputs().size(); ++i) *usual.Output(i) = *described.Output(i);
  for (const auto& [number, value] : fixed_) usual.Attribute(number) = value;
  for (size_t i = 0; i < own_numbers_.size(); ++i) {
    const auto* scalar = std::get_if<Scalar>(&described.Attribute(i));
    if (!own_numbers_[i]) {
      if (scalar == nullptr ||
          *scalar != Scalar::Of(scalar->dtype, *AttributeAt(described.prototype(), i).default_value))
        return std::nullopt;
      continue;
    }
    const DType dtype = AttributeAt(usual.prototype(), *own_numbers_[i]).dtype;
    usual.Attribute(*own_numbers_[i]) = scalar != nullptr ? Scalar::Of(dtype, scalar->Value()) : described.Attribute(i);
  }
  usual.vendor_inputs = described.vendor_inputs;
  return HasNullArgument(usual) ? std::nullopt : std::optional(std::move(usual));
}

std::vector<const Operator*> Namesakes(std::string_view name, const Catalogue& catalogue) {
  std::vector<const Operator*> found;
  const std::string whole = LettersAndDigits(name);
  for (std::string_view stem = whole, longer; stem != longer; longer = stem, stem = WithoutOneAffix(stem)) {
    // The vendor names an entry point for its kinds of argument, and the kernel for the function alone.
    for (const char* kinds : {"", "tensor", "tensortensor", "scalar", "tensorscalar"}) {
      if (const Operator* op = catalogue.Find(std::string(stem) + kinds)) found.push_back(op);
    }
  }
  return found;
}

}  // namespace opconform::harness
