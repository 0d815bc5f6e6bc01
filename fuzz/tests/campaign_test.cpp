// `opconform fuzz`, as a user meets it, on the specimen as a closed library. The times are only upper limits.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "harness/tests/prove/trial.h"

namespace opconform {
namespace {

namespace fs = std::filesystem;
using reports::Finding;
using testing::HasSubstr;

class CampaignTest : public testing::Test {
 protected:
  static Arguments Command(const Arguments& more, const char* library = SPECIMEN) {
    Arguments command = {OPCONFORM, "fuzz", "--target", library, "--jobs", "1", "--out", "report"};
    command.insert(command.end(), more.begin(), more.end());
    return command;
  }

  int Fuzz(std::string_view behaviour, const Arguments& more) const { return trial_.Execute(behaviour, Command(more)); }

  // Sends the signal once results.json holds the text.
  int FuzzUntil(std::string_view behaviour, const char* text, const char* signal, Arguments more) const {
    const char* script = R"(text=$1 signal=$2; shift 2; "$@" &
        while kill -0 $! && ! grep -qs "$text" report/results.json; do sleep 0.02; done; kill -s "$signal" $!; wait $!)";
    more.insert(more.end(), {"--time", "10m"});
    Arguments command = Command(more);
    command.insert(command.begin(), {"/bin/sh", "-c", script, "sh", text, signal});
    return trial_.Execute(behaviour, command);
  }

  // Fuzzes until there is a finding, and checks that it can be sent on.
  Finding Find(std::string_view fault, Arguments more) const {
    more.insert(more.end(), {"--time", "10m", "--fail-fast"});
    EXPECT_EQ(Fuzz(fault, more), 1) << trial_.Log();
    const Finding finding = trial_.Results().findings.at(0);
    trial_.ExpectReplayTellsApart(fault, finding, {});
    trial_.ExpectReproducerTellsApart(fault, finding);
    return finding;
  }

  int64_t CorpusSize() const { return std::distance(fs::directory_iterator(trial_.dir() / "report/corpus/calls"), {}); }

  // A name that a shell would take apart.
  const Trial trial_{std::string("campaign $(x) '") + testing::UnitTest::GetInstance()->current_test_info()->name()};
};

TEST_F(CampaignTest, AWrongAnswerIsFoundAndShrunk) {
  const Finding finding = Find("log2-read-as-signed", {});
  EXPECT_EQ(finding.key, (reports::FindingKey{"accuracy.ulp", "log2", "UINT8", "wrong-value"}));
  EXPECT_EQ(finding.reproduction, "confirmed");
  EXPECT_THAT(finding.call, HasSubstr("UINT8 [1]"));
}

TEST_F(CampaignTest, TheWorstErrorIncludesTheCasesThatFail) {
  ASSERT_EQ(Fuzz("erfc-one-minus-erf", {"--op", "erfc", "--dtype", "DOUBLE", "--time", "10m", "--fail-fast"}), 1)
      << trial_.Log();
  const reports::Results results = trial_.Results();
  const auto finding =
      std::ranges::find(results.findings, "accuracy.ulp", [](const Finding& each) { return each.key.rule; });
  ASSERT_NE(finding, results.findings.end()) << trial_.Log();
  for (const auto& [dtypes, ulps] : finding->worst_ulps) {
    const reports::Accuracy& accuracy = results.measurements.accuracy.at({"erfc", dtypes});
    EXPECT_GE(accuracy.worst.ulps, 0.99 * ulps) << dtypes;
    EXPECT_GT(accuracy.failures.at("opencl"), 0) << dtypes;
  }
}

TEST_F(CampaignTest, AFaultInAnOperatorWithAxesIsFound) {
  const Trial trial("campaign-with-axes", TENSOR_SPECIMEN);
  const char* const fault = "layer-norm-skips-rstd-without-mean";
  ASSERT_EQ(trial.Execute(fault, Command({"--op", "layer_norm", "--time", "10m", "--fail-fast"}, TENSOR_SPECIMEN)), 1)
      << trial.Log();
  const Finding finding = trial.Results().findings.at(0);
  EXPECT_THAT(finding.call, HasSubstr("meanOutOptional = null"));
  trial.ExpectReplayTellsApart(fault, finding, {});
}

TEST_F(CampaignTest, AFaultOfTheLifecycleIsFoundBySequences) {
  const Finding finding = Find("erfc-overtakes-a-wait", {"--op", "erfc"});
  EXPECT_THAT(finding.call, HasSubstr("wait event"));
  // Near 0, the result for a stale input is within the limit, and only differs from that of the same call.
  EXPECT_EQ(finding.key.rule, finding.key.symptom == "differs" ? "protocol.determinism" : "protocol.lifecycle");
}

TEST_F(CampaignTest, AFaultThatNeedsEarlierCallsKeepsThem) {
  const Finding finding = Find("erfc-pool-runs-dry", {"--op", "erfc", "--dtype", "FLOAT"});
  // The fuzzer may meet it in a case that has enough calls of its own.
  EXPECT_THAT(finding.reproduction, testing::AnyOf("needs earlier calls", "confirmed"));
  EXPECT_THAT(finding.call, testing::AnyOf(HasSubstr("step 2"), HasSubstr(" times")));
}

TEST_F(CampaignTest, ItCarriesOnPastCrashesAndHangs) {
  for (const auto& [fault, op, symptom] : {std::tuple{"celu-null-alpha-crashes", "celu", "crash"},
                                           {"pad-hangs-without-padding", "reflection_pad1d", "hang"},
                                           {"pad-width-1-kills-device", "reflection_pad1d", "device-error"}}) {
    // One campaign must meet the fault twice. A slower machine gets a longer one.
    reports::Results results;
    int status = 0;
    for (const char* time : {"3s", "6s", "20s", "60s"}) {
      fs::remove_all(trial_.dir() / "report");
      status = Fuzz(fault, {"--op", op, "--time", time, "--timeout", "0.1"});
      results = trial_.Results();
      if (!results.findings.empty() && results.findings[0].occurrences > 1) break;
    }
    ASSERT_EQ(status, 1) << trial_.Log();
    ASSERT_THAT(results.findings, testing::SizeIs(testing::Le(2))) << trial_.Log();
    EXPECT_EQ(results.findings[0].key.symptom, symptom);
    EXPECT_GT(results.findings[0].occurrences, 1) << fault;
    EXPECT_FALSE(results.run.interrupted);
  }
}

TEST_F(CampaignTest, ACorrectLibraryIsNotAccusedOrMisused) {
  EXPECT_EQ(Fuzz("contrary", {"--time", "4s", "--accuracy", "strict"}), 0) << trial_.Log();
  EXPECT_FALSE(trial_.Results().measurements.rule_cases.contains("unsafe.view"));
  EXPECT_THAT(ReadFile(trial_.dir() / "report/index.html"), HasSubstr("Coverage against time"));
}

TEST_F(CampaignTest, AKillLosesNoFindingAndTheSameFolderResumes) {
  const Arguments options = {"--op", "log2", "--dtype", "UINT8"};
  ASSERT_EQ(FuzzUntil("log2-read-as-signed", "wrong-value", "KILL", options), 128 + SIGKILL);
  const reports::Results killed = trial_.Results();
  EXPECT_TRUE(killed.run.interrupted);

  // A millisecond is too short to find anything anew.
  ASSERT_EQ(Fuzz("log2-read-as-signed", {"--op", "log2", "--dtype", "UINT8", "--time", "0.001s"}), 1) << trial_.Log();
  const reports::Results resumed = trial_.Results();
  EXPECT_FALSE(resumed.run.interrupted);
  EXPECT_EQ(resumed.findings.at(0).reproduction, "confirmed");
  EXPECT_EQ(resumed.run.started, killed.run.started);
  EXPECT_GE(resumed.campaigns.at(0).runs, killed.campaigns.at(0).runs);
  EXPECT_EQ(resumed.campaigns.at(0).runs, resumed.measurements.cases);
}

TEST_F(CampaignTest, FindsAFaultInADescribedOperator) {
  const Finding finding = Find("gate-ignores-second-strides",
                               {"--operators", SOURCE_DIR "/harness/tests/specimen/operators.json", "--op", "gate"});
  EXPECT_EQ(finding.key.op, "gate");
}

TEST_F(CampaignTest, AnInterruptLeavesAPartialReport) {
  EXPECT_EQ(FuzzUntil("", "campaigns", "TERM", {}), 2) << trial_.Log();
  EXPECT_TRUE(trial_.Results().run.interrupted);
  EXPECT_THAT(trial_.Results().gaps, testing::Each(testing::Field(&reports::Gap::blocking, false)));
}

TEST_F(CampaignTest, UnderNohupAHangUpChangesNothing) {
  const char* script = R"(trap '' HUP; "$@" &
      while kill -0 $! && ! test -e report/results.json; do sleep 0.02; done; kill -s HUP $!; wait $!)";
  Arguments command = Command({"--op", "erfc", "--time", "2s"});
  command.insert(command.begin(), {"/bin/sh", "-c", script, "sh"});
  EXPECT_EQ(trial_.Execute("", command), 0) << trial_.Log();
}

TEST_F(CampaignTest, AWorkerEndedFromOutsideIsNoFindingAndABusyDeviceIsWaitedFor) {
  const char* script = R"("$@" &
      while kill -0 $! && ! test -e report/results.json; do sleep 0.02; done; touch evict; wait $!)";
  Arguments command = Command({"--op", "erfc", "--time", "6s"});
  command.insert(command.begin(), {"/bin/sh", "-c", script, "sh"});
  EXPECT_EQ(trial_.Execute("evicted", command), 2) << trial_.Log();
  EXPECT_FALSE(exists(trial_.dir() / "busy"));
  reports::Results results = trial_.Results();
  EXPECT_THAT(results.findings, testing::IsEmpty());
  std::erase_if(results.gaps, [](const reports::Gap& gap) { return !gap.blocking; });
  EXPECT_THAT(results.gaps, testing::ElementsAre(testing::Field(&reports::Gap::reason, HasSubstr("from outside"))));
}

TEST_F(CampaignTest, OtherLimitsUnderTheSameNameAreNotResumed) {
  for (const int ulps : {2, 3}) {
    std::ofstream(trial_.dir() / "limits.json")
        << R"({"format": "opconform-accuracy", "version": 1, "name": "ours", "limits": [{"ulp": )" << ulps << "}]}";
    EXPECT_EQ(Fuzz("", {"--op", "erfc", "--time", "0.5s", "--accuracy", "limits.json"}), ulps == 2 ? 0 : 2)
        << trial_.Log();
  }
  EXPECT_THAT(trial_.Log(), HasSubstr("the limits in the accuracy file differ"));
}

TEST_F(CampaignTest, AnotherBuildKeepsTheCorpusAndTriesTheFindingsAgain) {
  ASSERT_EQ(Fuzz("celu-is-elu", {"--op", "celu", "--time", "10m", "--fail-fast"}), 1) << trial_.Log();
  ASSERT_EQ(trial_.Execute("", Command({"--op", "celu", "--time", "1s"}, MINIMAL_SPECIMEN)), 0) << trial_.Log();
  EXPECT_THAT(trial_.Results().run.notes, testing::ElementsAre(HasSubstr("0 came back")));
  EXPECT_EQ(trial_.Execute("", {"/bin/sh", "-c", "ls report/earlier-*/findings/celu-*.cpp"}), 0) << trial_.Log();
}

TEST_F(CampaignTest, InputsThatAddNothingAreTakenOutOfTheCorpus) {
  ASSERT_EQ(Fuzz("", {"--op", "erfc", "--time", "1s"}), 0) << trial_.Log();
  const int64_t before = CorpusSize();
  const fs::path corpus = trial_.dir() / "report/corpus/calls";
  for (const fs::path& input : std::vector<fs::path>(fs::directory_iterator(corpus), {})) {
    const std::string name = input.filename();
    fs::copy(input, corpus / std::string(name.rbegin(), name.rend()));
  }
  ASSERT_EQ(Fuzz("", {"--op", "erfc", "--time", "0.001s"}), 0) << trial_.Log();
  EXPECT_GT(before, 10);
  EXPECT_EQ(CorpusSize(), before);
}

TEST_F(CampaignTest, ACampaignDoesNotMakeANarrowedRunWhole) {
  ASSERT_EQ(trial_.Execute("", {OPCONFORM, "run", "--target", SPECIMEN, "--op", "erfc", "--dtype", "BOOL", "--level",
                                "quick", "--out", "run"}),
            0);
  ASSERT_EQ(Fuzz("celu-is-elu", {"--time", "10m", "--fail-fast"}), 1) << trial_.Log();
  EXPECT_EQ(trial_.Execute("", {OPCONFORM, "report", "run", "report", "--out", "both"}), 1) << trial_.Log();
  const reports::Results both = trial_.Results("both");
  EXPECT_THAT(both.run.levels, testing::ElementsAre(reports::RunLevel::kQuick, reports::RunLevel::kFuzz));
  EXPECT_TRUE(both.run.narrowed);
  EXPECT_THAT(both.run.operators, testing::ElementsAre("erfc"));
  EXPECT_THAT(both.campaigns, testing::SizeIs(1));
}

TEST_F(CampaignTest, AWorkerThatCannotStartIsNotTriedPastTheDeadline) {
  const char* script = R"(cp "$0" opconform && printf '#!/bin/sh\necho started >>starts\n' >opconform-fuzz &&
      chmod +x opconform-fuzz && ./opconform fuzz --target "$1" --jobs 1 --time 0.5 --out report)";
  EXPECT_EQ(trial_.Execute("", {"/bin/sh", "-c", script, OPCONFORM, SPECIMEN}), 2) << trial_.Log();
  EXPECT_EQ(ReadFile(trial_.dir() / "starts"), "started\n");
}

TEST_F(CampaignTest, AMistakeIsNamedAndNothingIsOverwritten) {
  for (const char* time : {"soon", "0", "1h30", "-5s", "2y", "400d", "nan"}) {
    EXPECT_EQ(Fuzz("", {std::string("--time=") + time}), 2);
    EXPECT_THAT(trial_.Log(), testing::EndsWith(std::string("not \"") + time + "\"\n"));
  }
  ASSERT_EQ(Fuzz("", {"--op", "erfc", "--time", "0.5"}), 0) << trial_.Log();
  const std::string stored = ReadFile(trial_.dir() / "report/results.json");
  EXPECT_EQ(Fuzz("", {"--op", "celu"}), 2);
  EXPECT_THAT(trial_.Log(), HasSubstr("--op differs ('erfc' and 'celu')"));
  Arguments locked = Command({"--op", "erfc"});
  locked.insert(locked.begin(), {"/usr/bin/env", "flock", "report"});
  EXPECT_EQ(trial_.Execute("", locked), 2);
  EXPECT_THAT(trial_.Log(), HasSubstr("another campaign is running"));
  EXPECT_EQ(ReadFile(trial_.dir() / "report/results.json"), stored);
}

}  // namespace
}  // namespace opconform
