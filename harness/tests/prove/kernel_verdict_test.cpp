// A source folder conforms only on evidence.
#include <gmock/gmock.h>

#include "harness/tests/prove/kernel_fixture.h"

namespace opconform {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kTilingStart = "  LeakyReluCustomTiling tiling;";

class KernelVerdict : public KernelSource {
 protected:
  void RefuseIf(const std::string& condition) const {
    Replace(kHost, kTilingStart, "if (" + condition + ") return ge::GRAPH_FAILED;\n" + kTilingStart);
  }

  // Nothing says which values of it are valid, so every call is a guess.
  void AddRequiredInteger() const {
    Replace(kHost, "    this->SetInferShape", R"(this->Attr("axis").AttrType(REQUIRED).Int(); this->SetInferShape)");
  }

  // The example squared_difference as the usual first kernel.
  void UseAddCustom() const {
    Use("squared_difference");
    ASSERT_EQ(
        trial_.Execute("", {"/bin/sh", "-c",
                            R"(sed -i 's/SquaredDifference\b/AddCustom/g; s/\bSub(/Add(/; /\bMul(/d' 'my op'/op_*/*)"}),
        0);
  }
};

TEST_F(KernelVerdict, TheDescriptionIsFoundByName) {
  ASSERT_EQ(Judge(), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("\nConforms"), HasSubstr("those of leaky_relu, which was matched by name")));
  EXPECT_THAT(Read("report/results.json"), HasSubstr(R"("partial": false)"));

  Replace(kKernel, "LeakyRelu(out, in, data.slope, count)", "Duplicate(out, 42.0F, count)");
  ASSERT_EQ(Judge(), 1) << output_;
  EXPECT_THAT(trial_.Results().findings.at(0).expected, HasSubstr("matched by name"));
  EXPECT_EQ(Run({"replay", "report", "--kernel", "my op"}), 1) << output_;

  EXPECT_EQ(Judge("--no-match"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("Partial run: passes, but values were not judged"));
  EXPECT_THAT(Read("report/results.json"), HasSubstr(R"("partial": true)"));
}

TEST_F(KernelVerdict, AddCustomIsAddWithAnAlphaOfOne) {
  UseAddCustom();
  EXPECT_EQ(Judge(), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("\nConforms"), HasSubstr("those of add, which was matched")));
  EXPECT_EQ(Judge("--op add"), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("alpha is not 1"), HasSubstr("folder.one-shape"), Not(HasSubstr("Conforms"))));
  WriteSupport("add", R"("broadcasts": false)");
  EXPECT_EQ(Judge("--op add --supports supports.json"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("Conforms for the declared subset"));
  EXPECT_EQ(Judge("--op sub"), 1) << output_;
  EXPECT_EQ(Judge("--op lerps"), 2);
  EXPECT_THAT(output_, HasSubstr("which has no default"));
}

// The page of Acos has no BF16 on Atlas A2. The folder takes the name, and its values are not looked at here.
TEST_F(KernelVerdict, ADTypeThatTheMatchedDescriptionLacksIsNotAskedFor) {
  ASSERT_EQ(Shell("sed -i 's/LeakyReluCustom/AcosCustom/g; s/DT_FLOAT/DT_BF16/' 'my op'/op_host/*"), 0);
  Judge();
  const reports::Table table = trial_.Results().table;
  EXPECT_FALSE(table.at({"acos_custom", false, "BF16", reports::Aspect::kValues}).asked) << output_;
  EXPECT_TRUE(table.at({"acos_custom", false, "BF16", reports::Aspect::kMemory}).asked);
  EXPECT_THAT(output_, HasSubstr("those of acos, which was matched"));
}

TEST_F(KernelVerdict, ValuesAreSweptWithoutAnInPlaceForm) {
  Replace(kKernel, "in_queue.FreeTensor(in);",
          "for (int i = 0; i < count; ++i) if (in.GetValue(i) > 100 && in.GetValue(i) < 1e4F) out.SetValue(i, "
          "100);\nin_queue.FreeTensor(in);");
  for (const std::string flags : {"--op leaky_relu", ""}) {
    EXPECT_EQ(Judge(flags + " --filter '*/values/*'"), 1) << output_;
    EXPECT_THAT(output_, HasSubstr("wrong-value"));
  }
}

TEST_F(KernelVerdict, AFaultOnAGuessIsNoPassAndNoFailure) {
  AddRequiredInteger();
  Replace(kHost, "tiling.set_count(count)", "tiling.set_count(0)");
  ASSERT_EQ(Judge(), 2) << output_;
  EXPECT_TRUE(FindingUnder("kernel.unwritten-output").guessed);
  EXPECT_THAT(output_, AllOf(HasSubstr("aclnnLeakyReluCustom(x = "), HasSubstr("--cases")));
  EXPECT_THAT(Read("report/junit.xml"), HasSubstr("<error"));
  EXPECT_EQ(Shell(R"("$0" run --kernel 'my op' --cases report/findings/*.json --out mine)"), 1) << output_;
}

TEST_F(KernelVerdict, ARunInWhichNoGuessIsAcceptedIsIncomplete) {
  AddRequiredInteger();
  RefuseIf("*context->GetAttrs()->GetAttrPointer<int64_t>(1) != 77");
  EXPECT_EQ(Judge(), 2) << output_;
  EXPECT_THAT(output_, HasSubstr("the operator declined every call"));

  // A test of the tiling function, in either of the vendor's styles, gives the search its start.
  std::filesystem::create_directory(trial_.dir() / "my op/tests");
  for (const char* test : {R"(gert::StorageShape x = {{9, 16}, {9, 16}};  // (rows
                              auto holder = TilingContextFaker().InputShapes({&x}).OutputShapes({&x})
                                  .NodeAttrs({{"axis", AnyValue::CreateFrom<int64_t>(77)}}).Build();)",
                           R"(int axis = 77;
                              gert::TilingContextPara para("Op", {{{{9, 16}, {9, 16}}, ge::DT_FLOAT, ge::FORMAT_ND},},
                                  {{{{9, 16}, {9, 16}}, ge::DT_FLOAT, ge::FORMAT_ND}},
                                  {OpAttr("axis", AnyValue::CreateFrom<int64_t>(axis))}, &info);)"}) {
    Write("my op/tests/test_tiling.cpp", test);
    EXPECT_EQ(Judge("--filter '*/each-row/*'"), 0) << output_;
  }
}

TEST_F(KernelVerdict, RefusingValidCallsIsAFailureUnlessItIsDeclared) {
  ASSERT_EQ(Judge("--op leaky_relu && mv report baseline"), 0) << output_;
  const std::pair<const char*, const char*> refusals[] = {{"count % 2 == 1", R"("multiple_of": 2)"},
                                                          {"count > 64", R"("max_elements": 64)"}};
  for (const auto& [condition, declaration] : refusals) {
    Use("leaky_relu_custom");
    RefuseIf(condition);
    EXPECT_EQ(Judge(), 2) << output_;
    EXPECT_THAT(output_, HasSubstr("the operator accepted under 90% of the calls"));
    EXPECT_EQ(Judge("--op leaky_relu"), 1) << output_;
    EXPECT_THAT(output_, HasSubstr("FLOAT: refused"));

    WriteSupport("leaky_relu", declaration);
    EXPECT_EQ(Judge("--op leaky_relu --supports supports.json"), 0) << output_;
    EXPECT_THAT(output_, HasSubstr("Conforms for the declared subset"));
    EXPECT_EQ(Run({"report", "report", "--baseline", "baseline", "--out", "changes"}), 1) << output_;
    EXPECT_THAT(output_, HasSubstr("leaky_relu in FLOAT: values: "));
  }
}

TEST_F(KernelVerdict, AWrongInferredShapeIsNoPass) {
  Replace(kHost, "  return GRAPH_SUCCESS;",
          "if (context->GetInputShape(0)->GetDimNum() == 3) context->GetOutputShape(0)->SetDimNum(2);\nreturn "
          "GRAPH_SUCCESS;");
  ASSERT_EQ(Judge("--op leaky_relu"), 1) << output_;
  EXPECT_EQ(FindingUnder("kernel.inferred-shape").severity, reports::Severity::kFailure);
  EXPECT_NE(Judge(), 0) << output_;
}

TEST_F(KernelVerdict, AWriteIntoThePaddingFailsUnlessItIsWaived) {
  Replace(kHost, "(count + kCores - 1) / kCores", "(count + 8 * kCores - 1) / (8 * kCores) * 8");
  Replace(kKernel, "DataCopyPad(output[first], out, bytes)", "DataCopy(output[first], out, (count + 7) / 8 * 8)");
  ASSERT_EQ(Judge(), 1) << output_;
  EXPECT_EQ(FindingUnder("kernel.gm-padding").severity, reports::Severity::kFailure);
  EXPECT_EQ(Shell(R"("$0" waive report >w.json && "$0" report report --waivers w.json --out waived)"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("Conforms, with waivers"));

  Use("leaky_relu_custom");
  Replace(kKernel, "  TPipe pipe;", "reinterpret_cast<__gm__ float*>(y)[data.count] = 0;\nTPipe pipe;");
  ASSERT_EQ(Judge(), 1) << output_;
  EXPECT_THAT(FindingUnder("kernel.gm-padding").actual, HasSubstr("raw pointer"));
}

TEST_F(KernelVerdict, OnlyARealCallOfBroadcastToSparesTheKernel) {
  Use("squared_difference");
  Write("my op/op_host/squared_difference_infershape.cpp", R"(#include "infershape_broadcast_util.h"
    IMPL_OP_INFERSHAPE(SquaredDifference).InferShape(Ops::Base::InferShape4Broadcast);)");
  std::filesystem::create_directory(trial_.dir() / "my op/op_api");
  const char* api = "my op/op_api/aclnn_squared_difference.cpp";
  Write(api,
        "#include \"no/such.h\"\n// BroadcastTo(x)\n/* BroadcastTo(x) */ Log(\"BroadcastTo(x)\");\n#if "
        "0\nBroadcastTo(x);\n#endif\n");
  EXPECT_EQ(Judge(), 1) << output_;
  Write(api, "#include \"no/such.h\"\nx = l0op::BroadcastTo(x, shape, executor);");
  EXPECT_EQ(Judge(), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("folder.api-broadcasts"));
}

TEST_F(KernelVerdict, ARowThatTheModelLacksMakesTheRunPartial) {
  for (int tensor = 0; tensor < 2; ++tensor)
    Replace(kHost, "{ge::DT_FLOAT}).Format({ge::FORMAT_ND}",
            "{ge::DT_FLOAT, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_FRACTAL_NZ}");
  EXPECT_EQ(Judge(), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("a format other than ND"), HasSubstr("Partial run")));
}

TEST_F(KernelVerdict, ABuildThatFailsLeavesNoGreenReport) {
  ASSERT_EQ(Judge(), 0) << output_;
  Replace(kKernel, "TPipe pipe;", "TPipe pipe");
  EXPECT_EQ(Judge(), 2);
  EXPECT_THAT(Read("report/index.html"), HasSubstr("<h1>Incomplete</h1>"));
  EXPECT_THAT(Read("report/junit.xml"), HasSubstr("<error"));
  EXPECT_THAT(Read("report/results.json"), HasSubstr(R"("verdict": "incomplete")"));
}

TEST_F(KernelVerdict, TheModelStandsForNoOtherProduct) {
  EXPECT_EQ(Judge("--soc 310P"), 2);
  EXPECT_THAT(output_, HasSubstr("the model is of the core of Atlas A2 and A3"));
  EXPECT_EQ(Judge("--soc A3 --filter '*/hard-values/*'"), 0) << output_;
}

TEST_F(KernelVerdict, CallsThatAllFaultAreStillValidCalls) {
  Replace(kKernel, "pipe.InitBuffer(in_queue, 2, kTile", "pipe.InitBuffer(in_queue, 12, kTile");
  ASSERT_EQ(Judge(), 1) << output_;
  EXPECT_THAT(output_, testing::ContainsRegex("leaky_relu_custom +[1-9][0-9]+ "));
  EXPECT_THAT(Read("report/index.html"), Not(HasSubstr("have no call of the kind")));
}

}  // namespace
}  // namespace opconform
