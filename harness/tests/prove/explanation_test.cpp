// What a finding tells its reader, and the ways to run it again.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>

#include "harness/tests/prove/command_fixture.h"

namespace opconform {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

class Explained : public CommandFixture {
 protected:
  // The finding of a run on the specimen with this fault.
  reports::Finding Find(std::string_view fault, const std::string& flags) {
    EXPECT_EQ(Shell(R"("$0" run --target "$1" --level quick --out report )" + flags, fault), 1) << output_;
    return trial_.Results().findings.at(0);
  }

  void ExpectEveryFormSays(const std::string& words) const {
    EXPECT_THAT(output_, HasSubstr(words));
    EXPECT_THAT(Read("report/index.html"), HasSubstr(words));
    EXPECT_THAT(Read("report/junit.xml"), HasSubstr(words));
  }

  static std::string FileOf(const reports::Finding& finding) {
    return "report/findings/" + reports::FindingStem(finding.key) + ".json";
  }
};

TEST_F(Explained, IgnoredStridesAreCountedAndDrawnAndLeftOutOfAccuracy) {
  const reports::Finding finding = Find("celu-permuted-written-as-dense", "--op celu --dtype FLOAT");
  EXPECT_THAT(finding.explanation.summary, ContainsRegex("^[0-9] of [0-9] elements are wrong: .* another element"));
  EXPECT_THAT(finding.explanation.picture.marks, AllOf(HasSubstr("."), HasSubstr(">")));
  ExpectEveryFormSays("elements are wrong");
  ExpectEveryFormSays("opconform replay report/findings/");
  EXPECT_LT(trial_.Results().measurements.accuracy.at({"celu", "FLOAT"}).worst.ulps, 1);
}

TEST_F(Explained, AnElementThatWasNeverWrittenIsCalledSo) {
  EXPECT_THAT(Find("celu-rank-0-unwritten", "--op celu --dtype FLOAT16").actual, Not(HasSubstr("nan")));
  ExpectEveryFormSays("never written");
}

TEST_F(Explained, AnInaccuracyHasItsRangeOfInputs) {
  Find("erfc-argument-clamped", "--op erfc --dtype FLOAT");
  const reports::Explanation explanation = trial_.Results().findings.back().explanation;
  ExpectEveryFormSays("Wrong for inputs from 9.0");
  EXPECT_EQ(explanation.limit_ulps, 16);
  for (const reports::ErrorAt& error : explanation.errors) EXPECT_EQ(error.fails, error.ulps > 16) << error.input;
  EXPECT_FALSE(explanation.errors.at(0).fails);
}

TEST_F(Explained, ARefusalShowsBothDtypesAndNamesTheStatus) {
  const reports::Finding finding = Find("erfc-narrowing-refused", "--op erfc --dtype DOUBLE");
  EXPECT_THAT(finding.call, ContainsRegex("self = DOUBLE.*out = (FLOAT|BF16)"));
  ExpectEveryFormSays("ACLNN_ERR_PARAM_INVALID");
}

TEST_F(Explained, AFaultThatComesAndGoesSaysSo) {
  Find("erfc-last-bit-varies", "--op erfc --dtype FLOAT");
  ExpectEveryFormSays("intermittent");
}

TEST_F(Explained, ACrashHasItsStackAndKillsAReplayInProcess) {
  const reports::Finding finding = Find("celu-null-alpha-crashes", "--op celu --dtype FLOAT");
  EXPECT_THAT(finding.explanation.stack, ContainsRegex("PlanCelu.*libopconform_specimen.so"));
  const Arguments replay = {"replay", FileOf(finding), "--target", SPECIMEN, "--in-process"};
  EXPECT_EQ(Run(replay, "celu-null-alpha-crashes"), 128 + SIGSEGV);
  EXPECT_EQ(Run(replay), 0) << output_;
}

TEST_F(Explained, AStrayAccessHasItsAddress) {
  EXPECT_THAT(Find("log2-loads-whole-last-vector", "--op log2 --dtype FLOAT").explanation.stack,
              ContainsRegex("address is 0x[0-9a-f]+\n#0 .*Compute"));
}

TEST_F(Explained, ReplayTakesAFolderOrFilesAndNeverGuessesTheLibrary) {
  const std::string file = FileOf(Find("celu-is-elu", "--op celu --dtype BF16"));
  EXPECT_EQ(Run({"replay", file}), 2);
  EXPECT_THAT(output_, AllOf(HasSubstr("no library is named"), HasSubstr(SPECIMEN)));
  EXPECT_EQ(Run({"replay", file, "--target", "host"}), 0) << output_;
  EXPECT_EQ(Run({"replay", "report", "--target", SPECIMEN}, "celu-is-elu"), 1) << output_;
  EXPECT_EQ(Run({"replay", "report", "--target", SPECIMEN}), 0) << output_;
  EXPECT_EQ(Run({"replay", file, file, "--target", SPECIMEN}), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("2 cases"));
}

TEST_F(Explained, TensorsGoOutAsNpyAndComeBackAsNpyOrRaw) {
  const auto log2_of = [](const std::string& data) {
    return R"({"operator": "log2", "self": {"dtype": "FLOAT", "shape": [1, 2], "data": )" + data + "}}";
  };
  const auto npy_of = [](const std::array<float, 2>& values) {
    std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 2), }";
    header.resize(117, ' ');
    return std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' +
           std::string(reinterpret_cast<const char*>(values.data()), sizeof values);
  };
  WriteCases("first.json", {log2_of(R"({"values": [8, 0.5]})")});
  ASSERT_EQ(Run({"replay", "first.json", "--npy", "out"}), 0) << output_;
  EXPECT_EQ(Read("out/first.self.npy"), npy_of({8, 0.5}));
  EXPECT_EQ(Read("out/first.out.expected.npy"), npy_of({3, -1}));
  EXPECT_EQ(Read("out/first.out.actual.npy"), npy_of({3, -1}));

  Write("raw.bin", Read("out/first.self.npy").substr(128));
  for (const std::string file : {"out/first.self.npy", "raw.bin"}) {
    WriteCases("again.json", {log2_of(R"({"file": ")" + file + "\"}")});
    ASSERT_EQ(Run({"replay", "again.json", "--npy", "out"}), 0) << output_;
    EXPECT_EQ(Read("out/again.out.actual.npy"), npy_of({3, -1}));
  }
  Write("raw.bin", "seven b");
  EXPECT_EQ(Run({"replay", "again.json"}), 2);
  EXPECT_THAT(output_, HasSubstr("raw.bin has 7 bytes of elements, and FLOAT [1, 2] has 8"));
}

TEST_F(Explained, ImportedCasesAppearByNameWithTheirResults) {
  Write("x.bin", "\x80\xbf");
  Write("cases.csv", R"csv(testcase_name,api_name,tensor_view_shapes,tensor_dtypes,attributes,manual_tensor_binaries
alpha_one,aclnnCelu,"((1,), (1,))","('bfloat16',)",{'alpha': 1.0},x.bin
alpha_two,aclnnCelu,"((1,), (1,))","('bfloat16',)",{'alpha': 2.0},"('x.bin',)"
)csv");
  ASSERT_EQ(Run({"run", "--target", SPECIMEN, "--cases", "cases.csv", "--out", "report"}, "celu-is-elu"), 1) << output_;
  EXPECT_THAT(output_, HasSubstr("self = BF16 [1] {-1}"));
  using reports::CaseResult;
  const auto is = [](const char* name, size_t findings) {
    return AllOf(Field(&CaseResult::name, HasSubstr(name)), Field(&CaseResult::findings, testing::SizeIs(findings)),
                 Field(&CaseResult::seconds, testing::Gt(0)));
  };
  EXPECT_THAT(trial_.Results().cases, ElementsAre(is("alpha_one", 0), is("alpha_two", 1)));
  for (const char* file : {"report/index.html", "report/junit.xml"})
    EXPECT_THAT(Read(file), AllOf(HasSubstr("alpha_one"), HasSubstr("alpha_two")));
}

}  // namespace
}  // namespace opconform
