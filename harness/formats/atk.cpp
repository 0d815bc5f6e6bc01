// ATK JSON: a list of cases, each with the arguments of one call, and seldom its outputs.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/formats/case_file.h"
#include "harness/formats/vendor.h"
#include "harness/generate/case_source.h"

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
  if (values.size() == 2 && values[0].Is(Kind::kBool) && values[0].Number() != values[1].Number()) return {0, 1};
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

// Without the ending that the vendor gives an optional parameter.
std::string BareName(std::string_view name) {
  const std::string folded = Fold(name);
  constexpr std::string_view kEnding = "optional";
  return folded.ends_with(kEnding) ? folded.substr(0, folded.size() - kEnding.size()) : folded;
}

// Of an argument, or of the first entry of a list. Empty if it has none.
std::string TextOf(const Field& argument, std::string_view key) {
  const std::vector<Field> items = argument.Items();
  const std::optional<Field> text = items.empty() ? std::nullopt : items.front().Find(key);
  return text ? text->Text() : "";
}

bool HoldsTensors(const Field& argument) { return Fold(TextOf(argument, "type")).starts_with("tensor"); }

class CaseReader {
 public:
  CaseReader(Importer& importer, std::string_view name) : importer_(importer), draws_(name) {}

  Call Read(const Field& inputs, const Operator& op, std::string_view api_name) {
    std::vector<Field> arguments = inputs.Items();
    if (std::erase_if(arguments, IsNoParameter) > 0) importer_.Ignore("inputs of dtype non_param");
    const auto list =
        std::ranges::find_if(arguments, [](const Field& one) { return one.Is(Kind::kList) && HoldsTensors(one); });
    Call call = EmptyCall(op, api_name, list == arguments.end() ? kUsualListLength : list->Items().size());
    const std::vector<Parameter>& parameters = call.prototype().parameters();
    if (op.signature().infers_outputs) call = op.cases().PlainerAttributes(call).at(0);
    const std::map<size_t, Field> bound = Bind(std::move(arguments), call, inputs);
    for (const auto& [position, argument] : bound) {
      if (parameters[position].kind != Parameter::Kind::kOutput) ReadArgument(argument, position, call);
    }
    call = WithDerivedOutputs(std::move(call), inputs);
    for (const auto& [position, argument] : bound) {
      if (parameters[position].kind == Parameter::Kind::kOutput) ReadArgument(argument, position, call);
    }
    return call;
  }

 private:
  // By name where an argument has the name of a parameter, and otherwise in order. Outputs and optional tensors may be
  // left out. A named attribute that is left over is for the test's own script.
  std::map<size_t, Field> Bind(std::vector<Field> arguments, const Call& call, const Field& inputs) {
    const std::vector<Parameter>& parameters = call.prototype().parameters();
    std::map<size_t, Field> bound;
    std::vector<std::string_view> needed;
    const auto bind = [&](size_t position, std::vector<Field>::iterator argument) {
      if (argument == arguments.end()) return false;
      bound.emplace(position, *argument);
      arguments.erase(argument);
      return true;
    };
    for (size_t position = 0; position < parameters.size(); ++position) {
      bind(position, std::ranges::find(arguments, BareName(parameters[position].name),
                                       [](const Field& argument) { return BareName(TextOf(argument, "name")); }));
    }
    bool is_complete = inputs.Is(Kind::kList);
    for (size_t position = 0; position < parameters.size(); ++position) {
      const Parameter& parameter = parameters[position];
      const bool is_output = parameter.kind == Parameter::Kind::kOutput ||
                             (parameter.is_list && call.op->signature().parameters[parameter.declared].IsWritten());
      if (parameter.member) continue;
      if (!is_output) needed.push_back(parameter.name);
      if (bound.contains(position)) continue;
      // A source folder's attribute may have a default.
      if (!parameter.IsTensor() && !parameter.is_list &&
          (parameter.is_optional || call.arguments[position] != Argument())) {
        if (!arguments.empty() && !HoldsTensors(arguments[0])) bind(position, arguments.begin());
      } else if (!is_output && !(parameter.IsTensor() && parameter.is_optional)) {
        is_complete &= bind(position, arguments.begin());
      } else if (!arguments.empty() && HoldsTensors(arguments[0])) {
        bind(position, arguments.begin());
      }
    }
    for (const Field& argument : arguments) {
      is_complete &= !HoldsTensors(argument) && !TextOf(argument, "name").empty();
      if (is_complete) importer_.Ignore("inputs named " + TextOf(argument, "name"));
    }
    if (!is_complete)
      inputs.Expected(fmt::format("the arguments of {} ({})", call.op->name(), fmt::join(needed, ", ")));
    return bound;
  }

  void ReadArgument(const Field& argument, size_t position, Call& call) {
    const Parameter& parameter = ParameterAt(call, position);
    if (parameter.IsRead() && call.op->signature().infers_outputs && !HoldsTensors(argument) && !argument.IsEmpty() &&
        !IsNull(argument.Items()[0])) {
      call.arguments[position] = TensorOfNumbers(argument);
      return;
    }
    if (parameter.kind != Parameter::Kind::kList) {
      call.arguments[position] =
          parameter.IsTensor() ? ReadTensor(argument, parameter) : ReadAttribute(argument, parameter);
      return;
    }
    const size_t size = std::get<TensorList>(call.arguments[position]).size;
    if (!argument.Is(Kind::kList) || argument.Items().size() != size)
      argument.Expected(fmt::format("a list with each tensor of {}", parameter.name));
    for (const Field& member : argument.Items()) ReadArgument(member, ++position, call);
  }

  // A kernel gets a scalar, a list of them or an array as a tensor.
  Tensor TensorOfNumbers(const Field& argument) {
    std::vector<double> values;
    for (const Field& item : argument.Items()) values.push_back(DrawFinite(item.Get("range_values")));
    return {.dtype = DType::kDouble, .shape = {std::ssize(values)}, .data = LiteralOf(DType::kDouble, values)};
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

  Argument ReadTensor(const Field& argument, const Parameter& parameter) {
    NoteIgnored(argument);
    if (argument.Find("type") && !HoldsTensors(argument)) argument.Get("type").Expected("'tensor'");
    if (parameter.is_optional && IsNull(argument)) return {};
    Tensor tensor{.dtype = ReadDType(argument.Get("dtype")), .shape = ReadShape(argument.Get("shape"))};
    for (const std::string_view spelling : {"format", "formate"}) {
      const std::optional<Field> format = argument.Find(spelling);
      if (format && !format->IsEmpty()) tensor.format = ReadFormat(format->Items().front());
    }
    if (!parameter.IsRead()) return tensor;
    if (IsNull(argument)) throw Unsupported{"a null input, from which no output can be derived"};
    tensor.data = ReadData(argument.Get("range_values"), tensor);
    return tensor;
  }

  Scalar ReadScalar(const Field& argument, const Parameter& parameter) {
    NoteIgnored(argument);
    if (const auto type = argument.Find("type"); type && Fold(type->Text()).starts_with("tensor")) {
      type->Expected(fmt::format("a scalar or an attribute for {}", parameter.name));
    }
    const DType dtype = parameter.kind == Parameter::Kind::kScalar ? ReadDType(argument.Get("dtype"))
                        : parameter.IsPointer()                    ? DType::kInt64
                                                                   : parameter.dtype;
    const Field field = argument.Get("range_values");
    if (const std::vector<Field> values = field.Items();
        values.size() == 1 &&
        (parameter.role == Parameter::Role::kDType || (Fold(parameter.name) == "reduction" && !parameter.IsPointer())))
      return ReadValue(values[0], parameter);
    const Range range = ReadRange(field);
    if (dtype == DType::kInt64 && range.low == range.high && range.low != std::floor(range.low)) {
      field.Expected("a whole number");
    }
    return DrawScalar(range, dtype, draws_, field);
  }

  Argument ReadAttribute(const Field& argument, const Parameter& parameter) {
    if (parameter.IsPointer() && argument.Is(Kind::kMap) && IsNull(argument)) return {};
    if (parameter.dtype == DType::kString) {
      const Field text = argument.Get("range_values");
      return ReadArray(text.Items().size() == 1 ? text.Items()[0] : text, parameter);
    }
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
      entry.op = importer.NameOfKnown(op, api_name, catalogue);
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
