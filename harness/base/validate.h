// Whether a case can be run at all. A call that a library should refuse is fine.
#pragma once

#include "harness/base/case.h"

namespace opconform::harness {

// Throws InputError for arguments that do not fit the prototype, a negative extent, a rank or size past the limits,
// or a protocol that would overwrite a shared buffer.
void Validate(const Call& call);

}  // namespace opconform::harness
