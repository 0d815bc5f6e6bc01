// The reference of a rearrangement, which is compared bit for bit.
#pragma once

#include "harness/check/reference.h"
#include "harness/operators/tensor/arguments.h"

namespace opconform::harness {

// Each input that the formula moves must have the output's dtype.
std::unique_ptr<Reference> MakeCopyReference(const CallResult& result, size_t output, const Reference::Terms& terms,
                                             const Criteria& criteria, std::unique_ptr<CallEvaluation> evaluation);

}  // namespace opconform::harness
