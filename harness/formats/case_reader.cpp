#include <fmt/core.h>

#include <utility>

#include "harness/base/error.h"
#include "harness/base/text.h"
#include "harness/base/validate.h"
#include "harness/formats/accuracy_file.h"
#include "harness/formats/case_file.h"
#include "harness/formats/case_schema.h"
#include "harness/formats/names.h"
#include "harness/formats/support_file.h"
#include "harness/formats/tensor_file.h"

namespace opconform::harness {
namespace {

constexpr size_t kMaxActions = 20000;
constexpr int64_t kMaxBuffers = 1024;
constexpr int64_t kMaxBufferBytes = int64_t{1} << 44;
constexpr int64_t kMaxReplays = 10000;
constexpr int64_t kMaxTimes = 1 << 24;
constexpr int64_t kMaxSearch = int64_t{1} << 40;

uint64_t ReadPart(const Field& field, const DTypeInfo& type) {
  const uint64_t bits = field.Bits();
  if (type.part_size < 8 && bits >> (8 * type.part_size) != 0) field.Fail(fmt::format("too wide for {}", type.name));
  return bits;
}

// Whole numbers are taken as they are, since a double cannot hold every INT64.
uint64_t ReadValue(const Field& field, const DTypeInfo& type) {
  if (type.dtype == DType::kInt64 && field.AsInteger()) return field.Integer();
  return PartBits(type, field.Number());
}

Literal ReadLiteral(const Field& field, const DTypeInfo& type, uint64_t (*read)(const Field&, const DTypeInfo&)) {
  Literal literal{{}};
  for (const Field& item : field.Items()) literal.parts.push_back(read(item, type));
  if (literal.parts.empty()) field.Fail("expected at least one value");
  return literal;
}

Data ReadData(const Field& field, const Tensor& tensor) {
  const DTypeInfo& type = Info(tensor.dtype);
  if (const auto file = field.Find("file")) return field.AllowOnly({"file"}), ReadTensorFile(*file, tensor);
  if (const auto patches = field.Find("patches")) {
    field.AllowOnly({"bits", "patches"});
    Patched patched{ReadLiteral(field.Get("bits"), type, ReadPart)};
    for (const Field& patch : patches->Items()) {
      const std::vector<Field> pair = patch.Items();
      if (pair.size() != 2) patch.Expected("the number of a part, and its bits");
      patched.patches[pair[0].IntegerBetween(0, kMaxBufferBytes)] = ReadPart(pair[1], type);
    }
    return patched;
  }
  if (const auto bits = field.Find("bits")) return field.AllowOnly({"bits"}), ReadLiteral(*bits, type, ReadPart);
  if (const auto values = field.Find("values"))
    return field.AllowOnly({"values"}), ReadLiteral(*values, type, ReadValue);
  const auto bits = [&](const char* key) { return field.Get(key).Bits(); };
  const auto number = [&](const char* key) { return field.Get(key).FiniteNumber(); };
  switch (ReadOneOf(field.Get("recipe"), {"range", "random-bits", "uniform", "bell"})) {
    case 0:
      return BitRange{bits("first"), bits("step")};
    case 1:
      return RandomBits{bits("seed")};
    case 2:
      return Uniform{number("low"), number("high"), bits("seed")};
    default:
      return Bell{number("mean"), number("std"), bits("seed")};
  }
}

Tensor ReadTensor(const Field& field) {
  field.AllowOnly({"dtype", "shape", "strides", "offset", "storage", "buffer", "format", "data"});
  Tensor tensor{.dtype = field.Get("dtype").Dtype(), .shape = field.Get("shape").Integers()};
  if (const auto strides = field.Find("strides")) tensor.strides = strides->Integers();
  if (const auto offset = field.Find("offset")) tensor.offset = offset->Integer();
  if (const auto storage = field.Find("storage")) tensor.storage = storage->Integers();
  if (const auto buffer = field.Find("buffer")) tensor.buffer = buffer->IntegerBetween(1, kMaxBuffers) - 1;
  if (const auto format = field.Find("format")) {
    if (!std::in_range<int32_t>(format->Integer())) format->Expected("an aclFormat number");
    tensor.format = static_cast<int32_t>(format->Integer());
  }
  if (const auto data = field.Find("data")) tensor.data = ReadData(*data, tensor);
  return tensor;
}

Scalar ReadScalar(const Field& field, const Parameter& parameter) {
  if (parameter.role == Parameter::Role::kDType && !field.Is(Node::Kind::kMap))
    return {DType::kInt32, static_cast<uint32_t>(field.Dtype())};
  if (field.Is(Node::Kind::kMap)) {
    field.AllowOnly({"dtype", "bits", "value"});
    const DType dtype = field.Get("dtype").Dtype();
    const auto value = field.Find("value");
    return {dtype, value ? ReadValue(*value, Info(dtype)) : ReadPart(field.Get("bits"), Info(dtype))};
  }
  const DTypeInfo& type = Info(parameter.dtype);
  const Scalar scalar{type.dtype, type.dtype == DType::kInt64 ? field.Integer() : ReadValue(field, type)};
  if (!type.IsFloating() && scalar.Value() != field.Number()) field.Expected(fmt::format("a value of {}", type.name));
  return scalar;
}

Argument ReadArgument(const Field& field, const Parameter& parameter) {
  if (field.Is(Node::Kind::kNull)) return {};
  if (parameter.IsTensor()) return ReadTensor(field);
  if (parameter.kind == Parameter::Kind::kIntArray) return ReadArray(field, parameter);
  return ReadScalar(field, parameter);
}

Protocol ReadProtocol(const Field& field) {
  field.AllowOnly(
      {"fill", "order", "stream", "reuse", "misuse", "launcher", "float_mode", "placement", "strides", "times"});
  Protocol protocol;
  if (const auto times = field.Find("times")) protocol.times = times->IntegerBetween(1, kMaxTimes);
  case_schema::ForEachSetting(protocol, [&]<typename Setting>(const char* key, Setting& setting, const auto& names) {
    if (const auto given = field.Find(key)) setting = static_cast<Setting>(ReadOneOf(*given, names));
  });
  return protocol;
}

// A list that is null still has members, which a step gives as "members".
std::vector<Field> MembersOf(const Field& list) {
  std::vector<Field> members = ItemsUpTo(list.Is(Node::Kind::kMap) ? list.Get("members") : list, kLongestTensorList);
  if (members.empty()) list.Expected("a list of at least one tensor");
  return members;
}

size_t ListLength(const Field& field, const Operator& op) {
  std::optional<size_t> length;
  for (const Parameter& parameter : op.signature().parameters) {
    const std::optional<Field> list = parameter.is_list ? field.Find(parameter.name) : std::nullopt;
    if (!list) continue;
    if (MembersOf(*list).size() != length.value_or(MembersOf(*list).size())) list->Fail("the lists differ in length");
    length = MembersOf(*list).size();
  }
  return length.value_or(kUsualListLength);
}

// The outputs that are left out are worked out from the rest, which must be valid first.
void ReadArguments(const Field& field, Call& call) {
  const std::vector<Parameter>& parameters = call.prototype().parameters();
  std::vector<size_t> left_out;
  std::vector<Field> members;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& declared = call.op->signature().parameters[parameters[i].declared];
    const std::optional<Field> given = field.FindEvenNull(declared.name);
    if (!given && declared.kind != Parameter::Kind::kOutput) field.Fail(fmt::format("'{}' is missing", declared.name));
    if (parameters[i].kind == Parameter::Kind::kList) {
      if (given) members = MembersOf(*given);
      if (given && given->Is(Node::Kind::kMap)) call.arguments[i] = {};
    } else if (given) {
      call.arguments[i] =
          parameters[i].member ? ReadTensor(members[*parameters[i].member]) : ReadArgument(*given, parameters[i]);
    } else {
      left_out.push_back(i);
      if (parameters[i].member || parameters[i].is_optional) call.arguments[i] = Tensor();
    }
  }
  ValidateAt(call, field);
  if (left_out.empty()) return;
  Call usual = call;
  SetDefaultOutputs(usual);
  for (const size_t i : left_out) call.arguments[i] = usual.arguments[i];
  ValidateAt(call, field);
}

StoredValues ReadStoredValues(const Field& field) {
  field.AllowOnly({"digest", "first", "values", "allowances"});
  StoredValues stored{field.Get("digest").Bits(), field.Get("first").IntegerBetween(0, kMaxBufferBytes)};
  for (const Field& value : field.Get("values").Items()) stored.values.push_back(value.Number());
  for (const Field& allowance : field.Get("allowances").Items()) {
    if (!(stored.allowances.emplace_back(allowance.Number()) >= 0)) allowance.Expected("a number that is not negative");
  }
  return stored;
}

Action ReadAction(const Field& field, const std::vector<Call>& steps) {
  std::vector<std::string_view> names;
  for (const VerbInfo& verb : ScriptVerbs()) names.push_back(verb.name);
  Action action{static_cast<Verb>(ReadOneOf(field.Get("do"), names))};
  std::vector<std::string_view> keys = {"do"};
  case_schema::ForEachOperand(action, steps.size(), [&](const char* key, int& operand, int64_t count) {
    operand = static_cast<int>(field.Get(key).IntegerBetween(1, count) - 1);
    keys.emplace_back(key);
  });
  field.AllowOnly(keys);
  if (Info(action.verb).takes_step && steps[action.step].protocol != Protocol{})
    field.Get("step").Fail("a step that the script drives can have no protocol");
  return action;
}

Case ReadCase(const Field& field, const Catalogue& catalogue) {
  field.AllowOnly({"name", "new_process", "search", "buffers", "steps", "script"});
  Case test_case{.name = field.Get("name").Verbatim()};
  if (const auto new_process = field.Find("new_process")) test_case.new_process = new_process->Bool();
  if (const auto search = field.Find("search")) test_case.search = search->IntegerBetween(0, kMaxSearch);
  for (const Field& buffer : ItemsUpTo(field.Find("buffers"), kMaxBuffers)) {
    buffer.AllowOnly({"bytes"});
    const auto bytes = buffer.Find("bytes");
    test_case.buffers.push_back({bytes ? bytes->IntegerBetween(0, kMaxBufferBytes) : 0});
  }
  for (const Field& step : field.Get("steps").Items()) {
    for (const Tensor* tensor : TensorsOf(test_case.steps.emplace_back(ReadCall(step, catalogue)))) {
      if (tensor->buffer >= std::ssize(test_case.buffers))
        step.Fail(fmt::format("the case's 'buffers' has no number {}", *tensor->buffer + 1));
    }
  }
  if (test_case.steps.empty()) field.Get("steps").Fail("expected at least one step");
  for (const Field& action : ItemsUpTo(field.Find("script"), kMaxActions))
    test_case.script.push_back(ReadAction(action, test_case.steps));
  return test_case;
}

}  // namespace

IntArray ReadArray(const Field& field, const Parameter& parameter) {
  if (parameter.dtype == DType::kString) return {field.Verbatim().begin(), field.Verbatim().end()};
  IntArray array;
  for (const Field& item : field.Items())
    array.push_back(item.Is(Node::Kind::kBool) ? int64_t{item.Bool()} : item.Integer());
  return array;
}

void ValidateAt(const Call& call, const Field& where) {
  try {
    Validate(call);
  } catch (const InputError& error) {
    where.Fail(error.what());
  }
}

Call ReadCall(const Field& field, const Catalogue& catalogue) {
  const Operator& op = ReadOperator(field.Get("operator"), catalogue);
  std::vector<std::string_view> keys = {"operator",      "in_place", "protocol",
                                        "vendor_inputs", "golden",   "expected-values"};
  for (const Parameter& parameter : op.signature().parameters) keys.push_back(parameter.name);
  field.AllowOnly(keys);

  const bool in_place = field.Find("in_place") && field.Get("in_place").Bool();
  if (in_place && !op.HasInPlaceForm()) field.Fail(fmt::format("{} has no in-place form", op.name()));
  for (const size_t output : op.prototype().outputs()) {
    const std::string& name = op.prototype().parameters()[output].name;
    if (in_place && field.Find(name)) field.Fail("an in-place call has no " + name);
  }
  Call call = NullCall(op, in_place, ListLength(field, op));
  if (const auto protocol = field.Find("protocol")) call.protocol = ReadProtocol(*protocol);
  if (const auto vendor_inputs = field.Find("vendor_inputs")) call.vendor_inputs = vendor_inputs->Bool();
  ReadArguments(field, call);
  if (const auto golden = field.Find("golden"); golden && call.Output() != nullptr)
    call.golden = ReadLiteral(*golden, Info(call.Output()->dtype), ReadPart);
  for (const Field& stored : ItemsUpTo(field.Find("expected-values"), kMaxActions))
    call.expected.push_back(ReadStoredValues(stored));
  return call;
}

std::vector<Case> ReadCases(const Field& root, const Catalogue& catalogue) {
  root.ExpectFormat(case_schema::kFormat, case_schema::kVersion);
  root.AllowOnly({"format", "version", "settings", "operators", "cases"});
  std::vector<Case> cases;
  for (const Field& item : root.Get("cases").Items()) cases.push_back(ReadCase(item, catalogue));
  return cases;
}

ReplaySettings ReadReplaySettings(const Field& root, const Catalogue& catalogue) {
  ReplaySettings settings;
  const std::optional<Field> field = root.Find("settings");
  if (!field) return settings;
  field->AllowOnly({"accuracy", "soc", "pedantic", "runs", "supports", "found_with"});
  if (const auto target = field->Find("found_with")) settings.target = target->Verbatim();
  if (const auto support = field->Find("supports")) settings.support = ReadSupport(*support, catalogue);
  if (const auto accuracy = field->Find("accuracy"))
    settings.accuracy = accuracy->Is(Node::Kind::kMap) ? AccuracyFileText(*accuracy, catalogue) : accuracy->Verbatim();
  if (const auto soc = field->Find("soc")) settings.soc = soc->Verbatim();
  if (const auto pedantic = field->Find("pedantic")) settings.pedantic = pedantic->Bool();
  if (const auto runs = field->Find("runs")) settings.runs = runs->IntegerBetween(1, kMaxReplays);
  return settings;
}

}  // namespace opconform::harness
