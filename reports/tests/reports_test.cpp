#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <functional>

#include "reports/commands.h"
#include "reports/comparison.h"
#include "reports/html/html.h"
#include "reports/html/plots.h"
#include "reports/index.h"
#include "reports/json.h"
#include "reports/junit.h"
#include "reports/merge.h"
#include "reports/output.h"
#include "reports/reasons.h"
#include "reports/status.h"
#include "reports/terminal.h"
#include "reports/tests/example.h"
#include "reports/text.h"

namespace opconform::reports {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
const OperatorDtype kCelu{"celu", "FLOAT"};

std::string MessageOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const ResultsError& error) {
    return error.what();
  }
  return "no error";
}

TEST(Text, WhatCouldSteerATerminalIsSpelledOut) {
  EXPECT_EQ(Printable("a\x1b[0m\rb\r\n\t\u6d4b"), "a\\x1b[0m\\x0db\n\t\u6d4b");
  EXPECT_EQ(Printable("\xc2\x9b \xc0\xaf \xed\xa0\x80 \xe6\xb5"), "\\xc2\\x9b \\xc0\\xaf \\xed\\xa0\\x80 \\xe6\\xb5");
  EXPECT_EQ(OneLine("a\n\u6d4b\u8bd5", 6), "a \u6d4b...");
  EXPECT_THAT(Summary(FailingResults(), false) + DescribeFinding(FailingResults().findings[1]), Not(HasSubstr("\x1b")));
}

TEST(Text, Figures) {
  EXPECT_EQ(Grouped(4'294'000'006), "4,294,000,006");
  EXPECT_EQ(UlpText(0.75249), "0.752");
  EXPECT_EQ(UlpText(1.68e7), "1.7e7");
  EXPECT_EQ(UlpText(3e40), "3.0e40");
  EXPECT_EQ(DurationText(119.9), "1 min 59 s");
  EXPECT_NEAR(NormalQuantile(0.975), 1.959964, 1e-6);
}

TEST(ResultsFile, KeysThatWereAddedWithinTheVersionMayBeAbsent) {
  std::string text = ResultsText(FailingResults());
  ASSERT_EQ(ParseResults(text).campaigns.at(0).coverage.at(1).features, 60);
  for (const char* key : {"\"campaigns\":", "\"related\":"}) {
    for (size_t at = text.find(key); at != std::string::npos; at = text.find(key)) text[at + 1] = '_';
  }
  const Results older = ParseResults(text);
  EXPECT_TRUE(older.campaigns.empty());
  EXPECT_TRUE(older.findings.at(0).related.empty());
}

TEST(Verdict, FollowsWhatCounts) {
  Results results = PassingResults();
  EXPECT_EQ(Headline(results), "Conforms");
  results.findings = {ExampleFinding("args.null", "celu", "accepted")};
  EXPECT_EQ(VerdictOf(results), Verdict::kFails);
  results.findings[0].severity = Severity::kDeviation;
  EXPECT_EQ(VerdictOf(results), Verdict::kConforms);
  results.run.pedantic = true;
  EXPECT_EQ(ResultsIndex(results).CellStatus(kCelu), Status::kFail);
  EXPECT_EQ(ResultsIndex(results).CellStatus({"celu", "INT32"}), Status::kPass);
  EXPECT_EQ(ResultsIndex(results).CellStatus({"celu", "BF16"}), Status::kNotRun);
  results.findings[0].waiver = "known";
  EXPECT_EQ(Headline(results), "Conforms, with waivers");
}

const Cell kCell{"erfc", false, "INT32", Aspect::kShapes};

TEST(Verdict, APassSaysWhatItRestsOn) {
  Results results = PassingResults();
  results.measurements.evidence.erase(kCell);
  results.table[kCell].excuse = "layout.unstated";
  EXPECT_EQ(Headline(results), "Conforms");
  EXPECT_THAT(Summary(results, false),
              HasSubstr("Excused: layout.unstated (1 cell, 7 calls).\nThe pass rests on 29 of 30 cells (1 excused), "
                        "from 640 calls of 1 to 65,539 elements, 45,000 values"));
}

TEST(Verdict, ACellThatIsNoLongerJudgedIsARegression) {
  for (const auto lose :
       {+[](Results& r) { r.table.erase(kCell); }, +[](Results& r) { r.measurements.evidence[kCell].declined = 200; },
        +[](Results& r) { r.table[kCell].floor = {}, r.measurements.evidence[kCell].largest = 64; }}) {
    Results results = PassingResults();
    lose(results);
    const Comparison comparison = Compare(results, PassingResults());
    EXPECT_EQ(comparison.verdict, Verdict::kFails);
    EXPECT_THAT(comparison.lost, testing::ElementsAre(HasSubstr("erfc in INT32: shapes")));
  }
}

TEST(JUnit, NoNameRepeatsInASuite) {
  Entry entry{PassingResults()};
  entry.results.gaps = {{"erfc", "why", 2, "", false}, {"erfc", "why", 3, "", false, true}};
  const std::string xml = JUnitText({&entry, 1});
  EXPECT_THAT(xml, testing::AllOf(HasSubstr("name=\"not run: why\""), HasSubstr("name=\"not run: why (2)\"")));
}

TEST(Verdict, APartialRunNeverReadsAsAFullPass) {
  const std::pair<void (*)(Results&), Verdict> ways[] = {
      {[](Results& r) { r.run.interrupted = true; }, Verdict::kIncomplete},
      {[](Results& r) { r.measurements.cases = 0; }, Verdict::kIncomplete},
      {[](Results& r) { r.gaps = {{.op = "erfc", .reason = "missing", .blocking = true}}; }, Verdict::kIncomplete},
      {[](Results& r) { r.run.superseded = true; }, Verdict::kIncomplete},
      {[](Results& r) { r.measurements.evidence.erase(kCell); }, Verdict::kIncomplete},
      {[](Results& r) { r.measurements.evidence[kCell].largest = 4095; }, Verdict::kIncomplete},
      {[](Results& r) { r.measurements.evidence[kCell].smallest = 17; }, Verdict::kIncomplete},
      {[](Results& r) { r.measurements.evidence[kCell].declined = 23; }, Verdict::kIncomplete},
      {[](Results& r) { r.table[kCell].floor.binades = 1; }, Verdict::kIncomplete},
      {[](Results& r) { r.findings = {{.severity = Severity::kWarning, .guessed = true}}; }, Verdict::kIncomplete},
      {[](Results& r) { r.measurements.evidence[kCell] = {.failed = 1}; }, Verdict::kConforms},
      {[](Results& r) { r.table[kCell] = {.floor = {.binades = 1}, .reason = "no formula"}; }, Verdict::kConforms},
      {[](Results& r) { r.measurements.evidence[kCell].excused["cases.cap"] = {1}; }, Verdict::kConforms},
      {[](Results& r) { r.table.clear(); }, Verdict::kConforms},
      {[](Results& r) { r.run.narrowed = true; }, Verdict::kConforms},
      {[](Results& r) { r.run.shard_count = 2; }, Verdict::kConforms},
      {[](Results& r) { r.run.levels = {RunLevel::kCases}; }, Verdict::kConforms},
  };
  for (const auto& [limit, verdict] : ways) {
    Entry entry{PassingResults()};
    limit(entry.results);
    EXPECT_EQ(VerdictOf(entry.results), verdict);
    EXPECT_THAT(Summary(entry.results, false), Not(HasSubstr("Conforms")));
    EXPECT_THAT(ResultsText(entry.results), HasSubstr("\"partial\": true"));
    EXPECT_EQ(JUnitText({&entry, 1}).find("<error") != std::string::npos, verdict == Verdict::kIncomplete);
  }
}

TEST(Gaps, WithOneReasonAreShownAsOne) {
  Results results = PassingResults();
  results.gaps = {
      {"celu", "too large", 2, "", false}, {"erfc", "too large", 3, "", false}, {"normal", "missing", 0, "", true}};
  EXPECT_THAT(Summary(results, false), HasSubstr("  normal:\n    missing\n  5 cases of celu, erfc:\n    too large\n"));
}

TEST(Gaps, ThatDifferOnlyInTheEntryPointAreShownAsOne) {
  Results results = PassingResults();
  results.gaps = {{"celu", "too large", 1, "", true},
                  {"celu", "too large", 2, "", false},
                  {"erfc", "too large", 3, "", false},
                  {"abs", "the library has no aclnnAbs"},
                  {"neg", "the library has no aclnnNeg"}};
  const std::vector<Gap> gaps = GapsByReason(results);
  ASSERT_THAT(gaps, SizeIs(3));
  EXPECT_EQ(gaps[0].op, "abs, neg");
  EXPECT_EQ(gaps[0].reason, "the library has no aclnnAbs, aclnnNeg");
  EXPECT_EQ(gaps[2].cases, 5);
}

TEST(Gaps, AddedTogetherKeepTheOrderOfTheirFirstAppearance) {
  std::vector<Gap> gaps = {{"erfc", "too large", 1, "b"}};
  AddGaps(gaps, {{"celu", "missing", 2}, {"erfc", "too large", 3, "a"}, {"abs", "missing", 4}, {"celu", "missing", 5}});
  ASSERT_THAT(gaps, SizeIs(3));
  EXPECT_EQ(gaps[0].cases, 4);
  EXPECT_EQ(gaps[0].example, "a");
  EXPECT_EQ(gaps[1].cases, 7);
  EXPECT_EQ(gaps[2].op, "abs");
}

TEST(Json, LosesNothing) {
  Results results = FailingResults();
  results.measurements.accuracy[kCelu].worst.ulps = kInfinity;
  results.measurements.accuracy[kCelu].worst.input_value = std::nan("");
  results.measurements.accuracy[kCelu].ulp_sum = 0.1 + 0.2;
  const Results back = ParseResults(ResultsText(results));
  EXPECT_EQ(ResultsText(back), ResultsText(results));
  const Accuracy& accuracy = back.measurements.accuracy.at(kCelu);
  EXPECT_EQ(accuracy.worst.ulps, kInfinity);
  EXPECT_TRUE(std::isnan(accuracy.worst.input_value));
  EXPECT_EQ(accuracy.ulp_sum, 0.1 + 0.2);
  EXPECT_EQ(accuracy.worst_by_binade, results.measurements.accuracy[kCelu].worst_by_binade);
  EXPECT_EQ(back.run.seed, results.run.seed);
  EXPECT_EQ(back.findings.at(2).waiver, kHostile);
}

TEST(Json, ErrorsNameTheField) {
  const auto error = [](std::string_view from, std::string_view to) {
    std::string text = ResultsText(FailingResults());
    return MessageOf([&] { ParseResults(text.replace(text.find(from), from.size(), to)); });
  };
  EXPECT_THAT(error("\"occurrences\": 3", "\"occurrences\": -3"),
              HasSubstr(".findings[0].occurrences: expected a whole"));
  EXPECT_THAT(error("\"version\": 1", "\"version\": 2"), HasSubstr(".version: expected 1"));
  EXPECT_THAT(error("\"shard_count\": 1", "\"shard_count\": 0"), HasSubstr(".run.shards"));
  EXPECT_THAT(error("\"level\"", "\"lvl\""), HasSubstr(".run: expected an object with \"level\""));
  EXPECT_THAT(error("\"target\":", "\"target\""), HasSubstr("line 6"));
  EXPECT_THAT(error("\"standard\"", "\"usual\""), HasSubstr(".run.level: expected a level"));
  EXPECT_THAT(MessageOf([] { ParseResults(std::string(1'000'000, '[') + std::string(1'000'000, ']')); }),
              HasSubstr("top level: expected an object"));
}

TEST(Merge, DoesNotDependOnOrder) {
  Measurements other = FailingResults().measurements;
  other.accuracy[{"erfc", "FLOAT"}].worst.input = "-1";
  other.distributions[{"normal", "FLOAT"}].tests["variance"] = {1, 0.01, 1e-8, "worse"};
  Results forward = PassingResults();
  Results backward = PassingResults();
  Merge(forward.measurements, other);
  backward.measurements = other;
  Merge(backward.measurements, PassingResults().measurements);
  EXPECT_EQ(ResultsText(forward), ResultsText(backward));

  const Accuracy& celu = forward.measurements.accuracy.at(kCelu);
  EXPECT_EQ(celu.worst.ulps, 77.25);
  EXPECT_EQ(celu.worst_by_binade.at(-168), 77.25);
  EXPECT_EQ(celu.histogram[1], 1980);
  EXPECT_EQ(celu.failures.at("strict"), 10);
  const Statistic& variance = forward.measurements.distributions.begin()->second.tests.at("variance");
  EXPECT_EQ(variance.runs, 5);
  EXPECT_EQ(variance.detail, "worse");
}

Part Shard(int index, Results results = PassingResults()) {
  results.run.shard_count = 3;
  results.run.shards = {index};
  results.run.ids = {std::to_string(index)};
  results.run.command += " --shard " + std::to_string(index) + "/3";
  return {"s" + std::to_string(index), std::move(results)};
}

int Below(int bound) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound)); }

// Sums are of small whole numbers, so that they are exact in any order.
Results AnyResults() {
  const auto one_of = [](const std::vector<std::string>& texts) { return *rc::gen::elementOf(texts); };
  Results results = PassingResults();
  Accuracy& accuracy = results.measurements.accuracy[{"celu", one_of({"FLOAT", "BF16"})}] =
      ExampleAccuracy(*rc::gen::element(0.5, 3.0, 1e30, kInfinity));
  accuracy.worst.input = one_of({"1", "2", kHostile});
  results.measurements.distributions[{"normal", "FLOAT"}].tests["variance"] = {1, 0.125 * Below(8), 1e-9,
                                                                               one_of({"a", "b"})};
  results.measurements.cases += Below(100);
  for (const char* dtype : {"FLOAT", "BF16", "FLOAT16"}) {
    if (Below(2) == 0) continue;
    Finding& finding =
        results.findings.emplace_back(ExampleFinding(one_of({"args.null", "accuracy.ulp"}), "celu", "crash"));
    finding.dtypes = {finding.key.dtype = dtype};
    if (Below(2) == 0) finding.dtypes.emplace_back("DOUBLE");
    finding.severity = static_cast<Severity>(Below(3));
    finding.actual = finding.case_json = one_of({"a", "b", "longer"});
  }
  if (Below(2) == 0) results.gaps = {{"celu", one_of({"a", "b"}), 2, one_of({"c", "d"}), Below(2) == 0}};
  return results;
}

RC_GTEST_PROP(Json, AnyResultsComeBackWhole, ()) {
  const std::string text = ResultsText(AnyResults());
  RC_ASSERT(ResultsText(ParseResults(text)) == text);
}

RC_GTEST_PROP(Shards, MergeAlikeInAnyOrderAndGrouping, ()) {
  std::vector<Part> parts = {Shard(1, AnyResults()), Shard(2, AnyResults()), Shard(3, AnyResults())};
  const std::string at_once = ResultsText(MergeByLibrary(parts).at(0));
  for (int swaps = 0; swaps < 2; ++swaps) std::swap(parts[swaps], parts[swaps + Below(3 - swaps)]);
  RC_ASSERT(ResultsText(MergeByLibrary(parts).at(0)) == at_once);
  const Part two{"two", MergeByLibrary({parts[0], parts[1]}).at(0)};
  RC_ASSERT(ResultsText(MergeByLibrary({two, parts[2]}).at(0)) == at_once);
}

TEST(Html, SaysWhyARunIsPartial) {
  Entry entry{PassingResults()};
  entry.results.run.narrowed = true;
  entry.results.run.filters = {"erfc/*"};
  EXPECT_THAT(HtmlText({&entry, 1}), HasSubstr("<li>only celu, erfc, normal: cases named erfc/*</li>"));
}

TEST(Shards, AddUpToOneRunAndNameTheMissing) {
  const Results two = MergeByLibrary({Shard(3), Shard(1)}).at(0);
  EXPECT_EQ(VerdictOf(two), Verdict::kIncomplete);
  EXPECT_EQ(two.gaps.at(0).reason, "missing shards: number 2, so this report holds 2 of the 3");

  const Results all = MergeByLibrary({{"two", two}, Shard(2)}).at(0);
  EXPECT_EQ(Headline(all), "Conforms");
  EXPECT_EQ(all.measurements.cases, 3600);
  EXPECT_EQ(
      all.run.command,
      "opconform run --seed 7 --shard 1/3\nopconform run --seed 7 --shard 2/3\nopconform run --seed 7 --shard 3/3");
}

TEST(Shards, ThatSeeOneBugGiveOneFinding) {
  Part other = Shard(2, FailingResults());
  other.results.findings[0].dtypes = {"BF16", "FLOAT"};
  other.results.findings[0].key.dtype = "BF16";
  other.results.unused_waivers.clear();
  const Results merged = MergeByLibrary({Shard(1, FailingResults()), other}).at(0);
  ASSERT_THAT(merged.findings, SizeIs(3));
  EXPECT_EQ(merged.findings[0].occurrences, 6);
  EXPECT_THAT(DTypesOf(merged.findings[0]), ElementsAre("BF16", "FLOAT"));
  EXPECT_EQ(merged.gaps.at(0).cases, 4);
  EXPECT_THAT(merged.unused_waivers, IsEmpty());
}

TEST(Shards, ThatDoNotMatchAreRefused) {
  const auto error = [](const Part& part) { return MessageOf([&] { MergeByLibrary({Shard(1), part}); }); };
  Part reseeded = Shard(2);
  reseeded.results.run.seed = 1;
  EXPECT_THAT(error(reseeded), HasSubstr("cannot merge s1 and s2: --seed differs"));
  EXPECT_THAT(error(Shard(1)), HasSubstr("both hold shard 1"));
  EXPECT_THAT(error(Shard(2, FailingResults())), HasSubstr("different libraries"));
}

TEST(Runs, MergeForOneLibraryAndStandApartForTwo) {
  Results campaign = PassingResults();
  campaign.run.levels = {RunLevel::kFuzz};
  campaign.run.command = "opconform fuzz";
  campaign.target.files[0].path = "/elsewhere/libopapi.so";
  const std::vector<Results> merged =
      MergeByLibrary({{"a", campaign}, {"b", FailingResults()}, {"c", PassingResults()}});
  ASSERT_THAT(merged, SizeIs(2));
  EXPECT_EQ(LevelsText(merged[0].run.levels), "fuzz + standard");
  EXPECT_EQ(Headline(merged[0]), "Conforms");
  EXPECT_THAT(MessageOf([&] { MergeByLibrary({{"a", campaign}, {"b", campaign}}); }), HasSubstr("the same run"));
}

TEST(Baseline, OnlyRegressionsFail) {
  Entry entry{FailingResults(), Compare(FailingResults(), FailingResults())};
  EXPECT_EQ(entry.Outcome(), Verdict::kConforms);
  EXPECT_THAT(JUnitText({&entry, 1}), Not(HasSubstr("<failure")));

  entry.results.findings[1].dtypes.emplace_back("INT32");
  entry.comparison = Compare(entry.results, FailingResults());
  EXPECT_THAT(entry.comparison->added, ElementsAre(entry.results.findings[1].key));
  EXPECT_EQ(entry.Outcome(), Verdict::kFails);
  EXPECT_THAT(JUnitText({&entry, 1}), HasSubstr("<failure"));
}

TEST(Baseline, AKnownErrorThatDoublesIsARegression) {
  Results results = FailingResults();
  results.measurements.accuracy[kCelu].worst.ulps = 100;
  EXPECT_THAT(Compare(results, FailingResults()).accuracy_changes, SizeIs(1));
  EXPECT_EQ(Compare(results, FailingResults()).verdict, Verdict::kConforms);
  results.measurements.accuracy[kCelu].worst.ulps = kInfinity;
  EXPECT_EQ(Compare(results, FailingResults()).verdict, Verdict::kFails);
}

TEST(Baseline, WhatWasNotRunAgainIsNotFixed) {
  Results results = PassingResults();
  EXPECT_THAT(Compare(results, FailingResults()).fixed, SizeIs(3));
  results.measurements.calls.erase({"erfc", "FLOAT"});
  EXPECT_THAT(Compare(results, FailingResults()).unchecked, SizeIs(1));
  results.run.interrupted = true;
  EXPECT_THAT(Compare(results, FailingResults()).fixed, IsEmpty());
  EXPECT_EQ(Compare(results, FailingResults()).verdict, Verdict::kIncomplete);
}

TEST(Html, StaysSmallWhateverTheRunFinds) {
  Entry entry{FailingResults()};
  for (int i = 0; i < 110; ++i) {
    entry.results.measurements.accuracy[{"celu", "FLOAT->" + std::to_string(i)}] = ExampleAccuracy(1e7);
    entry.results.findings.push_back(ExampleFinding("args.null", "celu", std::to_string(i)));
    entry.results.findings.back().reproducer.resize(10'000, 'x');
    entry.results.findings.back().log.resize(50'000, 'x');
  }
  EXPECT_LT(HtmlText({&entry, 1}).size(), 3'000'000);
}

TEST(Html, StaysSmallWithAHundredOperators) {
  Entry entry{PassingResults()};
  for (int op = 0; op < 100; ++op) {
    const std::string name = "op" + std::to_string(op);
    entry.results.run.operators.push_back(name);
    entry.results.measurements.calls[{name, "FLOAT"}] = entry.results.measurements.calls.begin()->second;
    for (int cast = 0; cast < 50; ++cast)
      entry.results.measurements.accuracy[{name, "FLOAT->" + std::to_string(cast)}] =
          ExampleAccuracy(cast == 7 ? 0.9 : 0.4);
  }
  const std::string html = HtmlText({&entry, 1});
  EXPECT_LT(html.size(), 3'000'000);
  EXPECT_THAT(html, HasSubstr("id=\"error-op99-float-7\""));
}

TEST(Output, RemovesOnlyItsOwnStaleFindings) {
  const fs::path dir = fs::path(testing::TempDir()) / ("opconform-output-" + std::to_string(getpid()));
  const auto listing = [&] {
    std::set<std::string> names;
    for (const auto& file : fs::recursive_directory_iterator(dir)) names.insert(file.path().lexically_relative(dir));
    return names;
  };
  EXPECT_EQ(WriteReport(FailingResults(), dir), dir / "index.html");
  EXPECT_THAT(listing(), SizeIs(10));
  std::ofstream(dir / "findings" / "mine-20260102.json") << "{}";
  WriteReport(PassingResults(), dir);
  EXPECT_THAT(listing(),
              ElementsAre("findings", "findings/mine-20260102.json", "index.html", "junit.xml", "results.json"));
  const Entry two[] = {{PassingResults()}, {PassingResults()}};
  WriteReport(two, dir);
  EXPECT_TRUE(listing().contains("2-libopapi-so/results.json"));
  EXPECT_FALSE(listing().contains("results.json"));
  EXPECT_THAT(MessageOf([&] { WriteReport(PassingResults(), dir / "junit.xml"); }), HasSubstr("cannot write"));
  fs::remove_all(dir);
}

TEST(Output, StemsAreSafeAndTellKeysApart) {
  EXPECT_THAT(FindingStem({"args.null", "celu", "FLOAT", kHostile}), testing::MatchesRegex("[a-z0-9-]{20,90}"));
  EXPECT_NE(FindingStem({"r", "celu", "FLOAT", "+inf"}), FindingStem({"r", "celu", "FLOAT", "-inf"}));
}

}  // namespace
}  // namespace opconform::reports
