#pragma once

#include <boost/math/special_functions/expm1.hpp>

#include "oracle/functions/common.h"

namespace opconform::oracle {

// x if positive, else alpha * expm1(x / alpha), for a finite, nonzero alpha in FLOAT's range.
struct Celu {
  template <typename Real>
  static Estimate<Real> At(const Argument& argument) {
    using std::abs, std::exp;
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const double x = argument.x;
    const double alpha = argument.parameter;
    if (!(x < 0)) return Exactly<Real>(x);
    if (x == -kInfinity) return Exactly<Real>(alpha > 0 ? -alpha : x);

    const Real t = Real(x) / alpha;
    // Here even the least alpha gives a result past DOUBLE's range.
    if (t > 820) return Exactly<Real>(-kInfinity);
    if (t < -1700) return Near<Real>(-alpha, 0);
    if (abs(t) < 0x1p-24) {
      // x * (t/2! + t^2/3! + ...), to 168 bits.
      Real series = 0;
      for (int k = 8; k >= 2; --k) series = (1 + series) * t / k;
      return Near<Real>(x, x * series);
    }
    const double anchor = t < -1 ? -alpha : 0;
    const Real rest = alpha * (t < -1 ? Real(exp(t)) : boost::math::expm1(t, Policy()));
    // The exponential magnifies the rounding of t by |t|.
    return Near<Real>(anchor, rest, abs(rest) * (abs(t) * std::numeric_limits<Real>::epsilon()));
  }
};

}  // namespace opconform::oracle
