// The commands that need no library.
#include <fmt/core.h>

#include <fstream>

#include "harness/cases/golden.h"
#include "harness/cases/text.h"
#include "harness/cli/commands.h"
#include "harness/operators/rules.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

void ListTargets() {
  for (const std::string& name : BuiltInTargets()) {
    try {
      fmt::print("{:8} {}\n", name, ResolveTarget(name, Surroundings::OfThisProcess()).description);
    } catch (const InputError& error) {
      fmt::print("{:8} (unavailable: {})\n", name, reports::OneLine(error.what()));
    }
  }
}

void ListOperators() {
  for (const Operator* op : AllOperators()) {
    fmt::print("{:20} {}\n{:20} {}\n", op->name(),
               Join(op->Forms(), ", ", [&](bool in_place) { return op->Entry(in_place).name; }), "",
               Join(op->InputDTypes(Product::kAtlasA2), " ", [](DType dtype) { return Name(dtype); }));
  }
}

void ListRules() {
  for (const Rule* rule : AllRules())
    fmt::print("{:25} {:9} {} [{}]\n", rule->id, Name(rule->kind), rule->statement, rule->source);
}

}  // namespace

int ListCommand(const std::string& what) {
  if (what == "targets") ListTargets();
  if (what == "operators") ListOperators();
  if (what == "rules") ListRules();
  return 0;
}

int GoldenCommand(const std::filesystem::path& out) {
  std::filesystem::create_directories(out);
  for (const Operator* op : AllOperators()) {
    const std::filesystem::path path = out / (op->name() + ".txt");
    if (!(std::ofstream(path) << GoldenText(*op) << std::flush))
      throw InputError(fmt::format("cannot write {}", path.string()));
  }
  return 0;
}

}  // namespace opconform::harness
