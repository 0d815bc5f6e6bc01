#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/base/text.h"
#include "harness/formats/accuracy_file.h"
#include "harness/formats/case_file.h"
#include "harness/formats/case_schema.h"
#include "harness/formats/operator_file.h"
#include "harness/formats/support_file.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

using Json = nlohmann::ordered_json;

std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json DTypeJson(DType dtype) { return Info(dtype).dtype == dtype ? Json(Name(dtype)) : Json(static_cast<int>(dtype)); }

Json PartsJson(const Literal& literal, const DTypeInfo& type) {
  Json parts = Json::array();
  // A tensor that was given a narrower dtype uses only the low bits.
  for (const uint64_t part : literal.parts) parts.push_back(HexPart(type, part & type.Mask()));
  return parts;
}

Json DataJson(const Data& data, const DTypeInfo& type) {
  if (const auto* literal = std::get_if<Literal>(&data)) return {{"bits", PartsJson(*literal, type)}};
  if (const auto* patched = std::get_if<Patched>(&data)) {
    Json patches = Json::array();
    for (const auto& [part, bits] : patched->patches) patches.push_back({part, PartsJson({{bits}}, type)[0]});
    return {{"bits", PartsJson(patched->base, type)}, {"patches", patches}};
  }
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

Json TensorJson(const Tensor& tensor, bool with_data) {
  Json json = {{"dtype", DTypeJson(tensor.dtype)}, {"shape", tensor.shape}};
  if (tensor.strides) json["strides"] = *tensor.strides;
  if (tensor.offset != 0) json["offset"] = tensor.offset;
  if (tensor.storage) json["storage"] = *tensor.storage;
  if (tensor.buffer) json["buffer"] = *tensor.buffer + 1;
  if (tensor.format != kFormatNd) json["format"] = tensor.format;
  if (with_data) json["data"] = DataJson(tensor.data, Info(tensor.dtype));
  return json;
}

Json ArgumentJson(const Argument& argument, const Parameter& parameter, bool with_data) {
  if (const auto* tensor = std::get_if<Tensor>(&argument)) return TensorJson(*tensor, with_data && parameter.IsRead());
  if (const auto* array = std::get_if<IntArray>(&argument))
    return parameter.dtype == DType::kString ? Json(std::string(array->begin(), array->end())) : Json(*array);
  const auto* scalar = std::get_if<Scalar>(&argument);
  if (scalar == nullptr) return nullptr;
  if (parameter.role == Parameter::Role::kDType) return DTypeJson(static_cast<DType>(scalar->bits));
  if (!parameter.IsPointer() && scalar->dtype == DType::kInt64) return static_cast<int64_t>(scalar->bits);
  return {{"dtype", DTypeJson(scalar->dtype)}, {"bits", HexPart(Info(scalar->dtype), scalar->bits)}};
}

// JSON has no numbers that are not finite.
Json NumbersJson(const std::vector<double>& numbers) {
  Json list = Json::array();
  for (const double number : numbers)
    list.push_back(std::isfinite(number) ? Json(number) : Json(fmt::format("{}", number)));
  return list;
}

Json StoredJson(const StoredValues& stored) {
  return {{"digest", fmt::format("{:#x}", stored.digest)},
          {"first", stored.first},
          {"values", NumbersJson(stored.values)},
          {"allowances", NumbersJson(stored.allowances)}};
}

std::string ActionText(const Action& action) {
  Json json = {{"do", Info(action.verb).name}};
  case_schema::ForEachOperand(action, 0,
                              [&](const char* key, int operand, int64_t /*count*/) { json[key] = operand + 1; });
  return Dump(json);
}

// One step to a line is easier to read and to compare than one number to a line.
std::string CaseText(const Case& test_case) {
  const std::string buffers =
      Join(test_case.buffers, ", ", [](const Buffer& buffer) { return Dump({{"bytes", buffer.bytes}}); });
  const std::string steps = Join(test_case.steps, ",\n    ", [](const Call& call) { return CallText(call); });
  const std::string script = Join(test_case.script, ",\n    ", ActionText);
  std::string options = test_case.new_process ? "\"new_process\": true, " : "";
  if (test_case.search > 0) options += fmt::format("\"search\": {}, ", test_case.search);
  if (!buffers.empty()) options += fmt::format("\"buffers\": [{}], ", buffers);
  return fmt::format("  {{\"name\": {}, {}\"steps\": [\n    {}{}{}\n  ]}}", Dump(test_case.name), options, steps,
                     script.empty() ? "" : "\n  ], \"script\": [\n    ", script);
}

std::string SettingsText(const ReplaySettings& settings) {
  Json json = Json::object();
  if (!settings.accuracy.empty())
    json["accuracy"] = IsAccuracyFile(settings.accuracy) ? Json::parse(settings.accuracy) : Json(settings.accuracy);
  if (!settings.soc.empty()) json["soc"] = settings.soc;
  if (settings.pedantic) json["pedantic"] = true;
  if (!settings.support.empty()) json["supports"] = Json::parse(SupportText(settings.support));
  if (!settings.target.empty()) json["found_with"] = reports::Printable(settings.target);
  if (settings.runs > 1) json["runs"] = settings.runs;
  return fmt::format("\"settings\": {}, ", Dump(json));
}

}  // namespace

std::string CallText(const Call& call, bool with_data) {
  Json json = {{"operator", call.op->name()}};
  if (call.in_place) json["in_place"] = true;
  const std::vector<Parameter>& parameters = call.prototype().parameters();
  for (size_t i = 0; i < parameters.size(); ++i) {
    Json& own = json[call.op->signature().parameters[parameters[i].declared].name];
    Json argument = ArgumentJson(call.arguments[i], parameters[i], with_data);
    if (parameters[i].member) {
      (own.is_object() ? own["members"] : own).push_back(std::move(argument));
    } else if (parameters[i].kind == Parameter::Kind::kList) {
      own = std::holds_alternative<TensorList>(call.arguments[i]) ? Json::array() : Json::object();
    } else {
      own = std::move(argument);
    }
  }
  case_schema::ForEachSetting(call.protocol, [&](const char* key, auto setting, const auto& names) {
    if (static_cast<size_t>(setting) != 0) json["protocol"][key] = names[static_cast<size_t>(setting)];
  });
  if (call.protocol.times > 1) json["protocol"]["times"] = call.protocol.times;
  if (call.vendor_inputs) json["vendor_inputs"] = true;
  if (call.golden && call.Output() != nullptr) json["golden"] = PartsJson(*call.golden, Info(call.Output()->dtype));
  for (const StoredValues& stored : call.expected) {
    if (with_data) json["expected-values"].push_back(StoredJson(stored));
  }
  return Dump(json);
}

std::string CaseFileText(const std::vector<Case>& cases, const std::optional<ReplaySettings>& settings) {
  std::vector<const Operator*> described;
  for (const Case& test_case : cases) {
    for (const Call& call : test_case.steps) {
      if (!call.op->signature().description.empty()) described.push_back(call.op);
    }
  }
  const std::string operators =
      described.empty() ? "" : fmt::format("\"operators\": {},\n", OperatorListText(described));
  return fmt::format("{{\"format\": \"{}\", \"version\": {}, {}{}\"cases\": [\n{}\n]}}\n", case_schema::kFormat,
                     case_schema::kVersion, settings ? SettingsText(*settings) : "", operators,
                     Join(cases, ",\n", CaseText));
}

}  // namespace opconform::harness
