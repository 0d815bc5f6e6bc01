#include "harness/formats/waivers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>
#include <map>

#include "harness/base/outcome.h"
#include "harness/base/text.h"
#include "harness/formats/json.h"
#include "harness/formats/names.h"

namespace opconform::harness {
namespace {

// The keys that narrow a waiver.
constexpr std::array<std::string_view, 7> kLimitKeys = {"operator", "dtype",   "output_dtype", "product",
                                                        "symptom",  "max_ulp", "expires"};

std::vector<std::string> Names(const std::optional<Field>& field, auto name_of) {
  if (!field) return {};
  if (field->IsEmpty()) field->Fail("is empty; leave it out to waive them all");
  const std::vector<Field> items = field->Items();
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), name_of);
  return names;
}

std::string ReadSymptom(const Field& field) {
  return symptoms::kAll[ReadOneOf(field, {symptoms::kAll.begin(), symptoms::kAll.end()})];
}

std::string ReadRuleId(const Field& field, const RuleList& known, const Catalogue& catalogue) {
  const auto rule = std::ranges::find(known, Fold(field.Text()), [](const Rule* any) { return Fold(any->id); });
  if (rule == known.end()) field.Expected("a rule from `opconform list rules`", SuggestRule(field.Text(), catalogue));
  return std::string((*rule)->id);
}

// `operators` are by their folded names.
Waiver ReadWaiver(const Field& field, const Catalogue& catalogue, const RuleList& known_rules,
                  const std::map<std::string, std::string>& operators) {
  // A misspelt key, or a null that a script has left, would otherwise widen the waiver.
  std::vector<std::string_view> keys = {"rule", "reason"};
  keys.insert(keys.end(), kLimitKeys.begin(), kLimitKeys.end());
  field.AllowOnly(keys);
  for (const Field& member : field.Members()) {
    if (member.Is(Node::Kind::kNull))
      member.Fail("is null; give it a value, or leave it out if it is to limit nothing");
  }
  const auto operator_name = [&](const Field& name) {
    const auto stored = operators.find(Fold(WithoutPrefix(name.Text(), "aclnn")));
    return stored != operators.end() ? stored->second : ReadOperator(name, catalogue).name();
  };
  if (field.Get("reason").IsEmpty()) field.Get("reason").Fail("is empty; say why the finding is accepted");
  const auto dtype_name = [](const Field& name) { return Name(name.Dtype()); };
  Waiver waiver{.rule = ReadRuleId(field.Get("rule"), known_rules, catalogue),
                .operators = Names(field.Find("operator"), operator_name),
                .dtypes = Names(field.Find("dtype"), dtype_name),
                .output_dtypes = Names(field.Find("output_dtype"), dtype_name),
                .products = Names(field.Find("product"), [](const Field& name) { return Name(ReadProduct(name)); }),
                .symptoms = Names(field.Find("symptom"), ReadSymptom),
                .reason = field.Get("reason").Text()};
  if (const auto ulps = field.Find("max_ulp")) {
    waiver.max_ulps = ulps->FiniteNumber();
    if (waiver.max_ulps < 0) ulps->Expected("a number that is not negative");
  }
  if (const auto expires = field.Find("expires")) {
    waiver.expires = expires->Text();
    if (!IsDate(waiver.expires)) expires->Expected("a date such as 2027-03-31");
  }
  return waiver;
}

std::string WaiverText(const Waiver& waiver) {
  std::string text = "  {\"rule\": " + Quoted(waiver.rule);
  const auto add = [&](const char* key, const std::vector<std::string>& names) {
    if (!names.empty())
      text += fmt::format(R"(, "{}": {})", key,
                          names.size() == 1 ? Quoted(names[0]) : "[" + Join(names, ", ", Quoted) + "]");
  };
  add("operator", waiver.operators);
  add("symptom", waiver.symptoms);
  add("dtype", waiver.dtypes);
  add("output_dtype", waiver.output_dtypes);
  add("product", waiver.products);
  if (waiver.max_ulps) text += fmt::format(R"(, "max_ulp": {})", *waiver.max_ulps);
  if (!waiver.expires.empty()) add("expires", {waiver.expires});
  return text + ",\n   \"reason\": " + Quoted(waiver.reason) + "}";
}

}  // namespace

std::vector<Waiver> ReadWaivers(const Field& root, const Catalogue& catalogue,
                                const std::vector<std::string>& operators) {
  root.ExpectFormat("opconform-waivers", 1);
  // Stored files may have other keys here, such as a comment.
  for (const std::string_view key : kLimitKeys) {
    if (const auto limit = root.Find(key)) limit->Fail("limits nothing here; move it into each waiver");
  }
  const RuleList known_rules = catalogue.Rules();
  std::map<std::string, std::string> by_folded_name;
  for (const std::string& op : operators) by_folded_name.emplace(Fold(op), op);
  std::vector<Waiver> waivers;
  for (const Field& item : root.Get("waivers").Items())
    waivers.push_back(ReadWaiver(item, catalogue, known_rules, by_folded_name));
  return waivers;
}

std::string WaiversText(const std::vector<Waiver>& waivers) {
  return "{\"format\": \"opconform-waivers\", \"version\": 1, \"waivers\": [\n" + Join(waivers, ",\n", WaiverText) +
         "\n]}\n";
}

bool IsDate(const std::string& text) {
  std::tm parts{};
  if (strptime(text.c_str(), "%Y-%m-%d", &parts) == nullptr) return false;
  const auto day = std::chrono::year(1900 + parts.tm_year) / (1 + parts.tm_mon) / parts.tm_mday;
  return day.ok() && text == fmt::format("{:04}-{:02}-{:02}", 1900 + parts.tm_year, 1 + parts.tm_mon, parts.tm_mday);
}

}  // namespace opconform::harness
