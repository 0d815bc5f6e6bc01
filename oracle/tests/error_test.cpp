#include "oracle/error.h"

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>
#include <random>

#include "oracle/distributions.h"
#include "oracle/screen.h"
#include "oracle/tests/functions.h"

namespace opconform::oracle {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kLimits[] = {0.501, 1};
const Function kErfc = Parsed("erfc(x)");
const Function kLog2 = Parsed("log2(x)");
const Function kCelu = Parsed("x < 0 ? y * expm1(x / y) : x");

double Ulps(const Function& function, const Argument& argument, double actual, Formats formats = {kFloat, kFloat}) {
  return MeasureError(function, argument, actual, formats, kLimits).ulps;
}

TEST(FormatTest, SixteenBitValuesRoundTripAndTiesGoToEven) {
  for (const Format format : {kHalf, kBfloat16}) {
    for (uint64_t bits = 0; bits + 1 < format.InfinityBits(); ++bits) {
      const double value = Decode(format, bits);
      const double tie = (value + Decode(format, bits + 1)) / 2;
      ASSERT_EQ(Encode(format, -value), bits | format.SignBit());
      ASSERT_EQ(Encode(format, tie), bits + bits % 2);
      ASSERT_EQ(Encode(format, std::nextafter(tie, 0)), bits);
      ASSERT_EQ(Encode(format, std::nextafter(tie, kInfinity)), bits + 1);
    }
  }
}

TEST(FormatTest, KnownValues) {
  EXPECT_EQ(Decode(kHalf, 0x3c00), 1);
  EXPECT_EQ(Decode(kHalf, 0x0001), 0x1p-24);
  EXPECT_EQ(Decode(kBfloat16, 0xc049), -3.140625);
  EXPECT_EQ(MaxFinite(kHalf), 65504);
  EXPECT_EQ(Round(kHalf, 65519.99), 65504);
  EXPECT_EQ(Round(kHalf, 65520), kInfinity);
  EXPECT_TRUE(std::isnan(Decode(kHalf, 0xfc01)));
}

TEST(FormatTest, RoundsToFloatAsTheProcessorDoes) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 100000; ++i) {
    const double value = std::ldexp(static_cast<double>(random() >> 11), static_cast<int>(random() % 300) - 220);
    ASSERT_EQ(Round(kFloat, value), static_cast<float>(value)) << std::hexfloat << value;
  }
}

TEST(FormatTest, RoundsInEachDirectionAsTheProcessorDoes) {
  using enum Direction;
  std::mt19937_64 random(1);
  for (const auto& [direction, mode] :
       {std::pair(kUpward, FE_UPWARD), std::pair(kDownward, FE_DOWNWARD), std::pair(kTowardZero, FE_TOWARDZERO)}) {
    for (int i = 0; i < 20000; ++i) {
      const auto digits = static_cast<double>(static_cast<int64_t>(random()) >> (11 + random() % 50));
      const volatile double value = std::ldexp(digits, static_cast<int>(random() % 340) - 220);
      std::fesetround(mode);
      const volatile auto narrow = static_cast<float>(value);
      std::fesetround(FE_TONEAREST);
      ASSERT_EQ(Round({kFloat, direction}, value), narrow) << std::hexfloat << value;
    }
  }
  EXPECT_EQ(Round({kDouble, kUpward}, 1, 1), 1 + 0x1p-52);
  EXPECT_EQ(Round({kDouble, kUpward}, -kInfinity, 1), -MaxFinite(kDouble));
  EXPECT_EQ(Round({kDouble, kUpward}, -kInfinity), -kInfinity);
}

TEST(FormatTest, UnitIsTheSmallerGapAtAPowerOfTwo) {
  EXPECT_EQ(Ulp(kFloat, 1), 0x1p-24);
  EXPECT_EQ(Ulp(kFloat, -1.5), 0x1p-23);
  EXPECT_EQ(Ulp(kFloat, 0), 0x1p-149);
  EXPECT_EQ(Ulp(kDouble, 0x1p-1060), 0x1p-1074);
}

TEST(ErrorTest, AnExactResultMissedByOneStepIsExactlyOneUlp) {
  EXPECT_EQ(Ulps(kLog2, {{8}}, 3), 0);
  EXPECT_EQ(Ulps(kLog2, {{8}}, 3 + 0x1p-22), 1);
}

TEST(ErrorTest, KnowsWhichSideOfAnAsymptoteTheTruthIsOn) {
  EXPECT_LT(Ulps(kErfc, {{-1000}}, 2 - 0x1p-23), 1);
  EXPECT_LT(Ulps(kErfc, {{1000}}, 0x1p-149), 1);
  EXPECT_GT(Ulps(kErfc, {{1000}}, -0x1p-149), 1);
  EXPECT_LT(Ulps(kCelu, {{Number{-1e30}, Number{1.5}}}, -1.5 + 0x1p-23), 1);
  EXPECT_GT(Ulps(kCelu, {{Number{-1e30}, Number{1.5}}}, -1.5 - 0x1p-23), 1);
  EXPECT_LT(Ulps(kErfc, {{-0x1p-1074}}, 1 + 0x1p-52, {kDouble, kDouble}), 1);
  EXPECT_GT(Ulps(kErfc, {{-0x1p-1074}}, 1 - 0x1p-52, {kDouble, kDouble}), 1);
}

TEST(ErrorTest, Overflow) {
  EXPECT_EQ(Ulps(kCelu, {{Number{-100}, Number{-1}}}, -kInfinity), 0);
  EXPECT_GT(Ulps(kCelu, {{Number{-100}, Number{-1}}}, -MaxFinite(kFloat)), 1e6);
  EXPECT_GT(Ulps(kCelu, {{Number{-800}, Number{-1}}}, -MaxFinite(kFloat)), 1e6);
  EXPECT_EQ(Ulps(kCelu, {{Number{-100}, Number{-1}}}, kInfinity), kInfinity);
  EXPECT_EQ(Ulps(kCelu, {{Number{-1}, Number{-1}}}, -kInfinity), kInfinity);
}

TEST(ErrorTest, NanMatchesOnlyNan) {
  EXPECT_EQ(Ulps(kLog2, {{-1}}, std::nan("")), 0);
  EXPECT_EQ(Ulps(kLog2, {{-1}}, 0), kInfinity);
  EXPECT_EQ(Ulps(kLog2, {{3}}, std::nan("")), kInfinity);
}

TEST(ErrorTest, AResultMayPassThroughTheInputFormatRangeIncluded) {
  EXPECT_LE(Ulps(kLog2, {{3}}, Round(kHalf, std::log2(3)), {kHalf, kFloat}), 0.5);
  EXPECT_EQ(Ulps(kCelu, {{Number{-12}, Number{-1}}}, -kInfinity, {kHalf, kFloat}), 0);
  for (const Formats formats : {Formats{kHalf, kBfloat16}, Formats{kBfloat16, kHalf}}) {
    for (uint64_t bits = 0; bits < formats.input.InfinityBits(); ++bits) {
      const double x = Decode(formats.input, bits);
      const double twice = Round(formats.output, Round(formats.input, std::erfc(x)));
      ASSERT_LE(Ulps(kErfc, {{x}}, twice, formats), 0.501) << x;
    }
  }
}

TEST(ErrorTest, SurvivesCancellationOnTheUnitCircle) {
  const Argument z{{Number{0.6, 0.8}}};
  const Function real_part = ComplexPart("log2(x)", 0);
  const double right = Decode(kDouble, CorrectlyRounded(real_part, z, kDouble));
  EXPECT_NEAR(right, 3.2034265038149174e-17, 1e-31);
  EXPECT_LE(Ulps(real_part, z, right, {kDouble, kDouble}), 0.5);
}

constexpr const char* kSweptFormulas[] = {
    "log2(x)",  "erfc(x)",   "x < 0 ? expm1(x) : x",           "x < 0 ? -2.5 * expm1(x / -2.5) : x",
    "exp(x)",   "max(x, 0)", "x * (1 + erf(x / sqrt(2))) / 2", "sin(x)",
    "floor(x)", "lgamma(x)"};

// Every other one lies between 2^-8 and 2^8, where the functions bend most.
uint32_t AnyFloatBits(std::mt19937& random) {
  return random() % 2 == 0 ? random() : (random() & 0x87ffffff) + 0x3b800000;
}

float NearestFloat(const Function& function, const Argument& argument) {
  const auto estimate = function.InDouble(argument);
  return static_cast<float>(estimate.rest == 0 ? estimate.anchor : estimate.anchor + estimate.rest);
}

TEST(ErrorTest, TheQuickLookKnowsMostRoundedResultsAndNoOthers) {
  std::mt19937 random(1);
  for (const char* text : kSweptFormulas) {
    const Function function = Parsed(text);
    size_t known = 0;
    for (size_t size = 1; size <= kBatch; ++size) {
      const Format format = size % 2 == 0 ? kFloat : kDouble;
      std::vector<Argument> arguments;
      std::vector<double> right;
      std::vector<double> wrong;
      while (arguments.size() < size) {
        arguments.push_back({{std::bit_cast<float>(AnyFloatBits(random))}});
        const uint64_t bits = CorrectlyRounded(function, arguments.back(), format);
        right.push_back(Decode(format, bits));
        wrong.push_back(
            std::isnan(right.back()) ? 0 : Decode(format, random() % 2 == 0 ? bits + 2 : bits ^ format.SignBit()));
      }
      std::vector<Error> errors(size);
      MeasureRoundings(function, arguments, right, {format, format}, 1, errors);
      for (size_t i = 0; i < size; ++i) {
        if (!errors[i].known) continue;
        ++known;
        ASSERT_NEAR(errors[i].ulps, MeasureError(function, arguments[i], right[i], {format, format}, {}, true).ulps,
                    1.0 / 16)
            << text << " at " << arguments[i].inputs[0].real;
      }
      MeasureRoundings(function, arguments, wrong, {format, format}, 1, errors);
      for (size_t i = 0; i < size; ++i) ASSERT_FALSE(errors[i].known) << text << " at " << arguments[i].inputs[0].real;
    }
    EXPECT_GT(known, kBatch * kBatch / 4) << text;
  }
}

TEST(ScreenTest, AgreesWithThePlainMeasureWithinItsMargin) {
  std::mt19937 random(1);
  for (const char* text : kSweptFormulas) {
    SCOPED_TRACE(text);
    const Function function = Parsed(text);
    constexpr int kSweeps = 60;
    constexpr int kRuns = 17;
    int screened = 0;
    for (int i = 0; i < kSweeps; ++i) {
      const Sweep sweep{function, {}, AnyFloatBits(random), std::array{1U, 1U, 255U, 1023U}[i % 4]};
      std::vector<float> results(size_t{kRuns} * kScreenRun);
      std::array<double, kRuns> worst{};
      for (uint32_t k = 0; k < results.size(); ++k) {
        const Argument argument{{std::bit_cast<float>(sweep.first + k * sweep.step)}};
        results[k] = NearestFloat(function, argument);
        worst[k / kScreenRun] = std::max(worst[k / kScreenRun], Ulps(function, argument, results[k]));
      }
      std::array<std::optional<Screening>, kRuns> screenings;
      Screen(sweep, results, screenings);
      for (int run = 0; run < kRuns; ++run) {
        if (!screenings[run]) continue;
        ++screened;
        ASSERT_NEAR(screenings[run]->worst, worst[run], screenings[run]->margin + 1e-8) << std::hex << sweep.first;
      }

      const size_t victim = random() % results.size();
      float& result = results[victim];
      result = std::isfinite(result) ? std::bit_cast<float>(std::bit_cast<uint32_t>(result) + 2) : 0;
      Screen(sweep, results, screenings);
      const std::optional<Screening>& spoiled = screenings[victim / kScreenRun];
      ASSERT_TRUE(!spoiled || spoiled->worst > 1.4) << std::hex << sweep.first;
    }
    EXPECT_GT(screened, kSweeps * kRuns / 2);
  }
}

// Whether the first run of 16 is screened, if every result is the same.
bool IsScreened(const char* text, float first, uint32_t step, float result) {
  std::array<std::optional<Screening>, 16> screenings;
  Screen({Parsed(text), {}, std::bit_cast<uint32_t>(first), step},
         std::vector<float>(screenings.size() * kScreenRun, result), screenings);
  return screenings[0].has_value();
}

TEST(ScreenTest, SeesWhatHappensBetweenItsNodes) {
  EXPECT_TRUE(IsScreened("1.5", 0x1p23F, 1, 1.5));
  for (const char* text : {"x == 8388615 ? 9 : 1.5", "1.5 + sin(pi * x / 64)", "1.5 + exp(-(x - 8388640)^2)"})
    EXPECT_FALSE(IsScreened(text, 0x1p23F, 1, 1.5)) << text;
}

TEST(ScreenTest, LeavesUnevenInputsAndWrongSignsAlone) {
  EXPECT_TRUE(IsScreened("1.5", 1, 255, 1.5));
  EXPECT_FALSE(IsScreened("1.5", 1.999F, 255, 1.5));
  EXPECT_FALSE(IsScreened("1.5", 1.5F, -1U, 1.5));
  EXPECT_TRUE(IsScreened("erfc(x)", 64, 1, 0.0F));
  EXPECT_FALSE(IsScreened("erfc(x)", 64, 1, -0.0F));
  EXPECT_FALSE(IsScreened("erfc(x)", 64, 1, std::nanf("")));
}

TEST(DistributionsTest, TailsIncludeTheObservedCount) {
  EXPECT_DOUBLE_EQ(BinomialAtMost(0, 10, 0.5), 0x1p-10);
  EXPECT_DOUBLE_EQ(BinomialAtLeast(9, 10, 0.5), 11 * 0x1p-10);
  EXPECT_EQ(BinomialAtLeast(0, 10, 0.5), 1);
  EXPECT_DOUBLE_EQ(ChiSquaredAtLeast(4, 2), std::exp(-2));
  EXPECT_NEAR(KolmogorovAtLeast(1.6276 / 100, 10000), 0.01, 1e-5);
}

}  // namespace
}  // namespace opconform::oracle
