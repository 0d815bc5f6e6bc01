// Built-in cases for a target that takes only part of what a page allows. A case that it cannot take as it stands is
// changed, since dropping it would lose its values too.
#pragma once

#include <vector>

#include "harness/base/case.h"
#include "harness/base/selection.h"
#include "harness/base/support.h"

namespace opconform::harness {

// Takes out the steps in a form that is not judged, and fits the calls to a source folder's parameters and tuples.
// Beside a case whose size or dtypes are not declared, it puts some with those that are.
std::vector<Case> FittedToTarget(std::vector<Case> cases, const Selection& selection, const Support& support);

}  // namespace opconform::harness
