#pragma once

#include <vector>

#include "harness/base/tensor.h"

namespace opconform::harness {

// Zeros, infinities, NaN and the ends of the range, as bits.
std::vector<uint64_t> SpecialParts(const DTypeInfo& type);

// The tensor's data, repeating, with up to `most` of those among it.
Literal WithSpecials(const Tensor& tensor, uint64_t seed, size_t most = SIZE_MAX);

}  // namespace opconform::harness
