// The generator: from an operator's definition, the sources of its aclnn functions and of each tuple's kernel.
#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <span>

#include "ops/api/tensor.h"
#include "ops/npu/framework/api/build_settings.h"
#include "ops/npu/framework/api/entry_points.h"
#include "ops/npu/framework/api/tiling_data.h"
#include "ops/npu/framework/probes.h"
#include "ops/npu/framework/prototype.h"
#include "ops/npu/framework/template_keys.h"

namespace opconform::ops::framework {
namespace {

// Names go into source text and into JSON.
std::string Identifier(std::string name) {
  if (name.empty() || !std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }))
    Refuse("the name \"{}\" must be of letters, digits and underscores", name);
  return name;
}

std::string UpperCase(std::string name) {
  for (char& c : name) c = static_cast<char>(std::toupper(c));
  return name;
}

std::string NameOf(ge::DataType dtype) { return ops::NameOf(static_cast<aclDataType>(dtype)); }

std::string PlainKind(const Parameter& parameter) { return parameter.kind == "dtype" ? "int32_t" : parameter.kind; }

std::string RenamedTensors(const Definition& definition, const Prototype& prototype) {
  std::string pairs;
  for (size_t place = 0; place < definition.inputs.size() + definition.outputs.size(); ++place) {
    const int source =
        prototype.sources[place < definition.inputs.size() ? place : place + definition.attributes.size()];
    const std::string& own = definition.TensorAt(place).name;
    if (source >= 0 && prototype.parameters[source].name != own)
      pairs += fmt::format(R"({{"{}", "{}"}}, )", Identifier(own), Identifier(prototype.parameters[source].name));
  }
  return pairs;
}

void WriteApi(const Definition& definition, const Prototype& prototype, bool checks_shapes) {
  const std::map<std::string, std::string> pointers = {{"tensor", "const aclTensor*"},  {"out", "const aclTensor*"},
                                                       {"inout", "const aclTensor*"},   {"scalar", "const aclScalar*"},
                                                       {"array", "const aclIntArray*"}, {"text", "const char*"}};
  std::string declarations;
  std::vector<std::string> values;
  for (const Parameter& parameter : prototype.parameters) {
    const std::string kind = PlainKind(parameter);
    const std::string type = pointers.contains(kind) ? pointers.at(kind) : Identifier(kind);
    declarations += fmt::format("{} p{}, ", parameter.is_list ? "const aclTensorList*" : type, values.size());
    const char* widened = pointers.contains(kind) ? "" : kind == "float" || kind == "double" ? "double" : "int64_t";
    values.push_back(fmt::format("Argument({}(p{}))", widened, values.size()));
  }
  std::vector<std::string> arguments;
  arguments.reserve(prototype.sources.size());
  for (const int source : prototype.sources) arguments.push_back(source < 0 ? "Argument()" : values[source]);
  fmt::output_file("api.cpp").print(R"(#include "ops/npu/framework/api/entry_points.h"
using namespace opconform::ops::framework;
const bool renamed = RenameTensors({{{4}}});
extern "C" ACL_FUNC_VISIBILITY aclnnStatus {0}GetWorkspaceSize({1}uint64_t* size, aclOpExecutor** executor) {{
  return PlanCall(__func__, {2}, {{{3}}}, size, executor);
}}
extern "C" ACL_FUNC_VISIBILITY aclnnStatus {0}(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) {{
  return LaunchCall(__func__, workspace, size, executor, stream);
}}
)",
                                    Identifier(prototype.function), declarations, checks_shapes,
                                    fmt::join(arguments, ", "), RenamedTensors(definition, prototype));
}

// The compiler reads the header, then the kernel's own source, then the source.
void WriteTuple(const Definition& definition, size_t number, const std::map<uint64_t, std::string>* instantiations) {
  const DTypeTuple& tuple = definition.tuples[number];
  auto header = fmt::output_file(fmt::format("tuple_{}.h", number));
  // A kernel has these as macros, for #if.
#define OPCONFORM_DEFINE(name, value) header.print("#define DT_{} {}\n", #name, value);
  OPCONFORM_DTYPES(OPCONFORM_DEFINE)
#undef OPCONFORM_DEFINE
#define OPCONFORM_DEFINE(name, value) header.print("#define FORMAT_{} {}\n", #name, value);
  OPCONFORM_FORMATS(OPCONFORM_DEFINE)
#undef OPCONFORM_DEFINE
  const bool has_shapes = std::ranges::any_of(definition.outputs, &TensorDef::has_computed_shape);
  std::vector<std::string> arguments(tuple.size() + (has_shapes ? 3 : 2));
  for (size_t place = 0; place < arguments.size(); ++place) arguments[place] = fmt::format("at[{}]", place);
  for (size_t place = 0; place < tuple.size(); ++place) {
    const size_t inputs = definition.inputs.size();
    const bool is_state = place >= inputs && definition.InputOverwrittenBy(place - inputs);
    header.print("#define DTYPE_{0} {1}\n#define ORIG_DTYPE_{0} {2}\n#define FORMAT_{0} {3}\n",
                 UpperCase(Identifier(definition.TensorAt(place).name)) + (is_state ? "_REF" : ""),
                 CTypeOf(tuple[place]), static_cast<int>(tuple[place]),
                 static_cast<int>(definition.formats[number][place]));
  }

  auto source = fmt::output_file(fmt::format("tuple_{}.cpp", number));
  source.print(R"(#ifdef OPCONFORM_COUNTS_LINES
extern "C" void __gcov_dump();
extern "C" void __gcov_reset();
extern "C" __attribute__((visibility("default"))) void OpconformSaveLineCounts() {{
  __gcov_dump();
  __gcov_reset();
}}
#endif
extern "C" __attribute__((visibility("default")))
opconform::ops::framework::KernelEntry OpconformKernelFor() {{
)");
  const auto entry = [&](const std::string& suffix) {
    return fmt::format("return [](uint8_t* const* at) {{ ::OPCONFORM_ENTRY{}({}); }};", suffix,
                       fmt::join(arguments, ", "));
  };
  if (instantiations == nullptr) return source.print("  {}\n}}\n", entry(""));
  for (const auto& [key, text] : *instantiations)
    source.print("  if (TILING_KEY_IS({}U)) {}\n", key, entry("<" + text + ">"));
  source.print("  return nullptr;\n}}\n");
}

// An operator file, whose tuples have the dtypes of the prototype's tensors. It leaves out a tensor that is unused.
void WriteDescription(const Definition& definition, const Prototype& prototype) {
  const size_t inputs = definition.inputs.size();
  const size_t attributes = definition.attributes.size();
  std::vector<std::string> parameters;
  std::vector<std::string> defaults;
  std::vector<std::string> unused;
  std::vector<std::string> required;
  std::vector<std::string> single;
  std::vector<std::vector<std::string>> tuples(definition.tuples.size());
  for (int number = 0; number < std::ssize(prototype.parameters); ++number) {
    const Parameter& parameter = prototype.parameters[number];
    const std::string quoted = '"' + Identifier(parameter.name) + '"';
    const size_t place = std::ranges::find(prototype.sources, number) - prototype.sources.begin();
    if (place == prototype.sources.size()) {
      unused.push_back(quoted);
      continue;
    }
    parameters.push_back(fmt::format("\"{}{}{} {}\"", parameter.is_optional ? "optional " : "",
                                     parameter.is_list ? "list " : "", PlainKind(parameter), parameter.name));
    if (parameter.IsTensor()) {
      const size_t tensor = place < inputs ? place : place - attributes;
      for (size_t i = 0; i < tuples.size(); ++i) tuples[i].push_back('"' + NameOf(definition.tuples[i][tensor]) + '"');
      if (parameter.is_optional && definition.TensorAt(tensor).option != ::ops::OPTIONAL) required.push_back(quoted);
    } else if (place >= inputs && parameter.kind != "text") {
      const AttributeDef& attribute = definition.attributes[place - inputs];
      if (parameter.kind == "array" && attribute.kind < AttributeDef::Kind::kListInt) single.push_back(quoted);
      if (!attribute.has_default ||
          !std::ranges::all_of(attribute.floats, [](float value) { return std::isfinite(value); }))
        continue;
      defaults.push_back(
          fmt::format("{}: [{}{}]", quoted, fmt::join(attribute.ints, ", "), fmt::join(attribute.floats, ", ")));
    }
  }
  std::vector<std::string> lines;
  lines.reserve(tuples.size());
  for (const auto& tuple : tuples) lines.push_back(fmt::format("[{}]", fmt::join(tuple, ", ")));
  const BuildSettings& settings = TheBuildSettings();
  const bool broadcasts = Broadcasts(definition);
  const bool gets_one_shape = broadcasts && settings.api_broadcasts;
  fmt::output_file("operator.json")
      .print(R"({{"format": "opconform-operators", "version": 1, "auto_sync": {}, "auto_sync_origin": "{}",
 "operators": [
  {{"name": "{}", "api": "{}", "prototype": [{}],
   "defaults": {{{}}}, "unused": [{}], "required": [{}], "single": [{}],
   "broadcasts": {}, "api_broadcasts": {}, "reads_shape": {}, "infers_shapes": {}, "has_other_rows": {},
   "rows": [{}]}}
]}}
)",
             settings.auto_sync, settings.auto_sync_origin, SnakeCase(definition.type), prototype.function,
             fmt::join(parameters, ", "), fmt::join(defaults, ", "), fmt::join(unused, ", "), fmt::join(required, ", "),
             fmt::join(single, ", "), broadcasts && !gets_one_shape, gets_one_shape,
             !gets_one_shape && ReadsShape(definition), InfersShapes(definition), definition.has_other_tuples,
             fmt::join(lines, ", "));
}

}  // namespace

// With no arguments, it also writes the tuples. Or they are a function that the library is to export in place of its
// own, and a kind and a name for each parameter of that.
int Generate(int argc, char** argv, const TemplateParameters& declared,
             const std::vector<TemplateParameters>& selected) try {
  const Definition& definition = TheDefinition();
  Identifier(definition.type);
  std::vector<Parameter> parameters;
  for (int i = 2; i + 1 < argc; i += 2) {
    const std::string kind = argv[i];
    parameters.push_back(
        {kind.substr(kind.rfind(' ') + 1), argv[i + 1], kind.starts_with("optional "), kind.starts_with("list ")});
  }
  const Prototype prototype = argc > 1 ? Adapted(definition, argv[1], parameters) : OwnPrototype(definition);
  WriteApi(definition, prototype, argc <= 1);
  WriteDescription(definition, prototype);
  if (argc > 1) return 0;
  fmt::output_file("tiling_structs.h").print("{}", KernelStructsOf(definition.type));
  for (size_t i = 0; i < definition.tuples.size(); ++i) {
    const auto instantiations = Instantiations(declared, selected, definition.tuples[i]);
    WriteTuple(definition, i, declared.empty() ? nullptr : &instantiations);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}

}  // namespace opconform::ops::framework
