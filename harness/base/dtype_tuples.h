// Calls, and the tuples of dtypes in a source folder's definition. A tuple has one dtype for all the members of a list.
#pragma once

#include "harness/base/kernel_scope.h"

namespace opconform::harness {

// The place in a tuple of the tensor at that position. `absent` is as in KernelScope.
size_t ColumnOf(const Call& call, size_t position, const Prototype::Positions& absent = {});

// Of its tensors, how many are not null and have another dtype than the tuple.
int64_t CountMisfits(const Call& call, const DTypeTuple& tuple, const Prototype::Positions& absent = {});

// An attribute that names the dtype of an output changes with it.
Call InTuple(Call call, const DTypeTuple& tuple, const Prototype::Positions& absent = {});

}  // namespace opconform::harness
