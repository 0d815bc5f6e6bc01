// The one checker of values, for every operator that has a reference.
#pragma once

#include "harness/check/reference.h"

namespace opconform::harness {

std::shared_ptr<const ResultChecker> MakeValueChecker(std::shared_ptr<const ReferenceSource> source);

// What it does for each output.
void CheckValues(Reference& reference, Judgement& judgement);

// The row of the report that an output's figures go to: "FLOAT", or "INT32->FLOAT".
reports::OperatorDtype OperatorDtypeOf(const Call& call, size_t output = 0);

}  // namespace opconform::harness
