// Which rules bear on a call. This is the only source of expectations, so a generator may make any call at all.
#pragma once

#include <vector>

#include "harness/base/case.h"
#include "harness/base/operator.h"
#include "harness/base/text.h"

namespace opconform::harness {

// The rules that bear on the status of phase 1.
RuleList Review(const Call& call, Product product);

// The rule that a misuse of phase 2 falls under; null for any other.
const Rule* LaunchRule(Misuse misuse);

// The first rule that requires a refusal, if there is any.
const Rule* RequiredRefusal(const RuleList& found);

// Whether the call may be accepted, and the pages then say what it computes.
bool HasJudgedValues(const Call& call, Product product);

bool IsUnsafe(const Case& test_case, Product product);

// For the operators' own reviews.

// The list as the pages give it for the product.
std::vector<DType> OnProduct(std::vector<DType> dtypes, Product product);

bool HasOtherFormat(const Call& call);
bool HasRankAbove(const Call& call, size_t rank);
bool HasEmptyTensor(const Call& call);

}  // namespace opconform::harness
