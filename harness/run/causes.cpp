#include "harness/run/causes.h"

namespace opconform::harness {

Causes FindCauses(const FailureGroups&, const ReducedFailures&, const LibraryUnderTest&) { return {}; }

}  // namespace opconform::harness
