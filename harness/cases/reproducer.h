// A finding as a stand-alone C++ program that needs only the vendor's headers.
#pragma once

#include <string>

#include "harness/cases/case.h"
#include "harness/judge/judgement.h"

namespace opconform::harness {

// The program makes the calls `runs` times over, and exits with a nonzero status while the violation is there.
std::string Reproducer(const Case& test_case, const Violation& violation, Product product, int runs);

}  // namespace opconform::harness
