// RapidCheck generators of calls, for the built-in cases and for property tests.
#pragma once

#include <rapidcheck/Gen.h>

#include "harness/cases/case.h"
#include "harness/operators/operator.h"

namespace opconform::harness {

// Random shapes, strides, dtypes, values and protocols; about one call in four also has a null or invalid argument, or
// two. It shrinks with the harness's own shrinker.
rc::Gen<Case> AnyCase(const Operator& op, Product product);

}  // namespace opconform::harness
