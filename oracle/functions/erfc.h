#pragma once

#include <boost/math/special_functions/erf.hpp>

#include "oracle/functions/common.h"

namespace opconform::oracle {

struct Erfc {
  template <typename Real>
  static Estimate<Real> At(const Argument& argument) {
    const double x = argument.x;
    if (std::isnan(x)) return Exactly<Real>(x);
    if (x == 0) return Exactly<Real>(1);
    if (std::isinf(x)) return Exactly<Real>(x > 0 ? 0 : 2);
    if (std::abs(x) < 0.5) return Near<Real>(1, -boost::math::erf(Real(x), Policy()));
    // erfc(40) is 2^-2314, which is negligible in every type.
    const Real tail = std::abs(x) < 40 ? boost::math::erfc(Real(std::abs(x)), Policy()) : Real(0);
    // The 50-digit routine rounds x^2 before it takes exp(-x^2); the others split x to avoid that.
    const Real squaring = std::is_floating_point_v<Real> ? Real(0) : Real(tail * Slack<Real>() * 1024);
    return x > 0 ? Near<Real>(0, tail, squaring) : Near<Real>(2, -tail, squaring);
  }
};

}  // namespace opconform::oracle
