#include "ops/npu/framework/prototype.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

#include "ops/api/tensor.h"
#include "ops/npu/framework/api/entry_points.h"

namespace opconform::ops::framework {
namespace {

std::string KindOf(const Definition& definition, size_t input) {
  const TensorDef& tensor = definition.inputs[input];
  if (definition.IsState(input)) return "inout";
  if ((!tensor.by_value && !tensor.is_scalar) || tensor.option == ::ops::DYNAMIC) return "tensor";
  const bool is_whole = std::ranges::all_of(definition.tuples, [&](const DTypeTuple& tuple) {
    return tuple[input] != ge::DT_FLOAT && !IsHalf(static_cast<aclDataType>(tuple[input]));
  });
  return is_whole && !tensor.is_scalar ? "array" : "scalar";
}

// Attributes of one family may stand for each other. A definition has a dtype as an integer, such as dst_type.
std::string_view FamilyOf(const Parameter& parameter) {
  const std::string& kind = parameter.kind;
  if (kind == "scalar" || kind == "float" || kind == "double") return "real";
  if (kind != "array" && !kind.ends_with("_t")) return kind;
  return SnakeCase(parameter.name).ends_with("type") ? "dtype" : "whole";
}

// A caller must always read some tensor and write some. If the operator reads none, an output stands in.
void RequireFirstTensors(std::vector<Parameter>& parameters) {
  const auto first_that_is = [&](std::string_view kind) {
    return std::ranges::find_if(parameters, [&](const Parameter& p) { return p.kind == kind || p.kind == "inout"; });
  };
  const auto written = first_that_is("out");
  if (written == parameters.end()) Refuse("the definition has no tensor that the kernel could write");
  if (first_that_is("tensor") == parameters.end()) written->kind = "inout";
  written->is_optional = first_that_is("tensor")->is_optional = false;
}

std::map<std::string, std::string>& NamesInCalls() {
  static std::map<std::string, std::string> names;
  return names;
}

}  // namespace

bool RenameTensors(std::initializer_list<std::pair<const char*, const char*>> names) {
  NamesInCalls().insert(names.begin(), names.end());
  return true;
}

std::string TensorName(const std::string& own) {
  const auto found = NamesInCalls().find(own);
  return found == NamesInCalls().end() ? own : found->second + " (" + own + ")";
}

std::string SnakeCase(const std::string& name) {
  std::string snake;
  for (size_t i = 0; i < name.size(); ++i) {
    if (i > 0 && std::isupper(name[i]) != 0 && (std::isupper(name[i - 1]) == 0 || std::islower(name[i + 1]) != 0))
      snake += '_';
    snake += static_cast<char>(std::tolower(name[i]));
  }
  return snake;
}

Prototype OwnPrototype(const Definition& definition) {
  constexpr std::array kAttributeKinds = {"int64_t", "double", "bool", "text", "array", "array", "array"};
  Prototype prototype{"aclnn" + definition.type};
  const auto add = [&](Parameter parameter) {
    // Two of the definition's names may be the same, if they are of different kinds.
    const auto has_name = [&](const Parameter& other) { return SnakeCase(other.name) == SnakeCase(parameter.name); };
    while (std::ranges::any_of(prototype.parameters, has_name)) parameter.name += '2';
    prototype.sources.push_back(static_cast<int>(prototype.parameters.size()));
    prototype.parameters.push_back(std::move(parameter));
  };
  const auto add_tensor = [&](std::string kind, const TensorDef& tensor) {
    add({std::move(kind), tensor.name, tensor.option == ::ops::OPTIONAL, tensor.option == ::ops::DYNAMIC});
  };
  for (size_t i = 0; i < definition.inputs.size(); ++i) add_tensor(KindOf(definition, i), definition.inputs[i]);
  for (const AttributeDef& attribute : definition.attributes) {
    // An array holds only whole numbers.
    if (attribute.kind == AttributeDef::Kind::kListFloat && attribute.has_default) {
      prototype.sources.push_back(-1);
      continue;
    }
    const std::string kind = kAttributeKinds.at(static_cast<size_t>(attribute.kind));
    add({kind, attribute.name, kind == "text" && (attribute.has_default || attribute.option == ::ops::OPTIONAL)});
  }
  for (size_t i = 0; i < definition.outputs.size(); ++i) {
    if (const auto input = definition.InputOverwrittenBy(i)) {
      prototype.sources.push_back(static_cast<int>(*input));
    } else {
      add_tensor("out", definition.outputs[i]);
    }
  }
  RequireFirstTensors(prototype.parameters);
  return prototype;
}

Prototype Adapted(const Definition& definition, std::string function, std::vector<Parameter> parameters) {
  const Prototype own = OwnPrototype(definition);
  const size_t inputs = definition.inputs.size();
  const size_t first_output = inputs + definition.attributes.size();
  Prototype prototype{std::move(function), std::move(parameters), std::vector(own.sources.size(), -1)};
  const Parameter held{"text"};
  const auto own_at = [&](size_t place) -> const Parameter& {
    return own.sources[place] < 0 ? held : own.parameters[own.sources[place]];
  };
  const auto may_lack = [&](size_t place) {
    if (place >= inputs && place < first_output) return definition.attributes[place - inputs].has_default;
    return (place < inputs ? definition.inputs[place] : definition.outputs[place - first_output]).option ==
           ::ops::OPTIONAL;
  };
  const auto bind = [&](int parameter, size_t begin, size_t end, const auto& fits) {
    for (size_t place = begin; place < end; ++place) {
      if (prototype.sources[place] < 0 && fits(place)) {
        prototype.sources[place] = parameter;
        return true;
      }
    }
    return false;
  };

  for (int i = 0; i < std::ssize(prototype.parameters); ++i) {
    const Parameter& parameter = prototype.parameters[i];
    const auto is_tensor = [&](size_t place) {
      return own_at(place).IsTensor() && own_at(place).is_list == parameter.is_list;
    };
    if (!parameter.IsTensor()) continue;
    const bool is_bound = (parameter.kind == "out" || bind(i, 0, inputs, is_tensor)) &&
                          (parameter.kind == "tensor" || bind(i, first_output, own.sources.size(), is_tensor));
    if (!is_bound && !parameter.is_optional)
      Refuse("{} takes {}, and {} has no parameter left for it", prototype.function, parameter.name, definition.type);
  }
  // Whether an attribute may go unused is for the caller to say.
  for (const int pass : {0, 1, 2}) {
    for (int i = 0; i < std::ssize(prototype.parameters); ++i) {
      const Parameter& parameter = prototype.parameters[i];
      if (parameter.IsTensor() || std::ranges::count(prototype.sources, i) > 0) continue;
      bind(i, 0, first_output, [&](size_t place) {
        if (own_at(place).kind == "text") return false;
        if (pass == 0) return own_at(place).name == SnakeCase(parameter.name);
        if (pass == 1) return FamilyOf(own_at(place)) == FamilyOf(parameter);
        // A kernel may take a scalar in any form, and axes or paddings as a tensor of integers.
        const ge::DataType dtype = place < inputs ? definition.tuples[0][place] : ge::DT_UNDEFINED;
        return parameter.kind == "scalar" ||
               (FamilyOf(parameter) == "whole" && !may_lack(place) && (dtype == ge::DT_INT32 || dtype == ge::DT_INT64));
      });
    }
  }
  for (size_t place = 0; place < own.sources.size(); ++place) {
    if (prototype.sources[place] < 0 && !may_lack(place))
      Refuse("{} needs {}, and {} has no parameter left for it", definition.type, own_at(place).name,
             prototype.function);
  }
  return prototype;
}

}  // namespace opconform::ops::framework
