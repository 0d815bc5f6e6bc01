// Findings that name a cause, and the commands that repeat them.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "reports/commands.h"
#include "reports/comparison.h"
#include "reports/index.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/merge.h"
#include "reports/terminal.h"
#include "reports/tests/example.h"

namespace opconform::reports {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

// The first is a symptom of the second, and the third has the second's rule.
Results WithASymptom() {
  Results results = PassingResults();
  results.findings = {ExampleFinding("accuracy.ulp", "celu", "a"), ExampleFinding("args.null", "celu", "b"),
                      ExampleFinding("args.null", "celu", "c")};
  results.findings[0].cause = Cause{results.findings[1].key, "It was tried."};
  return results;
}

TEST(Groups, CountOnceInEveryForm) {
  const Entry entry{ParseResults(ResultsText(WithASymptom()))};
  const std::vector<Finding>& findings = entry.results.findings;
  EXPECT_THAT(ResultsIndex(entry.results).groups(),
              ElementsAre(ElementsAre(&findings[1], findings.data()), ElementsAre(&findings[2])));
  EXPECT_THAT(Summary(entry.results, false),
              AllOf(HasSubstr("2 failures"), HasSubstr("symptoms  celu FLOAT: a [accuracy.ulp]")));
  EXPECT_THAT(JUnitText({&entry, 1}), AllOf(HasSubstr(R"(celu" tests="3" failures="2" errors="0" skipped="1")"),
                                            HasSubstr("name=\"args.null FLOAT c\"")));
}

TEST(Groups, ASymptomStandsForACauseThatIsWaived) {
  Results results = WithASymptom();
  results.findings[1].waiver = results.findings[2].waiver = "known";
  EXPECT_EQ(ResultsIndex(results).groups().at(0).at(0), results.findings.data());
  EXPECT_EQ(VerdictOf(results), Verdict::kFails);
}

TEST(Groups, OutlastACircleAndACauseThatIsGone) {
  Results results = WithASymptom();
  results.findings[1].cause = Cause{results.findings[0].key};
  results.findings[2].cause = Cause{{"gone", "celu", "FLOAT", "d"}};
  EXPECT_THAT(ResultsIndex(results).groups(), ElementsAre(SizeIs(2), SizeIs(1)));
}

TEST(Groups, AreOneChangeAgainstABaseline) {
  EXPECT_THAT(
      Summary(Compare(WithASymptom(), PassingResults()), false),
      HasSubstr(
          "New since the baseline\n  celu FLOAT: b [args.null], with 1 symptom\n  celu FLOAT: c [args.null]\n\n"));
  Results known = WithASymptom();
  known.findings.erase(known.findings.begin());
  const Entry entry{WithASymptom(), Compare(WithASymptom(), known)};
  EXPECT_EQ(entry.Outcome(), Verdict::kFails);
  EXPECT_THAT(JUnitText({&entry, 1}), HasSubstr("failures=\"1\""));
}

TEST(Commands, KeepForeignTextAsText) {
  EXPECT_EQ(CommandLine("/a b", {{"CXXFLAGS", "-DX=$(y)"}, {"a;b", "c"}}, "run"),
            "(cd '/a b' && CXXFLAGS='-DX=$(y)' run)");
}

TEST(Merge, ASourceIsKnownByWhatItWasBuiltFrom) {
  Target here{.name = "here", .files = {{"a.so", "1"}}, .sources_sha256 = "s", .compiler = "gcc"};
  const Target there{.name = "there", .files = {{"b.so", "2"}}, .sources_sha256 = "s", .compiler = "gcc"};
  EXPECT_TRUE(IsSameLibrary(here, there));
  here.environment["CXXFLAGS"] = "-DOTHER";
  EXPECT_FALSE(IsSameLibrary(here, there));
}

TEST(Merge, TheModelsSwitchesTellLibrariesApartButTheDeviceDoesNot) {
  Target here{.name = "npu-sim", .files = {{"a.so", "1"}}};
  const Target there = here;
  here.environment["ASCEND_RT_VISIBLE_DEVICES"] = "3";
  EXPECT_TRUE(IsSameLibrary(here, there));
  here.environment[kModelSwitches] = "fuse";
  EXPECT_FALSE(IsSameLibrary(here, there));
}

}  // namespace
}  // namespace opconform::reports
