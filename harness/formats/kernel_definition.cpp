#include "harness/formats/kernel_definition.h"

#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/formats/case_file.h"
#include "harness/formats/document.h"
#include "harness/formats/json.h"
#include "harness/formats/names.h"
#include "harness/formats/operator_file.h"
#include "harness/formats/prototype_reader.h"
#include "harness/formats/reference_reader.h"
#include "harness/operators/built_in.h"

namespace opconform::harness {

namespace {

// The name of a built-in operator, or a description.
std::shared_ptr<const Operator> ReadComputed(const Field& field) {
  const auto owner = std::make_shared<Catalogue>(BuiltInOperators());
  if (!field.Is(Node::Kind::kMap)) return {owner, &ReadOperator(field, *owner)};
  if (field.Find("rows")) field.Expected("a description with a formula");
  ReadOperatorList(field, Origin::kOperatorFile, *owner);
  return {owner, owner->operators().back()};
}

CallPattern ReadPattern(const Field& field, size_t tuples, const Catalogue& catalogue) {
  constexpr int64_t kLongestAxis = 1 << 24;
  field.AllowOnly({"call", "given", "rows", "axes"});
  CallPattern pattern{.example = ReadCall(field.Get("call"), catalogue), .is_given = field.Get("given").Bool()};
  if (HasNullArgument(pattern.example)) field.Get("call").Fail("has a null argument");
  for (const Field& tuple : field.Get("rows").Items())
    pattern.tuples.push_back(tuple.IntegerBetween(0, static_cast<int64_t>(tuples) - 1));
  if (pattern.tuples.empty()) field.Get("rows").Fail("is empty");
  const std::vector<Number> numbers = NumbersOf(pattern.example);
  for (const Field& item : ItemsUpTo(field.Find("axes"), kMostFreeAxes)) {
    const auto length_at = [&](const char* key) { return item.Get(key).IntegerBetween(1, kLongestAxis); };
    FreeAxis& axis =
        pattern.axes.emplace_back(FreeAxis{{}, length_at("length"), length_at("multiple_of"), length_at("least")});
    if (const auto keeps = item.Find("keeps_differences")) axis.keeps_differences = keeps->Bool();
    for (const Field& place : item.Get("numbers").Items())
      axis.numbers.push_back(place.IntegerBetween(0, std::ssize(numbers) - 1));
    if (axis.numbers.empty() || *numbers[axis.numbers[0]].value != axis.length)
      item.Get("numbers").Expected("first a number that is the length");
  }
  return pattern;
}

// Cases vary only what is safe to vary alone. That leaves out texts, indices, and whatever a pattern may relate.
void MarkParameters(KernelDefinition& definition, bool has_patterns) {
  size_t column = 0;
  for (Parameter& parameter : definition.signature.parameters) {
    if (parameter.IsTensor()) {
      const auto is_wide = [&](const DTypeTuple& tuple) {
        return tuple[column] == DType::kInt32 || tuple[column] == DType::kInt64;
      };
      parameter.is_bounded =
          parameter.IsRead() && !definition.computes && std::ranges::all_of(definition.tuples, is_wide);
      ++column;
    } else if (has_patterns || parameter.is_optional || parameter.dtype == DType::kString) {
      parameter.role = Parameter::Role::kShape;
    }
  }
}

}  // namespace

KernelDefinition ReadKernelDefinition(const Field& entry) {
  constexpr size_t kMaxTuples = 256;
  constexpr size_t kLongestList = 64;
  entry.AllowOnly({"name", "api", "prototype", "defaults", "broadcasts", "api_broadcasts", "reads_shape", "unused",
                   "required", "single", "computes", "has_other_rows", "rows", "reference", "infers_shapes",
                   "own_reference", "own_api", "patterns"});
  KernelDefinition definition{{.name = ReadIdentifier(entry.Get("name")),
                               .api = ReadIdentifier(entry.Get("api")),
                               .parameters = ReadAnyParameters(entry.Get("prototype")),
                               .broadcasts = entry.Get("broadcasts").Bool(),
                               .products = {Product::kAtlasA2, Product::kAtlasA3},
                               .description = CompactJson(entry.node()),
                               .infers_outputs = true}};
  definition.signature.reference = ReadReference(entry);
  definition.reads_shape = entry.Get("reads_shape").Bool();
  for (const auto& [key, flag] : {std::pair("api_broadcasts", &definition.api_broadcasts),
                                  {"has_other_rows", &definition.has_other_tuples},
                                  {"own_api", &definition.has_own_api},
                                  {"infers_shapes", &definition.infers_shapes},
                                  {"own_reference", &definition.has_own_reference}}) {
    if (const auto given = entry.Find(key)) *flag = given->Bool();
  }
  for (const auto& [key, names] :
       {std::pair("unused", &definition.unused), {"required", &definition.required}, {"single", &definition.single}}) {
    for (const Field& name : ItemsUpTo(entry.Find(key), kLongestList)) names->push_back(name.Text());
  }
  if (const auto computes = entry.Find("computes")) definition.computes = ReadComputed(*computes);
  for (const Field& tuple : ItemsUpTo(entry.Get("rows"), kMaxTuples)) {
    DTypeTuple& dtypes = definition.tuples.emplace_back();
    for (const Field& dtype : tuple.Items()) {
      if (Info(dtypes.emplace_back(dtype.Dtype())).kind == NumberKind::kNotANumber)
        dtype.Expected("a dtype of numbers");
    }
    if (std::ssize(dtypes) != std::ranges::count_if(definition.signature.parameters, &Parameter::IsTensor))
      tuple.Expected("a dtype for each tensor");
  }
  if (definition.tuples.empty()) entry.Get("rows").Fail("is empty");
  for (const Field& attribute : entry.Get("defaults").Members()) {
    std::vector<double>& values = definition.defaults[attribute.key()];
    for (const Field& value : ItemsUpTo(attribute, kLongestList))
      values.push_back(std::clamp(value.FiniteNumber(), -0x1p62, 0x1p62));
  }
  const std::vector<Field> patterns = ItemsUpTo(entry.Find("patterns"), 2 * kMaxTuples);
  MarkParameters(definition, std::ranges::any_of(patterns, [](const Field& one) { return !one.Get("given").Bool(); }));
  if (patterns.empty()) return definition;
  Catalogue catalogue;
  catalogue.Add(definition.lender = MakeDefined(definition), Origin::kSourceFolder);
  for (const Field& pattern : patterns)
    definition.patterns.push_back(ReadPattern(pattern, definition.tuples.size(), catalogue));
  return definition;
}

KernelDefinition WithMember(const KernelDefinition& definition, std::string_view key, std::string_view value) {
  std::string entry = definition.signature.description;
  entry.insert(entry.rfind('}'), fmt::format(R"(,"{}":{})", key, value));
  return ReadKernelDefinition(JsonDocument(entry, "operator.json").root());
}

KernelDefinition WithPatterns(const KernelDefinition& definition, const std::vector<CallPattern>& patterns) {
  const auto axis_text = [](const FreeAxis& axis) {
    return fmt::format(R"({{"numbers":[{}],"length":{},"multiple_of":{},"least":{},"keeps_differences":{}}})",
                       fmt::join(axis.numbers, ","), axis.length, axis.multiple_of, axis.least, axis.keeps_differences);
  };
  const auto pattern_text = [&](const CallPattern& pattern) {
    return fmt::format(R"({{"call":{},"given":{},"rows":[{}],"axes":[{}]}})", CallText(pattern.example),
                       pattern.is_given, fmt::join(pattern.tuples, ","), Join(pattern.axes, ",", axis_text));
  };
  return patterns.empty() ? definition
                          : WithMember(definition, "patterns", "[" + Join(patterns, ",", pattern_text) + "]");
}

}  // namespace opconform::harness
