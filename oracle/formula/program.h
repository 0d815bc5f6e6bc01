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

struct Node {
  Op op;
  std::array<int, 3> operands = {-1, -1, -1};
  double value = 0;  // of a constant; or the number of a variable
  ValueKind kind = ValueKind::kReal;

  bool is_constant = false;
  std::optional<Estimate<long double>> folded;  // of a constant that is not exact
  int depth = 0;
};

struct Program {
  std::vector<Node> nodes;  // each after its operands
  // Those that the formula's own text makes, where an operand may need rounding.
  std::vector<int> comparisons;
};

}  // namespace opconform::oracle
