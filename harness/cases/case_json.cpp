#include "harness/cases/case_json.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "harness/cases/script.h"
#include "harness/cases/text.h"
#include "harness/cases/view.h"
#include "harness/operators/operator.h"

namespace opconform::harness {
namespace {

constexpr std::string_view kFormat = "opconform-cases";
constexpr int kVersion = 1;
constexpr size_t kMaxRank = 32;
constexpr size_t kMaxActions = 20000;
constexpr double kMaxElements = 0x1p40;

// The stored names of each protocol setting, in the order of its enumerators. The first is the default.
template <typename Visit>
void ForEachSetting(auto& protocol, Visit visit) {
  using Names = std::vector<std::string_view>;
  visit("fill", protocol.fill, Names{"before-plan", "after-plan", "in-stream"});
  visit("order", protocol.order, Names{"alone", "overlapped", "interleaved"});
  visit("stream", protocol.stream, Names{"first", "second", "default"});
  visit("reuse", protocol.reuse, Names{"none", "repeat", "rebind", "replan"});
  visit("misuse", protocol.misuse,
        Names{"none", "null-size-pointer", "null-executor-pointer", "null-executor", "null-workspace",
              "short-workspace", "spent-executor"});
}

Json DTypeJson(DType dtype) { return Info(dtype).dtype == dtype ? Json(Name(dtype)) : Json(static_cast<int>(dtype)); }

Json PartsJson(const Literal& literal, const DTypeInfo& type) {
  Json parts = Json::array();
  for (const uint64_t part : literal.parts) parts.push_back(HexPart(type, part));
  return parts;
}

Json DataJson(const Data& data, const DTypeInfo& type) {
  if (const auto* literal = std::get_if<Literal>(&data)) return {{"bits", PartsJson(*literal, type)}};
  if (const auto* range = std::get_if<BitRange>(&data)) {
    return {{"recipe", "range"}, {"first", HexPart(type, range->first)}, {"step", HexPart(type, range->step)}};
  }
  const auto seed = [](uint64_t bits) { return fmt::format("{:#x}", bits); };
  if (const auto* random = std::get_if<RandomBits>(&data))
    return {{"recipe", "random-bits"}, {"seed", seed(random->seed)}};
  if (const auto* uniform = std::get_if<Uniform>(&data)) {
    return {{"recipe", "uniform"}, {"low", uniform->low}, {"high", uniform->high}, {"seed", seed(uniform->seed)}};
  }
  const auto& bell = std::get<Bell>(data);
  return {{"recipe", "bell"}, {"mean", bell.mean}, {"std", bell.std}, {"seed", seed(bell.seed)}};
}

Json TensorJson(const std::optional<Tensor>& tensor, bool with_data) {
  if (!tensor) return nullptr;
  Json json = {{"dtype", DTypeJson(tensor->dtype)}, {"shape", tensor->shape}};
  if (tensor->strides) json["strides"] = *tensor->strides;
  if (tensor->offset != 0) json["offset"] = tensor->offset;
  if (tensor->storage) json["storage"] = *tensor->storage;
  if (tensor->format != kFormatNd) json["format"] = tensor->format;
  if (with_data) json["data"] = DataJson(tensor->data, Info(tensor->dtype));
  return json;
}

Json AttributeJson(const Attribute& attribute, Parameter::Kind kind) {
  if (const auto* array = std::get_if<IntArray>(&attribute)) return *array;
  const auto* scalar = std::get_if<Scalar>(&attribute);
  if (scalar == nullptr) return nullptr;
  if (kind == Parameter::Kind::kInt64) return static_cast<int64_t>(scalar->bits);
  return {{"dtype", DTypeJson(scalar->dtype)}, {"bits", HexPart(Info(scalar->dtype), scalar->bits)}};
}

uint64_t ReadPart(const JsonField& field, const DTypeInfo& type) {
  const uint64_t bits = field.Bits();
  if (type.part_size < 8 && bits >> (8 * type.part_size) != 0) field.Fail(fmt::format("too wide for {}", type.name));
  return bits;
}

// Whole numbers are taken as they are, since a double cannot hold every INT64.
uint64_t ReadValue(const JsonField& field, const DTypeInfo& type) {
  if (type.dtype == DType::kInt64 && field.json().is_number_integer()) return field.Integer();
  return PartBits(type, field.Number());
}

Literal ReadLiteral(const JsonField& field, const DTypeInfo& type, auto read) {
  Literal literal{{}};
  for (const JsonField& item : field.Items()) literal.parts.push_back(read(item, type));
  if (literal.parts.empty()) field.Fail("expected at least one value");
  return literal;
}

Data ReadData(const JsonField& field, const DTypeInfo& type) {
  if (const auto bits = field.Find("bits")) return field.AllowOnly({"bits"}), ReadLiteral(*bits, type, ReadPart);
  if (const auto values = field.Find("values"))
    return field.AllowOnly({"values"}), ReadLiteral(*values, type, ReadValue);
  const std::string recipe = field["recipe"].String();
  if (recipe == "range") return BitRange{field["first"].Bits(), field["step"].Bits()};
  if (recipe == "random-bits") return RandomBits{field["seed"].Bits()};
  if (recipe == "uniform")
    return Uniform{field["low"].FiniteNumber(), field["high"].FiniteNumber(), field["seed"].Bits()};
  if (recipe == "bell") return Bell{field["mean"].FiniteNumber(), field["std"].FiniteNumber(), field["seed"].Bits()};
  field["recipe"].Fail(fmt::format("\"{}\" is not one of range, random-bits, uniform, bell", recipe));
}

std::optional<Tensor> ReadTensor(const JsonField& field) {
  if (field.json().is_null()) return std::nullopt;
  field.AllowOnly({"dtype", "shape", "strides", "offset", "storage", "format", "data"});
  Tensor tensor{.dtype = field["dtype"].Dtype(), .shape = field["shape"].Integers()};
  if (const auto strides = field.Find("strides")) tensor.strides = strides->Integers();
  if (const auto offset = field.Find("offset")) tensor.offset = offset->Integer();
  if (const auto storage = field.Find("storage")) tensor.storage = storage->Integers();
  if (const auto format = field.Find("format")) {
    if (!std::in_range<int32_t>(format->Integer())) format->Fail("expected an aclFormat number");
    tensor.format = static_cast<int32_t>(format->Integer());
  }
  if (const auto data = field.Find("data")) tensor.data = ReadData(*data, Info(tensor.dtype));
  return tensor;
}

Attribute ReadAttribute(const JsonField& field, Parameter::Kind kind) {
  if (field.json().is_null()) return {};
  if (kind == Parameter::Kind::kIntArray) return field.Integers();
  if (kind == Parameter::Kind::kInt64) return Scalar::Int64(field.Integer());
  if (!field.json().is_object()) return Scalar::Of(DType::kFloat, field.Number());
  field.AllowOnly({"dtype", "bits", "value"});
  const DType dtype = field["dtype"].Dtype();
  const auto value = field.Find("value");
  return Scalar{dtype, value ? ReadValue(*value, Info(dtype)) : ReadPart(field["bits"], Info(dtype))};
}

Protocol ReadProtocol(const JsonField& field) {
  field.AllowOnly({"fill", "order", "stream", "reuse", "misuse"});
  Protocol protocol;
  ForEachSetting(protocol, [&]<typename Setting>(std::string_view key, Setting& setting, const auto& names) {
    const auto given = field.Find(key);
    if (!given) return;
    const auto found = std::ranges::find(names, given->String());
    if (found == names.end()) given->Fail(fmt::format("\"{}\" is not one of {}", given->String(), Join(names, ", ")));
    setting = static_cast<Setting>(found - names.begin());
  });
  return protocol;
}

Call ReadCall(const JsonField& field) {
  const Operator* op = FindOperator(field["operator"].String());
  if (op == nullptr) field["operator"].Fail(fmt::format("unknown operator \"{}\"", field["operator"].String()));
  const Signature& signature = op->signature();
  std::vector<std::string_view> keys = {"operator", "in_place",      signature.input, "out",
                                        "protocol", "vendor_inputs", "golden"};
  for (const Parameter& parameter : signature.attributes) keys.push_back(parameter.name);
  field.AllowOnly(keys);

  Call call{.op = op->name(), .self = ReadTensor(field[signature.input])};
  for (const Parameter& parameter : signature.attributes) {
    call.attributes.push_back(ReadAttribute(field[parameter.name], parameter.kind));
  }
  if (const auto in_place = field.Find("in_place")) call.in_place = in_place->Bool();
  if (const auto protocol = field.Find("protocol")) call.protocol = ReadProtocol(*protocol);
  if (const auto vendor_inputs = field.Find("vendor_inputs")) call.vendor_inputs = vendor_inputs->Bool();
  if (const auto out = field.Find("out")) {
    call.out = ReadTensor(*out);
  } else if (!call.in_place && call.self) {
    call.out = op->DefaultOutput(call);
  }
  if (const auto golden = field.Find("golden"); golden && call.Result()) {
    call.golden = ReadLiteral(*golden, Info(call.Result()->dtype), ReadPart);
  }
  try {
    Validate(call);
  } catch (const InputError& error) {
    field.Fail(error.what());
  }
  return call;
}

// Operands are stored counting from 1, as findings count them.
void ForEachOperand(auto& action, size_t steps, auto visit) {
  const VerbInfo& verb = Info(action.verb);
  if (verb.takes_step) visit("step", action.step, static_cast<int64_t>(steps));
  if (verb.takes_event) visit("event", action.event, kScriptEvents);
  if (verb.takes_stream) visit("stream", action.stream, kScriptStreams);
}

Json ActionJson(const Action& action) {
  Json json = {{"do", Info(action.verb).name}};
  ForEachOperand(action, 0, [&](const char* key, int operand, int64_t /*count*/) { json[key] = operand + 1; });
  return json;
}

Action ReadAction(const JsonField& field, const std::vector<Call>& steps) {
  const std::string name = field["do"].String();
  const auto verb = std::ranges::find(Verbs(), name, &VerbInfo::name);
  if (verb == Verbs().end()) {
    field["do"].Fail(fmt::format("\"{}\" is not one of {}", name,
                                 Join(Verbs(), ", ", [](const VerbInfo& known) { return known.name; })));
  }
  Action action{static_cast<Verb>(verb - Verbs().begin())};
  std::vector<std::string_view> keys = {"do"};
  ForEachOperand(action, steps.size(), [&](const char* key, int& operand, int64_t count) {
    const int64_t number = field[key].Integer();
    if (number < 1 || number > count) field[key].Fail(fmt::format("expected 1 to {}", count));
    operand = static_cast<int>(number - 1);
    keys.emplace_back(key);
  });
  field.AllowOnly(keys);
  if (verb->takes_step && steps[action.step].protocol != Protocol{})
    field["step"].Fail("a step that the script drives can have no protocol");
  return action;
}

Case ReadCase(const JsonField& field) {
  field.AllowOnly({"name", "steps", "script"});
  Case test_case{.name = field["name"].String()};
  for (const JsonField& step : field["steps"].Items()) test_case.steps.push_back(ReadCall(step));
  if (test_case.steps.empty()) field["steps"].Fail("expected at least one step");
  if (const auto script = field.Find("script")) {
    if (script->json().size() > kMaxActions) script->Fail(fmt::format("expected at most {} actions", kMaxActions));
    for (const JsonField& action : script->Items()) test_case.script.push_back(ReadAction(action, test_case.steps));
  }
  return test_case;
}

// Sizes are added up in floating point, which cannot overflow on the way to the limit.
void ValidateShape(const Shape& shape) {
  if (shape.size() > kMaxRank) throw InputError(fmt::format("a shape has more than {} axes", kMaxRank));
  double elements = 1;
  for (const int64_t extent : shape) {
    if (extent < 0) throw InputError(fmt::format("a shape has the negative extent {}", extent));
    elements *= std::max(static_cast<double>(extent), 1.0);
  }
  if (elements > kMaxElements) throw InputError("a shape has more than 2^40 elements");
}

void ValidateTensor(const Tensor& tensor) {
  ValidateShape(tensor.shape);
  if (tensor.storage) ValidateShape(*tensor.storage);
  const Shape strides = StridesOf(tensor);
  if (strides.size() != tensor.shape.size()) {
    throw InputError(fmt::format("a tensor of rank {} has {} strides", tensor.shape.size(), strides.size()));
  }
  double reach = std::abs(static_cast<double>(tensor.offset));
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    reach += std::abs(static_cast<double>(strides[axis])) * std::max(static_cast<double>(tensor.shape[axis] - 1), 1.0);
  }
  if (reach > kMaxElements * kMaxRank) throw InputError("a view reaches more than 2^45 elements into its storage");
  const auto* literal = std::get_if<Literal>(&tensor.data);
  if (literal != nullptr && literal->parts.empty()) throw InputError("a tensor's literal data is empty");
}

bool Fits(const Attribute& attribute, Parameter::Kind kind) {
  const auto* scalar = std::get_if<Scalar>(&attribute);
  if (kind == Parameter::Kind::kIntArray) return scalar == nullptr;
  if (kind == Parameter::Kind::kScalar) return !std::holds_alternative<IntArray>(attribute);
  return scalar != nullptr && scalar->dtype == (kind == Parameter::Kind::kFloat ? DType::kFloat : DType::kInt64);
}

}  // namespace

Json ToJson(const Call& call) {
  const Signature& signature = OperatorNamed(call.op).signature();
  Json json = {{"operator", call.op}};
  if (call.in_place) json["in_place"] = true;
  json[std::string(signature.input)] = TensorJson(call.self, true);
  for (size_t i = 0; i < call.attributes.size(); ++i) {
    json[std::string(signature.attributes[i].name)] = AttributeJson(call.attributes[i], signature.attributes[i].kind);
  }
  if (!call.in_place) json["out"] = TensorJson(call.out, false);
  ForEachSetting(call.protocol, [&](const char* key, auto setting, const auto& names) {
    if (static_cast<size_t>(setting) != 0) json["protocol"][key] = names[static_cast<size_t>(setting)];
  });
  if (call.vendor_inputs) json["vendor_inputs"] = true;
  if (call.golden && call.Result()) json["golden"] = PartsJson(*call.golden, Info(call.Result()->dtype));
  return json;
}

Json ToJson(const Case& test_case) {
  Json steps = Json::array();
  for (const Call& call : test_case.steps) steps.push_back(ToJson(call));
  Json json = {{"name", test_case.name}, {"steps", std::move(steps)}};
  for (const Action& action : test_case.script) json["script"].push_back(ActionJson(action));
  return json;
}

Call CallFromJson(const Json& json) { return ReadCall(JsonField(json)); }

Case CaseFromJson(const Json& json) { return ReadCase(JsonField(json)); }

std::string CaseFileText(const std::vector<Case>& cases, const Json* settings) {
  // One step to a line is easier to read and to compare than one number to a line.
  const auto dump = [](const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); };
  const auto case_text = [&](const Case& test_case) {
    const std::string steps = Join(test_case.steps, ",\n    ", [&](const Call& call) { return dump(ToJson(call)); });
    const std::string script =
        Join(test_case.script, ",\n    ", [&](const Action& action) { return dump(ActionJson(action)); });
    return fmt::format("  {{\"name\": {}, \"steps\": [\n    {}{}{}\n  ]}}", dump(test_case.name), steps,
                       script.empty() ? "" : "\n  ], \"script\": [\n    ", script);
  };
  return fmt::format("{{\"format\": \"{}\", \"version\": {}, {}\"cases\": [\n{}\n]}}\n", kFormat, kVersion,
                     settings == nullptr ? "" : fmt::format("\"settings\": {}, ", dump(*settings)),
                     Join(cases, ",\n", case_text));
}

std::vector<Case> CasesFromDocument(const Json& document) {
  const JsonField root(document);
  root.ExpectFormat(kFormat, kVersion);
  root.AllowOnly({"format", "version", "settings", "cases"});
  std::vector<Case> cases;
  for (const JsonField& item : root["cases"].Items()) cases.push_back(ReadCase(item));
  return cases;
}

void Validate(const Call& call) {
  const Signature& signature = OperatorNamed(call.op).signature();
  if (call.in_place && !signature.in_place_entry) throw InputError(fmt::format("{} has no in-place form", call.op));
  if (call.in_place && call.out) throw InputError("an in-place call has no out");
  if (call.attributes.size() != signature.attributes.size()) {
    throw InputError(fmt::format("{} takes {} attributes", call.op, signature.attributes.size()));
  }
  for (size_t i = 0; i < call.attributes.size(); ++i) {
    if (Fits(call.attributes[i], signature.attributes[i].kind)) continue;
    throw InputError(
        fmt::format("{} does not have the type that the prototype gives it", signature.attributes[i].name));
  }
  for (const Tensor* tensor : TensorsOf(call)) ValidateTensor(*tensor);
}

}  // namespace opconform::harness
