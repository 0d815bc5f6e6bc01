// The calls that an operator's source folder is responsible for. Refusing any other is the framework's job.
#pragma once

#include <vector>

#include "harness/model/call.h"

namespace opconform::harness {

// A dtype for each tensor of a prototype.
using DTypeRow = std::vector<DType>;

DTypeRow RowOf(const Call& call);

struct KernelScope {
  std::vector<DTypeRow> rows;
  bool mixed_shapes = false;  // its inputs may differ in shape
  // The attributes that the folder lacks, by their place among the call's. Each must have its default.
  std::vector<size_t> fixed_attributes;

  void FixAttributes(Call& call) const;
  bool Covers(const Call& call) const;
};

}  // namespace opconform::harness
