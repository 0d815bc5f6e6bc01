// Cases in words, for findings and messages.
#pragma once

#include <string>

#include "harness/base/case.h"

namespace opconform::harness {

// "[2, 3]"
std::string Describe(const Shape& shape);
// "alpha = -2.5 (FLOAT)"
std::string DescribeAttributes(const Call& call);
// "aclnnCelu(self = FLOAT [2] {1, 2}, alpha = -2.5 (FLOAT), out = FLOAT [2])"
std::string Describe(const Call& call);
// "aclnnCelu(self = FLOAT [2], alpha = -2.5 (FLOAT), out = FLOAT [2])", without its protocol either
std::string DescribeWithoutData(const Call& call);
// "launch step 1 stream 2"
std::string Describe(const Action& action);
// One line for each step; a long run of steps is cut in the middle.
std::string Describe(const Case& test_case);
// Whether an element of an output is as it was before the call.
bool IsPoison(const DTypeInfo& type, std::span<const std::byte> elements, int64_t index);
// "1.5 (0x3fc00000)", or "never written"
std::string DescribeResult(const DTypeInfo& type, std::span<const std::byte> elements, int64_t index);
// "out[1, 2]", for an element given by its place in row-major order.
std::string DescribeResultElement(const Call& call, int64_t index, size_t output = 0);
// The same for the tensor at that position.
std::string DescribeElementAt(const Call& call, size_t position, int64_t index);

}  // namespace opconform::harness
