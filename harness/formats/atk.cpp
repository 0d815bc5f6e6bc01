// ATK JSON: a list of cases, each with the arguments of one call and no output.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/formats/vendor.h"

namespace opconform::harness {
namespace {

using Kind = Node::Kind;

// What the vendor's accuracy standard prescribes where a case says "default".
constexpr double kAtkBound = 5;

// "[ -5, 0 )"
Range ReadInterval(const Field& field) {
  const std::string text = field.Text();
  const size_t comma = text.find(',');
  if (comma == std::string::npos || !(text.ends_with(']') || text.ends_with(')'))) field.Expected("a range");
  const std::optional<double> low = ParseNumber(text.substr(1, comma - 1));
  const std::optional<double> high = ParseNumber(text.substr(comma + 1, text.size() - comma - 2));
  if (!low || !high) field.Expected("a range of two numbers");
  return Ordered({*low, *high, text.front() == '(', text.back() == ')'}, field);
}

Range ReadRange(const Field& field) {
  const std::vector<Field> values = field.Items();
  if (values.empty()) field.Expected("a value or a range");
  if (values.size() == 2) return Ordered({values[0].Number(), values[1].Number()}, field);
  if (values.size() > 2) throw Unsupported{"range_values with more than two entries, whose meaning is not known"};
  const Field& value = values.front();
  if (value.Is(Kind::kList)) return ReadRange(value);
  if (value.Is(Kind::kText)) {
    const std::string text = value.Text();
    if (text.starts_with('[') || text.starts_with('(')) return ReadInterval(value);
    if (Fold(text) == "default") return {-kAtkBound, kAtkBound};
  }
  return ConstantRange(value);
}

bool IsNull(const Field& argument) {
  const std::optional<Field> range = argument.Find("range_values");
  if (!range) return false;
  const std::vector<Field> values = range->Items();
  return values.size() == 1 && values[0].Is(Kind::kText) && Fold(values[0].Text()) == "null";
}

// ATK gives these to a test's own script, and not to the API.
bool IsNoParameter(const Field& argument) {
  const std::optional<Field> dtype = argument.Is(Kind::kMap) ? argument.Find("dtype") : std::nullopt;
  return dtype && dtype->Is(Kind::kText) && Fold(dtype->Text()) == "nonparam";
}

class CaseReader {
 public:
  CaseReader(Importer& importer, std::string_view name) : importer_(importer), draws_(name) {}

  // Binds by name where an argument has the name of a parameter, and otherwise by position.
  Call Read(const Field& inputs, const Operator& op, std::string_view api_name) {
    Call call = EmptyCall(op, api_name);
    const std::vector<Parameter>& parameters = call.prototype().parameters();
    std::vector<Field> arguments = inputs.Items();
    if (std::erase_if(arguments, IsNoParameter) > 0) importer_.Ignore("inputs of dtype non_param");
    std::vector<size_t> positions;
    std::vector<std::string_view> names;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].kind != Parameter::Kind::kOutput) positions.push_back(i), names.push_back(parameters[i].name);
    }
    if (!inputs.Is(Kind::kList) || arguments.size() != names.size()) {
      inputs.Expected(fmt::format("the arguments of {} ({})", op.name(), fmt::join(names, ", ")));
    }
    for (size_t i = 0; i < names.size(); ++i) {
      const auto named = std::ranges::find(arguments, Fold(names[i]), NameOf);
      if (named != arguments.end()) std::swap(*named, arguments[i]);
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
      const Parameter& parameter = parameters[positions[i]];
      call.arguments[positions[i]] =
          parameter.IsTensor() ? ReadTensor(arguments[i]) : ReadAttribute(arguments[i], parameter);
    }
    return WithDerivedOutputs(std::move(call), inputs);
  }

 private:
  static std::string NameOf(const Field& argument) {
    const std::vector<Field> items = argument.Items();
    const std::optional<Field> name = items.empty() ? std::nullopt : items.front().Find("name");
    return name ? Fold(name->Text()) : "";
  }

  void NoteIgnored(const Field& argument) {
    constexpr std::string_view kRead[] = {"name", "type", "dtype", "shape", "rangevalues", "format", "formate"};
    for (const Field& member : argument.Members()) {
      if (member.IsEmpty() || std::ranges::count(kRead, Fold(member.key())) > 0) continue;
      importer_.Ignore("inputs." + member.key());
    }
  }

  double DrawFinite(const Field& range) {
    const double value = DrawScalar(ReadRange(range), DType::kDouble, draws_, range).Value();
    if (!std::isfinite(value)) range.Expected("a finite value");
    return value;
  }

  Data ReadData(const Field& range, const Tensor& tensor) {
    if (!range.Is(Kind::kMap)) return DrawData(ReadRange(range), tensor, draws_);
    if (Fold(range.Get("name").Text()) != "nd") range.Get("name").Expected("'nd', the normal distribution");
    return Bell{DrawFinite(range.Get("mean")), std::abs(DrawFinite(range.Get("std"))), draws_.Next()};
  }

  Tensor ReadTensor(const Field& argument) {
    NoteIgnored(argument);
    if (const auto type = argument.Find("type"); type && Fold(type->Text()) != "tensor") type->Expected("'tensor'");
    Tensor tensor{.dtype = ReadDType(argument.Get("dtype")), .shape = ReadShape(argument.Get("shape"))};
    for (const std::string_view spelling : {"format", "formate"}) {
      const std::optional<Field> format = argument.Find(spelling);
      if (format && !format->IsEmpty()) tensor.format = ReadFormat(format->Items().front());
    }
    if (IsNull(argument)) throw Unsupported{"a null input, from which no output can be derived"};
    tensor.data = ReadData(argument.Get("range_values"), tensor);
    return tensor;
  }

  Scalar ReadScalar(const Field& argument, const Parameter& parameter) {
    NoteIgnored(argument);
    if (const auto type = argument.Find("type"); type && Fold(type->Text()).starts_with("tensor")) {
      type->Expected(fmt::format("a scalar or an attribute for {}", parameter.name));
    }
    const DType dtype =
        parameter.kind == Parameter::Kind::kScalar ? ReadDType(argument.Get("dtype")) : ValueDType(parameter);
    const Field field = argument.Get("range_values");
    const Range range = ReadRange(field);
    if (dtype == DType::kInt64 && range.low == range.high && range.low != std::floor(range.low)) {
      field.Expected("a whole number");
    }
    return DrawScalar(range, dtype, draws_, field);
  }

  Argument ReadAttribute(const Field& argument, const Parameter& parameter) {
    if (parameter.IsPointer() && argument.Is(Kind::kMap) && IsNull(argument)) return {};
    if (parameter.kind != Parameter::Kind::kIntArray) return ReadScalar(argument, parameter);
    if (!argument.Is(Kind::kList)) argument.Expected(fmt::format("a list with each entry of {}", parameter.name));
    IntArray array;
    for (const Field& item : argument.Items()) array.push_back(static_cast<int64_t>(ReadScalar(item, parameter).bits));
    return array;
  }

  Importer& importer_;
  CaseRandom draws_;
};

std::string CaseName(const Field& test_case, int64_t position) {
  const std::optional<Field> id = test_case.Find("id");
  const std::optional<int64_t> number = id ? id->AsInteger() : position;
  return "id " + (number ? std::to_string(*number) : id->Text());
}

// Without aclnn_name, the reference function tells: torch.log2, or torch.Tensor.log2_ in place.
std::string ApiName(const Field& test_case) {
  if (const auto name = test_case.Find("aclnn_name"); name && !name->IsEmpty()) return name->Text();
  if (!test_case.Find("name")) test_case.Fail("'aclnn_name' is missing, so this is no ATK case");
  const std::string function = test_case.Get("name").Text();
  return function.substr(function.rfind('.') + 1);
}

}  // namespace

ImportedCases ImportAtk(const Field& document, const std::string& file, const Catalogue& catalogue) {
  constexpr std::string_view kRead[] = {"id", "name", "aclnnname", "inputs"};
  Importer importer(file);
  int64_t position = 0;
  for (const Field& test_case : document.Items()) {
    importer.Try(fmt::format("id {}", position), [&](SkippedCase& entry) {
      const std::string name = entry.name = CaseName(test_case, position);
      const std::string api_name = ApiName(test_case);
      const Operator* op = catalogue.Find(Fold(api_name));
      entry.op = NameOfKnown(op, api_name);
      for (const Field& member : test_case.Members()) {
        if (!member.IsEmpty() && std::ranges::count(kRead, Fold(member.key())) == 0) importer.Ignore(member.key());
      }
      importer.Add(name, CaseReader(importer, name).Read(test_case.Get("inputs"), *op, api_name), test_case);
    });
    ++position;
  }
  return std::move(importer).Finish();
}

}  // namespace opconform::harness
