// The references against MPFR and MPC, which share no code with Boost.
#include <gtest/gtest.h>
#include <mpc.h>
#include <mpfr.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "oracle/error.h"
#include "oracle/functions.h"

namespace opconform::oracle {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
// Enough to see the square of the least DOUBLE beside 1.
constexpr mpfr_prec_t kBits = 2400;

class Big {
 public:
  explicit Big(long double value = 0) {
    mpfr_init2(value_, kBits);
    mpfr_set_ld(value_, value, MPFR_RNDN);
  }
  Big(const Big&) = delete;
  ~Big() { mpfr_clear(value_); }
  operator mpfr_ptr() { return value_; }

 private:
  mpfr_t value_;
};

using Truth = void (*)(mpfr_ptr, const Argument&);

void TrueErfc(mpfr_ptr out, const Argument& argument) {
  // It is slow, and needs all the bits only where it is very near 1 or 2.
  if (std::abs(argument.x) > 1e-9 && argument.x > -6) mpfr_set_prec(out, 300);
  mpfr_erfc(out, Big(argument.x), MPFR_RNDN);
}

void TrueLog2(mpfr_ptr out, const Argument& argument) { mpfr_log2(out, Big(argument.x), MPFR_RNDN); }

void TrueCelu(mpfr_ptr out, const Argument& argument) {
  mpfr_set_d(out, argument.x, MPFR_RNDN);
  if (!(argument.x < 0)) return;
  mpfr_div_d(out, out, argument.parameter, MPFR_RNDN);
  mpfr_expm1(out, out, MPFR_RNDN);
  mpfr_mul_d(out, out, argument.parameter, MPFR_RNDN);
  if (mpfr_cmp_ld(out, -0x1p1030L) < 0) mpfr_set_inf(out, -1);
}

template <bool kImaginary>
void TrueComplexLog2(mpfr_ptr out, const Argument& argument) {
  mpc_t z;
  mpc_init2(z, kBits);
  mpc_set_d_d(z, argument.x, argument.y, MPC_RNDNN);
  mpc_log(z, z, MPC_RNDNN);
  mpfr_const_log2(out, MPFR_RNDN);
  mpfr_div(out, kImaginary ? mpc_imagref(z) : mpc_realref(z), out, MPFR_RNDN);
  mpc_clear(z);
}

template <typename Real>
void ExpectEncloses(const Estimate<Real>& estimate, mpfr_ptr truth) {
  const double nearest = mpfr_get_d(truth, MPFR_RNDN);
  if (!std::isfinite(nearest)) {
    EXPECT_EQ(Encode(kDouble, static_cast<double>(estimate.anchor + estimate.rest)), Encode(kDouble, nearest));
    return;
  }
  // A tier that overflows says so, and the next one is asked.
  if (std::isinf(estimate.rest)) return;
  Big miss;
  mpfr_sub_d(miss, truth, estimate.anchor, MPFR_RNDN);
  mpfr_sub(miss, miss, Big(estimate.rest), MPFR_RNDN);
  EXPECT_LE(std::abs(mpfr_get_ld(miss, MPFR_RNDN)), estimate.margin) << "with " << sizeof(Real) << "-byte reals";
}

void CrossCheck(const Function& function, Truth true_value, const std::vector<Argument>& arguments) {
  for (const Argument& argument : arguments) {
    SCOPED_TRACE(testing::Message() << std::hexfloat << argument.x << " " << argument.y << " " << argument.parameter);
    Big truth;
    true_value(truth, argument);
    ExpectEncloses(function.in_double(argument), truth);
    ExpectEncloses(function.in_long_double(argument), truth);
    ExpectEncloses(function.in_50_digits(argument), truth);
    EXPECT_EQ(CorrectlyRounded(function, argument, kDouble), Encode(kDouble, mpfr_get_d(truth, MPFR_RNDN)));
    EXPECT_EQ(CorrectlyRounded(function, argument, kFloat), Encode(kFloat, mpfr_get_flt(truth, MPFR_RNDN)));
    if (testing::Test::HasFailure()) return;
  }
}

class CrossCheckTest : public testing::Test {
 protected:
  static constexpr int kSamples = 500;
  static constexpr double kSpecials[] = {0.0,        -0.0,  1,         -1,         0.5, 0x1p-1074,
                                         -0x1p-1074, 1e308, kInfinity, -kInfinity, kNan};

  double Between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }
  double AnyDouble() { return std::bit_cast<double>(random_()); }
  double AnyFloat() { return std::bit_cast<float>(static_cast<uint32_t>(random_())); }

  std::vector<Argument> RealArguments(double low, double high) {
    std::vector<Argument> arguments;
    for (const double x : kSpecials) arguments.push_back({x});
    for (int i = 0; i < kSamples; ++i) {
      arguments.insert(arguments.end(), {{AnyDouble()}, {AnyFloat()}, {Between(low, high)}, {Between(-2, 2)}});
    }
    return arguments;
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_F(CrossCheckTest, Erfc) { CrossCheck(kErfc, TrueErfc, RealArguments(-7, 28)); }

TEST_F(CrossCheckTest, Log2) { CrossCheck(kLog2, TrueLog2, RealArguments(0.999, 1.001)); }

TEST_F(CrossCheckTest, Celu) {
  std::vector<Argument> arguments;
  for (const double x : kSpecials) arguments.insert(arguments.end(), {{x, 0, 1.5}, {x, 0, -1.5}});
  for (int i = 0; i < kSamples; ++i) {
    const double alpha = AnyFloat();
    if (!std::isfinite(alpha)) continue;
    for (const double x : {AnyFloat(), -std::abs(alpha) * Between(0, 3), -std::abs(alpha) * Between(0, 900)}) {
      arguments.push_back({x, 0, alpha});
    }
  }
  CrossCheck(kCelu, TrueCelu, arguments);
}

TEST_F(CrossCheckTest, ComplexLog2) {
  std::vector<Argument> arguments;
  for (const double x : kSpecials) {
    for (const double y : kSpecials) arguments.push_back({x, y});
  }
  for (int i = 0; i < kSamples / 2; ++i) {
    const double angle = Between(-3.2, 3.2);
    arguments.insert(
        arguments.end(),
        {{AnyDouble(), AnyDouble()}, {Between(-2, 2), Between(-2, 2)}, {std::cos(angle), std::sin(angle)}});
  }
  CrossCheck(kComplexLog2Real, TrueComplexLog2<false>, arguments);
  CrossCheck(kComplexLog2Imaginary, TrueComplexLog2<true>, arguments);
}

}  // namespace
}  // namespace opconform::oracle
