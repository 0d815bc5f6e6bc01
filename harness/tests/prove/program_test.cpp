// Programs whose main launches with <<<>>>.
#include <filesystem>

#include "harness/tests/prove/command_fixture.h"

namespace opconform {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

#define PROGRAMS SOURCE_DIR "/harness/tests/prove/programs"

class DirectLaunch : public CommandFixture {
 protected:
  DirectLaunch() { setenv("XDG_CACHE_HOME", PROOF_DIR "/cache", 1); }

  int Judge(const std::string& source, const std::string& flags) {
    return Shell(R"("$0" run --out report --kernel ')" + source + "' " + flags);
  }
  int Plant(const std::string& bug, const std::string& flags = "") {
    return Judge(PROGRAMS "/planted.asc", flags + " -- " + bug);
  }
};

TEST_F(DirectLaunch, TheExamplePassesOnItsOwnCalls) {
  EXPECT_EQ(Judge(SOURCE_DIR "/examples/kernels/scale_add.asc", "--level quick -- 4099"), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("0 of 4099 elements are wrong"), HasSubstr("passes on the program's own calls"),
                             HasSubstr("--level has no effect"), HasSubstr("auto-sync on")));
  EXPECT_TRUE(trial_.Results().findings.empty());
}

TEST_F(DirectLaunch, EachPlantedBugHasItsRuleAndPlace) {
  const struct {
    const char* bug;
    int status;
    const char* rule;
    const char* text;
  } plants[] = {
      {"overrun", 1, "kernel.gm-bounds",
       "planted.asc:22: DataCopy on core 1: it reads 128 bytes from byte 256 of argument 1"},
      {"raw-overrun", 1, "kernel.gm-bounds", "byte 16384 of argument 2"},
      {"race", 1, "kernel.core-race", "planted.asc:36: DataCopy on core 1"},
      {"no-barrier", 1, "kernel.missing-sync", "planted.asc:36: DataCopy on core 0"},
      {"no-wait", 1, "kernel.missing-sync", "needs aclrtSynchronizeStream"},
      {"no-store", 1, "kernel.unwritten-output", "byte 0 of argument 2"},
      {"no-upload", 1, "kernel.undefined-read", "planted.asc:36: DataCopy on core 0"},
      {"undefined-start", 1, "kernel.undefined-read", "(in all, 64 of 256)"},
      {"undefined-scalar", 1, "kernel.undefined-read", "byte 0 of argument 2 depends on that"},
      {"short-store", 0, "kernel.unwritten-output",
       "byte 96 of argument 2 is copied to the host, but never written (in all, 64 of 256)"},
      {"undefined-lanes", 0, "kernel.undefined-read", "byte 96 of argument 2"},
      {"status", 1, "program.succeeds", "it exited with status 3"},
      {"host-access", 1, "program.succeeds", "as host code used a pointer to device memory"},
      {"endless", 1, "program.succeeds", "on core 0, after PipeBarrier in planted.asc:23"},
  };
  for (const auto& [bug, status, rule, text] : plants) {
    EXPECT_EQ(Plant(bug, "--timeout 0.25"), status) << bug << '\n' << output_;
    const std::vector<reports::Finding> findings = trial_.Results().findings;
    ASSERT_EQ(findings.size(), 1U) << bug << '\n' << output_;
    EXPECT_EQ(findings[0].key.rule, rule) << bug;
    EXPECT_THAT(findings[0].actual, HasSubstr(text)) << bug;
  }
  EXPECT_EQ(Shell(R"(OPCONFORM_NPU_MODEL=strict "$0" run --kernel ')" PROGRAMS "/planted.asc' -- short-store"), 1);
}

TEST_F(DirectLaunch, ACorrectProgramIsNotAccused) {
  for (const char* habit : {"none", "raw-stores", "unused-scalar", "no-wait-at-exit", "output"}) {
    EXPECT_EQ(Plant(habit), 0) << habit << '\n' << output_;
    EXPECT_TRUE(trial_.Results().findings.empty()) << habit << '\n' << output_;
  }
  EXPECT_THAT(output_, HasSubstr("The program wrote output.bin."));
}

TEST_F(DirectLaunch, NoLaunchOrNoInputIsIncomplete) {
  EXPECT_EQ(Plant("no-launch"), 2);
  EXPECT_THAT(output_, HasSubstr("the program launched no kernel"));
  for (const char* habit : {"stream-input", "stat-input"}) {
    std::filesystem::remove(trial_.dir() / "input.bin");
    EXPECT_EQ(Plant(habit), 2) << output_;
    EXPECT_THAT(output_, HasSubstr("looked for input.bin"));
    EXPECT_TRUE(trial_.Results().findings.empty());
    Write("input.bin", std::string(256, '\0'));
    EXPECT_EQ(Plant(habit), 0) << output_;
  }
}

TEST_F(DirectLaunch, AFindingIsReportedReplayedAndWaived) {
  ASSERT_EQ(Plant("status"), 1);
  const reports::Finding finding = trial_.Results().findings.at(0);
  EXPECT_THAT(finding.log, HasSubstr("the last is 63"));
  EXPECT_THAT(Read("report/junit.xml"), HasSubstr("<failure message=\"planted: wrong-status [program.succeeds]"));
  EXPECT_THAT(Read("report/index.html"), AllOf(HasSubstr("exited with status 3"), Not(HasSubstr("C++ file"))));
  EXPECT_EQ(Shell("cd / && " + finding.replay), 1) << output_;
  EXPECT_EQ(Shell(R"("$0" replay report --in-process --kernel ')" PROGRAMS "/planted.asc'"), 3) << output_;
  EXPECT_EQ(Shell(R"("$0" replay report)"), 2);
  EXPECT_THAT(output_, HasSubstr("was found with --kernel"));
  EXPECT_EQ(Shell(R"("$0" waive report >waivers.json && "$0" report report --waivers waivers.json --out again)"), 0)
      << output_;
  EXPECT_EQ(Plant("status", "--waivers waivers.json"), 0) << output_;

  // What a fault has cut short was not judged, so no waiver makes it pass.
  ASSERT_EQ(Plant("overrun"), 1);
  ASSERT_EQ(Shell(R"("$0" waive report >waivers.json)"), 0);
  EXPECT_EQ(Plant("overrun", "--waivers waivers.json"), 2) << output_;
}

TEST_F(DirectLaunch, AProjectIsBuiltAsItsCMakeListsSays) {
  std::filesystem::copy(PROGRAMS "/project", trial_.dir() / "my project", std::filesystem::copy_options::recursive);
  EXPECT_EQ(Judge("my project", ""), 2);
  EXPECT_THAT(output_, HasSubstr("STEP is not set"));
  EXPECT_EQ(Judge("my project", "-DSTEP=1 -DCMAKE_ASC_ARCHITECTURES=dav-3510"), 2);
  EXPECT_THAT(output_, HasSubstr("is built for dav-3510"));
  EXPECT_EQ(Judge("my project", "-DSTEP=1"), 0) << output_;
  EXPECT_THAT(output_,
              AllOf(HasSubstr("f<<<1>>>() gives 12345\n"), HasSubstr("auto-sync off, by --cce-auto-sync=off")));
  EXPECT_EQ(Judge("my project", "-DSTEP=1 -- barrier"), 1) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("kernels/forms.asc:43: without_barrier<<<1>>>"),
                             HasSubstr("kernels/forms.asc:25: Abs on core 0")));
  EXPECT_EQ(Shell(R"("$0" replay report --kernel 'my project')"), 1) << output_;
}

TEST_F(DirectLaunch, WhatNeedsAnOperatorIsRefused) {
  EXPECT_EQ(Plant("none", "--dtype FLOAT"), 2);
  EXPECT_THAT(output_, HasSubstr("--dtype does not apply"));
  EXPECT_EQ(Shell(R"("$0" fuzz --kernel ')" PROGRAMS "/planted.asc'"), 2);
  EXPECT_THAT(output_, HasSubstr("`fuzz` needs an operator"));
  EXPECT_EQ(Judge("absent.asc", ""), 2);
  EXPECT_THAT(output_, HasSubstr("there is no file absent.asc"));
  EXPECT_EQ(Shell(R"("$0" run -- argument)"), 2);
  EXPECT_THAT(output_, HasSubstr("are for a program"));
}

}  // namespace
}  // namespace opconform
