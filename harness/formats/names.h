// The names of operators and products in users' files. Each function fails at the field for an unknown one.
#pragma once

#include "harness/base/catalogue.h"
#include "harness/base/suggestions.h"
#include "harness/formats/field.h"

namespace opconform::harness {

inline const Operator& ReadOperator(const Field& field, const Catalogue& catalogue) {
  const Operator* op = catalogue.Find(field.Text());
  if (op == nullptr)
    field.Expected("an operator from `opconform list operators`", SuggestOperator(field.Text(), catalogue));
  return *op;
}

inline Product ReadProduct(const Field& field) {
  for (int i = 0; i <= static_cast<int>(Product::kAtlasTraining); ++i) {
    if (Fold(Name(static_cast<Product>(i))) == Fold(field.Text())) return static_cast<Product>(i);
  }
  const std::optional<Product> product = ProductOfSoc(field.Text());
  if (!product)
    field.Expected("a product such as 'Atlas A2', or a SoC such as Ascend910B3", SuggestProduct(field.Text()));
  return *product;
}

}  // namespace opconform::harness
