#include "harness/formats/prototype_reader.h"

#include <fmt/core.h>

#include <deque>
#include <iterator>
#include <sstream>
#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "oracle/function.h"

namespace opconform::harness {
namespace {

constexpr size_t kLongestName = 80;
constexpr int64_t kMaxAttributes = 6;
constexpr size_t kMaxParameters = 32;
// Case files and operator files have these keys beside those of the parameters.
constexpr std::array kReservedNames = {"operator", "inplace",  "protocol",  "vendorinputs", "golden",
                                       "inputs",   "products", "isinteger", "isbool"};
constexpr size_t kKeysOfACall = 5;

std::string Identifier(std::string_view name, const Field& field) {
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto is_allowed = [&](char c) { return is_letter(c) || c == '_' || (c >= '0' && c <= '9'); };
  if (name.empty() || name.size() > kLongestName || !is_letter(name[0]) || !std::ranges::all_of(name, is_allowed))
    field.Expected(
        fmt::format("a name of up to {} letters, digits and underscores that starts with a letter", kLongestName));
  return std::string(name);
}

Parameter ReadParameter(const Field& field, const std::string& text, bool of_any_kind) {
  using enum Parameter::Kind;
  const size_t space = std::min(text.find_first_of(" \t"), text.size());
  const std::string type = LowerCase(text.substr(0, space));
  if (type == "out" && space == text.size()) return {"out", kOutput};
  const std::string_view bare = std::string_view(type).substr(0, type.size() - (type.ends_with("_t") ? 2 : 0));
  const std::optional<DType> dtype = bare == "int" ? DType::kInt32 : ParseDType(bare);
  const bool is_value = dtype && Info(*dtype).kind <= NumberKind::kReal && Info(*dtype).format.width > 16;
  const bool is_other = of_any_kind && (type == "inout" || type == "array" || type == "text");
  const bool is_known = is_value || is_other || type == "tensor" || type == "scalar" || type == "out";
  if (space == text.size() || !is_known) {
    std::vector types = {"tensor", "scalar", "out", "double", "float", "bool", "int32_t", "int64_t"};
    if (of_any_kind) types.insert(types.end(), {"inout", "array", "text", "list", "optional"});
    field.Expected("'tensor NAME', 'scalar NAME', 'out', or a C number such as 'double NAME' or 'int64_t NAME'",
                   is_known ? "" : SuggestOneOf(WithoutPrefix(type, "acl"), types));
  }
  const std::string name = Identifier(Trim(std::string_view(text).substr(space)), field);
  if (is_value) return {name, kValue, *dtype};
  if (type == "text") return {.name = name, .kind = kIntArray, .dtype = DType::kString};
  if (is_other) return {name, type == "inout" ? kInOut : kIntArray};
  return {name, type == "tensor" ? kInput : type == "scalar" ? kScalar : kOutput};
}

Parameter ReadShapedParameter(const Field& field, PatternText& pattern) {
  using enum Parameter::Kind;
  const std::string text = field.Text();
  const size_t bracket = std::min(text.find('['), text.size());
  if (bracket < text.size()) pattern.axes = ReadAxes(field, std::string_view(text).substr(bracket));
  std::istringstream stream(text.substr(0, bracket));
  std::deque<std::string> words{std::istream_iterator<std::string>(stream), {}};
  const auto take = [&](const char* word) {
    return words.size() > 1 && LowerCase(words[0]) == word && (words.pop_front(), true);
  };
  const bool is_optional = take("optional");
  const bool is_written = words.size() > 2 && LowerCase(words[1]) == "list" && take("out");
  Parameter parameter;
  if (words.size() > 2 && take("list")) {
    if (words.size() != 3 || LowerCase(words[1]) != "along")
      field.Expected("a list such as 'list xs along n [..., n]'");
    parameter = {.name = Identifier(words[0], field), .kind = is_written ? kOutput : kInput, .is_list = true};
    pattern.along = Identifier(words[2], field);
  } else if (words.size() == 2 && (take("dtype") || take("acldatatype"))) {
    parameter = {
        .name = Identifier(words[0], field), .kind = kValue, .dtype = DType::kInt32, .role = Parameter::Role::kDType};
  } else {
    parameter = ReadParameter(field, Join(words, " "), true);
    if (parameter.dtype == DType::kString) field.Fail("an operator with a formula or a reference cannot take a text");
  }
  if (is_optional && (!parameter.IsTensor() || parameter.is_list)) field.Fail("only a single tensor can be optional");
  if (pattern.axes && !parameter.IsTensor() && parameter.kind != kIntArray)
    field.Fail("only a tensor or an array can have axes");
  if (!pattern.axes && parameter.IsTensor()) pattern.axes = "...";
  parameter.is_optional = is_optional;
  return parameter;
}

// As the build of a source folder writes it: "optional tensor bias", "list out ys".
Parameter ReadDefinedParameter(const Field& field) {
  const std::string text = field.Text();
  Parameter parameter =
      ReadParameter(field, std::string(WithoutPrefix(WithoutPrefix(text, "optional "), "list ")), true);
  parameter.is_optional = text.starts_with("optional ") && parameter.IsPointer();
  parameter.is_list = text.starts_with("list ") && parameter.IsTensor();
  return parameter;
}

std::vector<Parameter> ReadDistinct(const Field& list, size_t most, const std::function<Parameter(const Field&)>& read,
                                    size_t reserved = kReservedNames.size()) {
  std::vector<Parameter> parameters;
  for (const Field& item : ItemsUpTo(list, most)) {
    const Parameter parameter = read(item);
    if (Contains(std::span(kReservedNames).first(reserved), Fold(parameter.name)))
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
  // A prototype has a bit for each parameter.
  std::vector<Parameter> parameters = ReadDistinct(list, 64, ReadDefinedParameter, kKeysOfACall);
  for (const auto is_of_kind : {&Parameter::IsRead, &Parameter::IsWritten}) {
    const auto first = std::ranges::find_if(parameters, is_of_kind);
    if (first == parameters.end() || first->is_optional)
      list.Fail("expected an input and an output that are not optional");
  }
  return parameters;
}

bool NamesAxes(const Field& list) {
  return std::ranges::any_of(ItemsUpTo(list, kMaxParameters),
                             [](const Field& item) { return Contains(item.Text(), '['); });
}

std::string ReadAxes(const Field& field, std::string_view bracketed) {
  bracketed = Trim(bracketed);
  if (!bracketed.starts_with('[') || !bracketed.ends_with(']')) field.Expected("axes between brackets, as in [..., h]");
  std::string axes(bracketed.substr(1, bracketed.size() - 2));
  // An editor or an input method may have replaced these.
  for (const auto& [typed, plain] : {std::pair<std::string_view, const char*>("\u2026", "..."), {"\uff0c", ","}}) {
    for (size_t at = 0; (at = axes.find(typed, at)) != std::string::npos;) axes.replace(at, typed.size(), plain);
  }
  return axes;
}

std::vector<Parameter> ReadShapedParameters(const Field& list, std::vector<PatternText>& patterns) {
  std::vector<Parameter> parameters = ReadDistinct(
      list, kMaxParameters, [&](const Field& item) { return ReadShapedParameter(item, patterns.emplace_back()); });
  const auto output = std::ranges::find_if(parameters, &Parameter::IsWritten);
  if (output == parameters.end()) list.Fail("expected an output tensor");
  if (output->is_optional || std::ranges::find_if(parameters, &Parameter::IsRead)->is_optional)
    list.Fail("the first input and the first output cannot be optional");
  if (std::ranges::count(parameters, Parameter::Role::kDType, &Parameter::role) > 1)
    list.Fail("expected at most one dtype");
  if (std::ranges::count_if(parameters, std::not_fn(&Parameter::IsTensor)) > kMaxAttributes)
    list.Fail(fmt::format("expected at most {} attributes", kMaxAttributes));
  return parameters;
}

std::vector<Parameter> ReadParameters(const Field& list) {
  std::vector<Parameter> parameters =
      ReadDistinct(list, oracle::kMaxInputs + kMaxAttributes + 1,
                   [](const Field& item) { return ReadParameter(item, item.Text(), false); });
  const auto inputs = std::ranges::count_if(parameters, &Parameter::IsRead);
  if (inputs < 1 || inputs > int64_t{oracle::kMaxInputs})
    list.Fail(fmt::format("expected 1 to 3 input tensors, found {}", inputs));
  if (std::ranges::count_if(parameters, &Parameter::IsWritten) != 1) list.Fail("expected exactly one 'out'");
  if (std::ssize(parameters) - inputs - 1 > kMaxAttributes)
    list.Fail(fmt::format("expected at most {} attributes", kMaxAttributes));
  return parameters;
}

}  // namespace opconform::harness
