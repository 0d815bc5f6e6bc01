#pragma once

#include <string>
#include <string_view>

#include "harness/base/operator.h"
#include "harness/check/judgement.h"

namespace opconform::harness {

// Judges a status against the rules that bear on the call. Where several faults apply, any of their codes will do.
void CheckStatus(const RuleList& found, const Reply& reply, Judgement& judgement);

}  // namespace opconform::harness
