// The one file that includes Boost.Multiprecision, which is slow to compile.
#include <boost/multiprecision/cpp_bin_float.hpp>

#include "oracle/formula/evaluator.h"

namespace opconform::oracle {

template <unsigned kDigits>
using Digits =
    boost::multiprecision::number<boost::multiprecision::cpp_bin_float<kDigits>, boost::multiprecision::et_off>;

// The gamma functions stay at 50 digits. In 750, Boost.Math would spend two seconds on its tables before main.
template <>
ball::Ball<Digits<750>> ball::GammaAt(Op op, const Digits<750>& x) {
  const Digits<50> near(x);
  const Digits<50> radius = Digits<750>(near) == x ? Digits<50>(0) : abs(near) * Epsilon<Digits<50>>();
  const auto value = radius == 0 ? GammaAt(op, near) : Over<Digits<50>>(op, {0, near, radius});
  return {value.anchor, Digits<750>(value.rest), Digits<750>(value.margin)};
}

namespace {

template <unsigned kDigits>
Estimate<long double> InDigits(const Program& program, int root, const Argument& argument) {
  using Real = Digits<kDigits>;
  Estimate<Real> estimate;
  try {
    estimate = ball::Evaluator<ball::Operations<Real>>(program, argument).Result(root);
  } catch (const std::runtime_error&) {
    // Boost.Math gives up on a series that converges too slowly.
    return ball::Unknown<long double>();
  }
  if (ball::IsDouble(estimate)) return {.anchor = estimate.anchor};
  const auto nearest = static_cast<double>(ball::Middle(estimate));
  if (std::isinf(nearest) && abs(ball::Middle(estimate)) - ball::Radius(estimate) > Real(0x1p1100L))
    return {.anchor = nearest};
  const double anchor = std::isfinite(nearest) ? nearest : 0;
  const Real rest = Real(estimate.anchor) - anchor + estimate.rest;
  const auto narrow = static_cast<long double>(rest);
  auto margin = static_cast<long double>(estimate.margin + abs(rest - narrow));
  if (estimate.margin > 0) margin = std::max(margin, std::numeric_limits<long double>::min());
  return {anchor, narrow, margin};
}

}  // namespace

Estimate<long double> Function::In50Digits(const Argument& argument) const {
  return InDigits<50>(*program_, root_, argument);
}

// Enough to see the least DOUBLE beside the largest.
Estimate<long double> Function::In750Digits(const Argument& argument) const {
  return InDigits<750>(*program_, root_, argument);
}

}  // namespace opconform::oracle
