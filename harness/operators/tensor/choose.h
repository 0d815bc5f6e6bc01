// Making and editing bindings, and the calls that they stand for.
#pragma once

#include "harness/operators/tensor/binding.h"

namespace opconform::harness {

// A binding whose first input has the shape of the hint, or the nearest that must be accepted. Its other axes are
// short. Seed 0 gives the plainest, which picks the last axis.
Binding Choose(const TensorDescription& description, const Shape& hint, uint64_t seed,
               const ShapeVariant* variant = nullptr);

// After an edit, brings the lengths and attributes that follow from the others up to date.
void Settle(Binding& binding);
// The axes whose lengths can be chosen, amounts aside.
std::vector<int> FreeAxes(const Binding& binding);
std::vector<int> AmountsOf(const Binding& binding);
// Among the declared parameters.
std::optional<size_t> FirstList(const Binding& binding);
// Of one of the axes that the name stands for. Whatever bounds it grows with it, and the amounts stay in range.
void SetLength(Binding& binding, int axis, size_t index, int64_t length);
// False if the group cannot lose that axis.
bool DropAxis(Binding& binding, int axis, size_t index);
// Gives the list members of those lengths; or just as many members, if they share out no axis.
void SetMembers(Binding& binding, Shape lengths);
// Gives an input one element along the leading axes of the mask, and drops those that then lead, if `lowers_rank`.
void BroadcastInput(Binding& binding, size_t declared, unsigned mask, bool lowers_rank);

// With the usual dtypes for that of the first input, and the usual data.
Call MakeCall(const Operator& op, const Binding& binding, DType dtype, uint64_t seed);
Data UsualData(const Binding& binding, size_t declared, const DTypeInfo& type, uint64_t seed);

}  // namespace opconform::harness
