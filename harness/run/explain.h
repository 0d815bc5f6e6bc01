// Runs a reduced failure a few more times, to say more than its one wrong element does.
#pragma once

#include "harness/run/failure_reducer.h"

namespace opconform::harness {

// Which inputs fail, for an inaccuracy; which elements are wrong, for any other wrong value.
reports::Explanation Explain(const ReducedFailure& failure, const LibraryUnderTest& library, int slot);

}  // namespace opconform::harness
