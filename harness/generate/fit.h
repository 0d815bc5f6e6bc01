// Built-in cases for a target that takes only part of what a page allows. A case that it cannot take as it stands is
// changed, since dropping it would lose its values too.
#pragma once

#include <vector>

#include "harness/model/case.h"
#include "harness/model/selection.h"
#include "harness/model/support.h"

namespace opconform::harness {

// Takes out the steps in a form that is not judged, and fixes the attributes that a source folder lacks. Beside a case
// whose size is not declared, it puts some of a size that is.
std::vector<Case> FittedToTarget(std::vector<Case> cases, const Selection& selection, const Support& support);

}  // namespace opconform::harness
