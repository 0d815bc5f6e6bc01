// The commands that need no library.
#include <fmt/core.h>

#include <fstream>

#include "harness/base/selection.h"
#include "harness/base/text.h"
#include "harness/cli/command_context.h"
#include "harness/formats/document.h"
#include "harness/formats/golden.h"
#include "harness/run/case_list.h"
#include "harness/run/table.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

void ListTargets() {
  for (const std::string& name : BuiltInTargets()) {
    try {
      fmt::print("{:8} {}\n", name, ResolveTarget(name, Environment::OfThisProcess()).description);
    } catch (const InputError& error) {
      fmt::print("{:8} (unavailable: {})\n", name, reports::OneLine(error.what()));
    }
  }
}

void ListOperators(RunOptions& options) {
  CompleteSelection(options);
  const Request& request = options.request;
  for (const Operator* op : request.operators.empty() ? request.catalogue.operators() : OperatorsAskedFor(request)) {
    fmt::print("{:20} {}\n{:20} {}\n", op->name(),
               Join(op->Forms(), ", ", [&](bool in_place) { return op->prototype(in_place).name(); }), "",
               Join(op->contract().InputDTypes(Product::kAtlasA2), " ", [](DType dtype) { return Name(dtype); }));
    if (!op->signature().page.empty()) fmt::print("{:20} {}\n", "", reports::OneLine(op->signature().page, 1000));
  }
}

void ListCases(RunOptions& options) {
  CompleteSelection(options);
  const Request& request = options.request;
  Selection selection = Selection::Everything(OperatorsAskedFor(request));
  selection.dtypes = request.dtypes;
  selection.kernel = request.target.kernel;
  std::erase_if(selection.forms, [&](const auto& form) { return !request.target.HasForm(form.second); });
  const Product product = ProductOfSoc(request.soc_name).value_or(Product::kAtlasA2);
  for (const std::vector<const Operator*>& operators : InGroups(request, OperatorsAskedFor(request))) {
    for (const std::vector<Case>& cases : CasesAskedFor(request, operators, selection, product)) {
      for (const Case& test_case : cases) {
        if (selection.Covers(test_case)) fmt::print("{}\n", test_case.name);
      }
    }
  }
}

void ListRules(const Catalogue& catalogue) {
  for (const Rule* rule : catalogue.Rules())
    fmt::print("{:25} {:9} {} [{}]\n", rule->id, Name(rule->kind), rule->statement, rule->source);
}

void ListExcuses(const Catalogue& catalogue) {
  for (const auto& [id, excuse] : ExcusesWith(catalogue.Rules()))
    fmt::print("{:25} {:9} {} [{}]\n", id, excuse.makes_partial ? "partial" : "whole", excuse.statement, excuse.source);
}

}  // namespace

int ListCommand(const std::string& what, RunOptions options) {
  if (what == "targets") ListTargets();
  if (what == "operators") ListOperators(options);
  if (what == "rules") ListRules(options.request.catalogue);
  if (what == "excuses") ListExcuses(options.request.catalogue);
  if (what == "cases") ListCases(options);
  return 0;
}

int GoldenCommand(const Catalogue& catalogue, const std::filesystem::path& out) {
  std::filesystem::create_directories(out);
  for (const Operator* op : catalogue.From(Origin::kCore)) {
    const std::filesystem::path path = out / (op->name() + ".txt");
    const std::string text = GoldenText(*op);
    if (exists(path) && !ReadBytes(path).starts_with(text.substr(0, text.find('\n'))))
      throw InputError(
          fmt::format("{} is not a file that opconform wrote; move it, or name another --out", path.string()));
    if (!(std::ofstream(path) << text << std::flush)) throw InputError(fmt::format("cannot write {}", path.string()));
  }
  return 0;
}

}  // namespace opconform::harness
