// The inputs on which an element-wise operator's accuracy is measured.
#pragma once

#include <vector>

#include "harness/generate/suite.h"
#include "harness/operators/elementwise/elementwise.h"

namespace opconform::harness {

// Numbers of both signs in each binade from 2^-16 to 2^15, which every floating dtype has. The period is prime.
Literal EveryBinade(const DTypeInfo& type, uint64_t seed);

void AddSweeps(const OperatorDescription& description, Suite& suite);

// One for each floating dtype that the sweeps cannot cover whole.
void AddErrorSearches(const OperatorDescription& description, Suite& suite);

// For each dtype, a call with the special values and the function's breakpoints.
std::vector<Call> HardCalls(const Operator& op, const OperatorDescription& description);

}  // namespace opconform::harness
