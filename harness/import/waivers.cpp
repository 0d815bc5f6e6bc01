#include "harness/import/waivers.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/import/document.h"
#include "harness/operators/operator.h"
#include "harness/operators/rules.h"
#include "reports/standing.h"
#include "reports/terminal.h"

namespace opconform::harness {
namespace {

std::string RuleId(const Field& field) {
  for (const Rule* rule : AllRules()) {
    if (Fold(rule->id) == Fold(field.Text())) return std::string(rule->id);
  }
  field.Expected("a rule from `opconform list rules`");
}

std::string OperatorName(const Field& field) {
  const Operator* op = FindOperator(field.Text());
  if (op == nullptr) field.Expected("an operator from `opconform list operators`");
  return op->name();
}

std::string DTypeName(const Field& field) {
  const std::optional<DType> dtype = ParseDType(field.Text());
  if (!dtype) field.Expected("a dtype such as FLOAT16");
  return Name(*dtype);
}

std::string ProductName(const Field& field) {
  for (int i = 0; i <= static_cast<int>(Product::kAtlasTraining); ++i) {
    const std::string_view name = Name(static_cast<Product>(i));
    if (Fold(name) == Fold(field.Text())) return std::string(name);
  }
  const std::optional<Product> product = ProductOfSoc(field.Text());
  if (!product) field.Expected("a product such as 'Atlas A2', or a SoC such as Ascend910B3");
  return std::string(Name(*product));
}

std::vector<std::string> Names(const std::optional<Field>& field, std::string (*name_of)(const Field&)) {
  if (!field) return {};
  if (field->IsEmpty()) field->Fail("is empty; leave it out to waive them all");
  const std::vector<Field> items = field->Items();
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), name_of);
  return names;
}

Waiver ReadWaiver(const Field& field) {
  // A misspelt key would otherwise widen the waiver.
  constexpr std::string_view kKeys[] = {"rule", "operator", "dtype", "product", "reason"};
  for (const Field& member : field.Members()) {
    if (std::ranges::count(kKeys, Fold(member.key())) > 0) continue;
    member.Fail(fmt::format("unknown key; a waiver has {}", fmt::join(kKeys, ", ")));
  }
  if (field.Get("reason").IsEmpty()) field.Get("reason").Fail("is empty; say why the finding is accepted");
  return {.rule = RuleId(field.Get("rule")),
          .operators = Names(field.Find("operator"), OperatorName),
          .dtypes = Names(field.Find("dtype"), DTypeName),
          .products = Names(field.Find("product"), ProductName),
          .reason = field.Get("reason").Text()};
}

bool Admits(const std::vector<std::string>& names, const std::string& name) {
  return names.empty() || std::ranges::count(names, name) > 0;
}

std::string Describe(const Waiver& waiver) {
  std::string text = waiver.rule;
  for (const auto* names : {&waiver.operators, &waiver.dtypes, &waiver.products}) {
    if (!names->empty()) text += fmt::format(", {}", fmt::join(*names, " or "));
  }
  return fmt::format("{}: {}", text, waiver.reason);
}

}  // namespace

std::vector<Waiver> ParseWaivers(std::string_view bytes, const std::string& name) {
  const Node document = ParseJson(DecodeText(bytes, name), name);
  const Field root(document, name, "");
  if (Fold(root.Get("format").Text()) != "opconformwaivers") root.Get("format").Expected("'opconform-waivers'");
  if (root.Get("version").Integer() != 1) root.Get("version").Expected("1, the only version that this release reads");
  const std::vector<Field> items = root.Get("waivers").Items();
  std::vector<Waiver> waivers(items.size());
  std::ranges::transform(items, waivers.begin(), ReadWaiver);
  return waivers;
}

std::vector<Waiver> LoadWaivers(const std::filesystem::path& path) { return ParseWaivers(ReadBytes(path), path); }

void ApplyWaivers(const std::vector<Waiver>& waivers, reports::Results& results) {
  std::set<const Waiver*> used;
  for (reports::Finding& finding : results.findings) {
    const std::set<std::string> dtypes = reports::DTypesOf(finding);
    std::set<std::string> uncovered = dtypes;
    std::vector<std::string> reasons;
    for (const Waiver& waiver : waivers) {
      const auto covered = [&](const std::string& dtype) { return Admits(waiver.dtypes, dtype); };
      if (waiver.rule != finding.key.rule || !Admits(waiver.operators, finding.key.op) ||
          !Admits(waiver.products, results.target.product) || std::ranges::none_of(dtypes, covered)) {
        continue;
      }
      used.insert(&waiver);
      std::erase_if(uncovered, covered);
      if (std::ranges::count(reasons, waiver.reason) == 0) reasons.push_back(waiver.reason);
    }
    if (uncovered.empty()) {
      finding.waiver = fmt::to_string(fmt::join(reasons, "; "));
    } else if (!reasons.empty()) {
      results.run.notes.push_back(fmt::format("{} is not waived: no waiver covers it in {}",
                                              reports::Title(finding.key), fmt::join(uncovered, ", ")));
    }
  }
  results.unused_waivers.clear();
  for (const Waiver& waiver : waivers) {
    if (!used.contains(&waiver)) results.unused_waivers.push_back(Describe(waiver));
  }
}

}  // namespace opconform::harness
