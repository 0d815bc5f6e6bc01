#include "harness/cli/golden_files.h"

#include <fmt/core.h>

#include "harness/formats/document.h"
#include "harness/formats/operator_file.h"
#include "harness/generate/case_source.h"
#include "harness/operators/python/channel.h"
#include "harness/operators/python/python.h"
#include "harness/run/python_references.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

PythonCode CodeOf(const std::vector<std::string>& flags) {
  PythonCode all;
  for (const std::string& flag : flags) {
    const PythonCode code = PythonCode::Parse(flag);
    // The function is looked for in the first.
    all.files.insert(code.function.empty() ? all.files.end() : all.files.begin(), code.files[0]);
    if (code.function.empty()) continue;
    if (!all.function.empty()) throw InputError("only one --golden may name a function");
    all.function = code.function;
  }
  return all;
}

// Replaces the operator in the catalogue.
const Operator& WithValuesFrom(const Operator& op, const std::string& reference, Request& request,
                               bool is_folders = false) {
  std::string entry = WithReference(op.signature().description, reference);
  if (is_folders) entry.insert(entry.rfind('}'), R"(,"own_reference":true)");
  const JsonDocument list("[" + entry + "]", reference);
  ReadOperatorList(list.root(), Origin::kGoldenFile, request.catalogue);
  // What a source folder's notes say of its values no longer holds.
  std::erase_if(request.target.notes, [](const std::string& note) { return note.starts_with("Values "); });
  return request.catalogue.Named(op.name());
}

// A function may import a module only when it is called. Any other failure may be the fault of a guessed call.
void RequireModules(const Operator& op, const std::vector<DTypeTuple>& tuples) try {
  if (!tuples.empty()) TryReference(Sample(op, tuples[0][0], {2, 3}, 0), Product::kAtlasA2);
} catch (const InputError& error) {
  if (std::string_view(error.what()).find("raised ModuleNotFoundError") == std::string_view::npos) return;
  ThePythonChannel().operators.erase(op.name());
  throw;
}

}  // namespace

void UseGoldenFiles(RunOptions& options) {
  Request& request = options.request;
  const Catalogue& catalogue = request.catalogue;
  PythonCode code = CodeOf(options.golden_files);
  std::vector<const Operator*> asked = request.operators;
  if (asked.empty() && !request.every_operator) asked = catalogue.From(Origin::kOperatorFile);
  code.is_alone = asked.size() == 1 && !request.every_operator;
  if (!code.is_alone && !code.function.empty())
    throw InputError("--golden names one function, so --op must name one operator");

  std::vector<const Operator*> matched;
  for (const Operator* op : asked.empty() || request.every_operator ? std::vector(catalogue.operators()) : asked) {
    const std::string& description = op->signature().description;
    if (description.empty() && code.is_alone)
      throw InputError(fmt::format("{} is built in with its own reference, so it takes no --golden", op->name()));
    if (description.empty() || LoadReference(request, *op, code).empty()) continue;
    request.references[op->name()] = code;
    std::ranges::replace(asked, op, matched.emplace_back(&WithValuesFrom(*op, code.Name(), request)));
  }
  if (matched.empty()) {
    throw InputError(
        fmt::format("{} lists no function for {}; name the operator with --op, and the function as in "
                    "FILE:FUNCTION",
                    code.Name(), asked.empty() ? "a known operator" : "the operators of this run"));
  }
  request.operator_is_implied |= request.operators.empty();
  if (!request.operators.empty() || (options.case_files.empty() && !request.every_operator))
    request.operators = asked.empty() ? matched : asked;
}

void UseFoldersGolden(const std::filesystem::path& folder, const Catalogue& carried, RunOptions& options) {
  Request& request = options.request;
  const Operator& op = *request.operators[0];
  const std::filesystem::path assets = folder / "tests/assets";
  const Operator* earlier = carried.Find(op.name());
  const std::string name = earlier != nullptr && op.signature().infers_outputs ? earlier->signature().reference : "";
  std::error_code ignored;
  if (options.matches_name && op.contract().ResultRules().empty() && exists(assets / "golden.py", ignored)) {
    PythonCode code{{assets / "golden.py"}};
    if (exists(assets / "input.py", ignored)) code.files.push_back(assets / "input.py");
    try {
      if (LoadReference(request, op, code).empty()) throw InputError("it lists no function for " + op.name());
      RequireModules(op, request.target.kernel->tuples);
      request.references[op.name()] = code;
      request.operators = {&WithValuesFrom(op, code.Name(), request, true)};
    } catch (const InputError& error) {
      request.target.notes.push_back("tests/assets/golden.py was not used: " + reports::OneLine(error.what(), 300));
    }
    return;
  }
  if (!name.empty()) request.operators = {&WithValuesFrom(op, name, request)};
}

}  // namespace opconform::harness
