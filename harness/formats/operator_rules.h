// The keys of an operator file that say which rules hold. A description has them, and so has each of its overrides.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/formats/field.h"
#include "harness/operators/elementwise/elementwise.h"

namespace opconform::harness {

oracle::Formula ReadFormula(const Field& field, const oracle::Variables& variables);

// The rules of a description that has none of the keys.
ElementwiseRules UnstatedRules();

// The given keys and these, for Field::AllowOnly.
std::vector<std::string_view> WithRuleKeys(std::vector<std::string_view> keys);

// Returns what sets the rules of each key that is present, and leaves the others.
std::function<void(ElementwiseRules&)> ReadRuleKeys(const Field& field, const oracle::Variables& variables,
                                                    const std::string& output, bool has_complex_domain);

}  // namespace opconform::harness
