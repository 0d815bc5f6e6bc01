// An operator of which only the definition in its source folder is known. No formula says what it computes, so what is
// judged is what the model of the core reports, and that a repeated call gives the same result.
#pragma once

#include <map>

#include "harness/model/kernel_scope.h"
#include "harness/model/operator.h"

namespace opconform::harness {

struct KernelDefinition {
  Signature signature;
  std::vector<DTypeRow> rows;
  std::map<std::string, std::vector<double>> defaults;  // by attribute; a number is a list of one
  bool reads_shape = false;                             // its tiling depends on more than the number of elements
};

std::shared_ptr<const Operator> MakeDefined(KernelDefinition definition);

}  // namespace opconform::harness
