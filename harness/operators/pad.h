// What the three files of ReflectionPad1d share: its rules, its cases and its judge.
#pragma once

#include <cstdlib>

#include "harness/judge/evidence.h"
#include "harness/judge/judgement.h"
#include "harness/operators/operator.h"

namespace opconform::harness::pad {

inline constexpr Rule kValues{"pad.values", RuleKind::kRequired, kStatusSuccess,
                              "Each output element is, bit for bit, the input element that reflects to it.",
                              "aclnnReflectionPad1d page, function"};

inline const IntArray* PaddingOf(const Call& call) { return std::get_if<IntArray>(call.attributes.data()); }

// Where in its row the input element lies that output column j shows.
inline int64_t SourceColumn(int64_t j, int64_t left, int64_t width) {
  const int64_t t = std::abs(j - left);
  return t < width ? t : 2 * (width - 1) - t;
}

// The call with that padding, and the output that goes with it.
Call With(Call call, const IntArray& padding);

// A row of the values that a copy through arithmetic would spoil.
Call Specials(const Operator& op, DType dtype);

void AddCases(const Operator& op, Suite& suite);
void Judge(const Evidence& evidence, Judgement& judgement);

}  // namespace opconform::harness::pad
