#include "harness/cli/kernel_target.h"

#include <fmt/core.h>

#include <cstdio>

#include "harness/formats/document.h"
#include "harness/formats/json.h"
#include "harness/formats/kernel_definition.h"
#include "harness/formats/operator_file.h"
#include "harness/generate/case_source.h"
#include "harness/model/excuse.h"
#include "harness/model/text.h"
#include "harness/operators/kernel/name_match.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;

// As an operator file has it.
std::string KindOf(const Parameter& parameter) {
  constexpr std::array kKinds = {"tensor", "out", "inout", "scalar", "array"};
  if (parameter.IsPointer()) return kKinds[static_cast<size_t>(parameter.kind)];
  return LowerCase(Name(parameter.dtype)) +
         (Info(parameter.dtype).kind == NumberKind::kReal || parameter.dtype == DType::kBool ? "" : "_t");
}

// Returns the folder that holds the library and its description. With `as`, the library has that one's prototype.
fs::path Build(const fs::path& folder, const Operator* as) {
  const fs::path script = Environment::OfThisProcess().library_dir / "opconform/kernel/build-operator";
  if (!exists(script))
    throw InputError(fmt::format("this build of opconform has no {}, which --kernel needs", script.string()));
  std::vector<std::string> words = {script, absolute(folder)};
  if (as != nullptr) {
    words.push_back(as->prototype().name());
    for (const Parameter& parameter : as->prototype().parameters())
      words.insert(words.end(), {KindOf(parameter), parameter.name});
  }
  FILE* output =
      popen(Join(words, " ", reports::ShellQuoted).c_str(), "r");  // NOLINT(bugprone-command-processor): quoted
  std::array<char, PATH_MAX> text{};
  const size_t size = output == nullptr ? 0 : std::fread(text.data(), 1, text.size(), output);
  if (output == nullptr || pclose(output) != 0 || size == 0)
    throw InputError(fmt::format("the operator in {} cannot be built, so nothing was judged", folder.string()));
  return std::string_view(text.data(), size - 1);
}

KernelDefinition DefinitionIn(const fs::path& built) {
  return ReadKernelDefinition(JsonDocument(built / "operator.json").root().Get("operators").Items().at(0));
}

// The operator by whose formula the values are judged, if there is one.
const Operator* ReferenceOf(const RunOptions& options) {
  const Request& request = options.request;
  std::vector<const Operator*> named = request.operators;
  if (named.empty()) named = request.catalogue.From(Origin::kOperatorFile);
  if (named.size() > 1 || request.every_operator)
    throw InputError("--kernel builds one operator; name the one that it computes with --op");
  return named.empty() || named[0]->signature().infers_outputs ? nullptr : named[0];
}

// The definition, with the description that its name or its folder's leads to, if any does.
KernelDefinition WithFormula(const KernelDefinition& definition, const fs::path& folder) {
  const Catalogue known = KnownOperators();
  const std::array<std::string, 2> names = {definition.signature.name, fs::canonical(folder).filename()};
  const Operator* op = FindByName(definition, names, known);
  if (op == nullptr) return definition;
  const std::string& description = op->signature().description;
  std::string entry = definition.signature.description;
  entry.insert(entry.rfind('}'), R"(,"computes":)" + (description.empty() ? Quoted(op->name()) : description));
  return ReadKernelDefinition(JsonDocument(entry, "operator.json").root());
}

std::string NoteOnValues(const Operator& op, const KernelDefinition& definition) {
  if (definition.computes) {
    return fmt::format(
        "Values are judged as those of {}, which was matched by name. --op names another description, "
        "and --no-match none.",
        definition.computes->name());
  }
  return op.signature().infers_outputs ? "Values were not judged, since no formula was given: --op names one."
                                       : fmt::format("Values are judged as those of {}.", op.name());
}

// Fixes the attributes of the description that the folder lacks.
void FixUnusedAttributes(const Operator& op, const KernelDefinition& definition, Target& target) {
  const Prototype& prototype = op.prototype();
  for (size_t number = 0; number < prototype.attributes().size(); ++number) {
    const Parameter& parameter = prototype.parameters()[prototype.attributes()[number]];
    if (!Contains(definition.unused, parameter.name)) continue;
    if (!parameter.default_value) {
      throw InputError(fmt::format("{} takes {}, which has no default, and the folder has no attribute left for it",
                                   op.name(), parameter.name));
    }
    target.kernel->absent.push_back(prototype.attributes()[number]);
    target.omissions.push_back({fmt::format("calls whose {} is not {}, since the folder has no such attribute",
                                            parameter.name, *parameter.default_value),
                                Excuse::kFixedAttribute});
  }
}

void EraseOtherRows(const Operator& op, Target& target) {
  const KernelScope scope = *target.kernel;
  std::vector<std::string> others;
  std::erase_if(target.kernel->rows, [&](const DTypeRow& row) {
    if (Contains(op.contract().InputDTypes(Product::kAtlasA2), row[0])) {
      Call call = Sample(op, row[0], {2, 3}, 0);
      for (size_t i = 0; i < row.size(); ++i) TensorsOf(call)[i]->dtype = row[i];
      scope.FixArguments(call);
      if (scope.Covers(call)) return false;
    }
    others.push_back(Join(row, " ", [](DType dtype) { return Name(dtype); }));
    return true;
  });
  if (others.empty()) return;
  target.omissions.push_back({fmt::format("rows of dtypes that {} does not have; a run without --op has them: {}",
                                          op.name(), Join(others, "; ")),
                              Excuse::kOtherRows});
}

}  // namespace

void UseKernel(RunOptions& options) {
  Request& request = options.request;
  const fs::path& folder = *options.kernel;
  const Operator* op = ReferenceOf(options);
  fs::path built = Build(folder, op);
  KernelDefinition definition = DefinitionIn(built);
  // One of the five is never described again, so a folder of that name is judged as it.
  if (const Operator* known = request.catalogue.Find(definition.signature.api);
      op == nullptr && Contains(request.catalogue.From(Origin::kCore), known)) {
    op = known;
    built = Build(folder, op);
    definition = DefinitionIn(built);
  }

  const bool broadcasts = definition.signature.broadcasts;
  request.target = {
      .name = folder.string(),
      .description = "Ascend C source on a software model of the core, not on hardware",
      .library = {.paths = {built / "libcust_opapi.so"}},
      .default_accuracy = "cann",
      .kernel = KernelScope{definition.rows, broadcasts || (op == nullptr && !options.case_files.empty())},
      .is_model = true};
  Target& target = request.target;
  if (op == nullptr) {
    if (options.matches_name) definition = WithFormula(definition, folder);
    request.catalogue.Add(MakeDefined(definition), Origin::kSourceFolder);
    op = &request.catalogue.Named(definition.signature.name);
  } else {
    FixUnusedAttributes(*op, definition, target);
    EraseOtherRows(*op, target);
  }
  request.operator_is_implied |= request.operators.empty();
  request.operators = {op};

  if (definition.has_other_rows)
    target.omissions.push_back({"rows in a format other than ND, or with dtypes of under a byte", Excuse::kOtherRows});
  if (definition.api_broadcasts) {
    target.omissions.push_back(
        {"inputs of different shapes, which the folder's op_api broadcasts", Excuse::kApiBroadcasts});
  } else if (op->signature().broadcasts && !broadcasts) {
    target.omissions.push_back({R"(inputs of different shapes, since the folder's shape inference does not broadcast; )"
                                R"("broadcasts": false in --supports declares that)",
                                Excuse::kOneShape});
  }
  target.notes = {"The kernel ran on a software model of the Atlas A2 vector core, not on hardware.",
                  NoteOnValues(*op, definition)};
  if (!op->contract().ResultRules().empty())
    target.notes.emplace_back(
        "The vendor states no accuracy for Exp, Ln, Div, Sqrt or the library functions, so the errors are the "
        "model's.");
}

}  // namespace opconform::harness
