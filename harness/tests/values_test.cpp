// The checks on values, on results that are made up here, without a library.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "harness/base/operator.h"
#include "harness/base/tensor.h"
#include "harness/base/text.h"
#include "harness/check/judgement.h"
#include "harness/check/result_checker.h"
#include "harness/formats/accuracy_file.h"
#include "harness/generate/search.h"
#include "harness/operators/random/normal.h"
#include "harness/tests/fixtures.h"
#include "oracle/error.h"
#include "oracle/formula.h"

namespace opconform::harness {
namespace {

using enum DType;
using Compute = std::function<double(double)>;

// Applies `compute` to the real part of each input, rounds that to the output's dtype, and judges the result.
Outcome Judge(const Call& call, const Compute& compute, const Standards& standards = Standards(),
              bool in_detail = false) {
  const DTypeInfo& from = Info(call.Input()->dtype);
  const DTypeInfo& to = Info(call.Output()->dtype);
  const Bytes input = Generate(call.Input()->data, from, 0, Size(call));
  Bytes output(Size(call) * to.Size());
  for (int64_t i = 0; i < Size(call); ++i)
    StorePart(to, output, i * to.Parts(), PartBits(to, compute(LoadValue(from, input, i).real())));
  const Criteria criteria{.standards = standards};
  Judgement judgement(criteria, true);
  judgement.Focus(0, call);
  if (in_detail) judgement.outcome().details.push_back({0, {}, {}, std::vector<bool>(Size(call))});
  call.op->checker().Check({call, {ReaderOf(input, from.Size())}, {ReaderOf(output, to.Size())}}, judgement);
  return judgement.outcome();
}

Call On(const char* op, DType dtype, Data data, int64_t count) {
  Call call = Sample(Op(op), dtype, {count}, 0);
  call.Input()->data = std::move(data);
  return call;
}

Call At(const char* op, DType dtype, double x) { return On(op, dtype, LiteralOf(dtype, std::array{x}), 1); }

const reports::Accuracy& AccuracyOf(const Outcome& outcome) { return outcome.measurements.accuracy.begin()->second; }

std::string StandardsMissed(const Outcome& outcome) {
  std::vector<std::string> missed;
  for (const auto& [name, failures] : AccuracyOf(outcome).failures) {
    if (failures > 0) missed.push_back(name);
  }
  return Join(missed, " ");
}

std::string Rules(const Outcome& outcome) {
  return Join(outcome.violations, " ", [](const Violation& violation) { return violation.rule; });
}

Compute Always(double result) {
  return [=](double) { return result; };
}

double Erfc(double x) { return std::erfc(x); }

TEST(ValuesTest, CorrectRoundingPassesEveryStandard) {
  for (const DType dtype : {kFloat16, kBf16}) {
    Call call = On("erfc", dtype, BitRange{}, 65536);
    call.vendor_inputs = true;
    const Outcome outcome = Judge(call, Erfc);
    EXPECT_EQ(StandardsMissed(outcome), "");
    EXPECT_EQ(AccuracyOf(outcome).elements, 65536);
    EXPECT_NEAR(AccuracyOf(outcome).worst.ulps, 0.5, 1e-3);
  }
}

TEST(ValuesTest, TheWorstErrorIsExactOnlyIfEveryInputWasTried) {
  EXPECT_TRUE(AccuracyOf(Judge(On("erfc", kFloat16, BitRange{}, 65536), Erfc)).IsWorstExact());
  EXPECT_FALSE(AccuracyOf(Judge(On("erfc", kFloat16, BitRange{}, 65535), Erfc)).IsWorstExact());
  EXPECT_FALSE(AccuracyOf(Judge(On("erfc", kFloat16, RandomBits{}, 65536), Erfc)).IsWorstExact());
  EXPECT_FALSE(AccuracyOf(Judge(On("erfc", kFloat, BitRange{}, 65536), Erfc)).IsWorstExact());
}

TEST(ValuesTest, ACorrectlyRoundedDoubleIsNeverShownAboveHalfAnUlp) {
  const oracle::Function erfc = oracle::ParseFormula("erfc(x)", {{"x"}}).parts[0];
  const auto rounded = [&](double x) {
    return std::bit_cast<double>(oracle::CorrectlyRounded(erfc, {{oracle::Number{x}}}, oracle::kDouble));
  };
  const double worst = AccuracyOf(Judge(On("erfc", kDouble, Uniform{0.5, 3, 1}, 8000), rounded)).worst.ulps;
  EXPECT_LE(worst, 0.5);
  EXPECT_GT(worst, 0.499);
}

// The error of this library rises to a peak that is a billionth as wide as its inputs' range.
TEST(SearchTest, FindsAPeakThatSamplingMisses) {
  const auto library = [](double x) {
    const double ulps = 100 * std::pow(1e-8 / (std::abs(x - 1.2345) + 1e-8), 0.125);
    return std::erfc(x) * (1 + ulps * 0x1p-53);
  };
  Case start{.steps = {On("erfc", kDouble, Uniform{-5, 5, 1}, 8192)}, .search = 1 << 16};
  const double sampled = AccuracyOf(Judge(start.steps[0], library)).worst.ulps;
  ErrorSearch search(start, 1, kProduct);
  double found = 0;
  for (bool goes_on = true; goes_on;) {
    const Outcome outcome = Judge(search.round().steps[0], library);
    found = std::max(found, AccuracyOf(outcome).worst.ulps);
    goes_on = search.Advance(outcome);
  }
  EXPECT_LT(sampled, 30);
  EXPECT_GT(found, 55);
}

TEST(ValuesTest, ToleranceStandardsMissCancellationButWarnOfIt) {
  Call call = On("erfc", kFloat, Uniform{-5, 5, 1}, 20000);
  call.vendor_inputs = true;
  const Outcome outcome = Judge(call, [](double x) { return 1 - std::erf(static_cast<float>(x)); }, Standards("cann"));
  EXPECT_EQ(StandardsMissed(outcome), "cann-mere opencl strict");
  ASSERT_EQ(outcome.violations.size(), 1);
  EXPECT_EQ(outcome.violations[0].severity, reports::Severity::kWarning);
  EXPECT_GT(outcome.violations[0].ulps, 1e7);
}

TEST(ValuesTest, SharesCountOnlyOnTheVendorsInputs) {
  Call call = On("erfc", kFloat, Uniform{-5, 5, 1}, 1000);
  const Compute off = [](double x) { return std::erfc(x) * 1.002; };
  EXPECT_EQ(Rules(Judge(call, off, Standards("cann"))), "accuracy.ulp");
  EXPECT_EQ(AccuracyOf(Judge(call, off)).failures.at("cann"), 0);
  call.vendor_inputs = true;
  EXPECT_EQ(AccuracyOf(Judge(call, off)).failures.at("cann"), 1);
}

TEST(ValuesTest, EachKindOfElementHasItsRule) {
  EXPECT_EQ(Rules(Judge(At("log2", kFloat, 0x1p-125), Always(-124.99999))), "accuracy.exact");
  EXPECT_EQ(Rules(Judge(At("log2", kDouble, 0x1p-1074), Always(-1023))), "accuracy.subnormal");
  EXPECT_EQ(Rules(Judge(At("log2", kBf16, -0.25), Always(-2))), "accuracy.special");
  Call celu = At("celu", kFloat, -100);
  celu.Attribute(0) = Scalar::Of(kFloat, -1);
  EXPECT_EQ(Rules(Judge(celu, Always(-oracle::MaxFinite(oracle::kFloat)))), "accuracy.overflow");
}

TEST(ValuesTest, AFlushMayBeToleratedButAWrongFiniteValueNever) {
  EXPECT_EQ(StandardsMissed(Judge(At("erfc", kFloat, 9.5), Always(0))), "strict");
  EXPECT_EQ(StandardsMissed(Judge(At("erfc", kFloat, 9), Always(0))), "opencl strict");
  EXPECT_EQ(StandardsMissed(Judge(At("erfc", kDouble, 27), Always(0))), "opencl strict");
  EXPECT_EQ(Rules(Judge(At("log2", kFloat, 0x1p-140), Always(-HUGE_VAL), Standards("opencl"))), "");
  EXPECT_EQ(Rules(Judge(At("log2", kFloat, 0x1p-140), Always(-127), Standards("opencl"))), "accuracy.subnormal");
}

TEST(ValuesTest, OnlyStrictMindsTheSignOfAZeroAndNotForCelu) {
  EXPECT_EQ(StandardsMissed(Judge(At("log2", kFloat, 1), Always(-0.0))), "strict");
  EXPECT_EQ(StandardsMissed(Judge(At("celu", kFloat, -0.0), Always(0.0))), "");
}

TEST(ValuesTest, MixedDTypesAreJudgedInTheNarrower) {
  Call call = On("log2", kInt64, RandomBits{1}, 5000);
  call.Output()->dtype = kDouble;
  EXPECT_EQ(Rules(Judge(call, [](double x) { return std::log2(static_cast<float>(x)); })), "");
  call = On("log2", kDouble, Uniform{2, 9, 1}, 10);
  EXPECT_EQ(Rules(Judge(call, [](double x) { return std::log2(static_cast<float>(x)); })), "accuracy.ulp");
}

TEST(ValuesTest, AFileSetsItsOwnLimitsAndLeavesTheRestStrict) {
  const Standards mine = StandardsOf(R"({"format": "opconform-accuracy", "version": 1, "name": "mine",
      "limits": [{"operator": "log2", "dtype": "FLOAT", "ulp": 2, "exact_results": true}]})",
                                     BuiltIn());
  const Compute step_up = [](double x) { return std::nextafter(std::log2(static_cast<float>(x)), HUGE_VALF); };
  EXPECT_EQ(Rules(Judge(At("log2", kFloat, 7), step_up, mine)), "");
  EXPECT_EQ(Rules(Judge(At("log2", kFloat, 8), step_up, mine)), "accuracy.exact");
  EXPECT_EQ(Rules(Judge(At("erfc", kFloat, 1), Always(std::erfc(1) + 4e-8), mine)), "accuracy.ulp");
  EXPECT_THROW(
      StandardsOf(R"({"format": "opconform-accuracy", "version": 1, "name": "strict", "limits": []})", BuiltIn()),
      InputError);
}

// When details are wanted, every element is measured in full.
TEST(ValuesTest, ShortcutsFindTheSameWorstErrorAndVerdictAsThePlainOracle) {
  std::vector<Call> calls = {On("erfc", kFloat, BitRange{0x3f7f0123, 255}, 1 << 17),
                             On("erfc", kFloat, RandomBits{1}, 5000), On("erfc", kDouble, Uniform{-6, 28, 1}, 5000),
                             On("erfc", kFloat16, BitRange{}, 1 << 16)};
  for (const uint32_t first : {0x3c000000U, 0x3f7f0000U, 0x40400000U, 0x411f0000U, 0xbf000000U})
    calls.push_back(On("erfc", kFloat, BitRange{first, 1}, 1 << 17));
  const Compute in_float = [](double x) { return std::erfc(static_cast<float>(x)); };
  const Compute with_negative_zeros = [](double x) { return x > 20 ? -0.0 : Erfc(x); };
  for (const Call& call : calls) {
    for (const Compute& compute : {Compute(Erfc), in_float, with_negative_zeros}) {
      const Outcome quickly = Judge(call, compute);
      const Outcome plainly = Judge(call, compute, Standards(), true);
      const reports::Accuracy& quick = AccuracyOf(quickly);
      const reports::Accuracy& plain = AccuracyOf(plainly);
      EXPECT_EQ(Rules(quickly), Rules(plainly));
      EXPECT_EQ(quick.worst.input, plain.worst.input);
      EXPECT_EQ(quick.worst.ulps, plain.worst.ulps);
      EXPECT_EQ(quick.failures, plain.failures);
      EXPECT_EQ(quick.elements, plain.elements);
      EXPECT_NEAR(quick.ulp_sum / plain.ulp_sum, 1, 1e-3);
    }
  }
}

// Repeats are counted without the oracle. Listing all the inputs sends each one to it.
TEST(ValuesTest, RepeatsCountAsIfEachHadBeenJudged) {
  for (const char* standard : {"strict", "cann", "cann-mere"}) {
    const auto judge = [&](const Call& call) {
      // By turns right, a little off, flushed and unwritten, so that remembered results are displaced.
      const Compute varying = [index = 0](double x) mutable {
        const double y = Erfc(x);
        const std::array results = {y, y * 1.002, y < 0x1p-126 ? 0 : y, x > 11 ? NAN : y};
        return results[index++ / 1000 % results.size()];
      };
      return Judge(call, varying, Standards(standard));
    };
    Call call = On("erfc", kFloat, Repeating(Uniform{-4, 12, 1}, Info(kFloat)), 10'000);
    call.vendor_inputs = true;
    const Outcome repeated = judge(call);
    call.Input()->data = LiteralOf(Info(kFloat), Generate(call.Input()->data, Info(kFloat), 0, Size(call)));
    const Outcome listed = judge(call);

    const auto said = [](const Violation& violation) { return violation.expected + "; got " + violation.actual; };
    EXPECT_EQ(Join(repeated.violations, "\n", said), Join(listed.violations, "\n", said));
    const auto counts = [](const reports::Accuracy& a) {
      return std::tie(a.elements, a.flushed, a.histogram, a.failures);
    };
    EXPECT_EQ(counts(AccuracyOf(repeated)), counts(AccuracyOf(listed)));
    EXPECT_NEAR(AccuracyOf(repeated).ulp_sum / AccuracyOf(listed).ulp_sum, 1, 1e-12);
    EXPECT_GT(AccuracyOf(listed).flushed, 0);
    EXPECT_GT(AccuracyOf(listed).failures.at(standard), 0);
  }
}

class NoiseTest : public testing::Test {
 protected:
  // `distort` gets a standard normal number and its index.
  std::string RulesFor(DType dtype, int64_t count, const std::function<double(double, int64_t)>& distort) {
    const Call call = normal::With(On("normal_tensor_float", dtype, Literal{}, count), {1, 0, 0});
    std::normal_distribution<double> gauss;
    int64_t index = 0;
    return Rules(Judge(call, [&](double) { return distort(gauss(random_), index++); }));
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_F(NoiseTest, AnotherGeneratorPassesAtEverySizeAndPrecision) {
  for (const DType dtype : {kDouble, kFloat, kFloat16, kBf16}) {
    for (const int64_t count : {1, 2, 63, 300, 70001})
      EXPECT_EQ(RulesFor(dtype, count, [](double z, int64_t) { return z; }), "");
  }
}

TEST_F(NoiseTest, NoiseThatIsLostToRoundingIsCountedAsSuch) {
  const auto excused = [](double mean) {
    const Call call = normal::With(At("normal_tensor_float", kBf16, mean), {1, 0, 0});
    return Judge(call, Always(mean)).measurements.evidence.begin()->second.excused;
  };
  EXPECT_THAT(excused(1), testing::IsEmpty());
  EXPECT_EQ(excused(4096).at("values.coarse-noise").elements, 1U);
}

TEST_F(NoiseTest, OnePercentInStdShowsEvenInBf16) {
  EXPECT_EQ(RulesFor(kBf16, 1 << 21, [](double z, int64_t) { return z * 0.99; }), "normal.moments");
}

TEST_F(NoiseTest, EachFaultHasItsRule) {
  EXPECT_EQ(RulesFor(kFloat, 1 << 14, [](double z, int64_t) { return std::copysign(1, z); }), "normal.fit");
  EXPECT_EQ(RulesFor(kFloat, 1 << 18, [](double z, int64_t) { return std::clamp(z, -3.4, 3.4); }), "normal.tails");
  EXPECT_EQ(RulesFor(kFloat, 36, [](double z, int64_t i) { return i < 32 ? z : 0; }), "normal.fit");
  EXPECT_EQ(RulesFor(kFloat, 35, [](double z, int64_t i) { return i < 34 ? z : HUGE_VAL; }), "normal.finite");
  std::vector<double> seen;
  const auto mirrored_run = [&](double z, int64_t i) {
    return seen.emplace_back(i >= 9000 && i < 9130 ? -seen[i - 7777] : z);
  };
  EXPECT_EQ(RulesFor(kFloat, 1 << 14, mirrored_run), "normal.independence");
}

}  // namespace
}  // namespace opconform::harness
