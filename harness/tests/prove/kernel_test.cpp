// Judges the Ascend C operators in examples/ from their source, as they are and with one mistake each.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/tests/prove/command_fixture.h"

namespace opconform {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

constexpr const char* kKernel = "my op/op_kernel/leaky_relu_custom.cpp";
constexpr const char* kHost = "my op/op_host/leaky_relu_custom.cpp";

class KernelSource : public CommandFixture {
 protected:
  KernelSource() {
    setenv("XDG_CACHE_HOME", PROOF_DIR "/cache", 1);
    Use("leaky_relu_custom");
  }

  void Use(const std::string& example) const {
    fs::remove_all(trial_.dir() / "my op");
    fs::copy(SOURCE_DIR "/examples/kernels/" + example, trial_.dir() / "my op", fs::copy_options::recursive);
  }

  void Replace(const std::string& file, const std::string& old_text, const std::string& new_text) const {
    std::string text = Read(file);
    Write(file, text.replace(text.find(old_text), old_text.size(), new_text));
  }

  int Judge(const std::string& flags = "") {
    return Shell(R"("$0" run --kernel 'my op' --level quick --out report )" + flags);
  }

  reports::Finding FindingUnder(std::string_view rule) const {
    for (const reports::Finding& finding : trial_.Results().findings) {
      if (finding.key.rule == rule) return finding;
    }
    ADD_FAILURE() << "no finding under " << rule << '\n' << output_;
    return {};
  }
};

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

TEST_F(KernelSource, AWrongValueShowsOnlyWithAFormula) {
  Replace(kKernel, "data.slope, count", "-data.slope, count");
  EXPECT_EQ(Judge(), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("Values were not judged"));
  EXPECT_EQ(Judge("--op leaky_relu"), 1) << output_;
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

TEST_F(KernelSource, AReplayKeepsTheModelsSwitches) {
  Replace(kKernel, "in_queue.FreeTensor(in);", "Abs(out, out, count);\nin_queue.FreeTensor(in);");
  ASSERT_EQ(Judge(), 0) << output_;
  ASSERT_EQ(Shell(R"(OPCONFORM_NPU_MODEL=no-auto-sync "$0" run --kernel 'my op' --level quick --out report)"), 1);
  EXPECT_THAT(FindingUnder("kernel.missing-sync").replay, testing::StartsWith("OPCONFORM_NPU_MODEL=no-auto-sync "));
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

TEST_F(KernelSource, AWriteIntoThePaddingIsAWarning) {
  Replace(kHost, "(count + kCores - 1) / kCores", "(count + 8 * kCores - 1) / (8 * kCores) * 8");
  Replace(kKernel, "DataCopyPad(output[first], out, bytes)", "DataCopy(output[first], out, (count + 7) / 8 * 8)");
  ASSERT_EQ(Judge(), 0) << output_;
  EXPECT_EQ(FindingUnder("kernel.gm-padding").severity, reports::Severity::kWarning);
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

TEST_F(KernelSource, MustBroadcastIfItInfersSoAndItsApiDoesNot) {
  Use("squared_difference");
  Write("my op/op_host/squared_difference_infershape.cpp", R"(#include "infershape_broadcast_util.h"
    IMPL_OP_INFERSHAPE(SquaredDifference).InferShape(Ops::Base::InferShape4Broadcast);)");
  EXPECT_EQ(Judge(), 1) << output_;
  fs::create_directory(trial_.dir() / "my op/op_api");
  Write("my op/op_api/aclnn_squared_difference.cpp", "x = l0op::BroadcastTo(x, shape, executor);");
  EXPECT_EQ(Judge(), 0) << output_;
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
  ASSERT_EQ(Judge(), 1) << output_;
  EXPECT_EQ(FindingUnder(GetParam().rule).reproduction, "confirmed");
}

INSTANTIATE_TEST_SUITE_P(, KernelMistake, testing::ValuesIn(kMistakes),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace opconform
