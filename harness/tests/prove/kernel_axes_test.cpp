// The example RmsNorm, and kernels made from it, judged by descriptions with axes.
#include <gmock/gmock.h>

#include "harness/tests/prove/kernel_fixture.h"

namespace opconform {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kNormKernel = "my op/op_kernel/rms_norm_custom.cpp";
constexpr const char* kNormHost = "my op/op_host/rms_norm_custom.cpp";

class KernelWithAxes : public KernelSource {
 protected:
  KernelWithAxes() { Use("rms_norm_custom"); }

  int JudgeHalves(const std::string& flags = "") { return Judge("--dtype FLOAT16 " + flags); }

  // An entry for the example, which has these parameters after x, and then one for another operator.
  void Describe(const std::string& parameters, const std::string& keys) const {
    Write("mine.json", R"({"format": "opconform-operators", "version": 1, "operators": [
      {"name": "mine", "api": "aclnnRmsNormCustom", "ulp": 4, )" +
                           keys + R"(, "prototype": [)" + parameters + R"(],
       "dtypes": {"inputs": ["FLOAT16"], "y": ["FLOAT16"], "rstd": ["FLOAT"]}},
      {"name": "other", "api": "aclnnOther", "prototype": ["list xs along n [n]", "out y [n]"],
       "dtypes": {"xs": ["FLOAT"], "y": ["FLOAT"]}, "formula": "xs", "ulp": 1}]})");
  }
};

TEST_F(KernelWithAxes, ConformsByNameAndByOp) {
  ASSERT_EQ(Judge(), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("\nConforms"), HasSubstr("those of rms_norm, which was matched by name")));
  for (const char* dtype : {"FLOAT", "FLOAT16", "BF16"})
    EXPECT_GT(trial_.Results().measurements.accuracy.at({"rms_norm", dtype}).elements, 65536U);
  EXPECT_EQ(JudgeHalves("--op aclnnRmsNorm"), 0) << output_;
  EXPECT_EQ(JudgeHalves("--no-match"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("Values were not judged"));
}

TEST_F(KernelWithAxes, LengthsOutsideTheAxesMayBeDeclined) {
  Replace(kNormHost, "width == 0", "width > 3000");
  const auto judge_up_to = [&](const std::string& length) {
    Describe(R"("tensor x [..., h]", "tensor w [h]", "double eps", "out y [..., h]", "out rstd [..., 1]")",
             R"x("attributes": {"eps": {"values": [1e-6]}}, "axes": {"h": [1, )x" + length +
                 R"x(]}, "formula": {"rstd": "rsqrt(mean(h, x^2) + eps)", "y": "x * rstd * w"})x");
    return JudgeHalves("--operators mine.json");
  };
  EXPECT_EQ(judge_up_to("3000"), 0) << output_;
  EXPECT_THAT(output_, Not(HasSubstr("folder.declined")));
  EXPECT_EQ(judge_up_to("3001"), 1) << output_;
  EXPECT_THAT(output_, HasSubstr("FLOAT16: refused"));
  // A name promises nothing.
  EXPECT_NE(JudgeHalves(), 1) << output_;
  EXPECT_THAT(output_, HasSubstr("folder.declined"));
}

TEST_F(KernelWithAxes, MayTakeLessThanTheDescription) {
  Describe(R"("tensor x [..., h@dim]", "int64_t dim", "optional tensor w [h]", "optional tensor bias [h]", "double eps",
              "out y [..., h@dim]", "out rstd [..., 1@dim]")",
           R"x("attributes": {"eps": {"values": [1e-6]}, "dim": {"default": -1}},
              "tensors": {"w": {"if_null": 1}, "bias": {"if_null": 0}},
              "formula": {"rstd": "rsqrt(mean(h, x^2) + eps)", "y": "x * rstd * w + bias"})x");
  ASSERT_EQ(JudgeHalves("--operators mine.json"), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("dim is not -1"), HasSubstr("w is null"), HasSubstr("bias is not null")));
  Replace(kNormKernel, "Mul(a, a, b, count)", "Add(a, a, b, count)");
  EXPECT_EQ(JudgeHalves("--operators mine.json --filter '*/rows-over-the-cores/*'"), 1) << output_;
}

TEST_F(KernelWithAxes, AnOptionalOutputMayBeNull) {
  Describe(R"("tensor x [..., h]", "tensor w [h]", "double eps", "out y [..., h]", "optional out rstd [..., 1]")",
           R"x("attributes": {"eps": {"values": [1e-6]}},
              "formula": {"rstd": "rsqrt(mean(h, x^2) + eps)", "y": "x * rstd * w"})x");
  Replace(kNormHost, R"("rstd").ParamType(REQUIRED)", R"("rstd").ParamType(OPTIONAL)");
  EXPECT_EQ(JudgeHalves("--operators mine.json"), 1) << output_;
  Replace(kNormKernel, "Store(rstd_[row]", "if (rstd_.GetPhyAddr() != nullptr) Store(rstd_[row]");
  EXPECT_EQ(JudgeHalves("--operators mine.json"), 0) << output_;
}

TEST_F(KernelWithAxes, ARowThatIsNotTheUsualOneIsJudged) {
  Replace(kNormHost, R"("gamma").ParamType(REQUIRED).DataType(dtypes))",
          R"("gamma").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT, ge::DT_BF16}))");
  ASSERT_EQ(JudgeHalves("--filter '*/tiling/*'"), 1) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("wrong-value"), HasSubstr("gamma = FLOAT [")));
}

TEST_F(KernelWithAxes, AnotherInferredShapeIsNoPass) {
  Replace(kNormHost, "  return GRAPH_SUCCESS;",
          "rstd.SetDimNum(x.GetDimNum() - gamma.GetDimNum());\nreturn GRAPH_SUCCESS;");
  ASSERT_EQ(JudgeHalves("--op rms_norm"), 1) << output_;
  EXPECT_THAT(FindingUnder("kernel.inferred-shape").actual, HasSubstr("rstdOut (rstd) has shape"));
  EXPECT_EQ(JudgeHalves(), 2) << output_;
  EXPECT_THAT(output_, HasSubstr("infers another shape than rms_norm"));
}

TEST_F(KernelWithAxes, WhatDoesNotFitIsExplained) {
  EXPECT_EQ(Judge("--op cat"), 2);
  EXPECT_THAT(output_, HasSubstr("takes tensors, and RmsNormCustom has no parameter left for it"));
  ASSERT_EQ(Shell("sed -i 's/RmsNormCustom/SoftmaxOp/g' 'my op'/op_host/*"), 0);
  EXPECT_EQ(JudgeHalves("--filter '*/each-row/*'"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("has the name of softmax, but SoftmaxOp needs gamma"));
}

struct Bug {
  const char* name;
  const char* right;
  const char* wrong;
};

void PrintTo(const Bug& bug, std::ostream* out) { *out << bug.name; }

constexpr Bug kBugs[] = {
    {"half_accumulator", "sum += a.GetValue(0)", "sum = static_cast<half>(sum + a.GetValue(0))"},
    {"last_tile_only", "sum += a", "sum = a"},
    {"padding_counted", "sum / width", "sum / ((width + 7) / 8 * 8)"},
    {"first_row_only", "x_[row * width + first]", "x_[first]"},
    {"second_output_inverted", "Duplicate(a, rstd", "Duplicate(a, 1 / rstd"},
};

class NormBug : public KernelWithAxes, public testing::WithParamInterface<Bug> {};

TEST_P(NormBug, IsCaughtAtQuick) {
  Replace(kNormKernel, GetParam().right, GetParam().wrong);
  ASSERT_EQ(JudgeHalves(), 1) << output_;
  EXPECT_THAT(output_, HasSubstr("wrong-value"));
  EXPECT_EQ(Run({"replay", "report", "--kernel", "my op"}), 1) << output_;
}

INSTANTIATE_TEST_SUITE_P(, NormBug, testing::ValuesIn(kBugs), [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace opconform
