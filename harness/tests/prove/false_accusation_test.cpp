// A correct library on a difficult device or installation is not accused, and a faulty one is accused of the same.
#include <set>

#include "harness/tests/prove/command_fixture.h"

namespace opconform {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class FalseAccusationTest : public CommandFixture {
 protected:
  // The specimen laid out as a toolkit, which counts as hardware. Gives the start of a command that judges it.
  std::string Toolkit() const {
    const fs::path lib = trial_.dir() / "toolkit/lib64";
    fs::create_directories(lib);
    for (const char* name : {"libopapi_math.so", "libascendcl.so"}) fs::create_symlink(SPECIMEN, lib / name);
    return R"(ASCEND_HOME_PATH=toolkit "$0" run --target cann --level quick --out report )";
  }

  std::set<reports::FindingKey> Keys() const {
    std::set<reports::FindingKey> keys;
    for (const reports::Finding& finding : trial_.Results().findings) {
      EXPECT_EQ(finding.reproduction, "confirmed");
      keys.insert(finding.key);
    }
    return keys;
  }
};

TEST_F(FalseAccusationTest, ADeviceWithoutRoomCannotBeJudged) {
  EXPECT_EQ(JudgeErfc("small-device"), 2) << output_;
  EXPECT_THAT(trial_.Results().findings, IsEmpty());
  EXPECT_THAT(
      output_,
      HasSubstr("out of memory (aclnnErfc, aclnnInplaceErfc returned 207001 (ACL_ERROR_RT_MEMORY_ALLOCATION))"));
  EXPECT_THAT(output_, HasSubstr("out of memory (aclrtCreateStream returned 207001 "));
}

TEST_F(FalseAccusationTest, OnlyTheOlderChipsMaySaturate) {
  const std::string run =
      R"("$0" run --target "$1" --level quick --filter '*/values/*' --filter '*/golden/*' --accuracy strict --out report --soc )";
  for (const char* soc : {"Ascend910A", "Ascend310P3", "Ascend310B1"})
    EXPECT_EQ(
        Shell(run + soc + " --op celu,log2,erfc,normal_tensor_float --dtype FLOAT,FLOAT16,COMPLEX64,INT8", "saturates"),
        0)
        << output_;
  EXPECT_EQ(trial_.Results().target.overflow_mode, "saturation");
  EXPECT_EQ(Shell(run + "Ascend910B3 --op celu", "saturates"), 1);
  EXPECT_THAT(output_, testing::AllOf(HasSubstr("[accuracy.overflow]"), HasSubstr("[accuracy.special]")));
  EXPECT_EQ(Shell(run + "Ascend910A --op celu --dtype FLOAT", "saturates+celu-exp-minus-one"), 1);
}

TEST_F(FalseAccusationTest, AToolkitWithoutKernelsIsSaidToBeSoAtOnce) {
  EXPECT_EQ(Shell(Toolkit(), "no-kernels"), 2);
  EXPECT_EQ(trial_.Results().measurements.cases, 0);
  EXPECT_THAT(output_, HasSubstr("the kernel package for its chip is not installed"));
  EXPECT_THAT(
      output_,
      testing::ContainsRegex(
          R"(aclnnErfcGetWorkspaceSize.* returned 561103 \(ACLNN_ERR_INNER_NULLPTR\): no kernel binary was found)"));
  EXPECT_THAT(output_, HasSubstr("as it may on the Atlas A2 (aclnnNormalTensorFloatGetWorkspaceSize returned 561103 "));
}

TEST_F(FalseAccusationTest, HardwareIsSparedACallThatIsKnownToCorruptIt) {
  const std::string run = Toolkit() + "--op normal_tensor_float --dtype DOUBLE";
  EXPECT_EQ(Shell(run, "writes-doubles"), 0) << output_;
  EXPECT_EQ(
      Shell(R"(ASCEND_HOME_PATH=toolkit "$0" fuzz --target cann --op normal_tensor_float --dtype DOUBLE --time 1s)",
            "writes-doubles"),
      0)
      << output_;
  EXPECT_EQ(Shell(run + " --filter '*/layout/with-a-cast/*' --unsafe", "writes-doubles"), 1) << output_;
}

TEST_F(FalseAccusationTest, APlanCacheDeclinesNoCaseForRepeatableExecutors) {
  EXPECT_EQ(JudgeErfc("caches-plans",
                      "--filter '*/golden/*' --filter '*/contract/*' --filter '*/layout/*' --filter '*/protocol/*'"),
            0);
  EXPECT_THAT(output_, Not(HasSubstr("declined")));
  EXPECT_GT(trial_.Results().measurements.rule_cases.at("protocol.repeatable").at("erfc"), 50);
}

TEST_F(FalseAccusationTest, ASlowStartChangesNoFindingAndFewStartsAreNeeded) {
  const char* run = R"("$0" run --target "$1" --level quick --op celu --filter '*/layout/*' --filter '*/random/*' \
                     --jobs 1 --out report)";
  ASSERT_EQ(Shell(run, "celu-offset-aligned-down"), 1);
  const std::set<reports::FindingKey> keys = Keys();
  ASSERT_EQ(Shell(run, "slow-start+celu-offset-aligned-down"), 1);
  EXPECT_EQ(Keys(), keys);
  const size_t starts = Read("starts").size();
  EXPECT_LT(starts, 40);
  // Each start sleeps for 0.1 s.
  const reports::Run record = trial_.Results().run;
  EXPECT_GE(record.library_seconds, 0.1 * static_cast<double>(starts));
  EXPECT_LT(record.library_seconds, record.seconds);
}

TEST_F(FalseAccusationTest, TheVerdictSaysWhichStandardsHold) {
  EXPECT_EQ(JudgeErfc("erfc-one-minus-erf", "--dtype DOUBLE"), 1);
  EXPECT_THAT(output_, testing::ContainsRegex("Does not conform .*accuracy misses opencl but meets cann"));
  EXPECT_THAT(Read("report/index.html"), HasSubstr("misses opencl but meets cann"));
}

TEST_F(FalseAccusationTest, ASplitLibraryThatCannotBeLoadedIsSkipped) {
  const std::string run = "DISABLE_L2_CACHE=1 ACLNN_CACHE_LIMIT=5 " + Toolkit() + "--op celu --dtype FLOAT16";
  Write("toolkit/lib64/libopapi_transformer.so", "not a library");
  EXPECT_EQ(Shell(run), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("libopapi_transformer.so cannot be loaded, and was skipped"));
  const std::map<std::string, std::string> recorded = trial_.Results().target.environment;
  EXPECT_EQ(recorded.at("DISABLE_L2_CACHE") + recorded.at("ACLNN_CACHE_LIMIT"), "15");
}

TEST_F(FalseAccusationTest, ADeviceForOneProcessIsWaitedForAndAskedOnceToShare) {
  EXPECT_EQ(JudgeErfc("one-process", "--op log2 --dtype FLOAT16 --jobs 2"), 0) << output_;
  EXPECT_THAT(Read("busy"), Not(IsEmpty()));
  EXPECT_EQ(Read("overlaps"), ".");
  EXPECT_EQ(Shell(R"("$0" fuzz --target "$1" --op celu --jobs 2 --time 10m --fail-fast --out campaign)",
                  "one-process+celu-is-elu"),
            1);
  EXPECT_EQ(trial_.Results("campaign").findings.at(0).reproduction, "confirmed");
  EXPECT_EQ(Read("overlaps"), "..");
}

TEST_F(FalseAccusationTest, ACacheAPoolAndALateStartAreNoLeaks) {
  for (const char* condition : {"bounded-cache", "pools-memory", "starts-lazily"}) {
    EXPECT_EQ(JudgeErfc(condition, "--dtype FLOAT --rule memory.leak"), 0) << output_;
    EXPECT_GT(trial_.Results().measurements.rule_cases["memory.leak"]["erfc"], 0);
  }
  EXPECT_EQ(JudgeErfc("bounded-cache+erfc-leaks-its-tiling", "--dtype FLOAT --filter '*/over-and-over/FLOAT/1'"), 1);
  EXPECT_EQ(Keys(), (std::set<reports::FindingKey>{{"memory.leak", "erfc", "FLOAT", "leak"}}));
}

TEST_F(FalseAccusationTest, CompilingIsNoHangButSpinningIs) {
  WriteCases("cases.json", {ErfcOf("FLOAT"), ErfcOf("FLOAT16"), ErfcOf("BOOL")});
  const char* run = R"("$0" run --target "$1" --cases cases.json --timeout 0.4 --out report)";
  EXPECT_EQ(Shell(run, "compiles"), 0) << output_;
  EXPECT_EQ(Shell(run, "spins"), 1) << output_;
  EXPECT_EQ(Keys(), (std::set<reports::FindingKey>{{"call.valid", "erfc", "BOOL", "hang"}}));
}

TEST_F(FalseAccusationTest, AShortTimeoutDoesNotCutTheShrinkingOfAHangShort) {
  WriteCases("cases.json", {R"({"operator": "reflection_pad1d", "padding": [0, 0],
      "self": {"dtype": "INT16", "shape": [4, 3, 5], "strides": [40, 10, 2], "offset": 3},
      "out": {"dtype": "INT16", "shape": [4, 3, 5]}})"});
  EXPECT_EQ(
      Shell(R"("$0" run --target "$1" --cases cases.json --timeout 0.1 --out report)", "pad-hangs-without-padding"), 1);
  EXPECT_EQ(Keys(), (std::set<reports::FindingKey>{{"call.valid", "reflection_pad1d", "INT16", "hang"}}));
}

TEST_F(FalseAccusationTest, ReplayFilesAFaultOfSizeAsTheRunDid) {
  ASSERT_EQ(JudgeErfc("erfc-wrong-at-seven-elements"), 1);
  EXPECT_THAT(output_, Not(HasSubstr("[accuracy.")));
  EXPECT_EQ(
      Shell(R"("$0" replay report/findings/erfc-shape-size-*.json --target "$1")", "erfc-wrong-at-seven-elements"), 1);
  EXPECT_THAT(output_, HasSubstr("[shape.size]"));
}

}  // namespace
}  // namespace opconform
