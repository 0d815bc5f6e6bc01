// The true values of the functions, at three levels of cost and precision.
#pragma once

namespace opconform::oracle {

struct Argument {
  double x = 0;
  double y = 0;          // the imaginary part
  double parameter = 0;  // Celu's alpha
};

// The true value is within `margin` of anchor + rest; the ends are excluded unless the margin is 0.
// The anchor is exact, so erfc(-20) = 2 - 5e-176 stays below 2 in any precision. It also carries NaN, the infinities
// and the sign of a zero.
template <typename Real>
struct Estimate {
  double anchor = 0;
  Real rest = 0;
  Real margin = 0;
};

struct Function {
  Estimate<double> (*in_double)(const Argument&);
  Estimate<long double> (*in_long_double)(const Argument&);
  // The anchor is the nearest double, so that the sum keeps at least 117 bits.
  Estimate<long double> (*in_50_digits)(const Argument&);
};

extern const Function kCelu;
extern const Function kErfc;
extern const Function kLog2;
extern const Function kComplexLog2Real;
extern const Function kComplexLog2Imaginary;

}  // namespace opconform::oracle
