// Searches for calls that take a source folder's tiling function and kernel along paths that no earlier call took.
//
// Phase 1 is cheap, so most calls are only planned. Those that reach a new tiling key or branch are changed further,
// and where two lengths get different keys, bisection finds the threshold between them. Then it launches the smallest
// call of each key, both sides of each threshold, and the smallest of each branch. The rest of the budget goes to
// changes of the calls that reached new branches of the kernel.
#pragma once

#include "harness/base/selection.h"
#include "harness/generate/search.h"

namespace opconform::harness {

// The calls are in the dtype of the case's one step, and its `path_search` is the budget.
void SearchPaths(const Case& start, uint64_t seed, const Selection& selection, const RunRound& run);

}  // namespace opconform::harness
