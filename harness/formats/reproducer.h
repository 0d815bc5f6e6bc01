// A finding as a stand-alone C++ program that needs only the vendor's headers.
#pragma once

#include <string>

#include "harness/base/case.h"
#include "harness/base/outcome.h"
#include "harness/base/product.h"

namespace opconform::harness {

// The program takes the case's actions `runs` times over, and exits with a nonzero status while the violation is there.
std::string Reproducer(const Case& test_case, const Violation& violation, Product product, int runs);

}  // namespace opconform::harness
