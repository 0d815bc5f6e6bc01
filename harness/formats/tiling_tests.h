// The calls that C++ tests of a tiling function spell out, in either style of the vendor's repositories.
#pragma once

#include <string_view>

#include "harness/operators/kernel/defined.h"

namespace opconform::harness {

// Only literals are read, and such a test may be of an invalid call, so these are no more than good guesses.
std::vector<Call> CallsInTilingTests(std::string_view source, const KernelDefinition& definition, const Operator& op);

}  // namespace opconform::harness
