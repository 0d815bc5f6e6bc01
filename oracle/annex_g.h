// What C17's Annex G says of a complex operation at an infinity, a NaN or a pole.
#pragma once

#include <complex>
#include <optional>

#include "oracle/formula.h"

namespace opconform::oracle {

struct SpecialValue {
  // Beside a NaN, the Annex mostly leaves the sign of the other part open.
  std::complex<long double> value;
  bool any_infinity = false;  // any value with an infinite part is as right
  double size = 0;            // of the largest finite part of the value, or of a term of it
};

// Nothing where the Annex is silent. It speaks of one operation, so an operand that is itself computed must be a term
// of a sum, with no part above `largest`.
std::optional<SpecialValue> AnnexG(const Formula& formula, const Argument& argument, double largest);

}  // namespace opconform::oracle
