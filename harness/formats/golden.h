// The reference vectors and regression cases in golden/, which are compiled in and replayed in every run.
#pragma once

#include <string>
#include <vector>

#include "harness/base/case.h"
#include "harness/base/catalogue.h"

namespace opconform::harness {

// Those whose first step calls the operator.
std::vector<Case> GoldenCases(const Operator& op, const Catalogue& catalogue);

// The contents of golden/<operator>.txt, fresh from the oracle.
std::string GoldenText(const Operator& op);

}  // namespace opconform::harness
