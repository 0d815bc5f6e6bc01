#include "harness/base/suggestions.h"

#include "harness/base/text.h"

namespace opconform::harness {
namespace {

using oracle::DidYouMean, oracle::Spelling;

// In lower case, and without what comes before it in torch.float16 or ge::DT_FLOAT.
std::string Unqualified(std::string_view name) { return LowerCase(name.substr(name.find_last_of(".:") + 1)); }

}  // namespace

std::string SuggestOperator(std::string_view given, const Catalogue& catalogue) {
  const auto stem = [](std::string_view name) {
    const std::string lower = Unqualified(name);
    return std::string(WithoutPrefix(std::string_view(lower).substr(0, lower.find("getworkspacesize")), "aclnn"));
  };
  std::vector<Spelling> known;
  for (const Operator* op : catalogue.operators()) {
    known.push_back({op->name()});
    for (const bool in_place : op->Forms()) known.push_back({stem(op->prototype(in_place).name()), op->name()});
  }
  return DidYouMean(stem(given), known);
}

std::string SuggestDType(std::string_view given) {
  // The names of C, NumPy, PyTorch and the vendor's tools.
  std::vector<Spelling> known = {{"float32", "FLOAT"},    {"fp32", "FLOAT"},         {"f32", "FLOAT"},
                                 {"single", "FLOAT"},     {"half", "FLOAT16"},       {"fp16", "FLOAT16"},
                                 {"f16", "FLOAT16"},      {"bfloat16", "BF16"},      {"bfloat", "BF16"},
                                 {"float64", "DOUBLE"},   {"fp64", "DOUBLE"},        {"f64", "DOUBLE"},
                                 {"boolean", "BOOL"},     {"short", "INT16"},        {"int", "INT32"},
                                 {"int", "INT64"},        {"long", "INT64"},         {"char", "INT8"},
                                 {"cfloat", "COMPLEX64"}, {"cdouble", "COMPLEX128"}, {"chalf", "COMPLEX32"}};
  for (const DTypeInfo& type : NamedDTypes()) {
    if (type.kind != NumberKind::kNotANumber) known.push_back({std::string(type.name)});
  }
  return DidYouMean(WithoutPrefix(WithoutPrefix(Unqualified(given), "acl_"), "dt_"), known);
}

std::string SuggestProduct(std::string_view given) {
  // In the order of Product. Both --soc and files take these.
  const std::string socs[] = {"950", "A3", "A2", "310B", "310P", "910A"};
  std::vector<Spelling> known = {{"Ascend910B3"}, {"Ascend910_93"}};
  for (size_t i = 0; i < std::size(socs); ++i) {
    known.insert(known.end(),
                 {{socs[i]}, {"Ascend" + socs[i], socs[i]}, {std::string(Name(static_cast<Product>(i))), socs[i]}});
  }
  return DidYouMean(given, known);
}

std::string SuggestRule(std::string_view given, const Catalogue& catalogue, bool or_family) {
  std::vector<Spelling> known;
  for (const Rule* rule : catalogue.Rules()) {
    const std::string id(rule->id);
    known.insert(known.end(), {{id}, {id.substr(id.find('.') + 1), id}});
    if (or_family) known.push_back({id.substr(0, id.find('.')) + ".*"});
  }
  return DidYouMean(given, known);
}

}  // namespace opconform::harness
