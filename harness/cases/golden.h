// The reference vectors and regression cases in golden/, which are compiled in and replayed in every run.
#pragma once

#include <string>
#include <vector>

#include "harness/cases/case.h"
#include "harness/operators/operator.h"

namespace opconform::harness {

std::vector<Case> GoldenCases();

// The contents of golden/<operator>.txt, fresh from the oracle.
std::string GoldenText(const Operator& op);

}  // namespace opconform::harness
