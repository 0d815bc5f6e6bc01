#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/base/case.h"
#include "harness/base/catalogue.h"
#include "harness/base/kernel_scope.h"
#include "harness/base/product.h"

namespace opconform::harness {

// The cases that may be sent to a library.
struct Selection {
  std::set<std::pair<std::string, bool>> forms;  // the operator, and whether in place
  std::vector<DType> dtypes;                     // of the input; empty means all
  bool unsafe = false;
  bool hardware = false;  // they go to a real device
  std::optional<KernelScope> kernel;

  // Every form and dtype of the operators, unsafe calls included.
  static Selection Everything(const std::vector<const Operator*>& operators);
  // Whether each step has one of the forms and dtypes, and the case suits the kernel.
  bool Covers(const Case& test_case) const;
  // Whether a source folder, if that is what is judged, is responsible for each step.
  bool SuitsKernel(const Case& test_case) const;
  // Whether the case could hang or corrupt a device, and such cases were not asked for.
  bool Withholds(const Case& test_case, Product product) const;
};

}  // namespace opconform::harness
