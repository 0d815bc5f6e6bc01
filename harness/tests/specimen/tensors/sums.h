#pragma once

// Three correct ways to compute in FLOAT, chosen by the condition:
//
//               Sum                        Variance    Softmax               A tie in ArgMax
//   unset       Pairwise                   Two passes  Two passes            The first
//   sequential  In order                   Welford     Online, by element    The last
//   lanes       64 lanes, tiles of 4,096   Two passes  Online, by 64         The last
//
// `lanes` also scales each term of a mean first, multiplies by reciprocals, and takes the liberties that pages grant.

#include "harness/tests/specimen/tensors/rows.h"

namespace opconform::specimen {

float Sum(Row terms);
// Rounds to `dtype` after each run of `step` terms.
float NarrowSum(Row terms, aclDataType dtype, size_t step = 1);
float Mean(Row terms);
// In place, and inclusive.
void Scan(Row terms);
Floats Squares(Row row, float centre = 0);
// NaN if there is one.
float Greatest(Row row);

struct Moments {
  float mean = 0;
  float variance = 0;  // divided by n
};
Moments MomentsOf(Row row);

struct Exponentials {
  float shift = -INFINITY;
  float sum = 0;  // of exp(x - shift)
};
Exponentials ExponentialsOf(Row row);
float SumOfExponentials(Row row, float shift);

}  // namespace opconform::specimen
