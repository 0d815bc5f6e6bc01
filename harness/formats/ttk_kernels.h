// The vendor's kernels in TTK's kernel mode, as calls of operators. A kernel has its own names, and may take its axes
// as a last input, whose values are then among the attributes.
#pragma once

#include <optional>
#include <string_view>

#include "harness/base/catalogue.h"
#include "harness/formats/field.h"

namespace opconform::harness {

// `kernel` is folded. May be null.
const Operator* OperatorOfKernel(std::string_view kernel, const Catalogue& catalogue);

// Sets the attributes of a call that has its tensors. Those that the row leaves out take their usual values. Throws
// Unsupported if the row is no call of the operator. `place` is where the attributes belong.
void SetKernelAttributes(Call& call, std::string_view kernel, const std::optional<Field>& attributes,
                         const Field& place);

}  // namespace opconform::harness
