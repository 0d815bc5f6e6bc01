// The keys of an operator file that say which rules hold. A description has them, and so has each of its overrides.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/formats/field.h"
#include "harness/operators/described/description.h"

namespace opconform::harness {

oracle::Formula ReadFormula(const Field& field, const oracle::Variables& variables);

Interval ReadValueRange(const Field& field);
oracle::Function ReadCondition(const Field& field, const oracle::Variables& variables, const char* example);

// The rules of a description that has none of the keys.
CallRules UnstatedRules(bool names_axes);

// The given keys and these, for Field::AllowOnly.
std::vector<std::string_view> WithRuleKeys(std::vector<std::string_view> keys, bool names_axes);

// Returns what sets the rules of each key that is present, and leaves the others.
// `reads_valid` is false where that condition may use the lengths of axes.
std::function<void(CallRules&)> ReadRuleKeys(const Field& field, const Signature& signature,
                                             const oracle::Variables& variables, bool reads_valid = true);

}  // namespace opconform::harness
