#include "harness/formats/support_file.h"

#include <fmt/core.h>

#include "harness/formats/json.h"
#include "harness/generate/case_source.h"
#include "harness/model/review.h"
#include "harness/model/text.h"

namespace opconform::harness {
namespace {

// It has the longest lists.
constexpr Product kAnyProduct = Product::kAtlasA2;
// Thousands of cases are rounded up to it.
constexpr int64_t kLargestMultiple = 1 << 20;

bool MayBeOutput(const Operator& op, DType output) {
  return std::ranges::any_of(op.contract().InputDTypes(kAnyProduct), [&](DType input) {
    Call call = Sample(op, input, {2, 3}, 0);
    call.Output()->dtype = output;
    return HasJudgedValues(call, kAnyProduct);
  });
}

std::optional<std::vector<DType>> ReadDTypes(const std::optional<Field>& list, auto is_allowed) {
  if (!list) return std::nullopt;
  if (list->IsEmpty()) list->Fail("is empty; leave it out to declare all that the page lists");
  std::vector<DType> dtypes;
  for (const Field& item : list->Items()) {
    if (!is_allowed(item.Dtype())) item.Expected("a dtype that the operator's page allows here");
    if (!Contains(dtypes, item.Dtype())) dtypes.push_back(item.Dtype());
  }
  std::ranges::sort(dtypes);
  return dtypes;
}

OperatorSupport ReadOperatorSupport(const Field& field, const Operator& op) {
  field.AllowOnly({"inputs", "outputs", "casts", "in_place", "broadcasts", "max_rank", "max_elements", "multiple_of"});
  const auto flag = [&](const char* key) { return !field.Find(key) || field.Get(key).Bool(); };
  const auto number = [&](const char* key, int64_t most) -> std::optional<int64_t> {
    const std::optional<Field> value = field.Find(key);
    if (!value) return std::nullopt;
    if (value->Integer() < 1 || value->Integer() > most) value->Expected(fmt::format("a number from 1 to {}", most));
    return value->Integer();
  };
  const OperatorSupport declared{
      ReadDTypes(field.Find("inputs"),
                 [&](DType dtype) { return Contains(op.contract().InputDTypes(kAnyProduct), dtype); }),
      ReadDTypes(field.Find("outputs"), [&](DType dtype) { return MayBeOutput(op, dtype); }),
      flag("casts"),
      flag("in_place") || !op.HasInPlaceForm(),
      flag("broadcasts"),
      number("max_rank", static_cast<int64_t>(op.signature().max_rank)),
      number("max_elements", INT64_MAX),
      number("multiple_of", kLargestMultiple).value_or(1)};
  if (declared.multiple_of > declared.max_elements.value_or(INT64_MAX))
    field.Get("multiple_of").Fail("is above max_elements, so no call is declared");
  return declared;
}

}  // namespace

Support ReadSupport(const Field& root, const Catalogue& catalogue) {
  root.ExpectFormat("opconform-support", 1);
  root.AllowOnly({"format", "version", "operators"});
  Support support;
  for (const Field& member : root.Get("operators").Members()) {
    const Operator* op = catalogue.Find(Trim(member.key()));
    if (op == nullptr) member.Fail("no such operator; `opconform list operators` shows them");
    if (!support.emplace(op->name(), ReadOperatorSupport(member, *op)).second)
      member.Fail(op->name() + " is given twice");
  }
  if (support.empty()) root.Get("operators").Fail("is empty");
  return support;
}

std::string SupportText(const Support& support) {
  const auto operator_text = [](const auto& entry) {
    const auto& [name, declared] = entry;
    std::vector<std::string> members;
    for (const auto& [key, dtypes] : {std::pair("inputs", declared.inputs), {"outputs", declared.outputs}}) {
      if (dtypes)
        members.push_back(
            fmt::format(R"("{}": [{}])", key, Join(*dtypes, ", ", [](DType dtype) { return Quoted(Name(dtype)); })));
    }
    if (!declared.casts) members.emplace_back(R"("casts": false)");
    if (!declared.in_place) members.emplace_back(R"("in_place": false)");
    if (!declared.broadcasts) members.emplace_back(R"("broadcasts": false)");
    if (declared.max_rank) members.push_back(fmt::format(R"("max_rank": {})", *declared.max_rank));
    if (declared.max_elements) members.push_back(fmt::format(R"("max_elements": {})", *declared.max_elements));
    if (declared.multiple_of > 1) members.push_back(fmt::format(R"("multiple_of": {})", declared.multiple_of));
    return fmt::format("  {}: {{{}}}", Quoted(name), Join(members, ", "));
  };
  return fmt::format("{{\"format\": \"opconform-support\", \"version\": 1, \"operators\": {{\n{}\n}}}}\n",
                     Join(support, ",\n", operator_text));
}

}  // namespace opconform::harness
