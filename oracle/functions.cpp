// The one file that instantiates the references, since Boost.Multiprecision is slow to compile.
#include "oracle/functions.h"

#include <boost/multiprecision/cpp_bin_float.hpp>

#include "oracle/functions/celu.h"
#include "oracle/functions/erfc.h"
#include "oracle/functions/log2.h"

namespace opconform::oracle {
namespace {

using Digits50 = boost::multiprecision::cpp_bin_float_50;

template <typename Reference>
Estimate<long double> In50Digits(const Argument& argument) {
  const Estimate<Digits50> estimate = Reference::template At<Digits50>(argument);
  if (estimate.margin == 0) return {.anchor = estimate.anchor};
  const auto nearest = static_cast<double>(estimate.anchor + estimate.rest);
  const double anchor = std::isfinite(nearest) ? nearest : 0;
  const auto rest = static_cast<long double>(Digits50(estimate.anchor) - anchor + estimate.rest);
  const long double rounding = std::abs(rest) * std::numeric_limits<long double>::epsilon();
  return {anchor, rest, static_cast<long double>(estimate.margin) + rounding};
}

template <typename Reference>
constexpr Function kTiersOf = {&Reference::template At<double>, &Reference::template At<long double>,
                               &In50Digits<Reference>};

}  // namespace

const Function kCelu = kTiersOf<Celu>;
const Function kErfc = kTiersOf<Erfc>;
const Function kLog2 = kTiersOf<Log2>;
const Function kComplexLog2Real = kTiersOf<ComplexLog2Real>;
const Function kComplexLog2Imaginary = kTiersOf<ComplexLog2Imaginary>;

}  // namespace opconform::oracle
