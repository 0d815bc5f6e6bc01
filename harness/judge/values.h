// Judges every element of an element-wise call, once, for all the accuracy standards side by side.
#pragma once

#include "harness/judge/element_error.h"
#include "harness/judge/evidence.h"
#include "harness/judge/judgement.h"
#include "reports/measurements.h"

namespace opconform::harness {

void JudgeValues(const Evidence& evidence, const Formula& formula, double parameter, const OpenClLimits& opencl,
                 Judgement& judgement);

// The row of the report that a call's figures go to: "FLOAT", or "INT32->FLOAT".
reports::Subject SubjectOf(const Call& call);

}  // namespace opconform::harness
