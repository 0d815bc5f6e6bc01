#include "harness/formats/support_file.h"

#include <fmt/core.h>

#include "harness/base/suggestions.h"
#include "harness/base/text.h"
#include "harness/formats/json.h"
#include "harness/generate/dtype_changes.h"

namespace opconform::harness {
namespace {

// It has the longest lists.
constexpr Product kAnyProduct = Product::kAtlasA2;
// Thousands of cases are rounded up to it.
constexpr int64_t kLargestMultiple = 1 << 20;

// Whether the page allows the dtype in some parameter of which `is_meant` holds.
bool MayHave(const Operator& op, DType dtype, const auto& is_meant) {
  const auto has_it = [&](const Call& call) {
    for (size_t position = 0; position < call.arguments.size(); ++position) {
      if (DTypeAt(call, position) == dtype && is_meant(ParameterAt(call, position))) return true;
    }
    return false;
  };
  return std::ranges::any_of(op.contract().InputDTypes(kAnyProduct), [&](DType input) {
    const Call call = FullSample({&op, input, false});
    return has_it(call) || std::ranges::any_of(WithDType(call, dtype, kAnyProduct), has_it);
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

std::map<std::string, std::vector<DType>> ReadOwnDTypes(const std::optional<Field>& lists, const Operator& op) {
  std::vector<Parameter> parameters = op.prototype().parameters();
  std::erase_if(parameters, [](const Parameter& its) {
    return its.member || (!its.IsTensor() && !its.is_list && its.role != Parameter::Role::kDType);
  });
  std::map<std::string, std::vector<DType>> dtypes;
  for (const Field& list : lists ? lists->Members() : std::vector<Field>()) {
    const auto named =
        std::ranges::find(parameters, Fold(list.key()), [](const Parameter& its) { return Fold(its.name); });
    if (named == parameters.end())
      list.Fail(op.name() + " has no such tensor, list or dtype attribute" +
                SuggestOneOf(list.key(), parameters, &Parameter::name));
    const auto is_named = [&](const Parameter& parameter) { return parameter.declared == named->declared; };
    dtypes[named->name] = *ReadDTypes(list, [&](DType dtype) { return MayHave(op, dtype, is_named); });
  }
  return dtypes;
}

OperatorSupport ReadOperatorSupport(const Field& field, const Operator& op) {
  field.AllowOnly({"inputs", "outputs", "dtypes", "casts", "mixed_inputs", "in_place", "broadcasts", "max_rank",
                   "max_elements", "multiple_of"});
  const auto flag = [&](const char* key) { return !field.Find(key) || field.Get(key).Bool(); };
  const auto number = [&](const char* key, int64_t most) -> std::optional<int64_t> {
    const std::optional<Field> value = field.Find(key);
    if (!value) return std::nullopt;
    if (value->Integer() < 1 || value->Integer() > most) value->Expected(fmt::format("a number from 1 to {}", most));
    return value->Integer();
  };
  const auto is_input = [](const Parameter& its) { return its.IsRead() && its.role == Parameter::Role::kData; };
  const auto is_output = [&](const Parameter& its) {
    return its.declared == op.prototype().parameters()[op.prototype().outputs()[0]].declared;
  };
  const OperatorSupport declared{
      ReadDTypes(field.Find("inputs"), [&](DType dtype) { return MayHave(op, dtype, is_input); }),
      ReadDTypes(field.Find("outputs"), [&](DType dtype) { return MayHave(op, dtype, is_output); }),
      flag("casts"),
      flag("in_place") || !op.HasInPlaceForm(),
      flag("broadcasts"),
      number("max_rank", static_cast<int64_t>(op.signature().max_rank)),
      number("max_elements", INT64_MAX),
      number("multiple_of", kLargestMultiple).value_or(1),
      flag("mixed_inputs"),
      ReadOwnDTypes(field.Find("dtypes"), op)};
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
    if (op == nullptr)
      member.Fail(fmt::format("no such operator{}; `opconform list operators` shows them",
                              SuggestOperator(member.key(), catalogue)));
    if (!support.emplace(op->name(), ReadOperatorSupport(member, *op)).second)
      member.Fail(op->name() + " is given twice");
  }
  if (support.empty()) root.Get("operators").Fail("is empty");
  return support;
}

std::string SupportText(const Support& support) {
  const auto list_text = [](const auto& list) {
    return fmt::format("{}: [{}]", Quoted(list.first),
                       Join(list.second, ", ", [](DType dtype) { return Quoted(Name(dtype)); }));
  };
  const auto operator_text = [&](const auto& entry) {
    const auto& [name, declared] = entry;
    std::vector<std::string> members;
    if (declared.inputs) members.push_back(list_text(std::pair("inputs", *declared.inputs)));
    if (declared.outputs) members.push_back(list_text(std::pair("outputs", *declared.outputs)));
    if (!declared.dtypes.empty())
      members.push_back(fmt::format(R"("dtypes": {{{}}})", Join(declared.dtypes, ", ", list_text)));
    if (!declared.casts) members.emplace_back(R"("casts": false)");
    if (!declared.mixed_inputs) members.emplace_back(R"("mixed_inputs": false)");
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
