// What each operation is charged to the work budget. The figures follow the times only roughly.
#pragma once

#include <limits>

#include "oracle/formula/program.h"

namespace opconform::oracle {

template <typename Real>
int64_t StepsOf(Op op) {
  struct Steps {
    int64_t arithmetic, elementary, special;
  };
  constexpr int kBits = std::numeric_limits<Real>::digits;
  constexpr Steps kSteps = kBits <= 53    ? Steps{1, 4, 16}
                           : kBits <= 113 ? Steps{2, 8, 32}
                           : kBits <= 256 ? Steps{32, 2048, 8192}
                                          : Steps{256, 1 << 17, 1 << 20};
  // The Bessel functions are computed in long double, whatever the type.
  if (op >= Op::kJ0) return 256 + kSteps.arithmetic;
  // In many digits this takes several steps of Newton's method.
  if (op == Op::kErfInv && kBits > 113) return 8 * kSteps.special;
  if (op >= Op::kErf) return kSteps.special;
  return op >= Op::kExp || op == Op::kPow ? kSteps.elementary : kSteps.arithmetic;
}

}  // namespace opconform::oracle
