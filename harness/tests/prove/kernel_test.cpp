// Judges the Ascend C operators in examples/ from their source, as they are and with one mistake each.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/tests/prove/kernel_fixture.h"

namespace opconform {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST_F(KernelSource, InMsopgenStyleConformsAndIsLeftAsItWas) {
  ASSERT_EQ(Judge("--op leaky_relu"), 0) << output_;
  EXPECT_THAT(trial_.Results().findings, IsEmpty());
  EXPECT_THAT(output_, AllOf(HasSubstr("accuracy cann"), HasSubstr("not on hardware")));
  EXPECT_EQ(Shell("diff -r 'my op' '" SOURCE_DIR "/examples/kernels/leaky_relu_custom'"), 0) << output_;
}

TEST_F(KernelSource, InRepositoryStyleIsJudgedInEachDeclaredDtype) {
  Use("squared_difference");
  ASSERT_EQ(Judge("--operators 'my op/operators.json'"), 0) << output_;
  EXPECT_THAT(trial_.Results().findings, IsEmpty());
  for (const char* dtype : {"FLOAT", "FLOAT16"})
    EXPECT_GT(trial_.Results().measurements.accuracy.at({"squared_difference", dtype}).elements, 65536U);
}

TEST_F(KernelSource, AFindingNamesTheLineAndReplaysUntilItIsFixed) {
  Replace(kKernel, "pipe.InitBuffer(out_queue, 2, kTile", "pipe.InitBuffer(out_queue, 12, kTile");
  ASSERT_EQ(Judge(), 1) << output_;
  const reports::Finding finding = FindingUnder("kernel.resources");
  EXPECT_THAT(finding.actual, AllOf(HasSubstr("op_kernel/leaky_relu_custom.cpp:16"), HasSubstr("core 0"),
                                    HasSubstr("perCore=1, slope=0.01")));
  EXPECT_THAT(finding.replay, HasSubstr("--kernel 'my op'"));
  EXPECT_EQ(Run({"replay", "report"}), 2);
  EXPECT_EQ(Run({"replay", "report", "--kernel", "my op"}), 1) << output_;
  EXPECT_EQ(Run({"replay", "report", "--kernel", "my op", "--in-process"}), 1) << output_;
  Use("leaky_relu_custom");
  EXPECT_EQ(Run({"replay", "report", "--kernel", "my op"}), 0) << output_;
}

TEST_F(KernelSource, ShardsOfOneSourceMergeWhereverItLiesAndCanBeRepeated) {
  Replace(kHost, "(count + kCores - 1) / kCores", "(count + SPARE) / kCores");
  const std::string flags = " --op leaky_relu --level quick --filter '*/sizes/*' --shard ";
  ASSERT_EQ(Shell(R"(export CXXFLAGS=-DSPARE=0; cp -r 'my op' copy; "$0" run --kernel 'my op' --out one)" + flags +
                  R"(1/2; "$0" run --kernel copy --out two)" + flags + R"(2/2; "$0" report one two --out report)"),
            1)
      << output_;
  const reports::Results results = trial_.Results();
  EXPECT_THAT(results.run.shards, testing::ElementsAre(1, 2));
  EXPECT_THAT(results.target.compiler, HasSubstr(" version "));
  EXPECT_THAT(results.run.command, HasSubstr("CXXFLAGS=-DSPARE=0 "));
  EXPECT_THAT(FindingUnder("kernel.unwritten-output").actual, HasSubstr("of out (y) is never written"));
  EXPECT_EQ(Shell("cd / && " + results.findings.at(0).replay), 1) << output_;
}

TEST_F(KernelSource, AReplayKeepsTheModelsSwitches) {
  Replace(kKernel, "in_queue.FreeTensor(in);", "Abs(out, out, count);\nin_queue.FreeTensor(in);");
  ASSERT_EQ(Judge("--no-match"), 0) << output_;
  ASSERT_EQ(
      Shell(R"(OPCONFORM_NPU_MODEL=no-auto-sync "$0" run --kernel 'my op' --no-match --level quick --out report)"), 1);
  EXPECT_THAT(FindingUnder("kernel.missing-sync").replay, HasSubstr(" OPCONFORM_NPU_MODEL=no-auto-sync "));
  EXPECT_EQ(Run({"replay", "report", "--kernel", "my op"}), 1) << output_;
}

TEST_F(KernelSource, ACaseFileInTheDefinitionsNamesRunsAndReplays) {
  Replace(kHost, "(count + kCores - 1) / kCores", "count / kCores");
  for (const auto& [count, status] : {std::pair("8", 0), std::pair("9", 1)}) {
    WriteCases("cases.json", {R"({"operator": "leaky_relu_custom", "negative_slope": 0.5,
                                  "x": {"dtype": "FLOAT", "shape": [)" +
                              std::string(count) + "]}}"});
    EXPECT_EQ(Run({"run", "--kernel", "my op", "--cases", "cases.json"}), status) << output_;
    EXPECT_EQ(Run({"replay", "cases.json", "--kernel", "my op"}), status) << output_;
  }
}

TEST_F(KernelSource, ArithmeticInSpareLanesIsNoFinding) {
  Replace(kKernel, "data.slope, count", "data.slope, kTile");
  ASSERT_EQ(Judge("--op leaky_relu"), 0) << output_;
  EXPECT_THAT(trial_.Results().findings, IsEmpty());
}

TEST_F(KernelSource, ACallThatTheModelLacksIsNamedAndIsNoFinding) {
  Replace(kKernel, "LeakyRelu(out, in, data.slope, count)", "MrgSort4(out, in)");
  EXPECT_EQ(Judge(), 2);
  EXPECT_THAT(output_, AllOf(ContainsRegex("leaky_relu_custom.cpp:28:.*error"), HasSubstr("it uses MrgSort4"),
                             Not(HasSubstr("Does not conform"))));
}

TEST_F(KernelSource, IsBuiltInOneOfTheToolkitsTwoModes) {
  Replace(kKernel, "constexpr int64_t kTile",
          "#if HIGH_PERFORMANCE != 1\n#error other mode\n#endif\nconst int64_t kTile");
  EXPECT_EQ(Judge(), 0) << output_;
  EXPECT_EQ(Shell(R"(CXXFLAGS=-DHIGH_PRECISION "$0" run --kernel 'my op')"), 2);
  EXPECT_THAT(output_, HasSubstr("#error other mode"));
}

TEST_F(KernelSource, TheFileThatCMakeNamesForTheChipIsBuilt) {
  Write("my op/op_kernel/a2.cpp", Read(kKernel));
  Replace(kKernel, "constexpr int64_t kTile", "#error for another chip\nconst int64_t kTile");
  Write("my op/CMakeLists.txt", "add_kernel_sources(\r\n  KERNEL_SRC a2.cpp\r\n  COMPUTE_UNITS ascend910b\r\n)\r\n");
  EXPECT_EQ(Judge(), 0) << output_;
}

TEST_F(KernelSource, IsRebuiltAfterAnyChangeToWhatItIncludes) {
  Replace(kKernel, "using namespace AscendC;", "#include <common.h>\n#include <found.h>\nusing namespace AscendC;");
  Replace(kKernel, "data.slope, count", "COMMON * FOUND * data.slope, count");
  Shell(
      "mkdir -p common/inc first second; echo '#define COMMON 1' >common/inc/common.h; echo '#define FOUND 1' "
      ">second/found.h");
  const auto judge = [&] {
    return Shell(R"(CPATH=first:second "$0" run --kernel 'my op' --level quick --filter '*/hard-values/*')");
  };
  ASSERT_EQ(judge(), 0) << output_;
  Write("common/inc/common.h", "#define COMMON -1");
  EXPECT_EQ(judge(), 1) << output_;
  Write("second/found.h", "#define FOUND -1");
  EXPECT_EQ(judge(), 0) << output_;
  Write("first/found.h", "#define FOUND 1");
  EXPECT_EQ(judge(), 1) << output_;
}

TEST_F(KernelSource, OnlyOurOwnOldBuildsAreRemovedFromTheCache) {
  const std::string ours = "cache/opconform/operators/" + std::string(24, 'a');
  const std::string alike = "cache/opconform/operators/" + std::string(24, 'b');
  const std::string theirs = "cache/opconform/operators/mine";
  Shell("mkdir -p " + ours + " " + alike + " " + theirs + "; touch " + ours + "/lock " + theirs +
        "/lock; touch -d '40 days ago' cache/opconform/operators/*");
  EXPECT_EQ(Shell(R"(XDG_CACHE_HOME=$PWD/cache CXXFLAGS=-fno-such-flag "$0" list cases --kernel 'my op')"), 2);
  EXPECT_FALSE(fs::exists(trial_.dir() / ours));
  EXPECT_TRUE(fs::exists(trial_.dir() / alike));
  EXPECT_TRUE(fs::exists(trial_.dir() / theirs));
}

TEST_F(KernelSource, ATtkFileNeedsNoFormula) {
  Write("k.csv",
        "op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes\n"
        "leaky_relu_custom,\"((3, 9),)\",\"('float32',)\",\"((3, 9),)\",\"('float32',)\",\n"
        "leaky_relu_custom,\"((70,),)\",\"('float32',)\",ELEWISE,\"('float32',)\",{'negative_slope': 2}\n");
  ASSERT_EQ(Run({"run", "--kernel", "my op", "--no-match", "--cases", "k.csv", "--out", "report"}), 0) << output_;
  EXPECT_EQ(trial_.Results().measurements.cases, 2U);
}

TEST_F(KernelSource, AFolderWithoutAKernelIsRefused) {
  fs::remove_all(trial_.dir() / "my op/op_kernel");
  EXPECT_EQ(Judge(), 2);
  EXPECT_THAT(output_, HasSubstr("there is no op_kernel"));
}

struct Mistake {
  const char* name;
  const char* file;
  const char* right;
  const char* wrong;
  const char* rule;
};

void PrintTo(const Mistake& mistake, std::ostream* out) { *out << mistake.name; }

constexpr Mistake kMistakes[] = {
    {"remainder_dropped", kHost, "(count + kCores - 1) / kCores", "count / kCores", "kernel.unwritten-output"},
    {"last_lane_not_computed", kKernel, "data.slope, count", "data.slope, count - count / kTile",
     "kernel.undefined-read"},
    {"whole_last_tile_copied", kKernel, "DataCopyPad(in, input[first], bytes, DataCopyPadExtParams<float>{})",
     "DataCopy(in, input[first], kTile)", "kernel.gm-bounds"},
    {"cores_overlap", kKernel, "output[first]", "output[first / 2]", "kernel.core-race"},
    {"queue_left_out", kKernel, "in_queue.EnQue(in);\n\n    in = in_queue.DeQue<float>();", "", "kernel.missing-sync"},
    {"buffer_for_half_a_tile", kKernel, "in_queue, 2, kTile * sizeof(float)", "in_queue, 1, kTile * sizeof(half)",
     "kernel.ub-bounds"},
};

class KernelMistake : public KernelSource, public testing::WithParamInterface<Mistake> {};

TEST_P(KernelMistake, IsCaughtWithoutAFormula) {
  Replace(GetParam().file, GetParam().right, GetParam().wrong);
  ASSERT_EQ(Judge("--no-match"), 1) << output_;
  EXPECT_EQ(FindingUnder(GetParam().rule).reproduction, "confirmed");
}

INSTANTIATE_TEST_SUITE_P(, KernelMistake, testing::ValuesIn(kMistakes),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace opconform
