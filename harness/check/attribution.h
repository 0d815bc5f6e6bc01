// Which rule a fault is filed under. A wrong value or a crash does not say why it happened; what the shrinker could not
// take away from the case does.
#pragma once

#include <vector>

#include "harness/base/case.h"
#include "harness/base/support.h"
#include "harness/check/judgement.h"

namespace opconform::harness {

// The rules for all that sets a step apart from a plain small call, the least ordinary first.
RuleList Features(const Case& test_case, int step);

// Orders steps by the first of those. It is 0 for a plain call.
int UnusualnessOf(const Case& test_case, int step);

// The rules that a case may show to be broken, as far as that is known without running it. Some come more than once.
RuleList RulesOf(const Case& test_case, Product product, const Support& support = {});

// Whether a value is merely inaccurate, with an attribute far from 1 in size. That must not hide a smaller error at the
// attributes that people use.
bool IsInaccurateAtAnExtreme(const Case& test_case, const Violation& violation);

// Whether it is a failure on a call that the operator may never have been meant to get, which would explain it.
bool MayBeAWrongGuess(const Case& test_case, const Violation& violation);

// The operator, with the rule that the call breaks or else its dtype. Calls of one kind tend to crash alike.
std::string KindOf(const Call& call, Product product);

std::string RuleToFileUnder(const Case& test_case, const Violation& violation, Product product);

}  // namespace opconform::harness
