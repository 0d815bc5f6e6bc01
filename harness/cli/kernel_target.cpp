#include "harness/cli/kernel_target.h"

#include <fmt/core.h>

#include <cstdio>

#include "harness/formats/document.h"
#include "harness/formats/kernel_definition.h"
#include "harness/generate/case_source.h"
#include "harness/model/text.h"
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

std::vector<std::string> NotesOn(const Operator& op, const KernelScope& scope) {
  std::vector<std::string> notes = {"The kernel ran on a software model of the Atlas A2 vector core, not on hardware.",
                                    op.signature().infers_outputs
                                        ? "Values were not judged, since no formula was given: --op names one."
                                        : "The vendor states no accuracy for Exp, Ln, Div, Sqrt or the library "
                                          "functions, so the errors are the model's."};
  std::vector<DTypeRow> unlisted = scope.rows;
  std::erase_if(unlisted, [&](const DTypeRow& row) {
    if (!Contains(op.contract().InputDTypes(Product::kAtlasA2), row[0])) return false;
    Call call = Sample(op, row[0], {2, 3}, 0);
    for (size_t i = 0; i < row.size(); ++i) TensorsOf(call)[i]->dtype = row[i];
    return scope.Covers(call);
  });
  const auto text_of = [](const DTypeRow& row) { return Join(row, " ", [](DType dtype) { return Name(dtype); }); };
  if (!unlisted.empty()) {
    notes.push_back(
        fmt::format("These rows of dtypes were not run, since {} does not have them; a run without --op has: {}",
                    op.name(), Join(unlisted, "; ", text_of)));
  }
  return notes;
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
  const KernelScope scope{definition.rows,
                          definition.signature.broadcasts || (op == nullptr && !options.case_files.empty())};
  if (op == nullptr) {
    request.catalogue.Add(MakeDefined(definition), Origin::kSourceFolder);
    op = &request.catalogue.Named(definition.signature.name);
  }
  request.operators = {op};
  request.target = {.name = folder.string(),
                    .description = "Ascend C source on a software model of the core, not on hardware",
                    .library = {.paths = {built / "libcust_opapi.so"}},
                    .default_accuracy = "cann",
                    .kernel = scope,
                    .notes = NotesOn(*op, scope)};
}

}  // namespace opconform::harness
