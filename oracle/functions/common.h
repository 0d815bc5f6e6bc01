// What the references share. Each is a template over double, long double and a 50-digit type.
#pragma once

#include <boost/math/policies/policy.hpp>
#include <cmath>
#include <limits>
#include <type_traits>

#include "oracle/functions.h"

namespace opconform::oracle {

// By default Boost.Math would compute a double in long double, and throw on overflow.
using Policy =
    boost::math::policies::policy<boost::math::policies::promote_double<false>,
                                  boost::math::policies::overflow_error<boost::math::policies::ignore_error>>;

// The relative error allowed to one Boost.Math function and the few operations around it. The tests check it against
// MPFR.
template <typename Real>
Real Slack() {
  return 16 * std::numeric_limits<Real>::epsilon();
}

// Far below the least value of any format that the type is used to judge, and far above the type's own underflow.
template <typename Real>
Real Negligible() {
  if constexpr (std::is_same_v<Real, double>) return 0x1p-900;
  return Real(0x1p-2200L);
}

template <typename Real>
Estimate<Real> Exactly(double value) {
  return {.anchor = value};
}

// For a rest that is truly nonzero, even if it has underflowed to a signed zero.
template <typename Real>
Estimate<Real> Near(double anchor, const Real& rest, const Real& extra_margin = 0) {
  using std::abs, std::signbit;
  const Real least = Negligible<Real>();
  if (abs(rest) < least) return {anchor, signbit(rest) ? Real(-least) : least, least + extra_margin};
  return {anchor, rest, abs(rest) * Slack<Real>() + extra_margin};
}

}  // namespace opconform::oracle
