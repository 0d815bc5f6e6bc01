// The entry of an operator file that the build of a source folder writes. It has tuples of dtypes in place of a
// formula.
#pragma once

#include "harness/formats/field.h"
#include "harness/operators/kernel/defined.h"

namespace opconform::harness {

// Throws InputError with the place and the cause.
KernelDefinition ReadKernelDefinition(const Field& entry);

// The definition whose entry has one more member, given as JSON.
KernelDefinition WithMember(const KernelDefinition& definition, std::string_view key, std::string_view value);
KernelDefinition WithPatterns(const KernelDefinition& definition, const std::vector<CallPattern>& patterns);

}  // namespace opconform::harness
