// One bug is one failure, two are two, and the figures agree with them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "harness/tests/prove/command_fixture.h"
#include "reports/index.h"

namespace opconform {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

size_t Occurrences(const std::string& text, const std::string& word) {
  size_t count = 0;
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

class Causes : public CommandFixture {
 protected:
  // The rule of each failure.
  std::vector<std::string> FailuresOf(std::string_view faults, const std::string& flags) {
    EXPECT_EQ(Shell(R"("$0" run --target "$1" --level quick --out report )" + flags, faults), 1) << output_;
    results_ = trial_.Results();
    std::vector<std::string> rules;
    for (const reports::ResultsIndex index(results_); const reports::Findings& group : index.groups()) {
      if (Counts(*group[0], results_.run)) rules.push_back(group[0]->key.rule);
    }
    EXPECT_EQ(Occurrences(output_, "\n  failure "), rules.size()) << output_;
    EXPECT_EQ(Occurrences(Read("report/junit.xml"), "<failure "), rules.size());
    EXPECT_THAT(Read("report/index.html"), HasSubstr(">" + std::to_string(rules.size()) + "</b> failure"));
    return rules;
  }

  int Waive(const std::string& rule) {
    Write("waivers.json", R"({"format": "opconform-waivers", "version": 1, "waivers": [{"reason": "known", "rule": ")" +
                              rule + "\"}]}");
    return Run({"report", "report", "--waivers", "waivers.json", "--out", "waived"});
  }

  reports::Results results_;
};

TEST_F(Causes, IgnoredStridesAreOneFailureWhoseSymptomsKeepTheirKeys) {
  EXPECT_THAT(FailuresOf("pad-output-strides-ignored", "--op reflection_pad1d --dtype BOOL"),
              ElementsAre("layout.output-strides"))
      << output_;
  EXPECT_THAT(output_, HasSubstr("BOOL: stray-write [memory.outside-view]"));
  EXPECT_EQ(Waive("layout.output-strides"), 1) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("1 failure in"), HasSubstr("[layout.output-strides] (waived)")));
  EXPECT_EQ(Shell(R"("$0" waive report >all.json && "$0" report report --waivers all.json --out waived)"), 0)
      << output_;
}

TEST_F(Causes, AStrayWriteIsNotBlamedOnTheOperatorThatRunsNext) {
  EXPECT_THAT(FailuresOf("celu-output-strides-ignored", "--op celu --op erfc --dtype FLOAT"),
              ElementsAre("layout.output-strides"))
      << output_;
  EXPECT_THAT(output_, HasSubstr("erfc FLOAT: stray-write [memory.input]"));
  EXPECT_EQ(reports::ResultsIndex(results_).OperatorStatus("erfc"), reports::Status::kNoted);
}

TEST_F(Causes, ACancellationIsOneFailureForEveryKindOfResult) {
  EXPECT_THAT(FailuresOf("erfc-one-minus-erf", "--op erfc --dtype DOUBLE"), ElementsAre("accuracy.ulp")) << output_;
  EXPECT_THAT(results_.findings, Contains(Field(&reports::Finding::cause, testing::Optional(testing::_))));
}

TEST_F(Causes, ASpecialValueIsNoSymptomOfAWrongFormulaAndOutlastsItsWaiver) {
  EXPECT_THAT(FailuresOf("celu-exp-minus-one+celu-nan-becomes-zero", "--op celu --dtype FLOAT --filter '*/values/*'"),
              ElementsAre("accuracy.special", "accuracy.ulp"))
      << output_;
  EXPECT_EQ(Waive("accuracy.ulp"), 1) << output_;
}

TEST_F(Causes, MisplacedValuesAreNotTakenForErrorsOfAWrongFormula) {
  EXPECT_THAT(FailuresOf("celu-exp-minus-one+celu-output-strides-ignored", "--op celu --dtype FLOAT"),
              ElementsAre("accuracy.ulp", "layout.output-strides"))
      << output_;
  // The formula returns 0 at worst, which is 2^24 ULP off. An element that was never written is a NaN.
  EXPECT_THAT(results_.measurements.accuracy.at({"celu", "FLOAT"}).worst.ulps,
              AllOf(testing::Gt(1e7), testing::Le(0x1p24)));
  EXPECT_EQ(results_.measurements.accuracy.at({"celu", "FLOAT->BF16"}).worst.ulps, 256);
}

TEST_F(Causes, AStrayWriteOnEveryCallExplainsNoOtherBug) {
  EXPECT_THAT(FailuresOf("log2-writes-whole-last-vector+log2-like-views-share-offset", "--op log2 --dtype FLOAT"),
              ElementsAre("layout.input-strides", "memory.outside-view"))
      << output_;
}

TEST_F(Causes, ErrorsThatEndAtOneInputAreOneFailure) {
  EXPECT_THAT(FailuresOf("sinh-overflows-early",
                         "--operators '" SOURCE_DIR "/harness/tests/specimen/operators.json' --op scaled_sinh"),
              ElementsAre("accuracy.ulp"))
      << output_;
  EXPECT_THAT(FailuresOf("celu-reciprocal-of-tiny-alpha", "--op celu --dtype FLOAT --accuracy strict"),
              ElementsAre("accuracy.subnormal"))
      << output_;
}

TEST_F(Causes, AFaultThatNeedsManyCallsIsOneFailure) {
  EXPECT_THAT(FailuresOf("erfc-pool-runs-dry", "--op erfc --dtype FLOAT"), ElementsAre("protocol.state")) << output_;
}

// The leak keeps the loop going past its 32 calls, and the next is the first that fails.
TEST_F(Causes, AFailureAfterALoopsLastCallIsSavedWithTheCallsThatItTook) {
  WriteCases("loop.json",
             {R"({"operator": "erfc", "self": {"dtype": "FLOAT", "shape": [1]}, "protocol": {"times": 32}})"});
  const char* const faults = "erfc-leaks-its-tiling+erfc-pool-runs-dry";
  ASSERT_EQ(Shell(R"("$0" replay loop.json --target "$1" --out report)", faults), 1) << output_;
  const reports::Finding finding = trial_.Results().findings.at(0);
  EXPECT_THAT(finding.call, testing::EndsWith(", 33 times"));
  trial_.ExpectReproducerTellsApart(faults, finding);
}

// One call in eight fails, so twelve of them often fail in every run that confirms them. Six of them agree in twenty
// runs only once in 100,000 tries.
TEST_F(Causes, ALoopThatFailsByChanceIsNotTakenForAFaultThatNeedsManyCalls) {
  WriteCases("loop.json", {R"({"operator": "reflection_pad1d", "padding": [0, 0], "protocol": {"times": 12},
    "self": {"dtype": "FLOAT", "shape": [2, 1], "data": {"values": [1, 2]}}})"});
  std::set<std::string> rules;
  for (int replay = 0; replay < 20; ++replay) {
    Shell(R"("$0" replay loop.json --target "$1" --out report)", "pad-comes-and-goes");
    for (const reports::Finding& finding : trial_.Results().findings) rules.insert(finding.key.rule);
  }
  EXPECT_THAT(rules, ElementsAre("protocol.determinism")) << output_;
}

TEST_F(Causes, ACrashIsShrunkToTheElementsThatCauseIt) {
  EXPECT_THAT(FailuresOf("axpy-traps-on-one-pair",
                         "--operators '" SOURCE_DIR "/harness/tests/specimen/operators.json' --op axpy --dtype INT32"),
              ElementsAre("call.valid"))
      << output_;
  EXPECT_THAT(output_, HasSubstr("(self = INT32 [1] {-2147483648}, other = INT32 [1] {-1}"));
}

TEST_F(Causes, AFindingHasAnExampleInEachOfItsDTypes) {
  FailuresOf("celu-output-strides-ignored", "--op celu --filter '*/layout/*'");
  const reports::Finding& finding = *reports::ResultsIndex(results_).groups()[0][0];
  for (const std::string dtype : {"FLOAT16", "BF16"}) {
    EXPECT_THAT(finding.examples.at(dtype).call, HasSubstr("self = " + dtype + " [2]"));
    EXPECT_THAT(Read("report/index.html"),
                HasSubstr("href=\"#" + FindingStem(finding.key) + (dtype == "BF16" ? "-bf16\"" : "-float16\"")));
  }
}

TEST_F(Causes, OnlyTheRulesOfTheRunsOperatorsAreCounted) {
  FailuresOf("pad-right-repeats-edge", "--op reflection_pad1d --dtype INT16 --filter '*/layout/*'");
  const auto rule = [](const char* id) { return Contains(Field(&reports::Rule::id, id)); };
  EXPECT_THAT(results_.rules, AllOf(rule("pad.values"), Not(rule("celu.alpha-zero")), Not(rule("accuracy.ulp"))));
}

TEST_F(Causes, AnInterruptedRunBlamesNoFeatureAndShowsItsWorstError) {
  Shell(R"("$0" run --target "$1" --op erfc --dtype DOUBLE --jobs 1 --level exhaustive --out report &
           until grep -q wrong-value report/results.json 2>/dev/null; do sleep 0.1; done; sleep 1; kill -TERM $!; wait)",
        "erfc-one-minus-erf");
  const reports::Results results = trial_.Results();
  ASSERT_TRUE(results.run.interrupted);
  for (const reports::Finding& finding : results.findings)
    EXPECT_THAT(finding.key.rule, testing::MatchesRegex("accuracy.*|cause.unknown"));
  EXPECT_THAT(output_, HasSubstr("[cause.unknown]"));
  EXPECT_GT(results.measurements.accuracy.at({"erfc", "DOUBLE"}).worst.ulps, 1e15);
}

}  // namespace
}  // namespace opconform
