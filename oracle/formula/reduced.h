// exp, expm1, log1p, asinh, acosh and atan. Boost sums their series at arguments near 1/2, which takes thousands of
// terms in 750 digits, so there the argument is made small first. Each step adds a few epsilon, far less in all than
// Slack.
#pragma once

#include <boost/math/constants/constants.hpp>
#include <boost/math/special_functions/acosh.hpp>
#include <boost/math/special_functions/asinh.hpp>
#include <boost/math/special_functions/expm1.hpp>
#include <boost/math/special_functions/log1p.hpp>
#include <cmath>
#include <limits>

#include "oracle/policy.h"

namespace opconform::oracle::ball {

using std::abs, std::atan, std::exp, std::floor, std::frexp, std::ldexp, std::log, std::sqrt;

// Below this, a further step costs more than the terms that it saves.
template <typename Real>
bool IsWorthReducing(const Real& x) {
  return !std::is_floating_point_v<Real> && abs(x) > (std::numeric_limits<Real>::digits > 1000 ? 0x1p-36 : 0x1p-8);
}

template <typename Real>
Real Expm1(const Real& x);

// For |x| below 2^15, so that the reduction by log(2) loses at most that many epsilon.
template <typename Real>
Real Exp(const Real& x) {
  if (!IsWorthReducing(x)) return exp(x);
  const Real& ln_two = boost::math::constants::ln_two<Real>();
  const auto k = static_cast<int>(floor(x / ln_two + 0.5));
  return ldexp(1 + Expm1<Real>(x - k * ln_two), k);
}

template <typename Real>
Real Expm1(const Real& x) {
  if (!IsWorthReducing(x)) return boost::math::expm1(x, Policy());
  if (abs(x) > 0.5) return Exp(x) - 1;
  const Real half = Expm1<Real>(ldexp(x, -1));
  return half * (half + 2);
}

// Near -1 a step would lose the digits of 1 + x.
template <typename Real>
Real Log1p(const Real& x) {
  return IsWorthReducing(x) && x > -0.5 ? 2 * Log1p<Real>(x / (1 + sqrt(1 + x))) : boost::math::log1p(x, Policy());
}

// For x that is not negative.
template <typename Real>
Real Asinh(const Real& x) {
  return IsWorthReducing(x) ? Log1p<Real>(x + x * x / (1 + sqrt(1 + x * x))) : boost::math::asinh(x, Policy());
}

template <typename Real>
Real Acosh(const Real& x) {
  const Real t = x - 1;
  return IsWorthReducing(t) ? Log1p<Real>(t + sqrt(t * (t + 2))) : boost::math::acosh(x, Policy());
}

template <typename Real>
Real Atan(const Real& x) {
  return IsWorthReducing(x) ? 2 * Atan<Real>(x / (1 + sqrt(1 + x * x))) : atan(x);
}

// Good to the precision of a double, for comparing sizes.
template <typename Real>
Real RoughLog(const Real& x) {
  if constexpr (std::is_floating_point_v<Real>) return log(x);
  int k = 0;
  const auto fraction = static_cast<double>(frexp(x, &k));
  return log(fraction) + k * log(2.0);
}

}  // namespace opconform::oracle::ball
