// Operator files: what is refused, what a description implies, and the descriptions that are shipped.
#include "harness/formats/operator_file.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/base/tensor.h"
#include "harness/base/text.h"
#include "harness/check/judgement.h"
#include "harness/check/result_checker.h"
#include "harness/formats/import.h"
#include "harness/generate/case_source.h"
#include "harness/operators/elementwise/formula_analysis.h"
#include "harness/tests/fixtures.h"

namespace opconform::harness {
namespace {

// A file of one operator, f(x, y) in FLOAT, with these members replaced or added.
std::string OperatorFile(std::map<std::string, std::string> members) {
  members.insert({{"name", R"("f")"},
                  {"api", R"("aclnnF")"},
                  {"prototype", R"(["tensor x", "tensor y", "out"])"},
                  {"dtypes", R"({"inputs": ["FLOAT"], "out": ["FLOAT"]})"},
                  {"formula", R"("x + y")"},
                  {"ulp", "1"}});
  const auto text = [](const auto& member) { return fmt::format(R"("{}": {})", member.first, member.second); };
  return R"({"format": "opconform-operators", "version": 1, "operators": [{)" + Join(members, ", ", text) + "}]}";
}

Catalogue WithOperators(const std::string& text, Catalogue catalogue = BuiltIn()) {
  ReadOperatorFile(JsonDocument(text, "ops.json").root(), catalogue);
  return catalogue;
}

TEST(OperatorFile, AMistakeGetsOneLineWithItsPlaceAndCause) {
  const std::array<std::string, 3> mistakes[] = {
      {"formula", R"("x + z")", "operators[0].formula: at character 5"},
      {"formula", R"-("sine(x)")-", "sine"},
      {"formula", R"("x = y")", "a comparison is written =="},
      {"formula", "\"" + std::string(40, '(') + "x" + std::string(40, ')') + "\"", "nested more than 32 deep"},
      {"formula", "\"x" + std::string(3000, '+') + "y\"", "2000"},
      {"formulas", R"("x")", "formulas"},
      {"ulp", "0.4", "operators[0].ulp: no library can stay within less than 0.5 ULP"},
      {"prototype", R"(["tensor x", "tensor x", "out"])", "prototype[1]: 'x' is given twice"},
      {"prototype", R"(["tensor x", "array y", "out"])", "prototype[1]: expected 'tensor NAME'"},
      {"prototype", R"(["tensor x", "tensor y"])", "exactly one 'out'"},
      {"prototype", R"(["tensor x", "tensor y", "tensor z", "tensor w", "out"])", "1 to 3 input tensors"},
      {"dtypes", R"({"x": ["FLOAT"], "out": ["FLOAT"]})", "'y' is missing"},
      {"dtypes", R"({"inputs": ["REAL"], "out": ["FLOAT"]})", "dtypes.inputs[0]"},
      {"name", R"("erfc")", "erfc is built in"},
      {"name", R"("all")", "'all' stands for every operator"},
      {"api", R"-("f(); system()")-", "operators[0].api: expected a name"},
      {"valid", R"("1 + 1")", "expected a condition"},
      {"valid", R"("1 > 2")", "no attributes that were tried are valid"},
      {"domain", R"("x + y")", "operators[0].domain: expected a condition"},
      {"formula_in", R"({"FLOAT": "x"})", "FLOAT"},
      {"integer_formula", R"("x / y")", "expected a formula that gives whole numbers"},
      {"refuses", R"(["dtype.input"])", "operators[0].refuses[0]"},
      {"overrides", R"([{"empty": "accepted"}])", "overrides[0]: has no 'in_place', 'products', 'dtypes' or 'when'"},
      {"overrides", R"([{"in_place": true, "formula": "x"}])", "formula"},
      {"overrides", R"([{"dtypes": ["FLOAT", "COMPLEX64"], "domain": "x != 0"}])", "not for both"},
  };
  for (const auto& [key, value, message] : mistakes) {
    using testing::HasSubstr;
    const std::string text = OperatorFile({{key, value}});
    EXPECT_THAT([&] { WithOperators(text); },
                testing::ThrowsMessage<InputError>(testing::AllOf(testing::StartsWith("ops.json:1: "),
                                                                  HasSubstr(message), testing::Not(HasSubstr("\n")))));
  }
}

TEST(OperatorFile, ReplacesAShippedDescription) {
  const Catalogue catalogue = WithOperators(OperatorFile({{"api", R"("aclnnAdd")"}}), Known());
  EXPECT_EQ(catalogue.Named("aclnnAdd").name(), "f");
  EXPECT_EQ(catalogue.Find("aclnnInplaceAdd"), nullptr);
  EXPECT_EQ(catalogue.operators().size(), Known().operators().size());
}

TEST(OperatorFile, ACaseFileCarriesItsDescriptions) {
  const Catalogue catalogue = WithOperators(OperatorFile({}));
  const std::string stored = CaseFileText({{"case", {Sample(catalogue.Named("f"), DType::kFloat, {2, 3}, 1)}}});
  Catalogue elsewhere = BuiltIn();
  EXPECT_THROW(CasesIn(stored, elsewhere), InputError);
  AddCarriedOperators(stored, "case.json", elsewhere);
  EXPECT_EQ(CaseFileText(CasesIn(stored, elsewhere)), stored);
}

TEST(Description, ACallWithTwoFaultsMayReturnEitherCode) {
  const Catalogue catalogue = WithOperators(OperatorFile(
      {{"prototype", R"(["tensor x", "scalar y", "out"])"}, {"attributes", R"({"y": {"range": [1, 2]}})"}}));
  Call call = Sample(catalogue.Named("f"), DType::kFloat, {3}, 0);
  call.Attribute(0) = {};
  EXPECT_THAT(Review(call, kProduct), testing::ElementsAre(&rules::kNullArgument));
  call.Attribute(0) = Scalar::Of(DType::kFloat, 3);
  call.arguments[0] = {};
  EXPECT_THAT(Review(call, kProduct), testing::ElementsAre(&rules::kNullArgument, &rules::kAttributeRange));
}

TEST(Description, AnOverrideReplacesOnlyItsKeysAndOnlyForItsCalls) {
  const Catalogue catalogue = WithOperators(OperatorFile(
      {{"open", R"(["shape.max-rank"])"},
       {"overrides", R"([{"products": ["A3"], "empty": "accepted"}, {"products": ["950"], "open": []}])"}}));
  Shape shape(9, 1);
  shape[0] = 0;
  const Call call = Sample(catalogue.Named("f"), DType::kFloat, shape, 0);
  EXPECT_THAT(Review(call, Product::kAtlasA2), testing::ElementsAre(&rules::kRankOpen, &rules::kEmptyOpen));
  EXPECT_THAT(Review(call, Product::kAtlasA3), testing::ElementsAre(&rules::kRankOpen));
  EXPECT_THAT(Review(call, Product::kAscend950), testing::ElementsAre(&rules::kMaxRank, &rules::kEmptyOpen));
}

TEST(Description, SamplesLieInTheDomain) {
  const Catalogue catalogue = WithOperators(
      OperatorFile({{"overrides", R"([{"products": ["A3"], "domain": "x < -200 && x >= -300 && y < 0"}])"}}));
  const Bytes elements =
      Generate(Sample(catalogue.Named("f"), DType::kFloat, {999}, 5).Input()->data, Info(DType::kFloat), 0, 999);
  std::vector<double> values(999);
  LoadValues(Info(DType::kFloat), elements, values);
  EXPECT_THAT(values, testing::Each(testing::AllOf(testing::Lt(-200), testing::Ge(-300))));
}

// Whether `result` passes as the formula's value at x and y, in FLOAT and within 1 ULP.
bool PassesAs(const std::string& formula, double x, double y, double result) {
  const Catalogue catalogue = WithOperators(OperatorFile({{"formula", '"' + formula + '"'}}));
  const Call call = Sample(catalogue.Named("f"), DType::kFloat, {1}, 0);
  const auto bytes = [](double value) {
    return Generate(LiteralOf(DType::kFloat, std::array{value}), Info(DType::kFloat), 0, 1);
  };
  const std::array elements = {bytes(x), bytes(y), bytes(result)};
  const Criteria criteria;
  Judgement judgement(criteria, true);
  judgement.Focus(0, call);
  call.op->checker().Check({call, {ReaderOf(elements[0], 4), ReaderOf(elements[1], 4)}, {ReaderOf(elements[2], 4)}},
                           judgement);
  return judgement.outcome().violations.empty();
}

TEST(Description, AFormulaMeansItsExactValue) {
  EXPECT_TRUE(PassesAs("log(1 + exp(x))", -80, 0, std::exp(-80.0)));
  EXPECT_FALSE(PassesAs("log(1 + exp(x))", -80, 0, 0));
  EXPECT_TRUE(PassesAs("log(1 + exp(x))", 1e30F, 0, 1e30F));
  EXPECT_FALSE(PassesAs("log(1 + exp(x))", 1e30F, 0, HUGE_VAL));
  EXPECT_TRUE(PassesAs("x * (1 + erf(x / sqrt(2))) / 2", -10, 0, -5 * std::erfc(10 / std::sqrt(2.0))));
}

TEST(Description, ZeroTimesAnOverflowMayBeNan) {
  EXPECT_TRUE(PassesAs("x * exp(y)", 0, 1000, std::nan("")));
  EXPECT_FALSE(PassesAs("x * exp(y)", 0, 80, std::nan("")));
  EXPECT_FALSE(PassesAs("x * exp(y)", 0, 1000, 1));
}

TEST(Description, ThreeFactorsMayOverflowInAnyOrder) {
  EXPECT_TRUE(PassesAs("x * y * x", 0x1p100, 0x1p-100, HUGE_VAL));
  EXPECT_TRUE(PassesAs("x / y * y", 0x1p100, 0x1p-100, HUGE_VAL));
  EXPECT_TRUE(PassesAs("x * y * x - inf", 0x1p100, 0x1p-100, std::nan("")));
  EXPECT_FALSE(PassesAs("x * y * x", 0x1p60, 0x1p-100, HUGE_VAL));
  EXPECT_FALSE(PassesAs("x * y * x", 0x1p100, 0x1p-100, 1));
  EXPECT_FALSE(PassesAs("0.25 * x * y", 0x1p64, 0x1p65, HUGE_VAL));
}

TEST(Description, AQuietNanDoesNotExcuseANanResult) {
  EXPECT_TRUE(PassesAs("pow(x, y)", std::nan(""), 0, 1));
  EXPECT_FALSE(PassesAs("pow(x, y)", std::nan(""), 0, std::nan("")));
}

TEST(Description, ASumIsMeasuredInTheUnitOfATermThatMustBeRounded) {
  const double y = 1 + 0x1p-12;
  // y * y is 1 + 2^-11 + 2^-24, and FLOAT drops the last term.
  EXPECT_TRUE(PassesAs("x + y * y", -1 - 0x1p-11, y, 0x1p-24));
  EXPECT_TRUE(PassesAs("x + y * y", -1 - 0x1p-11, y, 0));
  EXPECT_FALSE(PassesAs("x + y * y", -1 - 0x1p-11, y, 0x1p-21));
  // Here both terms are exact.
  EXPECT_FALSE(PassesAs("x + y", -1, y, 0x1p-12 + 0x1p-24));
}

TEST(Description, HardInputsFollowFromTheFormula) {
  const auto breakpoints = [](const char* formula) {
    return FormulaAnalysis(oracle::ParseFormula(formula, {.inputs = {"x"}}), 1, {}, {}).HardInputsOf({}, 0).breakpoints;
  };
  const auto near = [](double x) { return testing::Contains(testing::DoubleNear(x, 1e-6)); };
  EXPECT_THAT(breakpoints("1 / (x - 3.3)"), near(3.3));
  EXPECT_THAT(breakpoints("sqrt(x - 0.7)"), near(0.7));
  EXPECT_THAT(breakpoints("x > 20.5 ? x : 2 * x"), near(20.5));
  EXPECT_THAT(breakpoints("cos(x)"), near(std::acos(0)));
  // FLOAT overflows, FLOAT goes subnormal, and FLOAT16 overflows.
  EXPECT_THAT(breakpoints("exp(x)"), testing::AllOf(near(88.7228391), near(87.3365448), near(11.0898665)));
}

TEST(Promotion, FollowsTheVendorsTable) {
  using enum DType;
  const std::array<DType, 3> rows[] = {{kFloat16, kBf16, kFloat},         {kInt64, kFloat16, kFloat16},
                                       {kUint8, kInt8, kInt16},           {kBool, kInt32, kInt32},
                                       {kFloat, kDouble, kDouble},        {kFloat16, kComplex64, kComplex64},
                                       {kDouble, kComplex64, kComplex128}};
  for (const auto& [a, b, promoted] : rows) {
    EXPECT_EQ(Promoted(a, b), promoted) << Name(a) << " " << Name(b);
    EXPECT_EQ(Promoted(b, a), promoted) << Name(a) << " " << Name(b);
  }
  EXPECT_EQ(Promoted(kUint32, kInt32), std::nullopt);
}

TEST(ShippedOperators, EachCitesItsPageAndHasValidSamples) {
  ASSERT_GE(Known().From(Origin::kShipped).size(), 80U);
  for (const Operator* op : Known().From(Origin::kShipped)) {
    EXPECT_THAT(op->signature().page, testing::HasSubstr(op->signature().api));
    const Product product = op->signature().products[0];
    for (const Overload& overload : OverloadsOf(*op, product)) {
      const Call call = overload.Sample({2, 3}, 0);
      if (call.Input()->dtype == DType::kFloat) {
        EXPECT_TRUE(HasJudgedValues(call, product)) << call;
      }
    }
  }
}

TEST(ShippedOperators, AnAtkInputThatIsNoParameterIsIgnored) {
  const ImportedCases imported = ParseCases(R"([{"aclnn_name": "Relu", "inputs": [
      {"name": "format", "type": "attr", "dtype": "non_param", "range_values": "NCHW"},
      {"name": "x", "type": "tensor", "dtype": "bf16", "shape": [3], "range_values": [-1, 1]}]}])",
                                            "atk.json", Known());
  EXPECT_EQ(imported.cases.at(0).steps[0].Input()->dtype, DType::kBf16);
  EXPECT_THAT(imported.notes, testing::ElementsAre(testing::HasSubstr("non_param")));
}

TEST(ShippedOperators, AKernelRowTakesTheAttributesThatItNames) {
  const ImportedCases imported = ParseCases(R"-(op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes
elu,"((4,),)","('float32',)","((4,),)","('float32',)",{'alpha': 0.25}
add,"((4,), (1,))","('int32',)",ELEWISE,"('int32',)",{}
log,"((4,),)","('float32',)",ELEWISE,"('float32',)",{}
log,"((4,),)","('float32',)",ELEWISE,"('float32',)",{'base': 2}
exp,"((4,),)","('float32',)",ELEWISE,"('float32',)",{'base': 2}
addcmul,"((4,), (4,), (4,), (1,))","('float32',)",ELEWISE,"('float32',)",{}
)-",
                                            "kernels.csv", Known());
  EXPECT_EQ(Join(imported.cases, " ", [](const Case& row) { return row.steps[0].op->name(); }), "elu add log log2");
  const Scalar one = Scalar::Of(DType::kFloat, 1);
  EXPECT_EQ(AttributesOf(imported.cases[0].steps[0]), (Attributes{Scalar::Of(DType::kFloat, 0.25), one, one}));
  EXPECT_EQ(AttributesOf(imported.cases[1].steps[0]), Attributes{Scalar::Of(DType::kInt32, 1)});
  EXPECT_EQ(imported.skipped.size(), 2U);
}

}  // namespace
}  // namespace opconform::harness
