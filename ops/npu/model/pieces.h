// The mask-and-repeat form of an instruction is its count form on each stretch of lanes that adjoin in every operand.
#pragma once

#include <array>
#include <functional>

#include "ops/npu/model/core.h"

namespace opconform::ops::model {

struct Piece {
  std::array<Local, 3> operands;  // as in Extent::strides
  int64_t first;                  // its first lane, as if all of every repeat took part
  int64_t count;
};

// Null operands have no strides. `lane_bytes` is that of the widest. The pieces count as one instruction.
void ForEachPiece(const char* call, const Extent& extent, int64_t lane_bytes, std::array<const Local*, 3> operands,
                  const std::function<void(const Piece&)>& visit);

}  // namespace opconform::ops::model
