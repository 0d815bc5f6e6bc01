// The one shrinker: the ways to make a case simpler, wherever it came from. Applied again and again they come to an
// end.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "harness/base/case.h"
#include "harness/base/rule.h"

namespace opconform::harness {

using Edit = std::function<void(Case&)>;

// The boldest first. `wrong_inputs` are the elements that gave a wrong value in `step`, if they are known.
std::vector<Edit> Simplifications(const Case& test_case, int step = 0, const std::vector<Literal>& wrong_inputs = {});

// A plain call on nothing but these elements of its inputs.
Call OnOneElement(Call call, const std::vector<Literal>& elements);

// The case with one of the Features of that step taken away, and as little else as may be. If other steps had to go
// too, that step is the only one. Nothing for a feature that only a change of shapes would remove, such as size.
std::optional<Case> WithoutFeature(const Case& test_case, int step, const Rule& feature);

// Whatever has the call's leading dtype gets another. Literal data keeps its values.
void ChangeDType(Call& call, DType dtype);

// The edited case, unless the edit changes nothing.
std::optional<Case> Edited(const Case& test_case, const Edit& edit);

}  // namespace opconform::harness
