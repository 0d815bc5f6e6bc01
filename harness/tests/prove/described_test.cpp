// Runs the `opconform` command on operators that it knows only from a description.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "harness/tests/prove/command_fixture.h"
#include "harness/tests/prove/planted.h"

namespace opconform::specimen {

void PrintTo(const DescribedFault& fault, std::ostream* out) { *out << fault.name; }

namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class FaultOfADescribedOperator : public testing::TestWithParam<DescribedFault> {};

// The replay is given no operator file.
TEST_P(FaultOfADescribedOperator, IsCaughtByItsRule) {
  const DescribedFault& fault = GetParam();
  const Trial trial(fault.name);
  const Arguments strictness = fault.is_deviation ? Arguments{"--pedantic"} : Arguments{};
  ASSERT_EQ(trial.Judge(fault.name, SPECIMEN, OptionsFor(fault)), 1) << trial.Log();
  const std::vector<reports::Finding> findings = trial.Results().findings;
  const auto finding = std::ranges::find(findings, fault.rule, [](const auto& each) { return each.key.rule; });
  ASSERT_NE(finding, findings.end()) << "not caught by " << fault.rule << '\n' << trial.Log();
  EXPECT_EQ(finding->severity, fault.is_deviation ? reports::Severity::kDeviation : reports::Severity::kFailure);
  trial.ExpectReplayTellsApart(fault.name, *finding, strictness);
  trial.ExpectReproducerTellsApart(fault.name, *finding);
}

INSTANTIATE_TEST_SUITE_P(, FaultOfADescribedOperator, testing::ValuesIn(kDescribedFaults),
                         [](const auto& test) { return TestName(test.param.name); });

class DescribedOperators : public CommandFixture {
 protected:
  int Judge(const Arguments& more, std::string_view behaviour = "") {
    Arguments arguments = {"run", "--target", SPECIMEN, "--out", "report"};
    if (more[0] != "--cases") arguments.insert(arguments.end(), {"--level", "quick"});
    arguments.insert(arguments.end(), more.begin(), more.end());
    return Run(arguments, behaviour);
  }

  std::set<std::string> Judged() const {
    std::set<std::string> judged;
    for (const auto& [op_dtype, calls] : trial_.Results().measurements.calls) judged.insert(op_dtype.op);
    return judged;
  }
};

TEST_F(DescribedOperators, CorrectOnesPass) {
  EXPECT_EQ(Judge({"--operators", kOperatorFile, "--pedantic"}), 0) << output_;
  EXPECT_THAT(trial_.Results().findings, testing::IsEmpty());
  EXPECT_THAT(Judged(), ElementsAre("above", "axpy", "below", "gate", "notch", "pick", "ratio", "scaled_sinh"));
}

TEST_F(DescribedOperators, AllMeansThoseThatTheLibraryExports) {
  EXPECT_EQ(Judge({"--op", "all", "--filter", "*/layout/every-rank/*"}), 0) << output_;
  EXPECT_THAT(Judged(), ElementsAre("celu", "erfc", "log2", "normal_tensor_float", "reflection_pad1d", "silu"));
  EXPECT_THAT(trial_.Results().run.notes, testing::Contains(HasSubstr("aclnnGate")));
}

TEST_F(DescribedOperators, OneThatIsNamedMustBeThere) {
  EXPECT_EQ(Judge({"--op", "sigmoid"}), 2);
  EXPECT_THAT(output_, HasSubstr("aclnnSigmoidGetWorkspaceSize"));
}

TEST_F(DescribedOperators, TheirRowsRunUnlessOtherOperatorsAreNamed) {
  const std::string header = "api_name,tensor_view_shapes,tensor_dtypes\n";
  const std::string tensors = ",\"((9,), (9,))\",\"('float32',)\"\n";
  Write("silu.csv", header + "aclnnSilu" + tensors);
  Write("erfc.csv", header + "aclnnErfc" + tensors);
  EXPECT_EQ(Judge({"--cases", "silu.csv"}), 0) << output_;
  EXPECT_THAT(Judged(), ElementsAre("silu"));
  EXPECT_EQ(Judge({"--cases", "silu.csv", "erfc.csv", "--op", "erfc"}), 0) << output_;
  EXPECT_THAT(Judged(), ElementsAre("erfc"));
  EXPECT_EQ(Judge({"--cases", "silu.csv", "erfc.csv"}), 0) << output_;
  EXPECT_THAT(Judged(), ElementsAre("erfc", "silu"));
}

TEST_F(DescribedOperators, TheirFindingsCanBeWaived) {
  const Arguments gate = {"--operators", kOperatorFile, "--op", "gate"};
  ASSERT_EQ(Judge(gate, "gate-takes-any-output-shape"), 1) << output_;
  ASSERT_EQ(Shell(R"("$0" waive report >waivers.json)"), 0) << output_;
  EXPECT_EQ(Run({"report", "report", "--operators", kOperatorFile, "--waivers", "waivers.json", "--out", "waived"}), 0)
      << output_;
}

}  // namespace
}  // namespace opconform::specimen
