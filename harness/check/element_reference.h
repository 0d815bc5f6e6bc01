// The reference of an element-wise formula, whose errors are measured exactly.
#pragma once

#include "harness/check/element_error.h"
#include "harness/check/reference.h"

namespace opconform::harness {

std::unique_ptr<Reference> MakeElementReference(const CallResult& result, Computation computation,
                                                Judgement& judgement);

}  // namespace opconform::harness
