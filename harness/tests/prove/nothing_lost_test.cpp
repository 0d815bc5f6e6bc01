// Results and users' files survive whatever happens to the folder, the terminal, the disk and the library.
#include <csignal>

#include "harness/tests/prove/command_fixture.h"
#include "reports/status.h"

namespace opconform {
namespace {

using testing::HasSubstr;

class NothingLostTest : public CommandFixture {
 protected:
  // A run that would take minutes, and has a finding within a second.
  static constexpr const char* kLongRun =
      R"("$0" run --target "$1" --level exhaustive --op erfc --dtype FLOAT --jobs 1 --out report )";

  // Shell code that waits for the text to be in the file, as long as the last job runs.
  static std::string Until(const std::string& text, const std::string& file) {
    return " while kill -0 $! && ! grep -qs " + text + " " + file + "; do sleep 0.02; done; ";
  }
};

TEST_F(NothingLostTest, ACampaignsFolderIsNoPlaceForAnotherReport) {
  const char* fuzz = R"("$0" fuzz --target "$1" --op celu --time 10m --fail-fast --out campaign)";
  ASSERT_EQ(Shell(fuzz, "celu-is-elu"), 1);
  ASSERT_EQ(JudgeErfc(""), 0);
  const std::string stored = Read("campaign/results.json");
  for (const char* command : {"run --level quick", "replay --target host campaign/findings/*.json", "report report"}) {
    EXPECT_EQ(Shell(R"("$0" )" + std::string(command) + " --out campaign"), 2);
    EXPECT_THAT(output_, HasSubstr("holds a fuzz campaign"));
  }
  EXPECT_EQ(Read("campaign/results.json"), stored);
  EXPECT_EQ(Run({"report", "campaign", "--out", "campaign"}), 1);
  EXPECT_EQ(Shell(fuzz, "celu-is-elu"), 1);
}

TEST_F(NothingLostTest, NoCommandReplacesItsOwnInput) {
  ASSERT_EQ(JudgeErfc("erfc-square-overflows"), 1);
  const std::string stored = Read("report/results.json");
  for (const char* command : {"replay report", "replay report/findings/*.json", "run --cases report/findings/*.json"}) {
    EXPECT_EQ(Shell(R"("$0" )" + std::string(command) + R"( --target "$1" --out report)"), 2);
    EXPECT_THAT(output_, HasSubstr("would overwrite"));
  }
  EXPECT_EQ(Read("report/results.json"), stored);
}

TEST_F(NothingLostTest, ARunThatCannotStartTakesTheVerdictButNoFindingFromTheLast) {
  ASSERT_EQ(
      JudgeErfc(
          "erfc-square-overflows",
          "--dtype FLOAT >/dev/null; \"$0\" waive report >w.json; \"$0\" report report --waivers w.json --out report"),
      0);
  const size_t findings = trial_.Results().findings.size();
  EXPECT_EQ(Run({"run", "--target", "no-such.so", "--out", "report"}), 2);
  EXPECT_EQ(Headline(trial_.Results()), "Incomplete");
  EXPECT_EQ(trial_.Results().findings.size(), findings);
  EXPECT_EQ(Shell(R"("$0" replay report/findings/*.json --target "$1")", "erfc-square-overflows"), 1) << output_;
}

TEST_F(NothingLostTest, CaseFilesWithOneNameKeepTheirOwnTensors) {
  Shell("mkdir a b");
  WriteCases("a/case.json", {ErfcOf("FLOAT", 1)});
  WriteCases("b/case.json", {ErfcOf("FLOAT", 2)});
  ASSERT_EQ(Run({"replay", "a/case.json", "b/case.json", "--npy", "out"}), 0) << output_;
  EXPECT_THAT(Read("out/case.self.npy"), HasSubstr("(1,"));
  EXPECT_THAT(Read("out/case-2.self.npy"), HasSubstr("(2,"));
}

TEST_F(NothingLostTest, AUsersFileIsNeverOverwritten) {
  for (const std::string name : {"index.html", "junit.xml", "results.json"}) {
    Shell("rm -rf report; mkdir report");
    Write("report/" + name, "mine");
    EXPECT_EQ(JudgeErfc(""), 2);
    EXPECT_THAT(output_, HasSubstr(name + " is not a file that this opconform wrote"));
    EXPECT_EQ(Read("report/" + name), "mine");
  }
  Write("celu.txt", "mine");
  EXPECT_EQ(Run({"golden", "--out", "."}), 2);
  EXPECT_EQ(Read("celu.txt"), "mine");
}

TEST_F(NothingLostTest, AnEditedReproducerIsKept) {
  ASSERT_EQ(JudgeErfc("erfc-square-overflows"), 1);
  const std::string stem = "report/findings/" + reports::FindingStem(trial_.Results().findings.at(0).key);
  Write(stem + ".cpp", "first");
  ASSERT_EQ(JudgeErfc("erfc-square-overflows"), 1);
  EXPECT_EQ(Read(stem + ".edited-1.cpp"), "first");
  Write(stem + ".cpp", "second");
  ASSERT_EQ(JudgeErfc(""), 0);
  EXPECT_EQ(Read(stem + ".cpp"), "second");
  EXPECT_FALSE(exists(trial_.dir() / (stem + ".json")));
}

TEST_F(NothingLostTest, AUsersFileInTheCorpusIsNotPruned) {
  Shell("mkdir -p campaign/corpus/calls; echo mine | tee campaign/corpus/calls/README campaign/corpus/calls/seed");
  ASSERT_EQ(Shell(R"("$0" fuzz --target "$1" --op erfc --time 0.5s --out campaign)"), 0) << output_;
  EXPECT_EQ(Read("campaign/corpus/calls/README") + Read("campaign/corpus/calls/seed"), "mine\nmine\n");
}

TEST_F(NothingLostTest, AFolderInUseIsRefused) {
  EXPECT_EQ(Shell(R"(mkdir report; flock report "$0" run --level quick --out report)"), 2);
  EXPECT_THAT(output_, HasSubstr("another opconform is running"));
}

TEST_F(NothingLostTest, TheReportIsWrittenWhateverBecomesOfTheTerminal) {
  const std::string run = R"("$0" run --target "$1" --level quick --op erfc --dtype FLOAT --out report )";
  // A device without room, no descriptors, a pipe without a reader, and a full pipe that is never read.
  for (const std::string& script :
       {run + ">/dev/full 2>&1", run + ">&- 2>&-", "mkfifo gone; true <gone & exec 3>gone; wait; " + run + ">&3 2>&3",
        "mkfifo full; exec 3<>full; head -c 65536 /dev/zero >&3; " + run + "2>&3"}) {
    EXPECT_EQ(Shell("rm -rf report; " + script, "erfc-square-overflows"), 1) << script;
    EXPECT_FALSE(trial_.Results().run.interrupted) << script;
  }
}

TEST_F(NothingLostTest, HangUpsLeaveAReport) {
  const std::string script =
      kLongRun + ("2>progress &" + Until("cases", "progress")) + "kill -HUP $!; sleep 0.01; kill -HUP $!; wait $!";
  EXPECT_EQ(Shell(script), 2);
  EXPECT_TRUE(trial_.Results().run.interrupted);
}

TEST_F(NothingLostTest, AKilledRunKeepsItsFindingsAndLeavesNoProcess) {
  // The library's child would hold the lock for a minute.
  const std::string script = kLongRun + ("&" + Until("wrong-value", "report/results.json")) +
                             "flock -n child true && exit 9; kill -KILL $!; flock -w 20 child true";
  EXPECT_EQ(Shell(script, "forks+erfc-square-overflows"), 0) << output_;
  const reports::Results results = trial_.Results();
  EXPECT_TRUE(results.run.interrupted);
  EXPECT_EQ(Shell(R"("$0" replay $(ls report/findings/*.json | head -1) --target "$1")", "erfc-square-overflows"), 1)
      << output_;
}

TEST_F(NothingLostTest, ACampaignOnAFullDiskSaysSo) {
  const std::string mount =
      "mkdir -p campaign/corpus; unshare -rm sh -c 'mount -t tmpfs -o size=64k none campaign/corpus";
  if (Shell(mount + "'") != 0) GTEST_SKIP() << "no small file system can be mounted";
  EXPECT_EQ(Shell(mount + R"(; "$0" fuzz --target "$1" --time 10m --out campaign; status=$?
      find campaign/corpus -type f -empty | grep . || exit $status' "$0" "$1")"),
            2)
      << output_;
  EXPECT_THAT(output_, HasSubstr("No space left on device"));
}

TEST_F(NothingLostTest, ALongLogKeepsItsStartAndItsEnd) {
  WriteCases("cases.json", {ErfcOf("BOOL")});
  ASSERT_EQ(Shell(R"("$0" run --target "$1" --cases cases.json --out report)", "logs-and-dies"), 1);
  const std::string log = trial_.Results().findings.at(0).log;
  EXPECT_THAT(log, testing::AllOf(testing::StartsWith("first words"), HasSubstr("104,848,623 bytes left out"),
                                  testing::EndsWith("last words\n")));
}

TEST_F(NothingLostTest, ALibraryThatHangsAsItShutsDownDoesNotHangTheRun) {
  WriteCases("cases.json", {ErfcOf("FLOAT")});
  EXPECT_EQ(Shell(R"("$0" run --target "$1" --cases cases.json --timeout 0.1 --jobs 1)", "hangs-at-exit"), 2);
  EXPECT_THAT(output_, HasSubstr("did not shut down cleanly: it was still in aclFinalize"));
}

}  // namespace
}  // namespace opconform
