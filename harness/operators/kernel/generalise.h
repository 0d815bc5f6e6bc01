// From one call that an operator accepts to those that differ from it only in size.
#pragma once

#include "harness/operators/kernel/call_search.h"

namespace opconform::harness {

// The axes along which it stays accepted. With `infers_shapes`, the outputs follow by themselves.
std::vector<FreeAxis> FindAxes(Call example, bool infers_shapes, const TryCall& try_call);

// Gives each input the smallest shape with which the results stay the same, so that the kernel reads all of it.
Call Tightened(Call call, const TryCall& try_call);

// With its longest axes shorter, until it has at most so many elements. It may no longer be valid.
Call Shortened(Call call, int64_t elements);

// Gives each axis of the first input a length of its own, above 1, where the kernel runs clean on that.
Call WithDistinctAxes(Call call, const TryCall& try_call);

}  // namespace opconform::harness
