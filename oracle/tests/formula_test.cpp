#include "oracle/formula.h"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

#include "oracle/error.h"
#include "oracle/formula/synonyms.h"
#include "oracle/spelling.h"
#include "oracle/tests/functions.h"
#include "oracle/work_budget.h"

namespace opconform::oracle {
namespace {

using testing::HasSubstr;

double Value(const char* text, double x = 0, double y = 0) {
  return Decode(kDouble, CorrectlyRounded(Parsed(text), {{Number{x}, Number{y}}}, kDouble));
}

std::string Refusal(const std::string& text, bool complex = false) {
  try {
    ParseFormula(text, {{"x"}, {}, complex});
  } catch (const FormulaError& error) {
    return error.what();
  }
  return "accepted";
}

std::string Repeated(const std::string& text, int times) { return times == 0 ? "" : text + Repeated(text, times - 1); }

TEST(FormulaTest, OperatorsBindAsInMathematics) {
  EXPECT_EQ(Value("2 + 3 * 4 - 6 / 3 - 1"), 11);
  EXPECT_EQ(Value("-x^2", 3), -9);
  EXPECT_EQ(Value("2^3^2"), 512);
  EXPECT_EQ(Value("2 ** -1"), 0.5);
  EXPECT_EQ(Value("x < 0 ? 1 : x < 5 ? 2 : 3", 4), 2);
  EXPECT_EQ(Value("1 < 2 || 1 < 0 && 0"), 1);
  EXPECT_EQ(Value("!x + 1", 0), 2);
}

TEST(FormulaTest, ADecimalMeansItsExactValue) {
  EXPECT_EQ(Value("x > 0.1", 0.1), 1);
  EXPECT_EQ(Value("x - 0.1", 0.1), 0x1.999999999999ap-58);
  EXPECT_EQ(Value("1.0507009873554804934193349852946"), 1.0507009873554804934193349852946);
  EXPECT_EQ(Value("1e308"), 1e308);
  EXPECT_EQ(Value(".5E-320"), .5E-320);
}

// Otherwise a sweep of COMPLEX128 would need 750 digits so often that it spent the budget.
TEST(FormulaTest, TheSmallPartOfAComplexTangentNeedsNoMoreThanLongDouble) {
  const Estimate<long double> real = ComplexPart("tan(x)", 0).InLongDouble({{Number{1, 300}}});
  const long double truth = 2 * std::sin(2.0L) * std::exp(-600.0L);
  EXPECT_LT(std::abs(real.anchor + real.rest - truth) + real.margin, truth * 0x1p-54);
}

TEST(FormulaTest, AMistakeGetsItsPlaceAndCause) {
  EXPECT_EQ(Refusal("x + "), "at character 5, expected a value, found the end");
  EXPECT_EQ(Refusal("2 x"), "at character 3, expected an operator, found 'x'");
  EXPECT_EQ(Refusal("1 + sine(x)"), "at character 5, there is no function 'sine' (did you mean 'sin' or 'sinh'?)");
  EXPECT_EQ(Refusal("pow(x)"), "at character 1, pow takes two arguments");
  EXPECT_EQ(Refusal("1 + erf(x)", true), "at character 5, 'erf' has no meaning for complex numbers");
  EXPECT_THAT(Refusal("x * slef"),
              HasSubstr("at character 5, 'slef' is unknown (did you mean 'x'?); the names are x, pi"));
  EXPECT_THAT(Refusal("0 < x < 1"), HasSubstr("do not chain"));
  EXPECT_THAT(Refusal("x \u2212 1"), HasSubstr("not ASCII"));
  EXPECT_THAT(Refusal("_root(x, x)"), HasSubstr("no function"));
}

TEST(FormulaTest, AMistakenNameGetsASuggestion) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"1 + ln(x)", "at character 5, there is no function 'ln' (did you mean 'log'?)"},
      {"fabs(x)", "(did you mean 'abs'?)"},
      {"erff(x)", "(did you mean 'erf'?)"},
      {"fabsf(x)", "(did you mean 'abs'?)"},
      {"sqtr(x)", "(did you mean 'sqrt'?)"},
      {"Exp(x)", "(did you mean 'exp'?)"},
      {"arctanh(x)", "(did you mean 'atanh'?)"},
      {"where(x > 0, x, 0)", "(did you mean 'a ? b : c'?)"},
      {"2 * input", "'input' is unknown (did you mean 'x'?)"},
      {"M_PI", "(did you mean 'pi'?)"},
      {"True", "(did you mean 'true'?)"},
      {"y", "'y' is unknown; the names are"},
      {"np.exp(x)", "leave out 'np.'"},
      {"std::exp(x)", "leave out 'std::'"}};
  for (const auto& [text, message] : mistakes) EXPECT_THAT(Refusal(text), HasSubstr(message));
  EXPECT_EQ(Refusal("convolve(x)"), "at character 1, there is no function 'convolve'");
}

TEST(FormulaTest, WhatIsSuggestedForAForeignFunctionIsAccepted) {
  for (const auto& [name, ours] : kFunctionSynonyms) {
    EXPECT_THAT(Refusal(std::string(name) + "(x)"), HasSubstr("'" + std::string(ours) + "'"));
    if (ours.find_first_of(" (^!-") == std::string_view::npos) {
      EXPECT_THAT(Refusal(std::string(ours) + "(x, x, x)"), HasSubstr(" takes ")) << name;
    } else {
      EXPECT_NO_THROW(ParseFormula(ours, {{"a", "b", "c"}})) << name;
    }
  }
}

TEST(SpellingTest, OnlyTheNearestNamesAreSuggestedAndOnlyIfTheyAreNear) {
  const auto names = SpellingsOf(std::array{"max_ulp", "operator", "operators", "x1", "x2", "x3", "x4", "n"});
  EXPECT_EQ(DidYouMean("Max-ULP", names), " (did you mean 'max_ulp'?)");
  EXPECT_EQ(DidYouMean("opreatro", names), " (did you mean 'operator'?)");
  EXPECT_EQ(DidYouMean("operatorz", names), " (did you mean 'operator' or 'operators'?)");
  for (const char* far : {"", "?", "m", "x5", "ulp", "operationally"}) EXPECT_EQ(DidYouMean(far, names), "") << far;
}

TEST(FormulaTest, SizeAndDepthAreLimited) {
  EXPECT_THAT(Refusal(Repeated("(", 33) + "x" + Repeated(")", 33)), HasSubstr("nested more than 32"));
  EXPECT_THAT(Refusal(Repeated("-", 1000) + "x"), HasSubstr("nested more than 32"));
  EXPECT_THAT(Refusal("x" + Repeated("+x", 500)), HasSubstr("too many operations"));
  EXPECT_THAT(Refusal(Repeated("xx", 1001)), HasSubstr("longer than 2000"));
  EXPECT_THAT(Refusal("1e99999999999"), HasSubstr("too large an exponent"));
}

TEST(FormulaTest, KnowsWhatItGivesOnIntegers) {
  const auto kind = [](const char* text) { return ParseFormula(text, {{"x", "y"}}).kind_on_integers; };
  for (const char* text : {"x <= y", "!x || y", "isfinite(x)"}) EXPECT_EQ(kind(text), ValueKind::kBool) << text;
  for (const char* text : {"x - 2 * y", "max(x, 0)", "rint(x)", "x^y", "abs(fmod(x, y))", "bitor(x, y)", "gcd(x, y)"})
    EXPECT_EQ(kind(text), ValueKind::kInteger) << text;
  for (const char* text : {"x / y", "0.5 * x", "exp2(x) + sqrt(y)", "exp2(x)"})
    EXPECT_EQ(kind(text), ValueKind::kReal) << text;
}

TEST(FormulaTest, SixtyFourBitIntegersAreExact) {
  const Argument argument{{Number{0x1p63, 0, -1}, Number{0x1p62, 0, 3}}};
  EXPECT_EQ(WholeValue(Parsed("x - y"), argument), 0x1p62L - 4);
  EXPECT_EQ(WholeValue(Parsed("fmod(x, y)"), argument), 0x1p62L - 4);
  EXPECT_EQ(WholeValue(Parsed("x == 9223372036854775807"), argument), 1);
  EXPECT_EQ(WholeValue(Parsed("x^y"), {{Number{3}, Number{39}}}), 4052555153018976267.0L);
  EXPECT_EQ(WholeValue(Parsed("x * y"), argument), std::nullopt);
  EXPECT_EQ(WholeValue(Parsed("x^y"), {{Number{2}, Number{-1}}}), std::nullopt);
}

TEST(FormulaTest, FunctionsOfWholeNumbersAgreeWithTheProcessor) {
  const auto number = [](long double value) {
    const auto nearest = static_cast<double>(value);
    return Number{nearest, 0, static_cast<double>(value - nearest)};
  };
  const auto check = [&]<typename T>(T x, T y) {
    const auto expect = [&](const char* text, long double expected) {
      EXPECT_EQ(WholeValue(Parsed(text), {{number(x), number(y)}}), expected) << text << " at " << x << ", " << y;
    };
    expect("bitand(x, y)", x & y);
    expect("bitor(x, y)", x | y);
    expect("bitxor(x, y)", x ^ y);
    expect("bitand(x, bitnot(y))", x & ~y);
    expect("shift_right(x, bitand(y, 63))", x >> (y & 63));
    expect("shift_right(shift_left(x, 7), 9)", x >> 2);
    expect("gcd(x, y)", std::gcd(x, y));
    if (y != 0) {
      const T quotient = x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0);
      expect("floordiv(x, y)", quotient);
    }
    EXPECT_EQ(Parsed("shift_left(x, bitand(y, 63))").LowBits({{number(x), number(y)}}), uint64_t(x) << (y & 63));
  };
  std::mt19937_64 random(1);
  for (int i = 0; i < 300; ++i) {
    const uint64_t x = random() >> (i % 3 * 29);
    const uint64_t y = random() >> (i % 5 * 15);
    check(x, y);
    check(static_cast<int64_t>(i % 2 == 0 ? x : ~x), static_cast<int64_t>(i % 4 < 2 ? y : ~y));
  }
  check(UINT64_MAX, UINT64_MAX);
  EXPECT_EQ(Value("gcd(x, y)", -0x1p63, 0), 0x1p63);
  EXPECT_EQ(Value("floordiv(x, y)", -0x1p63, -1), 0x1p63);
  EXPECT_EQ(Value("shift_right(x, y)", -5, 1e18), -1);
  for (const char* text : {"bitand(x / 2, 1)", "gcd(inf, x)", "floordiv(x, 0)", "shift_right(x, -1)"})
    EXPECT_TRUE(std::isnan(Value(text, 3))) << text;
}

TEST(FormulaTest, ValuesOnTheWayMayBeOfAnySize) {
  EXPECT_EQ(Value("log(1 + exp(x))", 1e300), 1e300);
  EXPECT_EQ(Value("exp(x) / (1 + exp(x))", 1e30), 1);
  EXPECT_EQ(Value("log(exp(x) + exp(y))", -1e5, -1e5), -1e5 + std::log(2));
  EXPECT_EQ(Value("tanh(exp(x))", 1e30), 1);
  EXPECT_EQ(Value("sinh(x) / cosh(x)", -1e30), -1);
  EXPECT_EQ(Value("i1(x)", -1e30), -INFINITY);
  EXPECT_DOUBLE_EQ(Value("i0(x) * exp(-x)", 1e30), 1e-15 / std::sqrt(2 * M_PI));
}

TEST(FormulaTest, EachPrecisionHoldsTheValueWithinItsMargin) {
  constexpr double kSizes[] = {0, 1e-300, 1e-40, 1e-9, 0.3, 1, 2.5, 20, 90, 610, 984, 1970, 11000, 1e9, 1e300};
  for (const char* text : {"log2(exp2(x) + exp2(y))", "log(exp(x) + exp(y))", "exp2(y) / exp(x)", "y / (1 + exp(-x))",
                           "y * tanh(log(1 + exp(x)))", "sinh(x) / cosh(y)", "x * log(abs(y)) - x", "pow(abs(x), y)",
                           "sqrt(exp(x) * y * y)", "y * (1 + erf(x / sqrt(2)))", "expm1(x * y) / y"}) {
    const Function function = Parsed(text);
    for (size_t i = 0; i < 4 * std::size(kSizes) * std::size(kSizes); ++i) {
      const double x = kSizes[i / 4 % std::size(kSizes)] * (i % 2 == 0 ? 1 : -1);
      const double y = kSizes[i / 4 / std::size(kSizes)] * (i / 2 % 2 == 0 ? 1 : -1);
      const Argument argument{{Number{x}, Number{y}}};
      const Estimate<long double> truth = function.In50Digits(argument);
      const auto agrees = [&](const auto& estimate) {
        if (!std::isfinite(estimate.margin) || !std::isfinite(truth.margin)) return true;
        if (!std::isfinite(estimate.anchor) || !std::isfinite(truth.anchor)) {
          const auto a = static_cast<double>(estimate.anchor + estimate.rest);
          const auto b = static_cast<double>(truth.anchor + truth.rest);
          return a == b || (std::isnan(a) && std::isnan(b));
        }
        const long double gap = static_cast<long double>(estimate.anchor) - truth.anchor;
        return std::abs(gap + estimate.rest - truth.rest) <=
               estimate.margin + truth.margin + (std::abs(gap) + std::abs(truth.rest)) * 0x1p-62L;
      };
      EXPECT_TRUE(agrees(Roughly<double>(function, argument))) << text << " at " << x << ", " << y;
      EXPECT_TRUE(agrees(Roughly<long double>(function, argument))) << text << " at " << x << ", " << y;
      EXPECT_TRUE(agrees(function.InDouble(argument))) << text << " at " << x << ", " << y;
      EXPECT_TRUE(agrees(function.InLongDouble(argument))) << text << " at " << x << ", " << y;
    }
  }
}

TEST(FormulaTest, AWideEstimateIsNoTruth) {
  const std::pair<const char*, double> unknowns[] = {{"sqrt(x)^2 < x ? 5 : 7", 2},
                                                     {"sin(exp(x))", 1e30},
                                                     {"exp(x^2) * (1 - erf(x))", 110},
                                                     {"j0(exp(x) * exp(x)) * exp(x)", 9000},
                                                     {"y0(exp(-x) * exp(-x))", 9000}};
  for (const auto& [text, x] : unknowns) {
    for (const double actual : {0.005, 5.0, 7.0, -1e30, HUGE_VAL, std::nan("")}) {
      const Error error = MeasureError(Parsed(text), {{x}}, actual, {kFloat, kFloat}, {});
      EXPECT_FALSE(error.known) << text << " against " << actual;
      EXPECT_EQ(error.ulps, 0);
    }
  }
  EXPECT_FALSE(FindWhole(Parsed("sqrt(x)^2 < x"), {{2}}).known);
  EXPECT_TRUE(FindWhole(Parsed("1 / x"), {{0}}).known);
}

TEST(FormulaTest, ANarrowEstimateGivesTheLeastErrorAndItsDoubt) {
  const Error error = MeasureError(Parsed("sqrt(x)^2 < x ? 5 : 5 + 2^-20"), {{2}}, 5 - 0x1p-21, {kFloat, kFloat}, {});
  EXPECT_TRUE(error.known);
  EXPECT_NEAR(error.ulps, 1, 1e-9);
  EXPECT_NEAR(error.doubt, 2, 1e-9);
}

TEST(FormulaTest, AWrongResultIsShownTheTruthAndNotAnUnderflow) {
  for (const double actual : {1e30, std::nan("")}) {
    EXPECT_NEAR(MeasureError(Parsed("exp(x^2) * erfc(x)"), {{25}}, actual, {kFloat, kFloat}, {}).truth, 0.0225495724,
                1e-10);
  }
}

TEST(FormulaTest, LowBitsAreThoseOfTheExactValue) {
  const Argument argument{{Number{0x1p63, 0, -1}, Number{0x1p62, 0, 3}}};
  constexpr uint64_t kX = (uint64_t{1} << 63) - 1;
  constexpr uint64_t kY = (uint64_t{1} << 62) + 3;
  EXPECT_EQ(Parsed("x * y - 5 * x * x * y").LowBits(argument), kX * kY - 5 * kX * kX * kY);
  EXPECT_EQ(Parsed("abs(y - x)^3").LowBits(argument), (kX - kY) * (kX - kY) * (kX - kY));
  // Python's pow(3, 2**62 + 3, 2**64).
  EXPECT_EQ(Parsed("3^y").LowBits(argument), 27U);
  for (const char* text : {"x / y", "x^-y", "fmod(x, 0)"}) EXPECT_EQ(Parsed(text).LowBits(argument), std::nullopt);
}

TEST(FormulaTest, OnlyAWrittenComparisonIsRounded) {
  const auto changes = [](const char* text, double x) {
    return Parsed(text).WithRoundedComparisons({{x}}, {kFloat}).has_value();
  };
  EXPECT_TRUE(changes("x > 0.1", 0.1F));
  EXPECT_TRUE(changes("x + 1 <= 1", 0x1p-30));
  EXPECT_FALSE(changes("x + 1 <= 1", 0x1p-23));
  EXPECT_FALSE(changes("max(x + 1, 1)", 0x1p-30));
}

TEST(FormulaTest, OnlyATermThatMustBeRoundedCounts) {
  const auto term = [](const char* text, double x, double y) {
    return Parsed(text).LargestRoundedTerm({{Number{x}, Number{y}}}, kFloat);
  };
  EXPECT_EQ(term("x + 3 * y", -3, 1 + 0x1p-23), 3 + 0x3p-23);
  EXPECT_EQ(term("(x + 3 * y) / 4", -3, 1 + 0x1p-23), (3 + 0x3p-23) / 4);
  EXPECT_EQ(term("x + 2 * y", -2, 1 + 0x1p-23), 0);
  EXPECT_EQ(term("exp(x) - 1", 1e-9, 0), 0);
  EXPECT_EQ(term("log(x + 3 * y)", -2, 1 + 0x1p-23), 0);
}

TEST(WorkBudgetTest, CountsWhatWasSpentAndNotWhatLapsed) {
  WorkBudget budget;
  const WorkBudget::Scope scope(budget);
  WorkBudget::Grant(100);
  WorkBudget::Spend(30);
  WorkBudget::Grant(5);
  EXPECT_EQ(budget.Spent(), 30);
  EXPECT_THROW(WorkBudget::Spend(WorkBudget::kReserve + 6), OverBudget);
  WorkBudget::Spend(WorkBudget::kReserve + 5);
  EXPECT_EQ(budget.Spent(), WorkBudget::kReserve + 35);
}

}  // namespace
}  // namespace opconform::oracle
