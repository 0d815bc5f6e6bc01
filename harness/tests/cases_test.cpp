// Cases: their data, their stored form, their generators and their shrinker.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "harness/cases/case_json.h"
#include "harness/cases/describe.h"
#include "harness/cases/golden.h"
#include "harness/cases/reproducer.h"
#include "harness/cases/shrink.h"
#include "harness/cases/view.h"
#include "harness/generate/contract.h"
#include "harness/generate/layouts.h"
#include "harness/generate/random.h"
#include "harness/generate/suite.h"
#include "harness/operators/review.h"

namespace opconform::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum DType;

std::vector<uint64_t> PartsOf(const Data& data, DType dtype, int64_t first, int64_t count) {
  return LiteralOf(Info(dtype), Generate(data, Info(dtype), first, count)).parts;
}

std::vector<Case> RandomCases(int each) {
  std::vector<Case> cases;
  for (const Operator* op : AllOperators()) {
    const rc::Gen<Case> generator = AnyCase(*op, Product::kAtlasA2);
    for (int seed = 0; seed < each; ++seed) cases.push_back(generator(rc::Random(seed), rc::kNominalSize).value());
  }
  return cases;
}

// Stored cases depend on these bytes. The values were worked out apart from this code.
TEST(RecipeTest, GivesTheSameBytesInEveryRelease) {
  EXPECT_THAT(PartsOf(RandomBits{0}, kInt64, 0, 2), ElementsAre(0xe220a8397b1dcdaf, 0x6e789e6aa1b965f4));
  EXPECT_THAT(PartsOf(RandomBits{0}, kBool, 0, 2), ElementsAre(1, 0));
  EXPECT_THAT(PartsOf(Uniform{-5, 5, 7}, kDouble, 0, 2), ElementsAre(0xbff1a092d14840bc, 0xc01354167e41d690));
  EXPECT_THAT(PartsOf(Uniform{-5, 5, 7}, kFloat16, 0, 2), ElementsAre(0xbc68, 0xc4d5));
  EXPECT_THAT(PartsOf(Bell{1, 2, 7}, kFloat, 0, 2), ElementsAre(0xbf803e87, 0x406ab173));
  EXPECT_THAT(PartsOf(BitRange{0xfffe, 3}, kBf16, 0, 2), ElementsAre(0xfffe, 1));
}

TEST(RecipeTest, AWindowIsThatPartOfTheWhole) {
  for (const Data& data : std::vector<Data>{Literal{{1, 2, 3}}, BitRange{5, 7}, RandomBits{1}, Uniform{}, Bell{}}) {
    const auto whole = PartsOf(data, kComplex64, 0, 9);
    EXPECT_EQ(PartsOf(data, kComplex64, 4, 5), std::vector(whole.begin() + 8, whole.end()));
  }
}

TEST(DTypeTest, IntegersSaturate) {
  EXPECT_EQ(PartBits(Info(kInt8), 200), 0x7f);
  EXPECT_EQ(PartBits(Info(kInt8), -200), 0x80);
  EXPECT_EQ(PartBits(Info(kInt8), -127), 0x81);
  EXPECT_EQ(PartBits(Info(kUint8), -3), 0);
  EXPECT_EQ(PartBits(Info(kInt64), -0x1p63), uint64_t{1} << 63);
  EXPECT_EQ(PartBits(Info(kInt64), -1e30), uint64_t{1} << 63);
  EXPECT_EQ(PartBits(Info(kUint64), 1e30), UINT64_MAX);
}

TEST(DTypeTest, DecimalsAreTheShortestThatTellValuesApart) {
  EXPECT_EQ(Decimal(Info(kFloat), 0x3dcccccd), "0.1");
  EXPECT_EQ(Decimal(Info(kFloat16), 0x3c01), "1.001");
  EXPECT_EQ(Decimal(Info(kInt16), 0xffff), "-1");
}

TEST(CaseFileTest, EveryGeneratedCaseComesBackWhole) {
  const std::vector<Case> cases = RandomCases(100);
  EXPECT_TRUE(CasesFromDocument(Json::parse(CaseFileText(cases))) == cases);
}

TEST(CaseFileTest, ValuesAndTheOutputMayBeLeftToTheReader) {
  const Call call = CallFromJson(Json::parse(R"({"operator": "aclnnCelu", "alpha": 0.5,
      "self": {"dtype": "fp16", "shape": [2], "data": {"values": [-1, "inf"]}}})"));
  EXPECT_EQ(Describe(call), "aclnnCelu(self = FLOAT16 [2] {-1, inf}, alpha = 0.5 (FLOAT), out = FLOAT16 [2])");
}

TEST(CaseFileTest, AMistakeIsNamedWithItsPlace) {
  const std::pair<const char*, const char*> mistakes[] = {
      {R"("operator": "sin")", R"(cases[0].steps[0].operator: unknown operator "sin")"},
      {R"("operator": "celu", "self": null)", R"("alpha" is missing)"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [2], "stride": [1]})", R"(unknown field "stride")"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [2], "strides": [1, 1]})", "rank 1 has 2 strides"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [-2]})", "negative extent -2"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [1.5]})", "self.shape[0]: expected a whole number"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [4294967296, 4294967296]})", "more than 2^40"},
      {R"("operator": "erfc", "self": {"dtype": "BF16", "shape": [], "data": {"bits": ["0x10000"]}})",
       "too wide for BF16"},
      {R"("operator": "reflection_pad1d", "in_place": true, "self": null, "padding": [])", "no in-place form"},
  };
  for (const auto& [step, message] : mistakes) {
    const Json document =
        Json::parse(std::string(R"({"format": "opconform-cases", "version": 1, "cases": [{"name": "", "steps": [{)") +
                    step + "}]}]}");
    EXPECT_THAT([&] { CasesFromDocument(document); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
  EXPECT_THAT([] { CasesFromDocument(Json::parse(R"({"format": "opconform-cases", "version": 2})")); },
              ThrowsMessage<InputError>(HasSubstr("reads versions up to 1")));
}

TEST(GoldenTest, TheFilesAreWhatTheOracleWritesToday) {
  for (const Operator* op : AllOperators()) {
    std::ostringstream stored;
    stored << std::ifstream(GOLDEN_DIR "/" + op->name() + ".txt").rdbuf();
    EXPECT_EQ(stored.str(), GoldenText(*op)) << "run: opconform golden --out golden";
  }
}

TEST(GoldenTest, NormalStartsWithTheVendorsPublishedNumbers) {
  const Operator& op = OperatorNamed("normal_tensor_float");
  const Call call = op.GoldenCalls()[0];
  ASSERT_EQ(DescribeAttributes(call), "std = 1, seed = 1234, offset = 1");
  std::vector<double> z(8);
  LoadValues(Info(kFloat), op.Reference(call, Bytes(32)), z);
  EXPECT_THAT(z, testing::Pointwise(testing::DoubleNear(5e-7), {-0.32364845, 1.8577391, 0.39556974, 0.2311697,
                                                                0.24243996, -1.9485782, -0.12983137, 2.7137496}));
}

TEST(LayoutTest, AnOutputsElementsAreDistinctAndInsideItsStorage) {
  for (uint64_t seed = 0; seed < 54; ++seed) {
    for (const Layout layout : kOutputLayouts) {
      const Tensor tensor = Arranged({kFloat, SmallShape(seed % 9, seed)}, layout, seed);
      std::set<int64_t> positions;
      Cursor cursor(tensor);
      for (int64_t i = 0; i < Count(tensor.shape); ++i) positions.insert(cursor.Next());
      ASSERT_EQ(std::ssize(positions), Count(tensor.shape));
      ASSERT_EQ(*positions.begin(), ReachOf(tensor).begin);
      ASSERT_EQ(*positions.rbegin() + 1, ReachOf(tensor).end);
      ASSERT_LE(ReachOf(tensor).end, Count(StorageOf(tensor)));
      ASSERT_FALSE(MayOverlapItself(tensor));
    }
  }
  EXPECT_TRUE(MayOverlapItself({.shape = {3, 3}, .strides = Shape{2, 1}}));
}

TEST(SuiteTest, ACallWhoseRanksDifferCanBeChangedAgain) {
  Call call = OperatorNamed("erfc").Sample(kFloat, {2, 3, 4}, 0);
  call.out->shape = {24};
  for (const Call& mutant : Mutants(call)) {
    EXPECT_NO_THROW(Validate(mutant));
    EXPECT_LE(Size(mutant), 36);
  }
}

TEST(SuiteTest, CasesDependOnTheSeedAndNothingElse) {
  const Operator& op = OperatorNamed("erfc");
  const auto cases = [&](uint64_t seed) { return BuiltInCases(op, Level::kQuick, seed, Product::kAtlasA2); };
  EXPECT_TRUE(cases(5) == cases(5));
  EXPECT_FALSE(cases(5) == cases(6));
}

TEST(SuiteTest, TheExhaustiveLevelCoversEveryFloatOnce) {
  uint64_t next = 0;
  for (const Case& test_case : BuiltInCases(OperatorNamed("log2"), Level::kExhaustive, 1, Product::kAtlasA2)) {
    const Call& call = test_case.steps[0];
    if (!test_case.name.ends_with("every value") || call.self->dtype != kFloat) continue;
    ASSERT_TRUE(call.self->data == Data(BitRange{next, 1}));
    next += Size(call);
  }
  EXPECT_EQ(next, uint64_t{1} << 32);
}

TEST(ShrinkTest, EveryEditGivesACaseThatCanBeRunAndTheyComeToAnEnd) {
  for (Case test_case : RandomCases(12)) {
    for (int round = 0;; ++round) {
      ASSERT_LT(round, 300) << Describe(test_case);
      std::optional<Case> first;
      for (const Edit& edit : Simplifications(test_case)) {
        std::optional<Case> simpler = Edited(test_case, edit);
        if (!simpler) continue;
        for (const Call& call : simpler->steps) ASSERT_NO_THROW(Validate(call)) << Describe(test_case);
        if (!first) first = std::move(simpler);
      }
      if (!first) break;
      test_case = *first;
    }
    EXPECT_EQ(test_case.steps.size(), 1);
    EXPECT_EQ(LeadingDType(test_case.steps[0]), kFloat);
  }
}

TEST(ShrinkTest, RapidCheckShrinksToTheLeastCaseThatStillFails) {
  const auto fails = [](const Case& test_case) {
    const Call& call = test_case.steps[0];
    return call.self && call.out && call.self->shape == call.out->shape && call.self->dtype == kBf16 && Size(call) >= 5;
  };
  const rc::Gen<Case> generator = rc::gen::suchThat(AnyCase(OperatorNamed("celu"), Product::kAtlasA2), fails);
  const Case least = rc::shrinkable::findLocalMin(generator(rc::Random(3), rc::kNominalSize), fails).first;
  ASSERT_EQ(least.steps.size(), 1);
  EXPECT_EQ(least.steps[0].self->shape, Shape{5});
  EXPECT_EQ(least.steps[0].protocol, Protocol{});
}

TEST(ReproducerTest, ALibrarysMessageStaysInItsComment) {
  const Case test_case{"", {OperatorNamed("erfc").Sample(kFloat, {1}, 0)}};
  const std::string program =
      Reproducer(test_case, {.actual = "a\\\n#error b\r#error c <%steps%>"}, Product::kAtlasA2, 1);
  EXPECT_THAT(program, HasSubstr("// Got: a_\n// #error b_#error c <%steps%>\n"));
}

}  // namespace
}  // namespace opconform::harness
