// Which rules bear on a call. This is the only source of expectations, so a generator may make any call at all.
#pragma once

#include <algorithm>
#include <vector>

#include "harness/cases/case.h"
#include "harness/operators/operator.h"

namespace opconform::harness {

// The rules that bear on the status of phase 1.
Clauses Review(const Call& call, Product product);

// The rule that the call's misuse of phase 2 falls under, if there is any.
const Rule* LaunchRule(const Call& call);

// The first rule that requires a refusal, if there is any.
const Rule* RequiredRefusal(const Clauses& clauses);

// Whether the call may be accepted, and the pages then say what it computes.
bool HasJudgedValues(const Call& call, Product product);

bool IsUnsafe(const Case& test_case, Product product);

// For the operators' own reviews.

template <typename Item>
bool Contains(const std::vector<Item>& items, const Item& item) {
  return std::ranges::find(items, item) != items.end();
}

// The list as the pages give it for the product.
std::vector<DType> OnProduct(std::vector<DType> dtypes, Product product);

bool HasOtherFormat(const Call& call);
bool HasRankAbove(const Call& call, size_t rank);
bool HasEmptyTensor(const Call& call);

}  // namespace opconform::harness
