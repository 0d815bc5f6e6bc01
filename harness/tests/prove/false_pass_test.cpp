// A pass says what it covers, and there is none where nothing was judged.
#include "harness/tests/prove/command_fixture.h"
#include "reports/index.h"

namespace opconform {
namespace {

using testing::HasSubstr;
using testing::Not;

class FalsePassTest : public CommandFixture {
 protected:
  std::string_view StatusOfRule(const char* rule) const {
    const reports::Results results = trial_.Results();
    return Name(reports::ResultsIndex(results).RuleStatus(rule));
  }

  void WriteWaivers(const std::string& list) const {
    Write("waivers.json", R"({"format": "opconform-waivers", "version": 1, "waivers": [)" + list + "]}");
  }

  void WriteSupport(const std::string& operators) const {
    Write("supports.json", R"({"format": "opconform-support", "version": 1, "operators": {)" + operators + "}}");
  }

  int PinWaivers() { return Shell(R"("$0" waive report > waivers.json)"); }
};

TEST_F(FalsePassTest, OurOwnOperatorIsNotJudgedInPlaceOfOneThatCannotBeFound) {
  const auto judge = [&](const char* op) {
    return Run({"run", "--target", BORROWER, "--level", "quick", "--op", op, "--dtype", "FLOAT16"});
  };
  EXPECT_EQ(judge("erfc"), 2);
  EXPECT_THAT(output_, testing::ContainsRegex("aclnnErfcGetWorkspaceSize comes from .*libopconform_host.so"));
  EXPECT_THAT(output_, testing::ContainsRegex("_Z25aclnnErfcGetWorkspaceSize.*lacks extern \"C\""));
  EXPECT_EQ(judge("log2"), 2);
  EXPECT_THAT(output_, HasSubstr("defines it but does not export it"));
  EXPECT_EQ(judge("reflection_pad1d"), 2);
  EXPECT_THAT(output_, HasSubstr("but aclnnReflectionPad1d from"));
  EXPECT_EQ(judge("celu"), 0);
  EXPECT_THAT(output_, testing::ContainsRegex("its dependency .*libopconform_host.so.*: aclnnCelu, aclnnInplaceCelu"));
}

TEST_F(FalsePassTest, AFileThatWasAskedForComesBeforeADependency) {
  Run({"run", "--target", std::string(BORROWER) + "," + MINIMAL_SPECIMEN, "--op", "celu", "--dtype", "STRING", "--out",
       "report"});
  EXPECT_EQ(trial_.Results().target.entry_points.at("aclnnCelu"), std::filesystem::canonical(MINIMAL_SPECIMEN));
}

TEST_F(FalsePassTest, AWaiverCannotMakeAPassOfNoResult) {
  for (const auto& [behaviour, rule] : {std::pair{"refuses-all", "call.valid"}, {"logs-and-dies", "call.valid"}}) {
    WriteWaivers(R"({"reason": "known", "rule": ")" + std::string(rule) + "\"}");
    WriteCases("cases.json", {ErfcOf("BOOL")});
    EXPECT_EQ(Shell(R"("$0" run --target "$1" --cases cases.json --waivers waivers.json)", behaviour), 2) << output_;
    EXPECT_THAT(output_, HasSubstr("nothing was judged"));
  }
}

TEST_F(FalsePassTest, LostCoverageIsARegression) {
  ASSERT_EQ(JudgeErfc("", "", "baseline"), 0);
  const std::pair<const char*, const char*> losses[] = {{"no-float16", "erfc in FLOAT16: "},
                                                        {"no-casts", "erfc in FLOAT->FLOAT16: "},
                                                        {"no-in-place", "erfc under form.in-place: "},
                                                        {"declines-repeat", "erfc under protocol.repeatable: "}};
  for (const auto& [behaviour, loss] : losses) {
    JudgeErfc(behaviour, "");
    PinWaivers();
    ASSERT_EQ(Run({"report", "report", "--waivers", "waivers.json", "--out", "waived"}), 0) << output_;
    EXPECT_EQ(Run({"report", "waived", "--baseline", "baseline", "--out", "changes"}), 1) << output_;
    EXPECT_THAT(output_, HasSubstr(loss));
    EXPECT_THAT(Read("changes/junit.xml"), HasSubstr(std::string("coverage lost: ") + std::string(loss).substr(0, 10)));
  }
  ASSERT_EQ(JudgeErfc(""), 0);
  EXPECT_EQ(Run({"report", "report", "--baseline", "baseline", "--out", "changes"}), 0) << output_;
}

TEST_F(FalsePassTest, APinnedWaiverCoversWhatWasSeenAndNothingWorse) {
  const std::string flags = "--dtype FLOAT --accuracy strict --waivers waivers.json";
  WriteWaivers("");
  ASSERT_EQ(JudgeErfc("glibc", flags), 1);
  ASSERT_EQ(PinWaivers(), 0);
  EXPECT_EQ(JudgeErfc("glibc", flags), 0) << output_;
  EXPECT_THAT(output_, Not(HasSubstr("A waiver covers")));
  EXPECT_EQ(JudgeErfc("erfc-square-overflows", flags), 1);
  EXPECT_THAT(output_, HasSubstr("above its waiver's max_ulp"));
}

TEST_F(FalsePassTest, AWaiverForOneSymptomDoesNotCoverAnother) {
  WriteCases("cases.json", {ErfcOf("FLOAT"), ErfcOf("BOOL")});
  const char* run = R"("$0" run --target "$1" --cases cases.json --waivers waivers.json --out report)";
  WriteWaivers(R"({"rule": "call.valid", "symptom": "refused", "reason": "known"})");
  EXPECT_EQ(Shell(run, "logs-and-dies"), 1);
  EXPECT_THAT(output_, HasSubstr("its waiver is for refused"));
  WriteWaivers(R"({"rule": "call.valid", "reason": "known"})");
  EXPECT_EQ(Shell(run, "logs-and-dies"), 0);
  for (const std::string& report : {output_, Read("report/index.html"), Read("report/junit.xml")})
    EXPECT_THAT(report, HasSubstr("A waiver covers a crash: erfc BOOL"));
}

TEST_F(FalsePassTest, AWaivedGrossErrorIsSaid) {
  WriteWaivers(R"({"rule": "accuracy.ulp", "reason": "known"})");
  JudgeErfc("erfc-square-overflows", "--dtype FLOAT --waivers waivers.json");
  EXPECT_THAT(output_, HasSubstr("A waiver covers a gross error"));
}

TEST_F(FalsePassTest, AMergeKeepsEachLimitAndCountsNoRunTwice) {
  ASSERT_EQ(JudgeErfc("", "", "erfc"), 0);
  ASSERT_EQ(Shell(R"("$0" run --target "$1" --level quick --op celu --dtype FLOAT16 --out celu)"), 0);
  ASSERT_EQ(Run({"report", "erfc", "celu", "--out", "both"}), 0);
  EXPECT_THAT(output_, HasSubstr("only erfc, and celu in FLOAT16"));
  for (const char* part : {"erfc", "celu"}) {
    EXPECT_EQ(Run({"report", "both", part, "--out", "again"}), 2);
    EXPECT_THAT(output_, HasSubstr("counted twice"));
  }
}

TEST_F(FalsePassTest, ARulePassesOnlyForCasesThatRan) {
  ASSERT_EQ(JudgeErfc("declines-repeat"), 0);
  EXPECT_EQ(StatusOfRule("protocol.repeatable"), "not run");
  EXPECT_EQ(StatusOfRule("protocol.lifecycle"), "partly run");
  EXPECT_EQ(StatusOfRule("protocol.streams"), "pass");
  EXPECT_THAT(Read("report/junit.xml"),
              HasSubstr("\"protocol.repeatable\" time=\"0.000000\">\n      <skipped message=\"not run"));
  ASSERT_EQ(JudgeErfc("plain-port"), 0);
  EXPECT_EQ(StatusOfRule("protocol.lifecycle"), "partly run");
  EXPECT_THAT(Read("report/junit.xml"),
              HasSubstr("\"protocol.lifecycle\" time=\"0.000000\">\n      <skipped message=\"partly run"));
  EXPECT_THAT(Read("report/index.html"), HasSubstr("partly run<"));
}

TEST_F(FalsePassTest, ARuntimeCallThatFailsIsReported) {
  WriteCases("cases.json", {ErfcOf("FLOAT"), ErfcOf("FLOAT")});
  const std::tuple<const char*, const char*, int> failures[] = {{"free-fails", "aclrtFree", 1},
                                                                {"malloc-fails", "aclrtMalloc", 1},
                                                                {"reset-fails", "aclrtResetDevice", 2},
                                                                {"finalize-fails", "aclFinalize", 2}};
  for (const auto& [behaviour, function, status] : failures) {
    EXPECT_EQ(Shell(R"("$0" run --target "$1" --cases cases.json)", behaviour), status) << output_;
    EXPECT_THAT(output_,
                testing::AllOf(HasSubstr(function + std::string(" returned 507899")), Not(HasSubstr("out of memory"))));
  }
  EXPECT_EQ(Shell(R"("$0" fuzz --target "$1" --op erfc --time 0.2s)", "finalize-fails"), 2) << output_;
}

TEST_F(FalsePassTest, TheVerdictLineCountsTheCasesThatWereNotRun) {
  WriteCases("cases.json", {ErfcOf("FLOAT"), ErfcOf("FLOAT", 1 << 20), ErfcOf("FLOAT", 1 << 21)});
  EXPECT_EQ(Run({"run", "--cases", "cases.json", "--max-case-mib", "1", "--out", "report"}), 2);
  EXPECT_THAT(output_, testing::ContainsRegex("Incomplete \\(1 case, [^;]*; 2 cases not run;"));
  EXPECT_EQ(StatusOfRule("accuracy.special"), "partly run");
}

TEST_F(FalsePassTest, EveryRowOfACaseFileIsAskedForUnlessAFlagLeavesItOut) {
  const std::string good = "aclnnErfc,\"((9,), (9,))\",float32,,\n";
  const std::pair<const char*, const char*> rows[] = {
      {"aclnnErcf,\"((9,), (9,))\",float32,,", "no known operator is named aclnnErcf"},
      {"aclnnErfc,\"((9,), (9,))\",float32,\"('lost.npy',)\",", "names a file that is not there"},
      {"aclnnSigmoid,\"((9,), (9,))\",float32,,", "has no aclnnSigmoid"},
      {"aclnnErfc,\"((1048576, 262144), (1048576, 262144))\",float32,,", "memory"},
      {"aclnnErfc,\"((9,), (9,))\",flaot32,,", "rows.csv:3: tensor_dtypes"}};
  const auto judge = [&](const std::string& row, const std::string& flags = "") {
    Write("rows.csv",
          "api_name,tensor_view_shapes,tensor_dtypes,manual_tensor_binaries,is_enabled\n" + good + row + "\n");
    return Shell(R"("$0" run --cases rows.csv --out report )" + flags);
  };
  for (const auto& [row, reason] : rows) {
    EXPECT_EQ(judge(row), 2) << output_;
    EXPECT_THAT(output_, HasSubstr(reason));
    EXPECT_EQ(trial_.Results().measurements.cases, 1U);
    EXPECT_EQ(judge(row, "--filter '*row 1'"), 0) << output_;
    EXPECT_EQ(judge(row + std::string("False")), 0) << output_;
  }
  for (const size_t other : {0, 2}) EXPECT_EQ(judge(rows[other].first, "--op erfc"), 0) << output_;
}

TEST_F(FalsePassTest, ValuesAreSweptInALibraryWithoutTheInPlaceForm) {
  WriteSupport(R"("erfc": {"in_place": false})");
  EXPECT_EQ(Run({"run", "--target", ERFC_SPECIMEN, "--level", "quick", "--supports", "supports.json", "--dtype",
                 "FLOAT16", "--filter", "*/values/every-value/*", "--out", "report"}),
            0)
      << output_;
  EXPECT_TRUE(trial_.Results().measurements.accuracy.at({"erfc", "FLOAT16"}).IsWorstExact());
}

TEST_F(FalsePassTest, ANullWidensNoWaiver) {
  for (const std::string key : {"product", "dtype", "operator", "symptom", "max_ulp", "expires"}) {
    WriteWaivers(R"({"rule": "accuracy.ulp", "reason": "known", ")" + key + "\": null}");
    EXPECT_EQ(JudgeErfc("", "--waivers waivers.json"), 2);
    EXPECT_THAT(output_, HasSubstr(key + ": is null"));
  }
}

TEST_F(FalsePassTest, AWaiversExpiryStaysWithTheResults) {
  ASSERT_EQ(JudgeErfc("glibc", "--dtype FLOAT --accuracy strict"), 1);
  ASSERT_EQ(
      Shell(R"("$0" waive report --expires 2999-01-31 >w.json && "$0" report report --waivers w.json --out report)"),
      0);
  ASSERT_EQ(Run({"waive", "report"}), 0);
  EXPECT_THAT(output_, HasSubstr(R"("expires": "2999-01-31")"));
  EXPECT_EQ(Run({"report", "report", "--out", "later"}), 0);
  EXPECT_EQ(Shell(R"(sed -i s/2999-01-31/2001-01-31/ report/results.json && "$0" report report --out later)"), 1);
  EXPECT_THAT(output_, HasSubstr("its waiver expired on 2001-01-31"));
}

TEST_F(FalsePassTest, NoRulePassesWhileAShardIsMissing) {
  for (const std::string shard : {"1", "2"})
    ASSERT_EQ(JudgeErfc("", "--dtype FLOAT --shard " + shard + "/3", shard.c_str()), 0);
  ASSERT_EQ(Run({"report", "1", "2", "--out", "report"}), 2);
  const reports::Results results = trial_.Results();
  for (const reports::Rule& rule : results.rules)
    EXPECT_NE(Name(reports::ResultsIndex(results).RuleStatus(rule.id)), "pass") << rule.id;
}

TEST_F(FalsePassTest, AnInterruptedRunCountsEveryCaseThatItLeaves) {
  ASSERT_EQ(
      Shell(
          R"("$0" list cases --level quick --op celu,log2,erfc,reflection_pad1d,normal_tensor_float,silu --rule args.null | wc -l)"),
      0);
  const uint64_t cases = std::stoull(output_);
  Shell(R"("$0" run --target "$1" --level quick --op all --rule args.null --jobs 1 --out report 2>log &
           while kill -0 $! && ! grep -qs cases log; do sleep 0.01; done; kill -TERM $!; wait $!)",
        "slow-start");
  const reports::Results results = trial_.Results();
  ASSERT_TRUE(results.run.interrupted) << output_;
  EXPECT_EQ(results.measurements.cases + CountGapCases(results).whole, cases) << output_;
}

TEST_F(FalsePassTest, ABaselineOfAnotherKindIsRefused) {
  ASSERT_EQ(JudgeErfc(""), 0);
  const std::string bench =
      R"("$0" bench --target "$1" --level quick --op erfc --dtype FLOAT --rounds 1 --filter '*/dense/*/1' )";
  ASSERT_EQ(Shell(bench + "--out bench"), 0) << output_;
  for (const std::string& command :
       {std::string(R"("$0" report report --baseline bench --out changes)"),
        std::string(R"("$0" report bench --baseline report --out changes)"), bench + "--baseline report"}) {
    EXPECT_EQ(Shell(command), 2) << output_;
    EXPECT_THAT(output_, HasSubstr("name a baseline of the same kind"));
  }
}

TEST_F(FalsePassTest, ALibraryConformsForTheSubsetThatItDeclares) {
  const Arguments run = {"run",        "--target",      ERFC_SPECIMEN, "--level", "quick",
                         "--supports", "supports.json", "--out",       "report"};
  WriteSupport(R"("erfc": {"inputs": ["FLOAT", "FLOAT16"], "outputs": ["FLOAT", "FLOAT16"], "in_place": false})");
  EXPECT_EQ(Run(run, "subset"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("Conforms for the declared subset"));
  EXPECT_THAT(Read("report/index.html"), HasSubstr("inputs FLOAT, FLOAT16; outputs FLOAT, FLOAT16; no in-place form"));
  EXPECT_EQ(Run({"fuzz", "--target", ERFC_SPECIMEN, "--supports", "supports.json", "--time", "1s"}, "subset"), 0)
      << output_;

  // What is declared must work, and the rest must be right if it is accepted.
  EXPECT_EQ(Run(run, "no-float16"), 1);
  ASSERT_EQ(Run(run, "erfc-one-minus-erf"), 1);
  const reports::Finding finding = trial_.Results().findings.at(0);
  EXPECT_EQ(finding.key.dtype, "DOUBLE");
  EXPECT_EQ(Run({"replay", "report/findings/" + reports::FindingStem(finding.key) + ".json", "--target", ERFC_SPECIMEN},
                "subset"),
            0);

  WriteSupport(R"("erfc": {"inputs": ["FLOAT", "FLOAT16"], "outputs": ["FLOAT", "FLOAT16"]})");
  EXPECT_EQ(Run(run, "subset"), 2);
  EXPECT_THAT(output_, HasSubstr("has no aclnnInplaceErfc"));
}

TEST_F(FalsePassTest, WhatThePageLeavesOpenIsOwedOnceDeclared) {
  const char* run =
      R"("$0" run --target "$1" --level quick --op normal_tensor_float --dtype BF16 --supports supports.json)";
  WriteSupport(R"("normal_tensor_float": {"inputs": ["FLOAT"], "outputs": ["FLOAT"]})");
  EXPECT_EQ(Shell(run, "subset"), 0) << output_;
  WriteSupport(R"("normal_tensor_float": {"inputs": ["FLOAT", "BF16"], "outputs": ["FLOAT", "BF16"]})");
  EXPECT_EQ(Shell(run, "subset"), 1) << output_;
}

TEST_F(FalsePassTest, ProbePrintsASubsetThatTheLibraryConformsFor) {
  ASSERT_EQ(Run({"probe", "--target", ERFC_SPECIMEN}, "subset"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr(R"({
  "erfc": {"inputs": ["FLOAT", "FLOAT16"], "outputs": ["FLOAT", "FLOAT16"], "in_place": false}
})"));
  for (const char* behaviour : {"no-casts", "no-float16", "subset"}) {
    EXPECT_EQ(
        Shell(
            R"("$0" probe --target "$1" > supports.json && "$0" run --target "$1" --level quick --filter '*/contract/*' --supports supports.json)",
            behaviour),
        0)
        << output_ << Read("supports.json");
  }
  EXPECT_EQ(Run({"probe", "--target", SPECIMEN}, "refuses-all"), 2);
}

}  // namespace
}  // namespace opconform
