// The builder's readers and choices, none of which needs a compiler. harness/tests/prove has whole builds.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ops/npu/builder/host_sources.h"
#include "ops/npu/builder/line_counts.h"
#include "ops/npu/builder/missing.h"
#include "ops/npu/builder/recipe.h"

namespace opconform::ops::builder {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::ThrowsMessage;
using testing::UnorderedElementsAre;

TEST(BuilderText, FlagsAreSplitAsAShellSplitsThem) {
  EXPECT_THAT(ShellWords(R"( -I"my dir"  -DA='"x"' b\ c)"), ElementsAre("-Imy dir", R"(-DA="x")", "b c"));
}

TEST(BuilderText, ARuleForMakeKeepsOddPaths) {
  EXPECT_THAT(Prerequisites("x: /my\\ op/a.h \\\n /b\\#$$.h c:d.h\n"), ElementsAre("/my op/a.h", "/b#$.h", "c:d.h"));
}

TEST(BuilderTokens, CommentsLiteralsAndDisabledCodeHoldNoCall) {
  const Source source(
      "\xef\xbb\xbf// F(1) \xb1\xed \\\r\nF(2)\r\n/* F(3) */ \"F(4)\\\"\" R\"x()\" F(5))x\" 1'000 '\"'\n"
      "#define F(x) x\n#if 0\n#ifdef A\n#else\n#endif\nF(6)\n#else\nF(7, G(a, b))\n#endif");
  ASSERT_EQ(source.Calls("F").size(), 1U);
  EXPECT_THAT(source.Calls("F")[0].arguments, ElementsAre("7", "G ( a , b )"));
}

TEST(BuilderTokens, AnEntryMayHaveAttributes) {
  EXPECT_THAT(Source("__global__ __mix__(1, 2) __attribute__((aligned(8))) void\nfirst(int) {} void other();"
                     "template <int> __global__ __aicore__ void second(int)")
                  .Entries(),
              ElementsAre("first", "second"));
}

Words CommandsIn(std::string_view text) {
  CMakeVariables variables = {{"CHIP", "a2"}};
  Words lines;
  for (const CMakeCommand& command : ReadCMake(text, "/op/CMakeLists.txt", variables)) {
    if (command.name == "use") lines.push_back(Join(command.arguments, "|"));
  }
  return lines;
}

TEST(BuilderCMake, VariablesListsQuotesAndCommentsAreRead) {
  EXPECT_THAT(
      CommandsIn(
          "\xef\xbb\xbfset(L_a2 \"a\" b CACHE STRING x)\r\nlist(APPEND L_a2 c) # use(no)\r\n"
          "#[=[ ]]\nuse(no) ]=]\nUSE (${L_${CHIP}} \"${L_a2} #\" ${NONE} -DA=\"x y\" ${CMAKE_CURRENT_LIST_DIR})"),
      ElementsAre("a|b|c|a;b;c #|-DA=\"x y\"|/op"));
}

TEST(BuilderCMake, OnlyTheBranchThatWouldRunCounts) {
  EXPECT_THAT(CommandsIn(R"(set(ALL a2 a3)
    if(DEBUG OR "${CHIP}" STREQUAL "a5") use(1) if(ON) use(2) else() use(3) endif()
    elseif(NOT (CHIP IN_LIST ALL AND CHIP MATCHES "^b")) use(4)
    else() use(5) endif()
    function(f) use(6) endfunction()
    use(7) endif() use(8)"),
              ElementsAre("4", "7", "8"));
}

TEST(BuilderMissing, EachNameIsListedOnceAndConsequencesAreNot) {
  EXPECT_THAT(MissingIn("a.h:1:1: fatal error: x/y.h: No such file or directory\n"
                        "a.h:2:1: error: 'Params' was not declared in this scope\n    2 | Params params;\n"
                        "a.h:3:1: error: 'params' was not declared in this scope\n"
                        "a.h:4:1: error: 'Mmad' is not a member of 'AscendC'\n"
                        "a.h:5:1: error: use of undeclared identifier 'Mmad'\n"
                        "a.h:6:1: error: 'struct gert::Shape' has no member named 'Rank'\n"
                        "a.h:7:1: error: 'Cube' in namespace 'AscendC' does not name a type\n"
                        "a.h:8:1: error: no matching function for call to 'AscendC::TQue<a::b, 1>::EnQue<half>(int)'\n"
                        "a.cpp:9: undefined reference to `_ZN2ns4TileEi'\n"),
              ElementsAre("x/y.h", "Params", "Mmad", "Rank", "Cube", "this form of EnQue", "ns::Tile"));
}

TEST(BuilderLines, ALineRanIfAnyInstanceOfItDid) {
  Lines lines;
  AddLines(
      "        -:    0:Source:/a:b.h\n        -:    1:// x\n       3*:    2:f\n    #####:    3:g\n------\n"
      "_Z1fv:\n    #####:    2:f\n",
      lines);
  EXPECT_THAT(lines, ElementsAre(Pair("/a:b.h", ElementsAre(Pair(2, true), Pair(3, false)))));
}

class BuilderRepository : public testing::Test {
 protected:
  BuilderRepository() {
    Put("common/inc/shared.h", "");
    Put("norm/my_norm/op_host/my_norm_def.cpp", "OP_ADD(MyNorm);");
    Put("norm/my_norm/op_kernel/my_norm.cpp", "__global__ void my_norm() {}");
  }
  ~BuilderRepository() override { fs::remove_all(root_); }

  void Put(const std::string& file, std::string_view text) const {
    fs::create_directories((root_ / file).parent_path());
    WriteFile(root_ / file, text);
  }
  Folder Norm() const { return Folder(root_ / "norm/my_norm"); }
  static Words NamesOf(const auto& sources) {
    Words names;
    for (const HostSource* source : sources) names.push_back(source->file.stem());
    return names;
  }

  fs::path root_ = fs::temp_directory_path() / fmt::format("opconform builder {}", getpid());
};

TEST_F(BuilderRepository, AutoSyncIsFromOptionsThenCMakeThenTheTable) {
  const auto setting = [&] { return std::pair(RecipeOf(Norm()).auto_sync, RecipeOf(Norm()).auto_sync_origin); };
  EXPECT_THAT(setting(), Pair(true, ""));
  const std::string table = "scripts/kernel/binary_config/ascendc_config.json";
  Put(table, R"([{"name": "MyNorm", "compute_units": ["ascend950"], "auto_sync": true},
                 {"name": "MyNorm", "compute_units": ["ascend910b"], "auto_sync": {"ascend910b": false},
                  "impl_mode": "high_precision", "compile_options": {"ascend910b": ["-mllvm -x", "-DA=1"]}}])");
  EXPECT_THAT(setting(), Pair(false, "auto_sync false in " + table));
  EXPECT_THAT(RecipeOf(Norm()).flags, ElementsAre("-DHIGH_PRECISION=1", "-DA=1"));
  Put(table, "[]");
  Put("norm/my_norm/CMakeLists.txt", "add_kernel_sources(COMPUTE_UNITS ascend950 AUTO_SYNC false)");
  EXPECT_THAT(setting(), Pair(true, ""));
  Put("norm/my_norm/op_kernel/CMakeLists.txt", "add_kernel_sources(AUTO_SYNC false)");
  EXPECT_THAT(setting(), Pair(false, "AUTO_SYNC false in op_kernel/CMakeLists.txt"));
  Put("norm/my_norm/op_host/CMakeLists.txt", R"(add_ops_compile_options(OP_NAME MyNorm OPTIONS --cce-auto-sync=on)
                                                add_ops_compile_options(Other OPTIONS --cce-auto-sync=off))");
  EXPECT_THAT(setting(), Pair(true, "--cce-auto-sync=on in op_host/CMakeLists.txt"));
  Put(table, "[{");
  EXPECT_THAT(setting, ThrowsMessage<std::runtime_error>(HasSubstr("ascendc_config.json cannot be read")));
}

TEST_F(BuilderRepository, OfSeveralOperatorsTheFolderOrTheKernelNamesOne) {
  Put("norm/my_norm/op_host/other.cpp", "OP_ADD(Other);");
  Put("norm/my_norm/op_kernel/a.cpp", "__global__ void other() {}");
  EXPECT_EQ(RecipeOf(Norm()).kernel.filename(), "my_norm.cpp");
  EXPECT_THAT(NamesOf(HostSources(Norm(), "MyNorm").TakeRegistered()), ElementsAre("my_norm_def"));
  EXPECT_EQ(RecipeOf(Norm(), Norm().path() / "op_kernel/a.cpp").name, "Other");
  Put("norm/my_norm/op_host/my_norm_def.cpp", "OP_ADD(Third);");
  EXPECT_THAT([&] { RecipeOf(Norm()); }, ThrowsMessage<std::runtime_error>(HasSubstr("the operators Third, Other")));
}

TEST_F(BuilderRepository, HostCodeIsTakenForTheChipAndFromOtherFolders) {
  Put("norm/my_norm/op_host/CMakeLists.txt", R"(set(DIRS arch32 arch22)
    add_modules_sources(COMPUTE_UNIT ascend910b ascend310p TILING_DIR ${DIRS} DEPENDENCIES middle))");
  for (const char* name :
       {"arch32/a2_tiling", "arch22/b_tiling", "arch35/c_tiling", "op_api/d_tiling", "e_tiling_arch35", "stray"})
    Put(fmt::format("norm/my_norm/op_host/{}.cpp", name), "");
  Put("norm/middle/op_host/CMakeLists.txt", "add_modules_sources(DEPENDENCIES far my_norm)");
  Put("index/far/op_host/far_def.cpp", "OP_ADD(Far);");
  Put("index/far/op_host/far_tiling.cpp", "IMPL_OP_OPTILING(MyNorm).Tiling(f);");
  Put("index/far/op_host/far_tiling_large.cpp", "void g() { Helper::Run(); }");
  Put("norm/unnamed/op_host/shapes.cpp", "IMPL_OP_INFERSHAPE(MyNorm).InferShape(f);");
  Put("common/src/helper.cpp", "namespace ns { void Helper::Run() {} }");
  HostSources sources(Norm(), "MyNorm");
  EXPECT_THAT(NamesOf(sources.TakeRegistered()),
              UnorderedElementsAre("my_norm_def", "a2_tiling", "far_tiling", "far_tiling_large", "shapes"));
  EXPECT_THAT(NamesOf(sources.Defining("ns::Helper::Run()")), ElementsAre("helper"));
}

}  // namespace
}  // namespace opconform::ops::builder
