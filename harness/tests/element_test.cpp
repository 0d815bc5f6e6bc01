// The verdict on single elements: what fails, what deviates, what is excused, and what is left unjudged.
#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>
#include <numbers>

#include "harness/base/review.h"
#include "harness/base/tensor.h"
#include "harness/base/text.h"
#include "harness/check/element_reference.h"
#include "harness/check/values.h"
#include "harness/formats/operator_file.h"
#include "harness/tests/fixtures.h"
#include "oracle/work_budget.h"

namespace opconform::harness {
namespace {

using enum DType;
using Parts = std::vector<double>;

constexpr double kInf = HUGE_VAL;
constexpr double kQuietNan = std::numeric_limits<double>::quiet_NaN();

Bytes ElementsOf(DType dtype, const Parts& parts) {
  return Generate(LiteralOf(dtype, parts), Info(dtype), 0, std::ssize(parts) / Info(dtype).Parts());
}

const reports::Evidence& ValueEvidence(const Outcome& outcome) { return outcome.measurements.evidence.begin()->second; }

// "judged", "unjudged", or the rules that are broken; then the excuses.
std::string Summary(const Outcome& outcome) {
  std::vector<std::string> words;
  for (const Violation& violation : outcome.violations) {
    if (violation.severity == reports::Severity::kWarning) continue;
    words.push_back((violation.severity == reports::Severity::kFailure ? "fails " : "deviates ") + violation.rule);
  }
  for (const Omission& omission : outcome.omissions) words.emplace_back(omission.excuse ? "excused" : "unjudged");
  if (words.empty() && ValueEvidence(outcome).elements > 0) words.emplace_back("judged");
  for (const auto& excused : ValueEvidence(outcome).excused) words.push_back(excused.first);
  return Join(words, " ");
}

// A call of a formula in x and y, and in the attributes a and b.
struct FormulaCall {
  std::string formula;
  DType dtype = kFloat;
  Standards standards{"opencl"};
  double ulps = 4;
  Parts attributes = {1, 1};
  std::optional<DType> output;
  FloatMode mode = FloatMode::kDefault;
  Product product = kProduct;
  std::string alternative;
  std::string error_scale;
  std::string domain;

  Outcome Run(const std::vector<Bytes>& inputs, const Bytes& results, const Data& data = RandomBits{}) const {
    const oracle::Variables names{{"x", "y"}, {"a", "b"}};
    Formulas formulas{oracle::ParseFormula(formula, names)};
    if (Info(dtype).Parts() == 2)
      formulas.on_complex = oracle::ParseFormula(formula, {names.inputs, names.attributes, true});
    if (!alternative.empty()) formulas.alternatives = {oracle::ParseFormula(alternative, names)};
    if (!error_scale.empty())
      formulas.error_scale = oracle::ParseFormula(error_scale, {names.inputs, {"a", "b", "out"}}).parts[0];
    const oracle::Function inside = oracle::ParseFormula(domain.empty() ? "true" : domain, names).parts[0];

    // The operator only lends its prototype.
    static const Catalogue known = KnownOperators();
    Call call = Sample(known.Named(inputs.size() == 1 ? "erfc" : "mul"), kFloat,
                       {std::ssize(inputs[0]) / Info(dtype).Size()}, 0);
    call.protocol.float_mode = mode;
    call.Output()->dtype = output.value_or(dtype);
    CallResult result{call, {}, {ReaderOf(results, Info(call.Output()->dtype).Size())}};
    for (size_t i = 0; i < inputs.size(); ++i) {
      call.Input(i)->dtype = dtype;
      call.Input(i)->data = data;
      result.inputs.push_back(ReaderOf(inputs[i], Info(dtype).Size()));
    }
    const Criteria criteria{.product = product, .standards = standards};
    Judgement judgement(criteria);
    judgement.Focus(0, call);
    const Computation computation{formulas,
                                  dtype,
                                  {{{attributes[0]}, {attributes[1]}}},
                                  domain.empty() ? std::nullopt : std::optional(inside),
                                  {ulps, ulps, ulps}};
    CheckValues(*MakeElementReference(result, computation, judgement), judgement);
    return judgement.outcome();
  }

  Outcome Run(const std::vector<Parts>& inputs, const Parts& results) const {
    std::vector<Bytes> elements;
    elements.reserve(inputs.size());
    for (const Parts& input : inputs) elements.push_back(ElementsOf(dtype, input));
    return Run(elements, ElementsOf(output.value_or(dtype), results));
  }

  std::string At(double x, double result) const { return Summary(Run({Parts{x}}, Parts{result})); }
  std::string At(double x, double y, double result) const { return Summary(Run({Parts{x}, Parts{y}}, Parts{result})); }
  std::string On(const std::vector<Parts>& inputs, const Parts& results) const { return Summary(Run(inputs, results)); }
};

std::vector<Standards> EveryStandard() {
  std::vector<Standards> all = {Standards(AccuracyFile{"loose", {{.ulps = 1e9}}})};
  for (const std::string& name : Standards::BuiltInNames()) all.emplace_back(name);
  return all;
}

TEST(ElementTest, NoStandardAllowsAnErrorOfOverHalfAnOrdinaryValue) {
  for (const Standards& standards : EveryStandard()) {
    for (const DType dtype : {kBf16, kFloat16, kFloat}) {
      const FormulaCall sigmoid{.formula = "1 / (1 + exp(-x))", .dtype = dtype, .standards = standards, .ulps = 1e9};
      for (const double x : {-6.5, -1.0, 2.0}) {
        EXPECT_EQ(sigmoid.At(x, 0), "fails accuracy.ulp");
        EXPECT_EQ(sigmoid.At(x, 1.51 / (1 + std::exp(-x))), "fails accuracy.ulp");
        EXPECT_EQ(sigmoid.At(x, 1 / (1 + std::exp(-x))), "judged");
      }
    }
  }
}

TEST(ElementTest, TheFindingGivesThatBound) {
  const FormulaCall trial{.formula = "x", .dtype = kBf16, .standards = Standards("cann")};
  const Violation violation = trial.Run({Parts{0.75}}, Parts{0}).violations.at(0);
  EXPECT_THAT(violation.expected, testing::HasSubstr("within 0.375, since no standard allows"));
  EXPECT_EQ(std::pair(violation.claim.low, violation.claim.high), std::pair(0.375, 1.125));
  EXPECT_EQ(trial.At(0.75, 0.375), "judged");
}

TEST(ElementTest, ThatBoundSparesSmallValuesCancellationAndFlushes) {
  const Standards cann("cann");
  EXPECT_EQ((FormulaCall{.formula = "x / (1 + exp(-x))", .standards = cann}.At(-89.1, -0.0)), "judged");
  EXPECT_EQ((FormulaCall{.formula = "x * y", .dtype = kBf16, .standards = cann}.At(0x1p126, 0x1p-130, 0)), "judged");
  FormulaCall scaled{.formula = "x", .dtype = kBf16, .standards = cann, .error_scale = "1"};
  EXPECT_EQ(scaled.At(0x1p-8, 0), "judged");
  EXPECT_EQ(scaled.At(0x1p-3, 0), "fails accuracy.exact");
  // 1.0625^2 is 1.1289, which BF16 rounds to 1.125.
  EXPECT_EQ((FormulaCall{.formula = "x + y * y", .dtype = kBf16, .standards = cann}.At(-1.125, 1.0625, 0)), "judged");
}

TEST(ElementTest, ErfcxIsJudgedAtEverySize) {
  const FormulaCall erfcx{.formula = "exp(x^2) * erfc(x)", .standards = Standards("strict")};
  EXPECT_EQ(erfcx.At(110, 0.005128784298), "judged");
  EXPECT_EQ(erfcx.At(300, 12345), "fails accuracy.ulp");
  EXPECT_THAT(erfcx.Run({Parts{110}}, Parts{kInf}).violations.at(0).expected, testing::HasSubstr("0.0051287842"));
  for (const DType dtype : {kFloat, kDouble}) {
    Parts inputs;
    Parts results;
    for (int exponent = Info(dtype).format.MinExponent() - 20; exponent <= Info(dtype).format.MaxExponent();
         ++exponent) {
      for (const double fraction : {1.0, 1.37, -1.61}) {
        const long double x = inputs.emplace_back(oracle::Round(Info(dtype).format, std::ldexp(fraction, exponent)));
        const long double t = 1 / (2 * x * x);
        const long double series = 1 - t * (1 - 3 * t * (1 - 5 * t * (1 - 7 * t * (1 - 9 * t))));
        const long double square = x * x;
        const long double direct = std::exp(square) * (1 + std::fma(x, x, -square)) * std::erfc(x);
        results.push_back(static_cast<double>(x > 100    ? series * std::numbers::inv_sqrtpi_v<long double> / x
                                              : x < -100 ? HUGE_VALL
                                                         : direct));
      }
    }
    FormulaCall trial = erfcx;
    trial.dtype = dtype;
    const Outcome outcome = trial.Run({inputs}, results);
    EXPECT_EQ(Summary(outcome), "judged");
    EXPECT_EQ(ValueEvidence(outcome).elements, inputs.size());
  }
}

TEST(ElementTest, NarrowDoubtIsAnExcuseAndWideDoubtIsNoPass) {
  // The oracle cannot tell whether sqrt(2)^2 is less than 2.
  const FormulaCall narrow{.formula = "sqrt(x)^2 < x ? 5 : 5 + 2^-20"};
  EXPECT_EQ(narrow.At(2, 5), "judged");
  EXPECT_EQ(narrow.At(2, 5 - 3 * 0x1p-21), "values.oracle-doubt");
  EXPECT_EQ(narrow.At(2, 5 - 5 * 0x1p-21), "fails accuracy.ulp");
  for (const double result : {0.0, 0.3, kInf, kQuietNan})
    EXPECT_EQ(FormulaCall{"sin(exp(x))"}.At(1e30, result), "unjudged");
  EXPECT_EQ((FormulaCall{.formula = "signbit(sqrt(x)^2 - x)", .output = kBool}.At(7, 1)), "unjudged");
}

TEST(ElementTest, TheOracleSettlesEveryShippedFormula) {
  const Catalogue known = KnownOperators();
  const Parts values = {0,   -0.0,  1,    -1,    0.5,   -2,       3,      1e-3,   -17.25, 110,   -760,     2e4,
                        1e9, -1e20, 3e38, 1e-40, 1e160, -1.7e308, 1e-170, 5e-324, kInf,   -kInf, kQuietNan};
  for (const Operator* op : known.From(Origin::kShipped)) {
    for (const DType dtype : op->contract().InputDTypes(op->signature().products[0])) {
      if (dtype != kFloat && dtype != kDouble && Info(dtype).Parts() == 1) continue;
      constexpr int64_t kCount = 60;
      const Call call = Sample(*op, dtype, {kCount}, 0);
      if (!HasJudgedValues(call, op->signature().products[0])) continue;
      std::vector<Bytes> inputs;
      for (size_t input = 0; input < InputsOf(call).size(); ++input) {
        const Tensor& tensor = *call.Input(input);
        Parts parts(Count(tensor.shape) * Info(tensor.dtype).Parts());
        for (size_t i = 0; i < parts.size(); ++i) parts[i] = values[SplitMix(input, i) % values.size()];
        inputs.push_back(ParameterAt(call, call.prototype().inputs()[input]).is_bounded
                             ? Generate(tensor.data, Info(tensor.dtype), 0, Count(tensor.shape))
                             : ElementsOf(tensor.dtype, parts));
      }
      const Bytes results = RoundedResultOf(call, inputs);
      CallResult result{call, {}, {ReaderOf(results, Info(call.Output()->dtype).Size())}};
      for (size_t input = 0; input < inputs.size(); ++input)
        result.inputs.push_back(ReaderOf(inputs[input], Info(call.Input(input)->dtype).Size()));
      const Criteria criteria;
      Judgement judgement(criteria);
      judgement.Focus(0, call);
      op->checker().Check(result, judgement);
      EXPECT_THAT(Summary(judgement.outcome()), testing::Not(testing::ContainsRegex("unjudged|doubt|fails"))) << call;
    }
  }
}

TEST(ElementTest, AResultThatIsRightForTheCallersRoundingIsRight) {
  using enum FloatMode;
  const auto in = [](FloatMode mode, const char* formula, DType dtype = kFloat, std::optional<DType> output = {}) {
    return FormulaCall{formula, dtype, Standards("strict"), 4, {-2.5, 1}, output, mode};
  };
  const char* celu = "x < 0 ? a * expm1(x / a) : x";
  for (const double x : {-300.0, -1774.45, -1e30}) {
    for (const FloatMode mode : {kUpward, kTowardZero}) {
      EXPECT_EQ(in(mode, celu).At(x, -FLT_MAX), "judged values.callers-mode");
      EXPECT_EQ(in(mode, celu).At(x, -kInf), "judged");
      EXPECT_EQ(in(mode, celu, kFloat, kDouble).At(x, -FLT_MAX), "judged values.callers-mode");
      EXPECT_EQ(in(mode, celu, kFloat, kFloat16).At(x, -65504), "judged values.callers-mode");
    }
    for (const FloatMode mode : {kDefault, kDownward})
      EXPECT_EQ(in(mode, celu).At(x, -FLT_MAX), "fails accuracy.overflow");
  }
  EXPECT_EQ(in(kTowardZero, "exp(x)", kDouble).At(800, DBL_MAX), "judged values.callers-mode");
  // A pole is no overflow.
  EXPECT_EQ(in(kUpward, "log2(x)").At(0, -FLT_MAX), "fails accuracy.special");

  EXPECT_EQ(in(kUpward, "erfc(x)", kFloat16).At(1000, 0x1p-24), "judged values.callers-mode");
  EXPECT_EQ(in(kDownward, "erfc(x)", kFloat16).At(1000, 0x1p-24), "fails accuracy.subnormal");
  EXPECT_EQ(in(kDownward, "tanh(x)", kBf16).At(50, 1 - 0x1p-8), "judged values.callers-mode");
  EXPECT_EQ(in(kUpward, "tanh(x)", kBf16).At(50, 1 - 0x1p-8), "fails accuracy.ulp");
  EXPECT_EQ(in(kUpward, "x", kBf16).At(3, 3 + 0x1p-6), "fails accuracy.exact");
  EXPECT_EQ(in(kDownward, "x - y").At(1, 1, -0.0), "judged");
  EXPECT_EQ(in(kUpward, "x - y").At(1, 1, -0.0), "fails accuracy.exact");
  // The product and the sum are each rounded up by almost 1 ULP.
  EXPECT_EQ(in(kUpward, "x + y * y").At(0x1p-40, 1 + 0x1p-23, 1 + 0x1p-21), "judged values.callers-mode");
  EXPECT_EQ(in(kDownward, "x + y * y").At(0x1p-40, 1 + 0x1p-23, 1 + 0x1p-21), "fails accuracy.exact");
}

TEST(ElementTest, TheStandardSaysWhetherAFlushIsRightWhateverTheCallersMode) {
  FormulaCall trial{.formula = "log2(x)", .standards = Standards("opencl"), .mode = FloatMode::kFlushToZero};
  EXPECT_THAT(trial.At(0x1p-140, -kInf), testing::StartsWith("judged"));
  trial.dtype = kDouble;
  EXPECT_EQ(trial.At(0x1p-1060, -kInf), "fails accuracy.subnormal");
}

TEST(ElementTest, OutsideTheDomainValuesAreExcusedAndCountedOnEveryPath) {
  const FormulaCall trial{.formula = "sqrt(x)", .domain = "abs(x) <= 3"};
  EXPECT_EQ(trial.At(3, 42), "fails accuracy.ulp");
  EXPECT_EQ(trial.At(3.001, 42), "values.outside-domain");

  // The batches, the screen and the cache.
  constexpr int64_t kCount = 1 << 15;
  const Data sweep = BitRange{std::bit_cast<uint32_t>(3.0F) - 9000, 1};
  for (const Data& data : {Data(Uniform{0, 9, 1}), sweep, Data(Repeating(Uniform{0, 9, 1}, Info(kFloat)))}) {
    const Bytes input = Generate(data, Info(kFloat), 0, kCount);
    Parts results(kCount);
    LoadValues(Info(kFloat), input, results);
    const auto outside = static_cast<uint64_t>(std::ranges::count_if(results, [](double x) { return x > 3; }));
    for (double& result : results) result = std::sqrt(result);
    const reports::Evidence evidence = ValueEvidence(trial.Run({input}, ElementsOf(kFloat, results), data));
    EXPECT_EQ(evidence.excused.at("values.outside-domain").elements, outside);
    EXPECT_EQ(evidence.elements, kCount - outside);
  }
}

TEST(ElementTest, BinadesAreThoseOfElementsJudgedOrExcused) {
  const FormulaCall trial{.formula = "x < 100 ? x : sin(exp(x^9))", .domain = "x > 0"};
  EXPECT_EQ(ValueEvidence(trial.Run({Parts{1, 1.5, 0.25, -8, 1024}}, Parts{1, 1.5, 0.25, 0, 0})).binades,
            reports::BinadeBit(0) | reports::BinadeBit(-2) | reports::BinadeBit(3));
}

TEST(ElementTest, AnIntegerThatDoesNotWrapDeviates) {
  const std::string deviates = "deviates accuracy.integer-wrap";
  EXPECT_EQ((FormulaCall{"x * y", kUint8}.At(16, 16, 0)), "judged");
  EXPECT_EQ((FormulaCall{"x * y", kUint8}.At(16, 16, 255)), deviates);
  EXPECT_EQ((FormulaCall{"x * y", kUint8}.At(15, 17, 254)), "fails accuracy.exact");
  EXPECT_EQ((FormulaCall{"x - y", kUint8}.At(1, 2, 255)), "judged");
  EXPECT_EQ((FormulaCall{"abs(x)", kInt8}.At(-128, -128)), "judged");
  EXPECT_EQ((FormulaCall{"abs(x)", kInt8}.At(-128, 127)), deviates);
  EXPECT_EQ((FormulaCall{"x + y", kBool}.At(1, 1, 1)), "judged");
  EXPECT_EQ((FormulaCall{"x + y", kBool}.At(1, 1, 0)), deviates);
  EXPECT_EQ((FormulaCall{"x * y", kInt64}.At(0x1p40 + 1, 0x1p40 - 1, -1)), "judged");
  EXPECT_EQ((FormulaCall{"x * y", kUint64}.At(0x1p40 + 1, 0x1p40 + 1, 0x1p41 + 1)), "judged");
  EXPECT_EQ((FormulaCall{.formula = "x + y", .dtype = kInt32, .output = kInt8}.At(200, 1, -55)), "judged");
  EXPECT_EQ((FormulaCall{.formula = "x + y", .dtype = kInt32, .output = kInt8}.At(200, 1, 127)), deviates);
  for (const DType wider : {kInt32, kFloat}) {
    EXPECT_EQ((FormulaCall{.formula = "x + y", .dtype = kInt8, .output = wider}.At(100, 100, -56)), "judged");
    EXPECT_EQ((FormulaCall{.formula = "x + y", .dtype = kInt8, .output = wider}.At(100, 100, 200)),
              "judged values.unwrapped");
    EXPECT_EQ((FormulaCall{.formula = "x + y", .dtype = kInt8, .output = wider}.At(100, 100, 127)), deviates);
  }
  const Violation violation = FormulaCall{"x * y", kInt64}.Run({Parts{0x1p62}, Parts{6}}, Parts{0}).violations.at(0);
  EXPECT_THAT(violation.expected, testing::HasSubstr("= -9223372036854775808 "));
  EXPECT_EQ(violation.claim.arguments.at(1), INT64_MIN);
}

TEST(ElementTest, AnIntegerWithNoValueIsExcused) {
  EXPECT_EQ((FormulaCall{"fmod(x, y)", kInt32}.At(7, 0, 42)), "values.no-integer");
  EXPECT_EQ((FormulaCall{"pow(x, y)", kInt32}.At(7, -1, 42)), "values.no-integer");
  EXPECT_EQ((FormulaCall{.formula = "floor(x)", .output = kInt8}.At(1e9, 42)), "values.no-integer");
}

TEST(ElementTest, AComparisonGoesEitherWayOnlyWhereRoundingTurnsIt) {
  const auto softplus = [](DType dtype, double beta, double threshold) {
    return FormulaCall{
        .formula = "a * x > b ? x : log(1 + exp(a * x)) / a", .dtype = dtype, .attributes = {beta, threshold}};
  };
  const auto smooth = [](double beta, double x) { return std::log1p(std::exp(beta * x)) / beta; };
  EXPECT_EQ(softplus(kFloat, 1, 0.5).At(0.5, 0.974077), "judged");
  EXPECT_EQ(softplus(kFloat, 1, 0.5).At(0.5, 0.5), "fails accuracy.ulp");
  EXPECT_EQ(softplus(kFloat, 1, 0.5).At(0.5 + 0x1p-24, 0.974077), "fails accuracy.exact");
  // 3 times this is a little above 1, and rounds to it.
  const double above = 1 / 3.0F;
  EXPECT_EQ(softplus(kFloat, 3, 1).At(above, above), "judged");
  EXPECT_EQ(softplus(kFloat, 3, 1).At(above, smooth(3, above)), "judged values.rounded-comparison");
  // In FLOAT16 it is a little below 1. That rounds to 1 too, which is still not above.
  const double below = oracle::Round(oracle::kHalf, above);
  EXPECT_EQ(softplus(kFloat16, 3, 1).At(below, below), "fails accuracy.ulp");
  const double coarse = oracle::Round(oracle::kBfloat16, above);
  EXPECT_EQ(softplus(kBf16, 3, 1).At(coarse, smooth(3, coarse)), "judged values.rounded-comparison");
}

TEST(ElementTest, ComplexSpecialValuesFollowAnnexG) {
  const std::string deviates = "deviates accuracy.complex-special";
  const auto on = [](const char* formula, const std::vector<Parts>& inputs, const Parts& result) {
    return FormulaCall{formula, kComplex64}.On(inputs, result);
  };
  EXPECT_EQ(on("exp(x)", {{kInf, 0}}, {kInf, 0}), "judged");
  EXPECT_EQ(on("exp(x)", {{kInf, 0}}, {kInf, kQuietNan}), deviates);
  EXPECT_EQ(on("exp(x)", {{kInf, kInf}}, {-kInf, kQuietNan}), "judged");
  EXPECT_EQ(on("log(x)", {{-kInf, 1}}, {kInf, std::numbers::pi}), "judged");
  EXPECT_EQ(on("log(x)", {{-kInf, 1}}, {kInf, 3.1416}), deviates);
  EXPECT_EQ(on("log(x)", {{0, 0}}, {-kInf, 0}), "judged");
  EXPECT_EQ(on("log(x)", {{0, 0}}, {0, 0}), deviates);
  EXPECT_EQ(on("x * y", {{kInf, kInf}, {1, 0}}, {kQuietNan, kInf}), "judged");
  EXPECT_EQ(on("x * y", {{kInf, kInf}, {1, 0}}, {kQuietNan, kQuietNan}), deviates);
  EXPECT_EQ(on("1 / x", {{kInf, kQuietNan}}, {0, 0}), "judged");
  EXPECT_EQ(on("1 / x", {{0, 0}}, {kQuietNan, kQuietNan}), deviates);
  EXPECT_EQ(on("x + a * y", {{kInf, 1}, {2, 3}}, {kInf, 4}), "judged");
  EXPECT_EQ(on("x + a * y", {{kInf, 1}, {2, 3}}, {kInf, 5}), deviates);

  const std::string silent = "values.complex-not-finite";
  EXPECT_EQ(on("x * y", {{kInf, 0}, {0, 0}}, {1, 2}), silent);
  EXPECT_EQ(on("pow(x, y)", {{kInf, 0}, {3, 0}}, {1, 2}), silent);
  EXPECT_EQ(on("exp(x)", {{100, 1}}, {1, 2}), silent);
  EXPECT_EQ(on("x + a * y", {{1, 1}, {kInf, 3}}, {kInf, kQuietNan}), silent);
}

TEST(ElementTest, UnusualEncodingsAreJudged) {
  const Bytes signalling = Generate(Literal{{0x7f812345}}, Info(kFloat), 0, 1);
  const auto given = [&](const char* formula, double result) {
    return Summary(FormulaCall{formula}.Run({signalling}, ElementsOf(kFloat, {result})));
  };
  EXPECT_EQ(given("isnan(x) ? 7 : x", 7), "judged");
  EXPECT_EQ(given("isnan(x) ? 7 : x", kQuietNan), "deviates accuracy.encoding");
  EXPECT_EQ(given("pow(x, 0)", kQuietNan), "values.signalling-nan");
  EXPECT_EQ(given("exp(x)", 1), "fails accuracy.special");

  FormulaCall scale{.formula = "a * x", .attributes = {0x1p-140, 1}};
  EXPECT_EQ(scale.At(0x1p100, 0x1p-40), "judged");
  EXPECT_EQ(scale.At(0x1p100, 0), "judged values.flushed");
  EXPECT_EQ(scale.At(0x1p100, 42), "deviates accuracy.encoding");
  scale.standards = Standards("strict");
  EXPECT_EQ(scale.At(0x1p100, 0), "fails accuracy.exact");
}

TEST(ElementTest, EachOtherAnswerIsCounted) {
  EXPECT_EQ((FormulaCall{.formula = "x", .alternative = "2 * x"}.At(3, 6)), "judged values.other-formula");
  EXPECT_EQ(FormulaCall{"x * exp(x)"}.At(-kInf, 0), "judged values.limit-at-infinity");
  EXPECT_EQ(FormulaCall{"x * exp(y)"}.At(0, 1000, kQuietNan), "values.early-overflow");
  EXPECT_EQ((FormulaCall{.formula = "exp(x)", .product = Product::kAtlasTraining}.At(100, FLT_MAX)),
            "judged values.saturated");
  EXPECT_EQ(FormulaCall{"exp(x)"}.At(-90, 0), "judged values.flushed");
}

TEST(ElementTest, PastTheBudgetValuesAreNotJudged) {
  constexpr int kElements = 4096;
  // No precision finds the sine of so large a number, so each element goes up to 750 digits.
  const FormulaCall costly{"sin(exp(1e30 * erfinv(erf(x))))"};
  Parts inputs(kElements);
  for (int i = 0; i < kElements; ++i) inputs[i] = 0.5 + i / 0x1p13;
  inputs[0] = 0;

  const FormulaCall ordinary{"x * 2 / 2"};
  ASSERT_EQ(ordinary.At(1, 1), "judged");

  // Enough is left to parse a formula.
  constexpr int64_t kLeft = 1000;
  oracle::WorkBudget budget;
  const oracle::WorkBudget::Scope scope(budget);
  oracle::WorkBudget::Spend(oracle::WorkBudget::kReserve - kLeft);
  const Outcome outcome = costly.Run({inputs}, Parts(kElements, 7));
  EXPECT_EQ(Summary(outcome), "fails accuracy.special unjudged");
  EXPECT_THAT(outcome.omissions.at(0).reason, testing::HasSubstr("the formula is too costly"));
  EXPECT_EQ(ValueEvidence(outcome).elements, 1);

  // An ordinary formula needs no reserve, nor the whole of a grant. A costly one now stops sooner.
  EXPECT_EQ(ordinary.On({inputs}, inputs), "judged");
  const int64_t spent = budget.Spent();
  inputs[0] = 0.25;
  EXPECT_EQ(Summary(costly.Run({inputs}, Parts(kElements, 7))), "unjudged");
  EXPECT_LT(budget.Spent() - spent, kElements * oracle::WorkBudget::kStepsPerElement / 16);
}

TEST(ElementTest, AComplexPowerThatOverflowsIsExcusedWithoutTheReserve) {
  const FormulaCall power{"pow(x, y)", kComplex128};
  EXPECT_EQ(power.On({{2, 1}, {3, 0}}, {2, 11}), "judged");
  EXPECT_THAT(power.On({{2, 1}, {3, 0}}, {kInf, kQuietNan}), testing::StartsWith("fails"));
  // The phase is as unknown here, but the value is 0.
  EXPECT_THAT(power.On({{0.5, 0.25}, {1e300, 0}}, {kInf, kQuietNan}), testing::StartsWith("fails"));

  Parts bases;
  Parts exponents;
  for (int i = 0; i < 256; ++i) {
    bases.insert(bases.end(), {2.0 + i, 1});
    exponents.insert(exponents.end(), {1e300, 0});
  }
  oracle::WorkBudget budget;
  const oracle::WorkBudget::Scope scope(budget);
  oracle::WorkBudget::Spend(oracle::WorkBudget::kReserve - oracle::WorkBudget::kReserve / 256);
  EXPECT_EQ(power.On({bases, exponents}, Parts(bases.size(), kInf)), "values.complex-not-finite");
}

// So many pairs of bytes must repeat, and are then looked up by their value.
TEST(ElementTest, InputsThatRepeatInAnyOrderAreEachJudged) {
  constexpr int kElements = 140'000;
  Parts x(kElements);
  Parts y(kElements);
  Parts sums(kElements);
  for (int i = 0; i < kElements; ++i) sums[i] = (x[i] = i % 7) + (y[i] = i / 3 % 11);
  const FormulaCall sum{.formula = "x + y", .dtype = kInt8};
  const auto run = [&] { return sum.Run({ElementsOf(kInt8, x), ElementsOf(kInt8, y)}, ElementsOf(kInt8, sums)); };
  EXPECT_EQ(Summary(run()), "judged");
  EXPECT_EQ(ValueEvidence(run()).elements, kElements);
  ++sums[kElements - 9];
  EXPECT_EQ(Summary(run()), "fails accuracy.exact");
}

TEST(ElementTest, AnInfiniteErrorScaleExcusesNothing) {
  EXPECT_EQ((FormulaCall{.formula = "x", .error_scale = "out"}.At(kInf, kQuietNan)), "fails accuracy.special");
  EXPECT_EQ((FormulaCall{.formula = "tanh(x)", .error_scale = "x"}.At(kInf, 42)), "fails accuracy.special");
}

}  // namespace
}  // namespace opconform::harness
