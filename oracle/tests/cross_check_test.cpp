// The evaluator against MPFR and MPC, which share no code with Boost.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mpc.h>
#include <mpfr.h>

#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include "oracle/annex_g.h"
#include "oracle/error.h"
#include "oracle/tests/functions.h"

namespace opconform::oracle {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
// Enough to see the square of the least DOUBLE beside 1.
constexpr mpfr_prec_t kBits = 2700;

class Big {
 public:
  explicit Big(long double value = 0, mpfr_prec_t bits = kBits) {
    mpfr_init2(value_, bits);
    mpfr_set_ld(value_, value, MPFR_RNDN);
  }
  Big(const Big&) = delete;
  ~Big() { mpfr_clear(value_); }
  operator mpfr_ptr() { return value_; }

 private:
  mpfr_t value_;
};

using Truth = std::function<void(mpfr_ptr out, double x, double y)>;

Truth Unary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](mpfr_ptr out, double x, double) { function(out, Big(x), MPFR_RNDN); };
}

Truth Binary(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](mpfr_ptr out, double x, double y) { function(out, Big(x), Big(y), MPFR_RNDN); };
}

// For functions that are slow in all the bits, and need them only very near an anchor.
Truth Shorter(const Truth& truth) {
  return [=](mpfr_ptr out, double x, double y) {
    if (std::abs(x) > 1e-9 && std::abs(x) < 6) mpfr_set_prec(out, 300);
    truth(out, x, y);
  };
}

template <typename Real>
void ExpectEncloses(const Estimate<Real>& estimate, mpfr_ptr truth, const char* tier) {
  // A tier that cannot tell says so, and the next one is asked.
  if (!std::isfinite(estimate.margin)) return;
  if (!mpfr_number_p(truth) || !std::isfinite(estimate.anchor)) {
    const long double middle = estimate.anchor + estimate.rest;
    EXPECT_EQ(Encode(kDouble, static_cast<double>(middle)), Encode(kDouble, mpfr_get_d(truth, MPFR_RNDN))) << tier;
    return;
  }
  Big miss;
  mpfr_sub_d(miss, truth, estimate.anchor, MPFR_RNDN);
  mpfr_sub(miss, miss, Big(estimate.rest), MPFR_RNDN);
  // The truth is itself rounded.
  const long double rounding =
      std::ldexp(std::abs(mpfr_get_ld(truth, MPFR_RNDN)), 8 - static_cast<int>(mpfr_get_prec(truth)));
  EXPECT_LE(std::abs(mpfr_get_ld(miss, MPFR_RNDN)), estimate.margin + rounding) << tier;
}

// `signs` is whether the sign of a zero is checked.
void ExpectAgrees(const Function& function, const Argument& argument, mpfr_ptr truth, bool in_750_digits, bool signs) {
  ExpectEncloses(Roughly<double>(function, argument), truth, "roughly in double");
  ExpectEncloses(Roughly<long double>(function, argument), truth, "roughly in long double");
  ExpectEncloses(function.InDouble(argument), truth, "double");
  ExpectEncloses(function.InLongDouble(argument), truth, "long double");
  ExpectEncloses(function.In50Digits(argument), truth, "50 digits");
  if (in_750_digits) ExpectEncloses(function.In750Digits(argument), truth, "750 digits");
  const double nearest = mpfr_get_d(truth, MPFR_RNDN);
  const Error error = MeasureError(function, argument, nearest, {kDouble, kDouble}, {});
  EXPECT_TRUE(error.known);
  EXPECT_LE(error.ulps, 0.5 + 1.0 / 16);
  if (signs && mpfr_zero_p(truth)) {
    EXPECT_EQ(std::signbit(error.truth), std::signbit(nearest));
  }
  if (!std::isfinite(nearest)) return;
  const double off = nearest - std::copysign(4 * Ulp(kDouble, nearest), nearest);
  EXPECT_GT(MeasureError(function, argument, off, {kDouble, kDouble}, {}).ulps, 1.5);
}

class Values {
 public:
  static constexpr double kSpecials[] = {0.0,       -0.0,       1,     -1,        0.5,        -2,  3,
                                         0x1p-1074, -0x1p-1074, 1e308, kInfinity, -kInfinity, kNan};

  double Between(double low, double high) { return std::uniform_real_distribution(low, high)(random_); }

  // Of each kind in turn.
  double Next(int turn) {
    switch (turn % 6) {
      case 0:
        return std::bit_cast<double>(random_());
      case 1:
        return std::bit_cast<float>(static_cast<uint32_t>(random_()));
      case 2:
        return Between(-1, 1);
      case 3:
        return Between(-30, 30);
      case 4:
        return Between(-800, 800);
      default:
        return std::round(Between(-4, 4)) + std::ldexp(Between(-1, 1), -static_cast<int>(random_() % 60));
    }
  }

 private:
  std::mt19937_64 random_{1};
};

struct RealCheck {
  const char* name;
  const char* formula;
  Truth truth;
};

void PrintTo(const RealCheck& check, std::ostream* out) { *out << check.formula; }

class RealCrossCheck : public testing::TestWithParam<RealCheck> {};

TEST_P(RealCrossCheck, EveryTierEnclosesTheTruth) {
  const auto& [name, text, true_value] = GetParam();
  const Formula formula = ParseFormula(text, {{"x", "y"}});
  std::vector<std::pair<double, double>> points;
  for (const double x : Values::kSpecials) {
    for (const double y : Values::kSpecials) {
      if (y == 1 || std::string_view(text).find(" y") != std::string_view::npos) points.emplace_back(x, y);
    }
  }
  Values values;
  for (int i = 0; i < 240; ++i) points.emplace_back(values.Next(i), values.Next(i / 6));
  for (size_t i = 0; i < points.size() && !HasFailure(); ++i) {
    const auto [x, y] = points[i];
    SCOPED_TRACE(testing::Message() << std::hexfloat << x << " " << y);
    Big truth;
    true_value(truth, x, y);
    ExpectAgrees(formula.parts[0], {{Number{x}, Number{y}}}, truth, i % 37 == 0, formula.defines_zero_signs);
  }
}

void Softplus(mpfr_ptr out, double x, double /*y*/) {
  mpfr_exp(out, Big(-std::abs(x)), MPFR_RNDN);
  mpfr_log1p(out, out, MPFR_RNDN);
  mpfr_add_d(out, out, std::max(x, 0.0), MPFR_RNDN);
}

void Gelu(mpfr_ptr out, double x, double /*y*/) {
  Big scaled(2);
  mpfr_sqrt(scaled, scaled, MPFR_RNDN);
  mpfr_d_div(scaled, -x, scaled, MPFR_RNDN);
  mpfr_erfc(out, scaled, MPFR_RNDN);
  mpfr_mul_d(out, out, x, MPFR_RNDN);
  mpfr_div_ui(out, out, 2, MPFR_RNDN);
}

// Past MPFR's range of exponents, by Laplace's continued fraction.
void Erfcx(mpfr_ptr out, double x, double /*y*/) {
  mpfr_set_prec(out, x > 1000 || std::abs(x) < 1e-9 ? kBits : 400);
  Big other(x);
  if (x > 1000 && x < kInfinity) {
    for (int k = 400; k > 0; --k) {
      mpfr_d_div(other, k / 2.0, other, MPFR_RNDN);
      mpfr_add_d(other, other, x, MPFR_RNDN);
    }
    mpfr_const_pi(out, MPFR_RNDN);
    mpfr_rec_sqrt(out, out, MPFR_RNDN);
    return void(mpfr_div(out, out, other, MPFR_RNDN));
  }
  mpfr_erfc(out, other, MPFR_RNDN);
  mpfr_sqr(other, other, MPFR_RNDN);
  mpfr_exp(other, other, MPFR_RNDN);
  mpfr_mul(out, out, other, MPFR_RNDN);
}

void Celu(mpfr_ptr out, double x, double alpha) {
  mpfr_set_d(out, x, MPFR_RNDN);
  if (!(x < 0)) return;
  mpfr_div_d(out, out, alpha, MPFR_RNDN);
  mpfr_expm1(out, out, MPFR_RNDN);
  mpfr_mul_d(out, out, alpha, MPFR_RNDN);
}

void XMinusSin(mpfr_ptr out, double x, double /*y*/) {
  mpfr_sin(out, Big(x), MPFR_RNDN);
  mpfr_d_sub(out, x, out, MPFR_RNDN);
}

// MPFR has no inverse of erf, so this takes Newton's steps from the evaluator's first guess.
void ErfInv(mpfr_ptr out, double x, double /*y*/) {
  if (!(std::abs(x) < 1) || x == 0) return void(mpfr_set_d(out, std::atanh(x), MPFR_RNDN));
  const Estimate<long double> guess = Parsed("erfinv(x)").InLongDouble({{x}});
  mpfr_set_prec(out, 400);
  mpfr_set_ld(out, guess.anchor + guess.rest, MPFR_RNDN);
  const long double slope =
      2 / std::sqrt(std::numbers::pi_v<long double>) * std::exp(-std::pow(mpfr_get_ld(out, MPFR_RNDN), 2));
  for (int step = 0; step < 8; ++step) {
    Big miss(0, 500);
    mpfr_erf(miss, out, MPFR_RNDN);
    mpfr_sub_d(miss, miss, x, MPFR_RNDN);
    mpfr_div(miss, miss, Big(slope), MPFR_RNDN);
    mpfr_sub(out, out, miss, MPFR_RNDN);
  }
}

// The function of x / 3, so that its argument is not exact.
Truth OfAThird(int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t)) {
  return [=](mpfr_ptr out, double x, double) {
    Big third(x);
    mpfr_div_ui(third, third, 3, MPFR_RNDN);
    function(out, third, MPFR_RNDN);
  };
}

int Lgamma(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  mpfr_set_prec(out, 300);
  return mpfr_lgamma(out, &sign, x, rounding);
}

int Digamma(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
  mpfr_set_prec(out, 300);
  return mpfr_digamma(out, x, rounding);
}

int Gamma(mpfr_ptr out, mpfr_srcptr x, mpfr_rnd_t rounding) {
  mpfr_set_prec(out, 300);
  return mpfr_gamma(out, x, rounding);
}

INSTANTIATE_TEST_SUITE_P(Oracle, RealCrossCheck,
                         testing::ValuesIn(std::vector<RealCheck>{
                             {"Add", "x + y", Binary(mpfr_add)},
                             {"Multiply", "x * y", Binary(mpfr_mul)},
                             {"Divide", "x / y", Binary(mpfr_div)},
                             {"Fmod", "fmod(x, y)", Binary(mpfr_fmod)},
                             {"Pow", "pow(x, y)", Binary(mpfr_pow)},
                             {"Hypot", "hypot(x, y)", Binary(mpfr_hypot)},
                             {"Atan2", "atan2(x, y)", Binary(mpfr_atan2)},
                             {"Ceil", "ceil(x)", Unary(mpfr_rint_ceil)},
                             {"Trunc", "trunc(x)", Unary(mpfr_rint_trunc)},
                             {"Round", "round(x)", Unary(mpfr_rint_round)},
                             {"Rint", "rint(x)", Unary(mpfr_rint)},
                             {"Sqrt", "sqrt(x)", Unary(mpfr_sqrt)},
                             {"Cbrt", "cbrt(x)", Unary(mpfr_cbrt)},
                             {"Exp", "exp(x)", Unary(mpfr_exp)},
                             {"Exp2", "exp2(x)", Unary(mpfr_exp2)},
                             {"Expm1", "expm1(x)", Unary(mpfr_expm1)},
                             {"Log", "log(x)", Unary(mpfr_log)},
                             {"Log2", "log2(x)", Unary(mpfr_log2)},
                             {"Log10", "log10(x)", Unary(mpfr_log10)},
                             {"Log1p", "log1p(x)", Unary(mpfr_log1p)},
                             {"Sin", "sin(x)", Unary(mpfr_sin)},
                             {"Cos", "cos(x)", Unary(mpfr_cos)},
                             {"Tan", "tan(x)", Unary(mpfr_tan)},
                             {"SinPi", "sinpi(x)", Unary(mpfr_sinpi)},
                             {"Asin", "asin(x)", Unary(mpfr_asin)},
                             {"Acos", "acos(x)", Unary(mpfr_acos)},
                             {"Atan", "atan(x)", Unary(mpfr_atan)},
                             {"Sinh", "sinh(x)", Unary(mpfr_sinh)},
                             {"Cosh", "cosh(x)", Unary(mpfr_cosh)},
                             {"Tanh", "tanh(x)", Unary(mpfr_tanh)},
                             {"Asinh", "asinh(x)", Unary(mpfr_asinh)},
                             {"Acosh", "acosh(x)", Unary(mpfr_acosh)},
                             {"Atanh", "atanh(x)", Unary(mpfr_atanh)},
                             {"Erf", "erf(x)", Shorter(Unary(mpfr_erf))},
                             {"Erfc", "erfc(x)", Shorter(Unary(mpfr_erfc))},
                             {"ErfInv", "erfinv(x)", ErfInv},
                             {"Lgamma", "lgamma(x)", Unary(Lgamma)},
                             {"Tgamma", "tgamma(x)", Unary(Gamma)},
                             {"Digamma", "digamma(x)", Unary(Digamma)},
                             {"Softplus", "log(1 + exp(x))", Softplus},
                             {"Gelu", "x * (1 + erf(x / sqrt(2))) / 2", Shorter(Gelu)},
                             {"Erfcx", "exp(x^2) * erfc(x)", Erfcx},
                             {"InexactErfc", "erfc(x / 3)", Shorter(OfAThird(mpfr_erfc))},
                             {"Celu", "x < 0 ? y * expm1(x / y) : x", Celu},
                             {"XMinusSin", "x - sin(x)", XMinusSin},
                             {"InexactFloor", "floor(x / 3)", OfAThird(mpfr_rint_floor)},
                             {"InexactSqrt", "sqrt(x / 3)", OfAThird(mpfr_sqrt)},
                             {"InexactExp", "exp(x / 3)", OfAThird(mpfr_exp)},
                             {"InexactLog", "log(x / 3)", OfAThird(mpfr_log)},
                             {"InexactCos", "cos(x / 3)", OfAThird(mpfr_cos)},
                             {"InexactCosh", "cosh(x / 3)", OfAThird(mpfr_cosh)},
                             {"InexactAtan", "atan(x / 3)", OfAThird(mpfr_atan)},
                             {"InexactAsin", "asin(x / 3)", OfAThird(mpfr_asin)},
                             {"InexactLgamma", "lgamma(abs(x) / 3)",
                              [](mpfr_ptr out, double x, double y) { OfAThird(Lgamma)(out, std::abs(x), y); }},
                         }),
                         [](const auto& test) { return test.param.name; });

// MPFR has no I, so this sums its series, whose terms all have one sign.
Truth BesselI(int order) {
  return [=](mpfr_ptr out, double x, double) {
    Big term(order == 0 ? 1 : x / 2.0L, 300);
    mpfr_set(out, term, MPFR_RNDN);
    for (long k = 1; k < 100 + 2 * static_cast<long>(std::abs(x)); ++k) {
      for (int twice = 0; twice < 2; ++twice) mpfr_mul_d(term, term, x, MPFR_RNDN);
      mpfr_div_si(term, term, 4 * k * (k + order), MPFR_RNDN);
      mpfr_add(out, out, term, MPFR_RNDN);
    }
  };
}

// The sine of a huge multiple shows a value's last digits. `scale` brings the value near 1.
void ExpectLastDigits(const std::string& name, const Truth& true_value, double x, int scale = 0) {
  const Function function = Parsed("sin(" + name + "(x) * 2^" + std::to_string(scale) + " * y * y * y)");
  for (const double y : {0x1p32, 0x1p805}) {
    SCOPED_TRACE(testing::Message() << name << " " << x << " " << y);
    Big truth;
    true_value(truth, x, y);
    mpfr_mul_2si(truth, truth, scale + 3L * std::ilogb(y), MPFR_RNDN);
    mpfr_sin(truth, truth, MPFR_RNDN);
    const Argument argument{{Number{x}, Number{y}}};
    const auto estimate = y < 0x1p100 ? function.In50Digits(argument) : function.In750Digits(argument);
    EXPECT_LT(estimate.margin, 1e-9);
    ExpectEncloses(estimate, truth, "the last digits");
  }
}

TEST(LastDigits, OfTheReducedFunctionsAreWithinTheMargin) {
  for (const double x : {-0.9, -0.49, -0.3, -1e-3, 1e-12, 0.01, 0.35, 0.5, 0.51, 1.0, 7.3}) {
    ExpectLastDigits("exp", Unary(mpfr_exp), x);
    ExpectLastDigits("expm1", Unary(mpfr_expm1), x);
    ExpectLastDigits("log1p", Unary(mpfr_log1p), x);
    ExpectLastDigits("atan", Unary(mpfr_atan), x);
    ExpectLastDigits("asinh", Unary(mpfr_asinh), x);
    ExpectLastDigits("acosh", Unary(mpfr_acosh), 1 + std::abs(x));
  }
}

// The method changes at 4 pi in 50 digits, and at 14 pi in 750.
TEST(LastDigits, OfErfcAreWithinTheMargin) {
  for (const double x : {0.5, 0.9, 1.4, 2.5, 6.0, 12.5, 12.6, 27.0, 43.9, 44.1, 109.0})
    ExpectLastDigits("erfc", Unary(mpfr_erfc), x, static_cast<int>(x * x / std::numbers::ln2));
}

// These stop at long double, so they are held to their margins, and to telling a FLOAT's error.
TEST(BesselCrossCheck, EveryTierEnclosesTheTruth) {
  const std::vector<std::pair<const char*, Truth>> checks = {{"j0(x)", Unary(mpfr_j0)},
                                                             {"j1(x)", Unary(mpfr_j1)},
                                                             {"y0(x)", Unary(mpfr_y0)},
                                                             {"y1(x)", Unary(mpfr_y1)},
                                                             {"j1(x / 3)", OfAThird(mpfr_j1)},
                                                             {"y1(x / 3)", OfAThird(mpfr_y1)},
                                                             {"i0(x)", BesselI(0)},
                                                             {"i1(x)", BesselI(1)}};
  for (const auto& [text, true_value] : checks) {
    const Function function = Parsed(text);
    std::vector<double> points(std::begin(Values::kSpecials), std::end(Values::kSpecials));
    Values values;
    for (int i = 0; i < 600; ++i) points.push_back(values.Next(i));
    for (const double x : points) {
      SCOPED_TRACE(testing::Message() << text << " at " << std::hexfloat << x);
      if (text[0] == 'i' && !(std::abs(x) < 1000)) continue;
      Big truth(0, 128);
      true_value(truth, x, 0);
      ExpectEncloses(Roughly<double>(function, {{x}}), truth, "roughly in double");
      ExpectEncloses(Roughly<long double>(function, {{x}}), truth, "roughly in long double");
      ExpectEncloses(function.InDouble({{x}}), truth, "double");
      ExpectEncloses(function.InLongDouble({{x}}), truth, "long double");
      ExpectEncloses(function.In50Digits({{x}}), truth, "50 digits");
      const double nearest = mpfr_get_flt(truth, MPFR_RNDN);
      if (!(std::abs(x) < 1e6) || !std::isfinite(nearest)) continue;
      const double off = nearest - std::copysign(4 * Ulp(kFloat, nearest), nearest);
      ASSERT_GT(MeasureError(function, {{x}}, off, {kFloat, kFloat}, {}).ulps, 1.5);
    }
  }
}

struct ComplexCheck {
  const char* name;
  int (*truth)(mpc_ptr, mpc_srcptr, mpc_rnd_t);
};

void PrintTo(const ComplexCheck& check, std::ostream* out) { *out << check.name; }

class ComplexCrossCheck : public testing::TestWithParam<ComplexCheck> {};

int ComplexLog2(mpc_ptr out, mpc_srcptr z, mpc_rnd_t rounding) {
  Big ln_two;
  mpfr_const_log2(ln_two, MPFR_RNDN);
  mpc_log(out, z, rounding);
  return mpc_div_fr(out, out, ln_two, rounding);
}

// Both sides of every branch cut are among the points. Only Log2 is asked for the special values of Annex G.
TEST_P(ComplexCrossCheck, EveryTierEnclosesTheTruth) {
  const std::string name = GetParam().name;
  std::vector<Number> points;
  for (const double along : {0.5, -0.5, 2.0, -2.0}) {
    for (const double zero : {0.0, -0.0}) points.insert(points.end(), {{along, zero}, {zero, along}});
  }
  Values values;
  for (int i = 0; i < 40; ++i) {
    const double angle = values.Between(-3.2, 3.2);
    points.insert(points.end(),
                  {{values.Next(2 + i % 2), values.Next(2 + i / 2 % 4)}, {std::cos(angle), std::sin(angle)}});
  }
  for (int i = 0; name == "log2" && i < 169; ++i) {
    points.push_back({Values::kSpecials[i / 13], Values::kSpecials[i % 13]});
    points.push_back({values.Next(0), values.Next(0)});
  }
  mpc_t z;
  mpc_init2(z, name == "log2" ? kBits : 400);
  for (size_t i = 0; i < points.size() && !HasFailure(); ++i) {
    SCOPED_TRACE(testing::Message() << std::hexfloat << points[i].real << " " << points[i].imaginary);
    mpc_set_d_d(z, points[i].real, points[i].imaginary, MPC_RNDNN);
    GetParam().truth(z, z, MPC_RNDNN);
    ExpectAgrees(ComplexPart(name + "(x)", 0), {{points[i]}}, mpc_realref(z), false, name == "log2");
    ExpectAgrees(ComplexPart(name + "(x)", 1), {{points[i]}}, mpc_imagref(z), false, name == "log2");
  }
  mpc_clear(z);
}

TEST_P(ComplexCrossCheck, AnnexGHasEverySpecialValue) {
  const Formula formula = ParseFormula(GetParam().name + std::string("(x)"), {{"x"}, {}, true});
  constexpr double kParts[] = {0.0, -0.0, 1, -1, 2.5, -4, kInfinity, -kInfinity, kNan};
  mpc_t z;
  mpc_init2(z, 100);
  for (size_t i = 0; i < std::size(kParts) * std::size(kParts); ++i) {
    const Number point{kParts[i / std::size(kParts)], kParts[i % std::size(kParts)]};
    SCOPED_TRACE(testing::Message() << point.real << " " << point.imaginary);
    mpc_set_d_d(z, point.real, point.imaginary, MPC_RNDNN);
    GetParam().truth(z, z, MPC_RNDNN);
    const std::array truth = {mpfr_get_d(mpc_realref(z), MPFR_RNDN), mpfr_get_d(mpc_imagref(z), MPFR_RNDN)};
    const std::optional<SpecialValue> special = AnnexG(formula, {{point}}, 1e300);
    EXPECT_EQ(special.has_value(), !std::isfinite(point.real + point.imaginary + truth[0] + truth[1]));
    for (int part = 0; part < 2 && special; ++part) {
      const auto value = static_cast<double>(part == 0 ? special->value.real() : special->value.imag());
      // MPC follows C99, which has NaN in two places where C17 has a number.
      const bool is_amended =
          std::isnan(truth[part]) && std::isfinite(value) && (point.real == 0 || point.imaginary == 0);
      if (is_amended) continue;
      const double right = std::isnan(truth[1 - part]) ? std::copysign(truth[part], value) : truth[part];
      EXPECT_THAT(value, testing::NanSensitiveDoubleEq(right));
    }
  }
  mpc_clear(z);
}

INSTANTIATE_TEST_SUITE_P(Oracle, ComplexCrossCheck,
                         testing::ValuesIn(std::vector<ComplexCheck>{{"sqrt", mpc_sqrt},
                                                                     {"exp", mpc_exp},
                                                                     {"log", mpc_log},
                                                                     {"log2", ComplexLog2},
                                                                     {"log10", mpc_log10},
                                                                     {"sin", mpc_sin},
                                                                     {"cos", mpc_cos},
                                                                     {"tan", mpc_tan},
                                                                     {"sinh", mpc_sinh},
                                                                     {"cosh", mpc_cosh},
                                                                     {"tanh", mpc_tanh},
                                                                     {"asin", mpc_asin},
                                                                     {"acos", mpc_acos},
                                                                     {"atan", mpc_atan},
                                                                     {"asinh", mpc_asinh},
                                                                     {"acosh", mpc_acosh},
                                                                     {"atanh", mpc_atanh}}),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace opconform::oracle
