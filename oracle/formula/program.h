// A formula as a graph of real operations. Complex arithmetic and the derived functions have been spelled out.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "oracle/formula.h"

namespace opconform::oracle {

enum class Op : uint8_t {
  // Without operands.
  kConstant,
  kPi,
  kRealPart,
  kImaginaryPart,
  // Only a formula over tensors has these. The value of a reduction or a scan has a bit for each of its axes.
  kLoad,      // its value is its place in Program::loads
  kPosition,  // along the axis that is its value
  kStored,    // its operand, perhaps rounded to the dtype of the output that is its value
  kSum,
  kMean,
  kProduct,
  kGreatest,
  kLeast,
  kArgMax,
  kArgMin,
  kCumulativeSum,
  kCumulativeProduct,
  // Without operands.
  kAttribute,
  // These give 0 or 1.
  kLess,
  kEqual,
  kIsNan,
  kIsInf,
  kSignBit,
  // These take integers to integers.
  kSelect,
  kNegate,
  kAdd,
  kMultiply,
  kFmod,
  kBitAnd,
  kFloorDivide,
  kGcd,
  kPow,
  // The rest.
  kFloor,
  kDivide,
  kSqrt,
  kExp,
  kExpm1,
  kLog,
  kLog2,
  kLog1p,
  kSin,
  kCos,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErf,
  kErfc,
  kErfInv,
  kLgamma,
  kDigamma,
  // The Bessel functions.
  kJ0,
  kJ1,
  kY0,
  kY1,
  kScaledI0,
  kScaledI1,
};

inline bool IsReduction(Op op) { return op >= Op::kSum && op <= Op::kArgMin; }
inline bool IsScan(Op op) { return op == Op::kCumulativeSum || op == Op::kCumulativeProduct; }

struct Node {
  Op op;
  std::array<int, 3> operands = {-1, -1, -1};
  double value = 0;  // of a constant; or the number of a variable
  ValueKind kind = ValueKind::kReal;

  bool is_constant = false;
  std::optional<Estimate<long double>> folded;  // of a constant that is not exact
  int depth = 0;
  uint32_t axes = 0;  // a bit for each along which it varies
};

// An element of an input.
struct Load {
  // The position along an axis, or the value of a node, or else 0.
  struct Subscript {
    int axis = -1;
    bool reversed = false;
    int node = -1;

    bool operator==(const Subscript&) const = default;
  };

  size_t input;
  int part;
  std::vector<Subscript> subscripts;

  bool operator==(const Load&) const = default;
};

struct Program {
  std::vector<Node> nodes;  // each after its operands
  // Those that the formula's own text makes, where an operand may need rounding.
  std::vector<int> comparisons;
  std::vector<Load> loads;
};

}  // namespace opconform::oracle
