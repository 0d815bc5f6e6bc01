#include "harness/formats/kernel_definition.h"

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

}  // namespace

KernelDefinition ReadKernelDefinition(const Field& entry) {
  constexpr size_t kMaxRows = 256;
  constexpr size_t kLongestList = 64;
  entry.AllowOnly({"name", "api", "prototype", "defaults", "broadcasts", "api_broadcasts", "reads_shape", "unused",
                   "required", "single", "computes", "has_other_rows", "rows", "reference"});
  KernelDefinition definition{{.name = ReadIdentifier(entry.Get("name")),
                               .api = ReadIdentifier(entry.Get("api")),
                               .parameters = ReadAnyParameters(entry.Get("prototype")),
                               .broadcasts = entry.Get("broadcasts").Bool(),
                               .products = {Product::kAtlasA2, Product::kAtlasA3},
                               .description = CompactJson(entry.node()),
                               .infers_outputs = true}};
  definition.signature.reference = ReadReference(entry);
  definition.reads_shape = entry.Get("reads_shape").Bool();
  if (const auto flag = entry.Find("api_broadcasts")) definition.api_broadcasts = flag->Bool();
  if (const auto flag = entry.Find("has_other_rows")) definition.has_other_rows = flag->Bool();
  for (const auto& [key, names] :
       {std::pair("unused", &definition.unused), {"required", &definition.required}, {"single", &definition.single}}) {
    for (const Field& name : ItemsUpTo(entry.Find(key), kLongestList)) names->push_back(name.Text());
  }
  if (const auto computes = entry.Find("computes")) definition.computes = ReadComputed(*computes);
  for (const Field& row : ItemsUpTo(entry.Get("rows"), kMaxRows)) {
    DTypeRow& dtypes = definition.rows.emplace_back();
    for (const Field& dtype : row.Items()) {
      if (Info(dtypes.emplace_back(dtype.Dtype())).kind == NumberKind::kNotANumber)
        dtype.Expected("a dtype of numbers");
    }
    if (std::ssize(dtypes) != std::ranges::count_if(definition.signature.parameters, &Parameter::IsTensor))
      row.Expected("a dtype for each tensor");
  }
  if (definition.rows.empty()) entry.Get("rows").Fail("is empty");
  for (const Field& attribute : entry.Get("defaults").Members()) {
    std::vector<double>& values = definition.defaults[attribute.key()];
    for (const Field& value : ItemsUpTo(attribute, kLongestList))
      values.push_back(std::clamp(value.FiniteNumber(), -0x1p62, 0x1p62));
  }
  return definition;
}

}  // namespace opconform::harness
