// Cases that are close to one that failed. If such a case fails in another way, the two failures may have one cause.
#pragma once

#include <vector>

#include "harness/base/case.h"

namespace opconform::harness {

// Whether the step is driven in a way that includes plainer ones: by a script, by threads, in a loop, or twice.
bool HasCompoundProtocol(const Case& test_case, int step);

// The case itself, and then without one more of its features each time, as far as they can be removed.
std::vector<Case> PlainerForms(const Case& test_case, int step);

// The case itself; then without its features, one after another; its steps alone and in pairs; in each plain protocol
// that a compound one includes; with other data; and with other lengths.
std::vector<Case> VariantsOf(const Case& test_case, int step);

}  // namespace opconform::harness
