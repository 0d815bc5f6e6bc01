#include "harness/formats/prototype_reader.h"

#include <fmt/core.h>

#include "harness/model/text.h"
#include "oracle/function.h"

namespace opconform::harness {
namespace {

constexpr size_t kLongestName = 80;
constexpr int64_t kMaxAttributes = 6;
// Case files and operator files have these keys beside those of the parameters.
constexpr std::array kReservedNames = {"operator", "inplace",  "protocol",  "vendorinputs", "golden",
                                       "inputs",   "products", "isinteger", "isbool"};

std::string Identifier(std::string_view name, const Field& field) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_allowed = [&](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); };
  if (name.empty() || name.size() > kLongestName || !is_letter(name[0]) || !std::ranges::all_of(name, is_allowed))
    field.Expected(
        fmt::format("a name of up to {} letters, digits and underscores that starts with a letter", kLongestName));
  return std::string(name);
}

Parameter ReadParameter(const Field& field, bool of_any_kind) {
  using enum Parameter::Kind;
  const std::string text = field.Text();
  const size_t space = std::min(text.find_first_of(" \t"), text.size());
  const std::string type = LowerCase(text.substr(0, space));
  if (type == "out" && space == text.size()) return {"out", kOutput};
  const std::string_view bare = std::string_view(type).substr(0, type.size() - (type.ends_with("_t") ? 2 : 0));
  const std::optional<DType> dtype = bare == "int" ? DType::kInt32 : ParseDType(bare);
  const bool is_value = dtype && Info(*dtype).kind <= NumberKind::kReal && Info(*dtype).format.width > 16;
  const bool is_other = of_any_kind && (type == "inout" || type == "array" || type == "text");
  if (space == text.size() || !(is_value || is_other || type == "tensor" || type == "scalar" || type == "out"))
    field.Expected("'tensor NAME', 'scalar NAME', 'out', or a C number such as 'double NAME' or 'int64_t NAME'");
  const std::string name = Identifier(Trim(std::string_view(text).substr(space)), field);
  if (is_value) return {name, kValue, *dtype};
  if (type == "text") return {.name = name, .kind = kScalar, .is_optional = true};
  if (is_other) return {name, type == "inout" ? kInOut : kIntArray};
  return {name, type == "tensor" ? kInput : type == "scalar" ? kScalar : kOutput};
}

std::vector<Parameter> ReadDistinct(const Field& list, size_t most, bool of_any_kind) {
  std::vector<Parameter> parameters;
  for (const Field& item : ItemsUpTo(list, most)) {
    const Parameter parameter = ReadParameter(item, of_any_kind);
    if (Contains(kReservedNames, Fold(parameter.name)))
      item.Fail(fmt::format("'{}' is reserved; choose another name", parameter.name));
    if (std::ranges::any_of(parameters,
                            [&](const Parameter& other) { return Fold(other.name) == Fold(parameter.name); }))
      item.Fail(fmt::format("'{}' is given twice", parameter.name));
    parameters.push_back(parameter);
  }
  if (std::ranges::find_if(parameters, &Parameter::IsWritten) < std::ranges::find_if(parameters, &Parameter::IsRead))
    list.Fail("'out' must come after the first input");
  return parameters;
}

}  // namespace

std::string ReadIdentifier(const Field& field) { return Identifier(field.Text(), field); }

std::vector<Parameter> ReadAnyParameters(const Field& list) {
  constexpr size_t kMaxParameters = 32;
  std::vector<Parameter> parameters = ReadDistinct(list, kMaxParameters, true);
  if (std::ranges::none_of(parameters, &Parameter::IsWritten)) list.Fail("expected an output tensor");
  return parameters;
}

std::vector<Parameter> ReadParameters(const Field& list) {
  std::vector<Parameter> parameters = ReadDistinct(list, oracle::kMaxInputs + kMaxAttributes + 1, false);
  const auto inputs = std::ranges::count_if(parameters, &Parameter::IsRead);
  if (inputs < 1 || inputs > int64_t{oracle::kMaxInputs})
    list.Fail(fmt::format("expected 1 to 3 input tensors, found {}", inputs));
  if (std::ranges::count_if(parameters, &Parameter::IsWritten) != 1) list.Fail("expected exactly one 'out'");
  if (std::ssize(parameters) - inputs - 1 > kMaxAttributes)
    list.Fail(fmt::format("expected at most {} attributes", kMaxAttributes));
  return parameters;
}

}  // namespace opconform::harness
