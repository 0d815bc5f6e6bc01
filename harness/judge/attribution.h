// Which rule a fault is filed under. A wrong value or a crash does not say why it happened; what the shrinker could not
// take away from the case does.
#pragma once

#include <vector>

#include "harness/cases/case.h"
#include "harness/judge/judgement.h"

namespace opconform::harness {

// The rules for all that sets a step apart from a plain small call, the least ordinary first.
std::vector<const Rule*> Features(const Case& test_case, int step);

std::string RuleToFileUnder(const Case& test_case, const Violation& violation, Product product);

}  // namespace opconform::harness
