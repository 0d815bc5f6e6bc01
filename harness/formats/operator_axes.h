// The keys of an operator file that only an operator with named axes has; docs/tensor-operators.md describes them.
#pragma once

#include "harness/base/catalogue.h"
#include "harness/formats/field.h"
#include "harness/operators/tensor/tensor.h"

namespace opconform::harness {

inline constexpr std::array<std::string_view, 7> kAxisKeys = {"axes", "tensors",  "combinations",
                                                              "when", "variants", "open_nulls"};

// The rest of the description has been read. `patterns` are those of the prototype.
void ReadAxisKeys(const Field& entry, const std::vector<PatternText>& patterns, bool takes_complex,
                  TensorDescription& description);

}  // namespace opconform::harness
