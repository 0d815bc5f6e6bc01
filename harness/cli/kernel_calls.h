// Valid calls for a source folder that has no description: those of its own tests, and those that a search finds.
#pragma once

#include <filesystem>

#include "harness/operators/kernel/defined.h"
#include "harness/run/request.h"

namespace opconform::harness {

// The definition with the patterns of such calls. The request's target, which is the folder's library, gets notes on
// where they came from, and loses the tuples of dtypes in which none was found.
KernelDefinition WithCallsFound(KernelDefinition definition, const std::filesystem::path& folder, Request& request);

}  // namespace opconform::harness
