#include "harness/formats/operator_file.h"

#include <fmt/core.h>
#include <set>

#include "harness/base/error.h"
#include "harness/base/text.h"
#include "harness/formats/document.h"
#include "harness/formats/json.h"
#include "harness/formats/kernel_definition.h"
#include "harness/formats/names.h"
#include "harness/formats/operator_axes.h"
#include "harness/formats/operator_rules.h"
#include "harness/formats/prototype_reader.h"
#include "harness/formats/reference_reader.h"
#include "harness/operators/built_in.h"
#include "harness/operators/elementwise/elementwise.h"
#include "shipped_operators.h"

namespace opconform::harness {
namespace {

constexpr size_t kMaxOperators = 2000;
constexpr size_t kMaxAlternatives = 4;
constexpr size_t kMaxValuesOfAnOperator = 64;

std::vector<double> ReadNumbers(const std::optional<Field>& list) {
  std::vector<double> numbers;
  for (const Field& item : ItemsUpTo(list, kMaxValuesOfAnOperator)) numbers.push_back(item.FiniteNumber());
  return numbers;
}

std::vector<DType> ReadDTypeList(const Field& list) {
  std::vector<DType> dtypes;
  for (const Field& item : list.Items()) {
    if (Info(item.Dtype()).kind == NumberKind::kNotANumber) item.Expected("a dtype of numbers, such as FLOAT16");
    if (!Contains(dtypes, item.Dtype())) dtypes.push_back(item.Dtype());
  }
  if (dtypes.empty()) list.Fail("is empty");
  // The first leads the cases that only one dtype gets.
  std::ranges::sort(dtypes, {}, [](DType dtype) { return &Info(dtype); });
  return dtypes;
}

std::vector<Product> ReadProducts(const Field& list) {
  std::vector<Product> products;
  for (const Field& item : list.Items()) products.push_back(ReadProduct(item));
  return products;
}

double ReadUlps(const Field& field) {
  if (field.FiniteNumber() < 0.5) field.Fail("no library can stay within less than 0.5 ULP");
  return field.Number();
}

bool HasComplex(const std::vector<DType>& dtypes) {
  return std::ranges::any_of(dtypes, [](DType dtype) { return Info(dtype).Parts() == 2; });
}

class EntryReader {
 public:
  explicit EntryReader(const Field& entry) : entry_(entry) {}

  std::shared_ptr<const Operator> Read() && {
    const bool names_axes = (entry_.Find("reference") && !entry_.Find("formula")) ||
                            (entry_.Find("prototype") && NamesAxes(entry_.Get("prototype")));
    std::vector<std::string_view> keys = {
        "name",       "api",         "in_place_api", "prototype", "dtypes",     "dtypes_on", "formula", "ulp",
        "ulp_16_bit", "ulp_complex", "attributes",   "products",  "broadcasts", "overrides", "page",    "reference"};
    if (names_axes) keys.insert(keys.end(), kAxisKeys.begin(), kAxisKeys.end());
    if (!names_axes) keys.insert(keys.end(), {"integer_formula", "formula_in", "error_scale", "hard_inputs"});
    entry_.AllowOnly(WithRuleKeys(keys, names_axes));
    ReadSignature(names_axes);
    ReadAttributes();
    ReadDTypes();
    if (!names_axes) ReadFormulas();
    const auto ulps = [&](const char* key) { return ReadUlps(entry_.Get(entry_.Find(key) ? key : "ulp")); };
    description_.opencl = {.wide = ulps("ulp"), .narrow = ulps("ulp_16_bit"), .complex = ulps("ulp_complex")};
    ReadRules();
    const std::vector<double> hints = ReadNumbers(entry_.Find("hard_inputs"));
    if (names_axes) ReadAxisKeys(entry_, patterns_, TakesComplexInputs(), description_);
    try {
      return names_axes ? MakeTensorOperator(std::move(description_)) : MakeDescribed(std::move(description_), hints);
    } catch (const InputError& error) {
      entry_.Fail(error.what());
    }
  }

 private:
  void ReadSignature(bool names_axes) {
    using enum Product;
    Signature& signature = description_.signature;
    signature = {.name = ReadIdentifier(entry_.Get("name")),
                 .api = ReadIdentifier(entry_.Get("api")),
                 .parameters = names_axes ? ReadShapedParameters(entry_.Get("prototype"), patterns_)
                                          : ReadParameters(entry_.Get("prototype")),
                 .products = {kAscend950, kAtlasA3, kAtlasA2, kAtlas200I, kAtlasInference, kAtlasTraining},
                 .description = CompactJson(entry_.node()),
                 .names_axes = names_axes};
    if (Fold(signature.name) == "all") entry_.Get("name").Fail("'all' stands for every operator; choose another name");
    if (const auto api = entry_.Find("in_place_api")) {
      signature.in_place_api = ReadIdentifier(*api);
      if (Fold(signature.in_place_api) == Fold(signature.api)) api->Fail("must differ from 'api'");
    }
    for (const Parameter& parameter : signature.parameters) {
      if (parameter.IsWritten()) outputs_.push_back(parameter.IsRead() ? "" : parameter.name);
      if (parameter.kind != Parameter::Kind::kOutput)
        (parameter.IsTensor() ? variables_.inputs : variables_.attributes).push_back(parameter.name);
    }
    if (const auto products = entry_.Find("products")) signature.products = ReadProducts(*products);
    signature.reference = ReadReference(entry_);
    if (const auto page = entry_.Find("page")) signature.page = page->Text();
    const auto broadcasts = entry_.Find("broadcasts");
    // Tensors that were given no axes are broadcast, as those of an element-wise formula are.
    const bool is_broadcast = broadcasts ? broadcasts->Bool() : !NamesAxes(entry_.Get("prototype"));
    (names_axes ? description_.broadcasts : signature.broadcasts) = variables_.inputs.size() > 1 && is_broadcast;
    const auto varies = [](const Parameter& parameter) { return parameter.is_list || parameter.is_optional; };
    if (!signature.in_place_api.empty() &&
        (outputs_.size() > 1 || outputs_[0].empty() || std::ranges::any_of(signature.parameters, varies)))
      entry_.Get("in_place_api")
          .Fail("needs one 'out', and no list or optional tensor; describe that form by itself, with 'inout'");
  }

  void ReadAttributes() {
    const std::optional<Field> all = entry_.Find("attributes");
    if (all) all->AllowOnly({variables_.attributes.begin(), variables_.attributes.end()});
    for (Parameter& parameter : description_.signature.parameters) {
      if (parameter.IsTensor()) continue;
      AttributeDescription& attribute = description_.attributes.emplace_back();
      const std::optional<Field> field = all ? all->Find(parameter.name) : std::nullopt;
      if (!field) continue;
      if (parameter.kind == Parameter::Kind::kIntArray) field->AllowOnly({"if_empty", "default"});
      if (parameter.kind != Parameter::Kind::kIntArray)
        field->AllowOnly({"range", "values", "cast", "if_null", "promotes", "default"});
      if (const auto usual = field->Find("default")) parameter.default_value = usual->FiniteNumber();
      if (const auto promotes = field->Find("promotes")) attribute.promotes = promotes->Bool();
      attribute.values = ReadNumbers(field->Find("values"));
      if (const auto range = field->Find("range")) attribute.range = ReadValueRange(*range);
      if (const auto cast = field->Find("cast")) {
        attribute.cast = cast->Dtype();
        if (Info(*attribute.cast).kind != NumberKind::kReal) cast->Expected("a floating dtype");
      }
      if (const auto if_null = field->Find("if_null")) {
        if (!parameter.IsPointer()) if_null->Fail("only a scalar can be null");
        attribute.if_null = std::isinf(if_null->Number()) ? if_null->Number() : if_null->FiniteNumber();
        parameter.is_optional = true;
      }
    }
  }

  // A list that is left out stays as it is.
  void ReadLists(const Field& field, const char* other_key, DTypeLists& lists) const {
    std::vector<std::string_view> keys = {"inputs", "in_place"};
    for (const Parameter& parameter : description_.signature.parameters) {
      if (parameter.IsTensor() ||
          ((parameter.kind == Parameter::Kind::kScalar || parameter.role == Parameter::Role::kDType) &&
           other_key == nullptr))
        keys.emplace_back(parameter.name);
    }
    if (other_key != nullptr) keys.emplace_back(other_key);
    field.AllowOnly(keys);
    lists.inputs.resize(variables_.inputs.size());
    for (size_t i = 0; i < lists.inputs.size(); ++i) {
      const std::string& name = variables_.inputs[i];
      const std::optional<Field> own = field.Find(name) ? field.Find(name) : field.Find("inputs");
      if (own || lists.inputs[i].empty()) lists.inputs[i] = ReadDTypeList(own ? *own : field.Get(name));
    }
    lists.outputs.resize(outputs_.size());
    for (size_t i = 0; i < outputs_.size(); ++i) {
      if (outputs_[i].empty()) lists.outputs[i] = lists.inputs[0];
      if (!outputs_[i].empty() && (field.Find(outputs_[i]) || lists.outputs[i].empty()))
        lists.outputs[i] = ReadDTypeList(field.Get(outputs_[i]));
    }
    lists.in_place = lists.inputs[0];
    std::erase_if(lists.in_place, [&](DType dtype) { return !Contains(lists.outputs[0], dtype); });
    if (const auto in_place = field.Find("in_place")) lists.in_place = ReadDTypeList(*in_place);
  }

  void ReadDTypes() {
    const Field field = entry_.Get("dtypes");
    ReadLists(field, nullptr, description_.dtypes);
    if (description_.dtypes.in_place.empty() && !description_.signature.in_place_api.empty())
      field.Fail(
          "no dtype is both the first input's and the output's; list those of the in-place form under 'in_place'");
    for (size_t i = 0; i < variables_.attributes.size(); ++i) {
      if (const auto list = field.Find(variables_.attributes[i]))
        description_.attributes[i].dtypes = ReadDTypeList(*list);
    }
    for (const Parameter& parameter : description_.signature.parameters) {
      if (parameter.role == Parameter::Role::kDType) field.Get(parameter.name);
    }
    for (const Field& other : ItemsUpTo(entry_.Find("dtypes_on"), kMaxValuesOfAnOperator)) {
      DTypeLists lists = description_.dtypes;
      ReadLists(other, "products", lists);
      for (const Product product : ReadProducts(other.Get("products"))) description_.dtypes_on[product] = lists;
    }
  }

  bool TakesComplexInputs() const {
    const auto takes = [](const DTypeLists& lists) {
      return HasComplex(lists.in_place) || std::ranges::any_of(lists.inputs, HasComplex);
    };
    return takes(description_.dtypes) ||
           std::ranges::any_of(description_.dtypes_on, [&](const auto& other) { return takes(other.second); });
  }

  Formulas ReadAlternatives(const Field& list, bool takes_complex) const {
    const std::vector<Field> texts = ItemsUpTo(list, kMaxAlternatives);
    if (texts.empty()) list.Fail("is empty");
    Formulas formulas{ReadFormula(texts[0], variables_)};
    for (const Field& text : std::span(texts).subspan(1)) {
      if (formulas.alternatives.emplace_back(ReadFormula(text, variables_)).parts.size() !=
          formulas.on_reals.parts.size())
        text.Fail("one formula is real and another complex");
    }
    if (takes_complex) formulas.on_complex = ReadFormula(texts[0], {variables_.inputs, variables_.attributes, true});
    return formulas;
  }

  void ReadFormulas() {
    description_.formulas = ReadAlternatives(entry_.Get("formula"), TakesComplexInputs());
    if (const auto integers = entry_.Find("integer_formula")) {
      description_.integer_formulas = ReadAlternatives(*integers, false);
      if (description_.integer_formulas->on_reals.kind_on_integers != oracle::ValueKind::kInteger)
        integers->Expected("a formula that gives whole numbers, such as trunc(self / 2)");
    }
    if (const auto own = entry_.Find("formula_in")) {
      std::vector<std::string_view> names;
      for (const DTypeInfo& type : NamedDTypes()) {
        if (type.kind > NumberKind::kInteger) continue;
        if (const auto list = own->Find(names.emplace_back(type.name)))
          description_.formulas_in.emplace(type.dtype, ReadAlternatives(*list, false));
      }
      own->AllowOnly(names);
    }
    oracle::Variables more = variables_;
    more.attributes.push_back(outputs_[0]);
    if (const auto scale = entry_.Find("error_scale"))
      description_.formulas.error_scale = ReadFormula(*scale, more).parts[0];
  }

  void ReadRules() {
    CallRules& chosen = description_.rules;
    const bool names_axes = description_.signature.names_axes;
    chosen = UnstatedRules(names_axes);
    ReadRuleKeys(entry_, description_.signature, variables_, !names_axes)(chosen);
    if (chosen.ranks) std::tie(description_.signature.min_rank, description_.signature.max_rank) = *chosen.ranks;

    for (const Field& field : ItemsUpTo(entry_.Find("overrides"), kMaxValuesOfAnOperator)) {
      field.AllowOnly(WithRuleKeys({"in_place", "products", "dtypes", "when", "offered"}, names_axes));
      RuleOverride& other = description_.overrides.emplace_back();
      if (const auto in_place = field.Find("in_place")) other.in_place = in_place->Bool();
      if (const auto products = field.Find("products")) other.products = ReadProducts(*products);
      if (const auto dtypes = field.Find("dtypes")) other.dtypes = ReadDTypeList(*dtypes);
      if (const auto when = field.Find("when"))
        other.when = ReadCondition(*when, {.attributes = variables_.attributes}, "mode == 2");
      if (!other.in_place && other.products.empty() && other.dtypes.empty() && !other.when)
        field.Fail("has no 'in_place', 'products', 'dtypes' or 'when' to say which calls it is for");
      const auto is_complex = [](DType dtype) { return Info(dtype).Parts() == 2; };
      if (field.Find("domain") && HasComplex(other.dtypes) && !std::ranges::all_of(other.dtypes, is_complex))
        field.Get("dtypes").Fail("a domain is for real dtypes or for complex ones, not for both");
      other.apply = ReadRuleKeys(field, description_.signature,
                                 {variables_.inputs, variables_.attributes, HasComplex(other.dtypes)});
    }
  }

  const Field& entry_;
  TensorDescription description_{};  // of which an element-wise operator uses only the base
  std::vector<PatternText> patterns_;
  oracle::Variables variables_;
  std::vector<std::string> outputs_;  // empty for one that is an input too
};

}  // namespace

void ReadOperatorList(const Field& list, Origin origin, Catalogue& catalogue) {
  for (const Field& entry : ItemsUpTo(list, kMaxOperators)) {
    const std::shared_ptr<const Operator> op =
        entry.Find("rows") ? MakeDefined(ReadKernelDefinition(entry)) : EntryReader(entry).Read();
    try {
      catalogue.Add(op, origin);
    } catch (const InputError& error) {
      entry.Fail(error.what());
    }
  }
}

void ReadOperatorFile(const Field& root, Catalogue& catalogue) {
  root.ExpectFormat("opconform-operators", 1);
  root.AllowOnly({"format", "version", "operators"});
  if (root.Get("operators").IsEmpty()) root.Get("operators").Fail("is empty");
  ReadOperatorList(root.Get("operators"), Origin::kOperatorFile, catalogue);
}

Catalogue KnownOperators() {
  Catalogue catalogue = BuiltInOperators();
  for (const auto& [name, content] : shipped::kEmbeddedFiles)
    ReadOperatorList(JsonDocument(content, std::string(name)).root().Get("operators"), Origin::kShipped, catalogue);
  return catalogue;
}

std::string OperatorListText(const std::vector<const Operator*>& operators) {
  std::vector<std::string_view> entries;
  std::set<std::string_view> known;
  for (const Operator* op : operators) {
    const std::string& entry = op->signature().description;
    if (!entry.empty() && known.insert(entry).second) entries.emplace_back(entry);
  }
  return "[" + Join(entries, ",\n  ") + "]";
}

}  // namespace opconform::harness
