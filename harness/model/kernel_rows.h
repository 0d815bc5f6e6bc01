// Calls, and the rows of dtypes in a source folder's definition. A row has one dtype for all the members of a list.
#pragma once

#include "harness/model/kernel_scope.h"

namespace opconform::harness {

// The place in a row of the tensor at that position. `absent` is as in KernelScope.
size_t ColumnOf(const Call& call, size_t position, const Prototype::Positions& absent = {});

// Of its tensors, how many are not null and have another dtype than the row.
int64_t CountMisfits(const Call& call, const DTypeRow& row, const Prototype::Positions& absent = {});

// An attribute that names the dtype of an output changes with it.
Call InRow(Call call, const DTypeRow& row, const Prototype::Positions& absent = {});

}  // namespace opconform::harness
