#pragma once

#include <algorithm>
#include <boost/math/constants/constants.hpp>
#include <boost/math/special_functions/log1p.hpp>
#include <numbers>

#include "oracle/functions/common.h"

namespace opconform::oracle {

// The k for which x / 2^k is in [sqrt(1/2), sqrt(2)).
inline int NearestExponent(double x) {
  int exponent = 0;
  return std::frexp(x, &exponent) < std::numbers::sqrt2 / 2 ? exponent - 1 : exponent;
}

template <typename Real>
Real Log2OnePlus(const Real& u) {
  return boost::math::log1p(u, Policy()) / boost::math::constants::ln_two<Real>();
}

struct Log2 {
  template <typename Real>
  static Estimate<Real> At(const Argument& argument) {
    const double x = argument.x;
    if (!(x >= 0)) return Exactly<Real>(std::numeric_limits<double>::quiet_NaN());
    if (x == 0) return Exactly<Real>(-std::numeric_limits<double>::infinity());
    if (std::isinf(x)) return Exactly<Real>(x);
    const int exponent = NearestExponent(x);
    const double above_one = std::ldexp(x, -exponent) - 1;
    return above_one == 0 ? Exactly<Real>(exponent) : Near<Real>(exponent, Log2OnePlus(Real(above_one)));
  }
};

// log2 |x + iy|, with the special values of C Annex G.
struct ComplexLog2Real {
  template <typename Real>
  static Estimate<Real> At(const Argument& argument) {
    using std::abs, std::ldexp;
    if (std::isinf(argument.x) || std::isinf(argument.y)) return Exactly<Real>(std::numeric_limits<double>::infinity());
    if (std::isnan(argument.x + argument.y)) return Exactly<Real>(argument.x + argument.y);
    const auto [smaller, larger] = std::minmax({std::abs(argument.x), std::abs(argument.y)});
    if (smaller == 0) return Log2::At<Real>({.x = larger});

    const int exponent = NearestExponent(larger);
    const Real a = std::ldexp(larger, -exponent);
    const Real b = ldexp(Real(smaller), -exponent);
    // These cancel near the unit circle. The margin then asks for 50 digits, in which both are exact.
    const Real first = (a - 1) * (a + 1);
    const Real second = b * b;
    const Real margin = (abs(first) + second) * 4 * std::numeric_limits<Real>::epsilon();
    return Near<Real>(exponent, Log2OnePlus<Real>(first + second) / 2, margin);
  }
};

// arg(x + iy) / ln 2, with the branch cut and special values of C Annex G.
struct ComplexLog2Imaginary {
  template <typename Real>
  static Estimate<Real> At(const Argument& argument) {
    using std::atan2;
    double x = argument.x;
    double y = argument.y;
    if (std::isnan(x) || std::isnan(y)) return Exactly<Real>(x + y);
    if (std::isinf(x) || std::isinf(y)) {
      x = std::copysign(std::isinf(x) ? 1 : 0, x);
      y = std::copysign(std::isinf(y) ? 1 : 0, y);
    }
    if (y == 0 && !std::signbit(x)) return Exactly<Real>(y);
    const Real angle = y == 0 ? boost::math::constants::pi<Real>() : Real(atan2(Real(std::abs(y)), Real(x)));
    const Real magnitude = angle / boost::math::constants::ln_two<Real>();
    return Near<Real>(0, std::signbit(y) ? Real(-magnitude) : magnitude);
  }
};

}  // namespace opconform::oracle
