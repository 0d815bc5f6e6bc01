// The rules that bear on the attributes of a described operator.
#pragma once

#include "harness/operators/described/description.h"

namespace opconform::harness {

// What `valid` may ask about the dtype that a call computes in. These follow the attributes among its variables.
inline constexpr std::array kDTypeVariables = {"is_integer", "is_bool"};

// Whether the values lie in their ranges and meet the condition.
bool AreValid(const OperatorDescription& description, const CallRules& chosen, Numbers values, DType computed);

// For OperatorDescription::review.
void ReviewAttributes(const OperatorDescription& description, const Call& call, Product product, RuleList& found);

}  // namespace opconform::harness
