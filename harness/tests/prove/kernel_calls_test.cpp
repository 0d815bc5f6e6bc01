// Operators with lists, states and related shapes, and where the calls of one without a description come from.
#include <gmock/gmock.h>

#include "harness/tests/prove/kernel_fixture.h"

namespace opconform {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class KernelCalls : public KernelSource {
 protected:
  // An operator in FLOAT on one core. Its tiling code may set the numbers a and b, and ask for a workspace.
  void Define(const std::string& definition, const std::string& tiling, const std::string& arguments,
              const std::string& kernel) const {
    std::filesystem::remove_all(trial_.dir() / "my op");
    for (const char* part : {"op_host", "op_kernel", "tests/assets"})
      std::filesystem::create_directories(trial_.dir() / "my op" / part);
    Write("my op/op_host/mine.cpp", R"(#include "register/op_def_registry.h"
      #include "log/log.h"
      #define OF_FLOAT(option) ParamType(option).DataType({ge::DT_FLOAT}).Format({ge::FORMAT_ND})
      #define REQUIRE(condition) if (!(condition)) { OP_LOGE("Mine", #condition); return ge::GRAPH_FAILED; }
      static ge::graphStatus Tile(gert::TilingContext* context) {
        auto& [a, b] = *context->GetTilingData<std::pair<int64_t, int64_t>>();
        const auto shape = [&](int i, int member = 0) { return context->GetDynamicInputShape(i, member)->GetShape(); };
        )" + tiling + R"(
        return context->SetBlockDim(1);
      }
      namespace ops {
      struct Mine : OpDef {
        explicit Mine(const char* name) : OpDef(name) {
          )" + definition + R"(
          AICore().SetTiling(Tile).AddConfig("ascend910b");
        }
      };
      OP_ADD(Mine);
      })");
    Write("my op/op_kernel/mine.cpp", R"(#include "kernel_operator.h"
      using namespace AscendC;
      static GlobalTensor<float> At(void* address) {
        GlobalTensor<float> tensor;
        tensor.SetGlobalBuffer(static_cast<float*>(address));
        return tensor;
      }
      static GlobalTensor<float> Member(GM_ADDR list, int64_t i) { return At(ListTensorDesc(list).GetDataPtr<float>(i)); }
      static int64_t CountOf(GM_ADDR list, int64_t i) {
        const uint64_t* word = reinterpret_cast<uint64_t*>(list) + 1;
        while (*word >> 32 != i) word += 1 + static_cast<uint32_t>(*word);
        int64_t count = 1;
        for (uint32_t axis = 0; axis < static_cast<uint32_t>(*word); ++axis) count *= word[1 + axis];
        return count;
      }
      extern "C" __global__ __aicore__ void mine()" +
                                          arguments + R"(, GM_ADDR workspace, GM_ADDR tiling) {
        const int64_t a = reinterpret_cast<int64_t*>(tiling)[0], b = reinterpret_cast<int64_t*>(tiling)[1];
        )" + kernel + "}");
  }

  // A kernel on the scalar unit is slow on the large shapes of the other families.
  int JudgeValues(const std::string& flags = "") { return Judge("--filter '*/values/*' " + flags); }

  int JudgeCall(const std::string& arguments) {
    WriteCases("cases.json", {R"({"operator": "mine", )" + arguments + "}"});
    return Run({"run", "--kernel", "my op", "--cases", "cases.json", "--out", "report"});
  }
};

TEST_F(KernelCalls, ListsAreJudgedByTheFoldersFilesAndABrokenOneCostsNothing) {
  Define(R"(Input("x").OF_FLOAT(DYNAMIC); Input("scalars").ScalarList().OF_FLOAT(REQUIRED);
            Output("y").OF_FLOAT(DYNAMIC);)",
         "a = context->GetIrInputInstanceInfo(0)->GetInstanceNum();"
         "REQUIRE(context->GetInputShape(a)->GetShape().GetShapeSize() == a);",
         "GM_ADDR x, GM_ADDR scalars, GM_ADDR y",
         "for (int64_t m = 0; m < a; ++m) for (int64_t i = 0; i < CountOf(x, m); ++i)"
         "  Member(y, m).SetValue(i, Member(x, m).GetValue(i) * At(scalars).GetValue(m));");
  Write("my op/tests/atk_aclnnMine.json", R"([{"id": 0, "aclnn_name": "Mine", "inputs": [
    [{"type": "tensors", "dtype": "fp32", "shape": [2, 3], "range_values": [-5, 5]},
     {"type": "tensors", "dtype": "fp32", "shape": [9], "range_values": [-5, 5]}],
    [{"type": "scalars", "dtype": "fp32", "range_values": 2}, {"type": "scalars", "dtype": "fp32", "range_values": 3}]]}])");
  Write("my op/tests/broken.csv", "no table");
  Write("my op/tests/assets/golden.py", "import no_such_module\n");
  ASSERT_EQ(JudgeValues(), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("1 call was taken from the folder's own tests, in tests/atk_aclnnMine.json"),
                             HasSubstr("tests/broken.csv was not used"), HasSubstr("golden.py was not used")));

  setenv("OPCONFORM_PYTHON", PYTHON, 1);
  const auto judge_by = [&](const std::string& scalar) {
    Write("my op/tests/assets/golden.py",
          "__golden__ = {'kernel': {'mine': 'f'}}\ndef f(x, scalars, **rest):\n"
          "    return [x[m] * scalars[" +
              scalar + "] for m in range(len(x))]\n");
    return Judge("--filter '*/the-folder*'");
  };
  EXPECT_EQ(judge_by("m"), 0) << output_;
  EXPECT_EQ(judge_by("0"), 1) << output_;
  EXPECT_EQ(Run({"replay", "report", "--kernel", "my op"}), 1) << output_;
  EXPECT_EQ(judge_by("99"), 0) << output_;
  EXPECT_EQ(judge_by("__import__('no_such_module')"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("golden.py was not used"));
}

TEST_F(KernelCalls, ADescriptionMayHaveAList) {
  Define(R"(Input("x").OF_FLOAT(DYNAMIC); Output("y").OF_FLOAT(REQUIRED);)", "a = context->GetComputeNodeInputNum();",
         "GM_ADDR x, GM_ADDR y",
         "for (int64_t m = 0, at = 0; m < a; ++m) for (int64_t i = 0; i < CountOf(x, m); ++i)"
         "  At(y).SetValue(at++, Member(x, m).GetValue(i));");
  const auto judge_as = [&](const std::string& formula) {
    Write("mine.json",
          R"({"format": "opconform-operators", "version": 1, "operators": [{"name": "join", "api": "aclnnJoin",
      "prototype": ["list xs along n [n]", "out y [n]"], "dtypes": {"xs": ["FLOAT"], "y": ["FLOAT"]}, "ulp": 1,
      "formula": ")" +
              formula + "\"}]}");
    return Judge("--operators mine.json --filter '*/rows-over-the-cores/*'");
  };
  EXPECT_EQ(judge_as("xs"), 0) << output_;
  EXPECT_EQ(judge_as("-xs"), 1) << output_;
}

TEST_F(KernelCalls, ASearchFindsShapesAndTextsAndTheFoldersCasesAreNoGuesses) {
  Define(
      R"(Input("x").OF_FLOAT(REQUIRED); Input("bias").OF_FLOAT(OPTIONAL); Input("scale").OF_FLOAT(REQUIRED);
            Output("y").OF_FLOAT(REQUIRED); Attr("mode").AttrType(REQUIRED).String();)",
      R"(const std::string mode = context->GetAttrs()->GetStr(0);
            REQUIRE(mode == "rows");
            REQUIRE(shape(0).GetDimNum() == 2 && shape(0)[1] % 8 == 0);
            REQUIRE(shape(2).GetDimNum() == 1 && shape(2)[0] == shape(0)[0]);
            REQUIRE(context->GetComputeNodeInputNum() == (context->GetOptionalInputShape(1) != nullptr ? 3 : 2));
            a = shape(0)[0];
            b = shape(0)[1];)",
      "GM_ADDR x, GM_ADDR bias, GM_ADDR scale, GM_ADDR y",
      "for (int64_t i = 0; i < a * b - (a == 9); ++i) At(y).SetValue(i, At(x).GetValue(i) * At(scale).GetValue(i / b)"
      "  + (bias != nullptr ? At(bias).GetValue(i % b) : 0));");
  ASSERT_EQ(Judge("--filter '*/each-row/*'"), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("so they are guesses"), HasSubstr("Partial run"), Not(HasSubstr("refuses"))));

  Write("my op/tests/mine.csv",
        "op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes\n"
        "mine,\"((2, 8), None, (2,))\",\"('float32',)\",\"((2, 8),)\",\"('float32',)\",{'mode': 'rows'}\n"
        "mine,\"((9, 8), None, (9,))\",\"('float32',)\",\"((9, 8),)\",\"('float32',)\",{'mode': 'rows'}\n");
  ASSERT_EQ(JudgeValues(), 1) << output_;
  EXPECT_FALSE(FindingUnder("kernel.unwritten-output").guessed);
  EXPECT_THAT(output_, HasSubstr(R"(mode = "rows")"));
  EXPECT_EQ(Run({"replay", "report", "--kernel", "my op"}), 1) << output_;
}

TEST_F(KernelCalls, ASearchKeepsTheDifferenceBetweenTwoLengths) {
  Define(R"(Input("x").OF_FLOAT(REQUIRED); Output("y").OF_FLOAT(REQUIRED);)",
         "a = shape(0)[0]; b = context->GetOutputShape(0)->GetShape()[0]; REQUIRE(shape(0).GetDimNum() == 1 && b == a "
         "+ 3);",
         "GM_ADDR x, GM_ADDR y", "for (int64_t i = 0; i < b && i < 1000; ++i) At(y).SetValue(i, 0);");
  Write("my op/tests/mine.csv",
        "op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes\n"
        "mine,\"((10,),)\",\"('float32',)\",\"((13,),)\",\"('float32',)\",{}\n");
  EXPECT_EQ(JudgeValues(), 2) << output_;
  EXPECT_THAT(output_, HasSubstr("y = FLOAT [1001]"));
}

TEST_F(KernelCalls, WhatAFileLeavesOpenOrAnApiMayRefuseIsNoAccusation) {
  Define(
      R"(Input("x").OF_FLOAT(REQUIRED); Input("at").ParamType(REQUIRED).DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
            Output("y").OF_FLOAT(REQUIRED);)",
      "REQUIRE(shape(1).GetShapeSize() == 1); a = shape(0).GetShapeSize();", "GM_ADDR x, GM_ADDR at, GM_ADDR y",
      "TPipe pipe; TBuf<> row; pipe.InitBuffer(row, 4 * a); row.Get<float>().SetValue(a - 1, 0);"
      "for (int64_t i = 0; i < a && *reinterpret_cast<int32_t*>(at) < 50; ++i) At(y).SetValue(i, 0);");
  Write("my op/tests/atk_aclnnMine.json", R"([{"id": 0, "aclnn_name": "Mine", "inputs": [
    {"type": "tensor", "dtype": "fp32", "shape": [2, 3], "range_values": [-5, 5]},
    {"type": "tensor", "dtype": "int32", "shape": [1], "range_values": [1, 9]}]}, {"id": 1, "aclnn_name": "Mine", "inputs": [
    {"type": "tensor", "dtype": "fp32", "shape": [4, 5], "range_values": [-5, 5]},
    {"type": "tensor", "dtype": "int32", "shape": [1], "range_values": [60, 90]}]}])");
  EXPECT_EQ(Judge("--filter '*/the-folder*'"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("1 call was taken"));

  EXPECT_EQ(Judge("--filter '*/each-row/*'"), 1) << output_;
  EXPECT_THAT(output_, HasSubstr("which the tiling function accepts"));
  std::filesystem::create_directory(trial_.dir() / "my op/op_api");
  Write("my op/op_api/aclnn_mine.cpp", "");
  EXPECT_EQ(Judge("--filter '*/each-row/*'"), 2) << output_;
  EXPECT_THAT(output_, HasSubstr("guessed   mine FLOAT: kernel-fault [kernel.resources]"));
}

TEST_F(KernelCalls, AStateIsUpdatedWhollyOrInASmallPartAndAWorkspaceStartsAt16MiB) {
  Define(R"(Input("x").OF_FLOAT(REQUIRED); Output("x").OF_FLOAT(REQUIRED);
            Attr("count").AttrType(REQUIRED).Float(); Attr("asked").AttrType(REQUIRED).Float();)",
         "a = *context->GetAttrs()->GetFloat(0);"
         "context->GetWorkspaceSizes(1)[0] = b = *context->GetAttrs()->GetFloat(1);",
         "GM_ADDR x, GM_ADDR same",
         "for (int64_t i = 0; i < a; ++i) At(same).SetValue(i, At(x).GetValue(i));"
         "if (b > 0) At(workspace).SetValue(0, 1);");
  const auto judge = [&](const std::string& count, const std::string& asked) {
    return JudgeCall(R"("x": {"dtype": "FLOAT", "shape": [9]}, "count": )" + count + R"(, "asked": )" + asked);
  };
  EXPECT_EQ(judge("9", "0"), 0) << output_;
  EXPECT_EQ(judge("3", "0"), 0) << output_;
  EXPECT_EQ(judge("8", "0"), 1) << output_;
  EXPECT_THAT(output_, HasSubstr("element 8 of x is never written"));
  EXPECT_EQ(judge("9", "16777248"), 0) << output_;
  EXPECT_EQ(judge("9", "4096"), 1) << output_;
  EXPECT_THAT(output_, HasSubstr("asks for 4096 bytes, and the toolkit keeps the first 16 MiB"));
}

TEST_F(KernelCalls, ACacheMayBeUpdatedAndAnInferenceMayLeaveItsOutputAlone) {
  Define(
      R"(Input("kv_cache").OF_FLOAT(REQUIRED); Input("cache_scale").OF_FLOAT(REQUIRED); Output("y").OF_FLOAT(REQUIRED);
            SetInferShape([](gert::InferShapeContext*) { return ge::GRAPH_SUCCESS; });)",
      "a = shape(0).GetShapeSize();", "GM_ADDR cache, GM_ADDR scale, GM_ADDR y",
      "for (int64_t i = 0; i < a; ++i) At(y).SetValue(i, 0); At(a == 9 ? cache : scale).SetValue(0, 7);");
  const auto judge = [&](const std::string& shape) {
    const std::string tensor = R"({"dtype": "FLOAT", "shape": )" + shape + "}";
    return JudgeCall(R"("kv_cache": )" + tensor + R"(, "cache_scale": )" + tensor);
  };
  EXPECT_EQ(judge("[9]"), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("it updates kv_cache"));
  EXPECT_EQ(judge("[8]"), 1) << output_;
  EXPECT_THAT(output_, HasSubstr("cache_scale, which is an input"));
}

TEST_F(KernelCalls, AnOperatorNeedsNoInputTensor) {
  Define(R"(Output("y").OF_FLOAT(REQUIRED); Attr("steps").AttrType(REQUIRED).Int();)",
         "a = *context->GetAttrs()->GetInt(0); REQUIRE(a > 0);", "GM_ADDR y",
         "for (int64_t i = 0; i < a; ++i) At(y).SetValue(i, i);");
  EXPECT_EQ(JudgeValues(), 0) << output_;
  EXPECT_EQ(JudgeCall(R"("y": {"dtype": "FLOAT", "shape": [9]}, "steps": 2)"), 1) << output_;
}

}  // namespace
}  // namespace opconform
