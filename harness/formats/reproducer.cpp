#include "harness/formats/reproducer.h"

#include <fmt/core.h>

#include <kainjow/mustache.hpp>
#include <sstream>

#include "harness/base/describe.h"
#include "harness/base/operator.h"
#include "harness/base/text.h"
#include "harness/formats/reproducer_actions.h"
#include "reproducer_template.h"

namespace opconform::harness {
namespace {

// A library's message must stay inside the comment: no line splice, trigraph or control character.
std::string Comment(const std::string& text) {
  std::string comment = "// ";
  for (const char c : text) {
    if (c == '\n') {
      comment += "\n// ";
    } else {
      comment += c == '\\' || c == '?' || c < ' ' || c > '~' ? '_' : c;
    }
  }
  return comment;
}

std::string CType(const Parameter& parameter) {
  if (parameter.is_list) return "const aclTensorList*";
  if (parameter.role == Parameter::Role::kDType) return "aclDataType";
  if (parameter.IsTensor()) return parameter.IsWritten() ? "aclTensor*" : "const aclTensor*";
  if (parameter.dtype == DType::kString) return "const char*";
  if (parameter.IsPointer())
    return parameter.kind == Parameter::Kind::kScalar ? "const aclScalar*" : "const aclIntArray*";
  const DTypeInfo& type = Info(parameter.dtype);
  return type.kind == NumberKind::kInteger ? LowerCase(type.name) + "_t" : LowerCase(type.name);
}

// The operator's header, or else what it would declare for this form.
std::string Declarations(const Call& call) {
  const std::string& header = call.op->signature().header;
  if (!header.empty()) return fmt::format("#include \"{}\"", header);
  const Prototype& prototype = call.prototype();
  std::vector<Parameter> parameters = prototype.parameters();
  std::erase_if(parameters, [](const Parameter& parameter) { return parameter.member.has_value(); });
  return fmt::format(
      "#include \"aclnn/aclnn_base.h\"\n"
      "extern \"C\" aclnnStatus {}({}, uint64_t*, aclOpExecutor**);\n"
      "extern \"C\" aclnnStatus {}(void*, uint64_t, aclOpExecutor*, aclrtStream);",
      prototype.plan_name(), Join(parameters, ", ", CType), prototype.name());
}

// The Mustache library leaves a blank line where a tag stood alone on one, so those lines are joined to the next.
std::string Template() {
  std::istringstream lines{std::string(reproducer::kEmbeddedFiles[0].content)};
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    const bool tag_alone = line.starts_with("{{=") || (line.starts_with("<%") && line[2] != '&');
    text += tag_alone ? line : line + "\n";
  }
  return text;
}

}  // namespace

std::string Reproducer(const Case& test_case, const Violation& violation, Product product, int runs) {
  const ActionCode code = CodeOfActions(test_case, violation, product);
  const Call& call = test_case.steps[violation.step];
  const Claim& claim = violation.claim;
  std::set<std::string> declarations;
  for (const Call& step : test_case.steps) declarations.insert(Declarations(step));

  kainjow::mustache::data data;
  data.set("description", Comment(fmt::format("{}\nExpected: {}\nGot: {}", Describe(test_case), violation.expected,
                                              violation.actual)));
  data.set("includes", Join(declarations, "\n"));
  data.set("steps", std::to_string(test_case.steps.size()));
  data.set("definitions", code.definitions);
  data.set("run", code.run);
  data.set("new_process", test_case.new_process);
  data.set("processes", std::to_string(runs));
  data.set("runs", std::to_string(test_case.new_process ? 1 : runs));
  if (violation.symptom == symptoms::kModeChanged) data.set("modes", true);
  data.set("step", std::to_string(violation.step));
  data.set("output", std::to_string(claim.output));
  for (const std::string& helper : code.helpers) data.set(helper, true);
  if (!claim.probe.empty()) {
    data.set(claim.probe, true);
    data.set("probe", claim.probe);
    data.set("arguments", Join(claim.arguments, "", [](int64_t argument) { return ", " + IntegerLiteral(argument); }));
    data.set("low", NumberLiteral(claim.low));
    data.set("high", NumberLiteral(claim.high));

    const bool about_values = Contains(std::array<std::string_view, 4>{symptoms::kWrongValue, symptoms::kGrossError,
                                                                       symptoms::kImprobable, symptoms::kDiffers},
                                       violation.symptom);
    data.set("needs_result", about_values);
    data.set("may_refuse", about_values && violation.may_refuse);
  }
  if (violation.symptom == symptoms::kImprobable) {
    // The statistical probes refer to attributes by name.
    for (const size_t position : call.prototype().attributes()) {
      if (const auto* scalar = std::get_if<Scalar>(&call.arguments[position]))
        data.set(call.prototype().parameters()[position].name, NumberLiteral(scalar->Value()));
    }
  }
  data.set("values", claim.probe == "Value" || claim.probe == "Sign" || violation.symptom == symptoms::kImprobable);
  return kainjow::mustache::mustache(Template()).render(data);
}

}  // namespace opconform::harness
