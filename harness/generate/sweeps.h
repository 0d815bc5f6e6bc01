// The inputs on which an element-wise operator's accuracy is measured.
#pragma once

#include <vector>

#include "harness/generate/suite.h"
#include "harness/operators/elementwise.h"

namespace opconform::harness {

// Zeros, infinities, NaN and the ends of the range, as bits.
std::vector<uint64_t> SpecialParts(const DTypeInfo& type);

// The tensor's data, repeating, with up to `most` of those among it.
Literal WithSpecials(const Tensor& tensor, uint64_t seed, size_t most = SIZE_MAX);

void AddSweeps(const Elementwise& op, Suite& suite);

// For each dtype, a call with the special values and the operator's landmarks.
std::vector<Call> HardCalls(const Elementwise& op);

}  // namespace opconform::harness
