// Builds an operator as a part of a repository, or of a project that has several.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/tests/prove/kernel_fixture.h"

namespace opconform {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST_F(KernelSource, IsBuiltAsItsRepositoryBuildsIt) {
  const std::string tiling = "nn/index/base/op_host/base_tiling.cpp";
  const std::string definition = "nn/norm/my_op/op_host/my_op_def.cpp";
  const std::string kernel = "nn/norm/my_op/op_kernel/my_op.cpp";
  Shell(R"(mkdir -p nn/common/inc/op_host nn/common/src nn/index/base/op_kernel nn/index/base/op_host/arch35
           mkdir -p nn/norm/my_op/op_host nn/norm/my_op/op_kernel flags; cp 'my op'/op_host/*.h nn/index/base/op_host)");
  Write("nn/norm/my_op/CMakeLists.txt",
        "add_all_modules_sources(DEPENDENCIES base)\nadd_kernel_sources(AUTO_SYNC false OPTIONS -DFROM_CMAKE=1)");
  // The tiling function is in another folder. It calls the common sources, and names a function for another chip.
  const std::string host = Read(kHost);
  Write(tiling, "#include \"op_host/tiling_util.h\"\n" + host.substr(0, host.find("namespace ge {")) +
                    "IMPL_OP_OPTILING(LeakyReluCustom).Tiling(optiling::TilingFunc);");
  Replace(tiling, "constexpr int64_t kCores = 8;", "const int64_t kCores = context ? Cores() : OtherChip();");
  Write("nn/common/inc/op_host/tiling_util.h", "int Cores();\nint OtherChip();");
  Write("nn/common/src/cores.cpp", "int Cores() { return 8; }");
  Write("nn/index/base/op_host/arch35/base_tiling.cpp", "#include <no/such.h>\nint OtherChip() { return 0; }");
  Write(definition, host.substr(host.find("namespace ge {")));
  Replace(definition, ".SetTiling(optiling::TilingFunc)", "");
  // Its output is declared for this chip alone.
  Replace(definition, "this->Output", "OpAICoreConfig config;\nconfig.Output");
  Replace(definition, "\"ascend910b\"", "\"ascend910b\", config");
  // The second Abs needs a barrier before it.
  Write("nn/index/base/op_kernel/twice.h",
        "template <typename T> void Twice(T t, int n) {\n  AscendC::Abs(t, t, n * FROM_CMAKE * FROM_FLAGS);\n}");
  Write(kernel, "#include <flags.h>\n#include \"../base/twice.h\"\n" + Read(kKernel) +
                    "void Launch(uint8_t* x) { leaky_relu_custom<<<8, nullptr, 0>>>(x, x, x, x); }");
  Replace(kernel, "in_queue.FreeTensor(in);", "Twice(out, count);\nin_queue.FreeTensor(in);");
  Write("flags/flags.h", "#define FROM_FLAGS 1");

  const std::string run = R"(CXXFLAGS=-Iflags "$0" run --kernel nn/norm/my_op --no-match --level quick --out report)";
  ASSERT_EQ(Shell(run), 1) << output_;
  EXPECT_THAT(FindingUnder("kernel.missing-sync").actual,
              testing::StartsWith("../../index/base/op_kernel/twice.h:2: Abs"));
  EXPECT_THAT(Read("report/results.json"), HasSubstr("Auto-sync was off, by AUTO_SYNC false in CMakeLists.txt."));
  EXPECT_EQ(Shell("OPCONFORM_NPU_MODEL=auto-sync " + run), 0) << output_;
}

TEST_F(KernelSource, OneOfSeveralOperatorsIsChosenByItsFileAndMayTakeItsKeyAsAConstant) {
  Write("my op/op_host/other.cpp", "OP_ADD(Other);");
  EXPECT_EQ(Judge(), 2);
  EXPECT_THAT(output_, HasSubstr("holds the operators LeakyReluCustom, Other"));
  Replace(kHost, "context->SetBlockDim", "context->SetTilingKey(count > 8 ? 12 : 5);\ncontext->SetBlockDim");
  Replace(kKernel, "GlobalTensor<float> input",
          "if constexpr (TILING_KEY_IS(5) || TILING_KEY_IS(12UL)) {} else { return; }\n"
          "#if TILING_KEY_VAR == 5\nif (data.count > 8) return;\n#elif TILING_KEY_VAR != 12\nreturn;\n#endif\n"
          "GlobalTensor<float> input");
  EXPECT_EQ(Run({"run", "--kernel", kKernel, "--level", "quick", "--op", "leaky_relu"}), 0) << output_;
}

TEST_F(KernelSource, MayRegisterItsOwnStructAndHideItsKeysFromTheCpu) {
  Write("my op/op_kernel/keys.h",
        "ASCENDC_TPL_ARGS_DECL(LeakyReluCustom, ASCENDC_TPL_BOOL_DECL(kOn, 0, 1));\n"
        "ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_BOOL_SEL(kOn, 0)));");
  Replace(kKernel, "extern \"C\"",
          "#ifndef ASCENDC_CPU_DEBUG\n#include \"keys.h\"\n#endif\n"
          "namespace mine { struct LeakyReluCustomTiling { int64_t count, perCore; float slope; }; }\n"
          "using namespace mine;\ntemplate <bool kOn>");
  Replace(kKernel, "GET_TILING_DATA(data, tiling);",
          "REGISTER_TILING_DEFAULT(LeakyReluCustomTiling);\nGET_TILING_DATA(data, tiling);");
  EXPECT_EQ(Judge("--filter '*/rows-over-the-cores/*'"), 0) << output_;
}

TEST_F(KernelSource, AFailedBuildListsAllThatBothHalvesLack) {
  Replace(kHost, "#include", "#include \"no/first.h\"\n#include \"no/second.h\"\n#include");
  Replace(kHost, "context->SetBlockDim(kCores);", "context->SetA();\ncontext->SetB();");
  Replace(kKernel, "TPipe pipe;", "TPipe pipe;\nCubeC cube;\ncube.Run();\nCubeD(data.count);\nAscendC::CubeE();");
  EXPECT_EQ(Judge(), 2);
  EXPECT_THAT(output_, AllOf(HasSubstr("leaky_relu_custom.cpp:2"),
                             HasSubstr("it uses no/first.h, no/second.h, SetA, SetB, CubeC, CubeD, CubeE, which")));
}

}  // namespace
}  // namespace opconform
