// Cases: their data, their stored form, and their generators.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <set>
#include <sstream>

#include "harness/base/describe.h"
#include "harness/base/review.h"
#include "harness/base/tensor.h"
#include "harness/base/validate.h"
#include "harness/check/result_checker.h"
#include "harness/formats/case_file.h"
#include "harness/formats/golden.h"
#include "harness/formats/reproducer.h"
#include "harness/generate/families.h"
#include "harness/generate/layouts.h"
#include "harness/generate/suite.h"
#include "harness/run/case_list.h"
#include "harness/tests/fixtures.h"

namespace opconform::harness {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum DType;

std::vector<uint64_t> PartsOf(const Data& data, DType dtype, int64_t first, int64_t count) {
  return LiteralOf(Info(dtype), Generate(data, Info(dtype), first, count)).parts;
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

TEST(CaseFileTest, ValuesAndTheOutputMayBeLeftToTheReader) {
  const Call call = CasesIn(FileOfCase(R"("steps": [{"operator": "aclnnCelu", "alpha": 0.5,
      "self": {"dtype": "fp16", "shape": [2], "data": {"values": [-1, "inf"]}}}])"))[0]
                        .steps[0];
  EXPECT_EQ(Describe(call), "aclnnCelu(self = FLOAT16 [2] {-1, inf}, alpha = 0.5 (FLOAT), out = FLOAT16 [2])");
}

TEST(CaseFileTest, AMistakeIsNamedWithItsPlace) {
  const std::pair<const char*, const char*> mistakes[] = {
      {R"("operator": "sin")", "cases[0].steps[0].operator: expected an operator"},
      {R"("operator": "celu", "self": null)", "'alpha' is missing"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [2], "stride": [1]})", "stride: unknown key"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [2], "strides": [1, 1]})", "rank 1 has 2 strides"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [-2]})", "negative extent -2"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [1.5]})", "self.shape[0]: expected a whole number"},
      {R"("operator": "erfc", "self": {"dtype": "FLOAT", "shape": [4294967296, 4294967296]})", "more than 2^40"},
      {R"("operator": "erfc", "self": {"dtype": "BF16", "shape": [], "data": {"bits": ["0x10000"]}})",
       "too wide for BF16"},
      {R"("operator": "reflection_pad1d", "in_place": true, "self": null, "padding": [])", "no in-place form"},
  };
  for (const auto& [step, message] : mistakes) {
    const std::string file = FileOfCase(std::string(R"("steps": [{)") + step + "}]");
    EXPECT_THAT([&] { CasesIn(file); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }
  EXPECT_THAT([] { CasesIn(R"({"format": "opconform-cases", "version": 2})"); },
              ThrowsMessage<InputError>(HasSubstr("reads versions up to 1")));
}

TEST(GoldenTest, TheFilesAreWhatTheOracleWritesToday) {
  for (const Operator* op : BuiltIn().operators()) {
    std::ostringstream stored;
    stored << std::ifstream(GOLDEN_DIR "/" + op->name() + ".txt").rdbuf();
    EXPECT_EQ(stored.str(), GoldenText(*op)) << "run: opconform golden --out golden";
  }
}

TEST(GoldenTest, NormalStartsWithTheVendorsPublishedNumbers) {
  const Operator& op = Op("normal_tensor_float");
  const Call call = op.cases().GoldenCalls(op)[0];
  ASSERT_EQ(DescribeAttributes(call), "std = 1, seed = 1234, offset = 1");
  std::vector<double> z(8);
  LoadValues(Info(kFloat), op.checker().RoundedResult(call, std::array{ReaderOf(Bytes(32), 4)}, 0), z);
  EXPECT_THAT(z, testing::Pointwise(testing::DoubleNear(5e-7), {-0.32364845, 1.8577391, 0.39556974, 0.2311697,
                                                                0.24243996, -1.9485782, -0.12983137, 2.7137496}));
}

TEST(SuiteTest, ACallWhoseRanksDifferCanBeChangedAgain) {
  Call call = Sample(Op("erfc"), kFloat, {2, 3, 4}, 0);
  call.Output()->shape = {24};
  for (const Call& mutant : Mutants(call)) {
    EXPECT_NO_THROW(Validate(mutant));
    EXPECT_LE(Size(mutant), 36);
  }
}

TEST(SuiteTest, CasesDependOnTheSeedAndNothingElse) {
  const Operator& op = Op("erfc");
  const auto cases = [&](uint64_t seed) { return BuiltInCases(op, BuiltIn(), Level::kQuick, seed, Product::kAtlasA2); };
  EXPECT_TRUE(cases(5) == cases(5));
  EXPECT_FALSE(cases(5) == cases(6));
}

TEST(SuiteTest, NamesAreUnique) {
  std::set<std::string> names;
  for (const Operator* op : BuiltIn().operators()) {
    for (const Case& test_case : BuiltInCases(*op, BuiltIn(), Level::kQuick, 1, kProduct))
      ASSERT_TRUE(names.insert(test_case.name).second) << test_case.name;
  }
  EXPECT_TRUE(names.contains("erfc/layout/every-rank/FLOAT16/1"));
}

TEST(SuiteTest, AFamilyIsTheSameWhateverComesBeforeIt) {
  const auto layout_cases = [](bool after_another) {
    Suite suite(Op("erfc"), BuiltIn(), Level::kQuick, 1, kProduct);
    if (after_another) suite.BeginFamily("contract"), AddContractCases(suite), suite.TakeCases();
    suite.BeginFamily("layout");
    AddLayoutCases(suite);
    return suite.TakeCases();
  };
  EXPECT_THAT(layout_cases(false), testing::SizeIs(testing::Gt(1000)));
  EXPECT_TRUE(layout_cases(true) == layout_cases(false));
}

TEST(SuiteTest, TheExhaustiveLevelCoversEveryFloatOnce) {
  uint64_t next = 0;
  for (const Case& test_case : BuiltInCases(Op("log2"), BuiltIn(), Level::kExhaustive, 1, Product::kAtlasA2)) {
    const Call& call = test_case.steps[0];
    if (!test_case.name.starts_with("log2/values/every-value/FLOAT/")) continue;
    ASSERT_TRUE(call.Input()->data == Data(BitRange{next, 1}));
    next += Size(call);
  }
  EXPECT_EQ(next, uint64_t{1} << 32);
}

TEST(ReproducerTest, ALongCaseMakesNoLongFunction) {
  const Case test_case{.steps = std::vector(1000, Sample(Op("erfc"), kFloat, {3}, 0))};
  std::istringstream program(Reproducer(test_case, {}, Product::kAtlasA2, 1));
  int launches = 0, length = 0, longest = 0;
  for (std::string line; std::getline(program, line);) {
    launches += line.find(", aclnnErfc, ") != std::string::npos ? 1 : 0;
    length = line.starts_with("  ") ? length + 1 : 0;
    longest = std::max(longest, length);
  }
  EXPECT_EQ(launches, 1000);
  EXPECT_LT(longest, 200);
}

TEST(ReproducerTest, ALibrarysMessageStaysInItsComment) {
  const Case test_case{"", {Sample(Op("erfc"), kFloat, {1}, 0)}};
  const std::string program =
      Reproducer(test_case, {.actual = "a\\\n#error b\r#error c <%steps%>"}, Product::kAtlasA2, 1);
  EXPECT_THAT(program, HasSubstr("// Got: a_\n// #error b_#error c <%steps%>\n"));
}

}  // namespace
}  // namespace opconform::harness
