// The mask-and-repeat form of an instruction is its count form on each stretch of lanes that adjoin in every operand.
#pragma once

#include <array>
#include <functional>

#include "ops/npu/model/core.h"

namespace opconform::ops::model {

inline constexpr int64_t kMostRepeats = 255;

struct Piece {
  std::array<Local, 3> operands;  // as in Extent::strides
  int64_t first;                  // its first lane, as if all of every repeat took part
  int64_t count;
};

// Where an instruction's page departs from the general rules.
struct Quirks {
  bool ignores_mask = false;        // It works on whole repeats, and leaves the mask register alone.
  bool accumulates = false;         // A repeat may read what an earlier one wrote.
  bool counts_each_repeat = false;  // In the counter mode, the mask is the length of one repeat.
  bool takes_any_repeats = false;
};

// Null operands have no strides. `lane_bytes` is that of the widest. The pieces count as one instruction, which leaves
// the mask registers as the core's would.
void ForEachPiece(const char* call, const Extent& extent, int64_t lane_bytes, std::array<const Local*, 3> operands,
                  const std::function<void(const Piece&)>& visit, const Quirks& quirks = {});

}  // namespace opconform::ops::model
