// The rules on element-wise values that no page states, so that a miss is a deviation.
#pragma once

#include <algorithm>
#include <vector>

#include "harness/base/rules.h"
#include "harness/check/element_error.h"

namespace opconform::harness {
namespace rules {

inline constexpr Rule kIntegerWrap{
    "accuracy.integer-wrap", RuleKind::kDisputed, kStatusSuccess,
    "An integer result wraps in two's complement: in the dtype that the call computes in, and again in the output's.",
    "No page speaks of it; PyTorch wraps"};
inline constexpr Rule kComplexSpecial{
    "accuracy.complex-special", RuleKind::kDisputed, kStatusSuccess,
    "A complex infinity, NaN or pole gives the result of C Annex G. Where that is an infinity, either part may be it.",
    "No page speaks of it; ISO C17, Annex G"};
inline constexpr Rule kUnusualEncoding{"accuracy.encoding", RuleKind::kDisputed, kStatusSuccess,
                                       "A signalling NaN is compared as a quiet one is. A subnormal attribute counts "
                                       "as itself, or as zero if it is flushed.",
                                       "No page speaks of it; IEEE 754"};
inline constexpr Rule kBoolBytes{"dtype.bool-bytes", kDisputed, kStatusSuccess,
                                 "Every byte but 0 of a BOOL input counts as true.",
                                 "No page speaks of it; PyTorch's test_non_standard_bool_values asks for it"};

}  // namespace rules

// All the rules by which an operator with those formulas and output dtypes has its values judged.
inline RuleList ValueRules(const Formulas& formulas, const std::vector<DType>& outputs) {
  RuleList all = {&rules::kAccuracy, &rules::kExactResults,  &rules::kSubnormals,
                  &rules::kOverflow, &rules::kSpecialValues, &rules::kUnusualEncoding};
  const bool gives_integers = formulas.on_reals.kind_on_integers == oracle::ValueKind::kInteger &&
                              std::ranges::any_of(outputs, [](DType dtype) { return !Info(dtype).IsFloating(); });
  if (gives_integers) all.push_back(&rules::kIntegerWrap);
  if (formulas.on_complex && !formulas.annex_g) all.push_back(&rules::kComplexSpecial);
  return all;
}

}  // namespace opconform::harness
