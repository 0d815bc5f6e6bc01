// The `opconform` command, as a user meets it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "harness/tests/prove/command_fixture.h"

namespace opconform {
namespace {

using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

class CommandTest : public CommandFixture {
 protected:
  // The results of a small run, without what differs between any two runs.
  reports::Results SmallRun(const Arguments& more, const char* out = "report") {
    Arguments arguments = {"run", "--op", "aclnnErfc", "--dtype", "fp16", "--level", "quick", "--out", out};
    arguments.insert(arguments.end(), more.begin(), more.end());
    EXPECT_EQ(Run(arguments), 0) << trial_.Log();
    reports::Results results = trial_.Results(out);
    results.run = {};
    return results;
  }
};

TEST_F(CommandTest, AMistakeGetsOneLineAndStatusTwo) {
  Write("not-a-library.so", "text");
  const std::pair<Arguments, const char*> mistakes[] = {
      {{}, "no command"},
      {{"run", "--fast"}, "--fast"},
      {{"run", "--level", "slow"}, "slow"},
      {{"run", "--op", "conv2d"}, "unknown operator \"conv2d\""},
      {{"run", "--operators", "absent.json"}, "absent.json"},
      {{"run", "--dtype", "real"}, "unknown dtype \"real\""},
      {{"run", "--accuracy", "tight"}, "not \"tight\""},
      {{"run", "--shard", "3/2"}, "--shard takes I/N"},
      {{"run", "--shard", "1/"}, "--shard takes I/N"},
      {{"run", "--jobs", "0"}, "--jobs"},
      {{"run", "--level", "quick", "--op", "erfc", "--filter", "erfc/layuot/*"}, "(did you mean 'layout'?)"},
      {{"run", "--rule", "layout"}, "unknown rule \"layout\" (did you mean 'layout.*'?)"},
      {{"rnu"}, "(did you mean 'run'?)"},
      {{"run", "--levle=quick"}, "(did you mean '--level'?)"},
      {{"list", "cases", "--dtpye", "FLOAT"}, "(did you mean '--dtype'?)"},
      {{"list", "operator"}, "(did you mean 'operators'?)"},
      {{"run", "--level", "qiuck"}, "(did you mean 'quick'?)"},
      {{"run", "--op", "efrc"}, "(did you mean 'erfc'?)"},
      {{"run", "--dtype", "bfloat"}, "(did you mean 'BF16'?)"},
      {{"run", "--accuracy", "stirct"}, "(did you mean 'strict'?)"},
      {{"run", "--target", "npu_sim"}, "(did you mean 'npu-sim'?)"},
      {{"run", "--device", "99"}, "cannot start device 99"},
      {{"run", "--out", "not-a-library.so/x"}, "cannot write to not-a-library.so/x"},
      {{"run", "--target", "absent\n.so"}, "there is no library at absent"},
      {{"run", "--target", "not-a-library.so"}, "cannot load the library"},
      {{"run", "--target", NO_RUNTIME_SPECIMEN}, "the library lacks aclInit, aclFinalize"},
      {{"waive", "absent", "--expires", "2027-02-29"}, "--expires takes a date"},
      {{"replay", "absent.json"}, "absent.json"},
  };
  for (const auto& [arguments, message] : mistakes) {
    EXPECT_EQ(Run(arguments), 2) << message;
    EXPECT_THAT(output_, HasSubstr(message));
    EXPECT_EQ(std::ranges::count(output_, '\n'), 1) << output_;
  }
}

TEST_F(CommandTest, TheNumberOfJobsChangesNothing) {
  EXPECT_EQ(reports::ResultsText(SmallRun({"--jobs", "1"})), reports::ResultsText(SmallRun({"--jobs", "3"})));
}

TEST_F(CommandTest, ShardsMergeIntoWhatOneRunGives) {
  const reports::Measurements whole = SmallRun({}).measurements;
  SmallRun({"--shard", "1/2"}, "first");
  SmallRun({"--shard", "2/2"}, "second");
  ASSERT_EQ(Run({"report", "first", "second", "--out", "report"}), 0) << trial_.Log();
  const reports::Measurements merged = trial_.Results().measurements;
  EXPECT_EQ(merged.rule_cases, whole.rule_cases);
  for (const auto& [op_dtype, accuracy] : whole.accuracy) {
    EXPECT_EQ(merged.accuracy.at(op_dtype).histogram, accuracy.histogram);
    EXPECT_EQ(merged.accuracy.at(op_dtype).worst.input, accuracy.worst.input);
  }
}

TEST_F(CommandTest, CasesAreSelectedByNameAndByRule) {
  const char* name = "erfc/layout/every-rank/FLOAT16/7";
  ASSERT_EQ(Run({"list", "cases", "--level", "quick", "--op", "erfc", "--filter", "*/every-rank/FLOAT16/7"}), 0);
  EXPECT_EQ(trial_.Log(), std::string(name) + "\n");
  EXPECT_EQ(SmallRun({"--filter", name}).measurements.cases, 1);
  EXPECT_THAT(trial_.Log(), HasSubstr(std::string("only erfc in FLOAT16: cases named ") + name));

  const reports::Measurements whole = SmallRun({}).measurements;
  const reports::Measurements one_rule = SmallRun({"--rule", "args.null"}).measurements;
  EXPECT_EQ(one_rule.rule_cases.at("args.null"), whole.rule_cases.at("args.null"));
  EXPECT_EQ(one_rule.cases, whole.rule_cases.at("args.null").at("erfc"));
}

TEST_F(CommandTest, AScriptShowsNoiseFromAnotherCallsSeed) {
  const auto step = [](const char* seed) {
    return std::string(
               R"({"operator": "normal_tensor_float", "mean": {"dtype": "FLOAT", "shape": [256]}, "std": 1, "offset": 0, "seed": )") +
           seed + "}";
  };
  Write("script.json", R"({"format": "opconform-cases", "version": 1, "cases": [{"name": "", "steps": [)" + step("1") +
                           "," + step("2") +
                           R"(], "script": [{"do": "plan", "step": 1}, {"do": "plan", "step": 2}]}]})");
  const Arguments replay = {"replay", "script.json", "--target", SPECIMEN};
  EXPECT_EQ(Run(replay), 0) << trial_.Log();
  EXPECT_EQ(Run(replay, "normal-launches-share-seed"), 1) << trial_.Log();
}

TEST_F(CommandTest, NoTextFromAFileSteersTheTerminal) {
  const std::string code = "\\u001b[2J";
  Write("limits.json",
        R"({"format": "opconform-accuracy", "version": 1, "limits": [{"ulp": 0.5}], "name": ")" + code + "\"}");
  Write("waivers.json",
        R"({"format": "opconform-waivers", "version": 1, "waivers": [{"rule": "args.null", "reason": ")" + code +
            "\"}]}");
  Write("\x1b[2J.csv",
        "testcase_name,api_name,tensor_view_shapes,tensor_dtypes,is_enabled,\x1b[2J\n"
        "\x1b[2J,aclnnErfc,\"((999,), (999,))\",\"('fp32',)\",,1\n\x1b[2J,aclnnErfc,,,False,\n\x1b[2J,\x1b[2J,,,,\n");
  Write("atk.json", R"([{"id": 1, "inputs": [], "aclnn_name": ")" + code + "\"}]");
  WriteCases("bad.json", {"{\"operator\": \"" + code + "\"}"});
  EXPECT_EQ(Run({"run", "--cases", "\x1b[2J.csv", "atk.json", "--accuracy", "limits.json", "--waivers", "waivers.json",
                 "--soc", "\x1b[2J", "--out", "\x1b[2J"}),
            1);
  EXPECT_EQ(Run({"report", "\x1b[2J", "--baseline", "\x1b[2J", "--out", "report"}), 0);
  EXPECT_EQ(Run({"waive", "report", "--reason", "\x1b[2J"}), 0);
  EXPECT_EQ(Run({"replay", "bad.json"}), 2);
  EXPECT_THAT(trial_.Log(), testing::AllOf(HasSubstr("\\x1b[2J"), testing::Not(HasSubstr("\x1b"))));
}

TEST_F(CommandTest, WorkersAreSpreadOverTheDevices) {
  const Arguments run = {"run",   "--target", SPECIMEN, "--dtype", "FLOAT16", "--level",
                         "quick", "--device", "0,1",    "--jobs",  "2"};
  ASSERT_EQ(Run(run, "two-devices"), 0) << trial_.Log();
  EXPECT_TRUE(exists(trial_.dir() / "device-0"));
  EXPECT_TRUE(exists(trial_.dir() / "device-1"));
}

TEST_F(CommandTest, ReplayRunsACaseOverTheCapUnlessTheCapIsGiven) {
  Write("far.json", R"({"format": "opconform-cases", "version": 1, "cases": [{"name": "far", "steps": [
      {"operator": "erfc", "self": {"dtype": "FLOAT", "shape": [1], "offset": 220000000}}]}]})");
  EXPECT_EQ(Run({"replay", "far.json"}), 0) << trial_.Log();
  EXPECT_EQ(Run({"replay", "far.json", "--max-case-mib", "800"}), 2);
}

TEST_F(CommandTest, EachEntryPointIsTracedToItsFile) {
  const std::string both = std::string(MINIMAL_SPECIMEN) + "," + SPECIMEN;
  ASSERT_EQ(Run({"run", "--target", both, "--op", "celu", "--dtype", "INT8", "--out", "report"}), 0) << trial_.Log();
  const reports::Target target = trial_.Results().target;
  EXPECT_EQ(target.entry_points.at("aclnnCelu"), std::filesystem::canonical(MINIMAL_SPECIMEN));
  EXPECT_EQ(target.entry_points.at("aclnnErfc"), std::filesystem::canonical(SPECIMEN));
  trial_.Execute("", {"/usr/bin/env", "sha256sum", SPECIMEN});
  EXPECT_THAT(trial_.Log(), HasSubstr(target.files.at(1).sha256 + "  " SPECIMEN));
}

TEST_F(CommandTest, ACaseOverTheCapIsListedAsNotRun) {
  Write("big.json", R"({"format": "opconform-cases", "version": 1, "cases": [{"name": "big", "steps": [
      {"operator": "erfc", "self": {"dtype": "FLOAT", "shape": [200000]}}]}]})");
  EXPECT_EQ(Run({"run", "--cases", "big.json", "--max-case-mib", "1", "--out", "report"}), 2);
  EXPECT_THAT(trial_.Results().gaps, Contains(Field(&reports::Gap::reason, HasSubstr("more than 1 MiB"))));
  EXPECT_EQ(Run({"run", "--cases", "big.json", "--max-case-mib", "2", "--out", "report"}), 0);
  EXPECT_THAT(trial_.Results().gaps, IsEmpty());
}

TEST_F(CommandTest, HangsStopOnlyTheOperatorThatHangs) {
  const std::string erfc = R"({"operator": "erfc", "self": {"dtype": "FLOAT", "shape": [1]}})";
  const std::string log2 =
      R"({"operator": "log2", "self": {"dtype": "DOUBLE", "shape": [1], "data": {"values": [-0.0]}}})";
  const std::string both = R"({"name": "both", "steps": [)" + erfc + "," + log2 + "]},";
  Write("hangs.json", R"({"format": "opconform-cases", "version": 1, "cases": [)" + both + both + both +
                          R"({"name": "alone", "steps": [)" + erfc + "]}]}");
  ASSERT_EQ(Run({"run", "--target", SPECIMEN, "--cases", "hangs.json", "--timeout", "0.2", "--out", "report"},
                "log2-hangs-on-minus-zero"),
            1)
      << trial_.Log();
  const std::vector<reports::Gap> gaps = trial_.Results().gaps;
  ASSERT_EQ(gaps.size(), 1);
  EXPECT_THAT(gaps[0].reason, HasSubstr("hung too often"));
  EXPECT_EQ(gaps[0].cases, 1);
}

TEST_F(CommandTest, AnInterruptedRunLeavesAReportThatSaysSo) {
  // The signal follows the first line of progress.
  const char* script = R"("$0" run --level exhaustive --op log2 --out report 2>progress &
      while kill -0 $! && ! grep -qs cases progress; do sleep 0.05; done; kill $!; wait $!)";
  EXPECT_EQ(trial_.Execute("", {"/bin/sh", "-c", script, OPCONFORM}), 2);
  EXPECT_TRUE(trial_.Results().run.interrupted);
  EXPECT_THAT(trial_.Results().findings, IsEmpty());
}

TEST_F(CommandTest, AWaivedFindingStaysInTheReportAndReplayKeepsItsStandard) {
  const Arguments run = {"run",     "--target", SPECIMEN,     "--op",   "erfc",  "--dtype", "FLOAT",
                         "--level", "quick",    "--accuracy", "strict", "--out", "report"};
  ASSERT_EQ(Run(run, "glibc"), 1) << trial_.Log();
  const reports::Finding finding = trial_.Results().findings.back();
  EXPECT_EQ(finding.key.rule, "accuracy.ulp");
  const Arguments replay = {"replay", "report/findings/" + reports::FindingStem(finding.key) + ".json", "--target",
                            SPECIMEN};
  EXPECT_EQ(Run(replay, "glibc"), 1);

  Write("waivers.json",
        R"({"format": "opconform-waivers", "version": 1, "waivers": [{"rule": "accuracy.ulp", "reason": "known"}]})");
  Arguments waived = replay;
  waived.insert(waived.end(), {"--waivers", "waivers.json", "--out", "waived"});
  EXPECT_EQ(Run(waived, "glibc"), 0) << trial_.Log();
  EXPECT_EQ(trial_.Results("waived").findings.at(0).waiver, "known");
}

TEST_F(CommandTest, AWrongValueOfAnotherSortIsShownWithTheFinding) {
  ASSERT_EQ(
      Run({"run", "--target", SPECIMEN, "--op", "celu", "--dtype", "FLOAT", "--level", "quick", "--out", "report"},
          "celu-exp-minus-one"),
      1);
  const reports::Finding finding = trial_.Results().findings.back();
  EXPECT_EQ(finding.key.rule, "accuracy.ulp");
  EXPECT_THAT(finding.related, Contains(HasSubstr("ULP off")));
}

TEST_F(CommandTest, StubsForEventsAndAnotherRoundingInAnotherLayoutAreNoFaults) {
  Write("port.json", R"({"format": "opconform-cases", "version": 1, "cases": [
      {"name": "both forms", "steps": [
        {"operator": "erfc", "in_place": true, "self": {"dtype": "FLOAT", "shape": [2], "data": {"values": [0.3, 0.7]}}},
        {"operator": "erfc", "self": {"dtype": "FLOAT", "shape": [2], "data": {"values": [0.3, 0.7]}},
         "out": {"dtype": "FLOAT", "shape": [2], "strides": [2]}}]},
      {"name": "an event", "steps": [{"operator": "erfc", "self": {"dtype": "FLOAT", "shape": [2]}}],
       "script": [{"do": "plan", "step": 1}, {"do": "record", "event": 1, "stream": 1}]}]})");
  EXPECT_EQ(Run({"run", "--target", SPECIMEN, "--cases", "port.json", "--out", "report"}, "plain-port"), 2)
      << trial_.Log();
  EXPECT_THAT(trial_.Results().findings, testing::IsEmpty());
  EXPECT_GT(trial_.Results().measurements.accuracy.at({"erfc", "FLOAT"}).worst.ulps, 0.5);
  EXPECT_THAT(trial_.Results().gaps, Contains(Field(&reports::Gap::reason, "the library has no events")));
}

TEST_F(CommandTest, QuickExercisesEveryRuleThatAppliesToTheProduct) {
  ASSERT_EQ(Run({"run", "--target", SPECIMEN, "--level", "quick", "--dtype", "FLOAT,BF16,UINT32,BOOL", "--jobs", "1",
                 "--out", "report"}),
            0)
      << trial_.Log();
  const reports::Results results = trial_.Results();
  std::vector<std::string> idle;
  for (const reports::Rule& rule : results.rules) {
    if (!results.measurements.rule_cases.contains(rule.id)) idle.push_back(rule.id);
  }
  // Those for other products, and those that need --supports or --unsafe.
  EXPECT_THAT(idle, testing::UnorderedElementsAre("support.undeclared", "product.unsupported", "pad.ascend-950-dtypes",
                                                  "unsafe.view", "unsafe.launch", "pad.negative-padding",
                                                  "pad.many-short-rows"));
}

}  // namespace
}  // namespace opconform
