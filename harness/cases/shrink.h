// The one shrinker: the ways to make a case simpler, wherever it came from. Applied again and again they come to an
// end.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/cases/case.h"

namespace opconform::harness {

using Edit = std::function<void(Case&)>;

// The boldest first. `culprit` is the input element that came out wrong in `step`, if one is known.
std::vector<Edit> Simplifications(const Case& test_case, int step = 0, const std::optional<Literal>& culprit = {});

// The edited case, unless the edit changes nothing.
std::optional<Case> Edited(const Case& test_case, const Edit& edit);

}  // namespace opconform::harness
