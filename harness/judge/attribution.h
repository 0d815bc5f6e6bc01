// Which rule a fault is filed under. A wrong value or a crash does not say why it happened; what the shrinker could not
// take away from the case does.
#pragma once

#include <vector>

#include "harness/cases/case.h"
#include "harness/judge/judgement.h"

namespace opconform::harness {

// The rules for all that sets a step apart from a plain small call, the least ordinary first.
std::vector<const Rule*> Features(const Case& test_case, int step);

// Whether a value is merely inaccurate, with an attribute far from 1 in size. That must not hide a smaller error at the
// attributes that people use.
bool IsInaccurateAtAnExtreme(const Case& test_case, const Violation& violation);

// The operator, with the rule that the call breaks or else its dtype. Calls of one kind tend to crash alike.
std::string KindOf(const Call& call, Product product);

std::string RuleToFileUnder(const Case& test_case, const Violation& violation, Product product);

}  // namespace opconform::harness
