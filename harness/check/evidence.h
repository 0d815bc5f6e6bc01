// Which cells of the verdict's table a call bears on, and what is entered for a call that gave no result.
#pragma once

#include <vector>

#include "harness/base/case.h"
#include "harness/base/outcome.h"
#include "harness/base/product.h"
#include "harness/base/rule.h"

namespace opconform::harness {

// The one under which an open rule counts the calls that it excuses.
reports::Aspect AspectOf(const Rule& rule);

// Those that a valid call with these features bears on, besides its values.
std::vector<reports::Aspect> AspectsOf(const RuleList& features);

// Enters the outcome's omissions, and the calls that failed without a result. A case counts once, under its first
// omission.
void AddUnjudged(const Case& test_case, const Outcome& outcome, Product product, reports::Measurements& measurements,
                 std::vector<reports::Gap>& gaps);

}  // namespace opconform::harness
