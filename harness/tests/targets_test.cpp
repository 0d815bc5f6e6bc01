// Finding the vendor's libraries, in directory trees laid out here.
#include "harness/run/targets.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <map>

#include "harness/base/error.h"

namespace opconform::harness {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class ToolkitTest : public testing::Test {
 protected:
  ToolkitTest() { fs::remove_all(root_); }

  void Write(const std::string& path, const std::string& text = "") const {
    fs::create_directories((root_ / path).parent_path());
    std::ofstream(root_ / path) << text;
  }

  void Install(const std::string& home, std::initializer_list<const char*> libraries) const {
    for (const char* library : libraries) Write(home + "/lib64/lib" + library + ".so");
  }

  std::vector<std::string> Found(const std::string& target = "cann") const {
    std::vector<std::string> paths = ResolveTarget(target, environment_).library.paths;
    for (std::string& path : paths) path = fs::path(path).lexically_relative(root_);
    return paths;
  }

  const fs::path root_ = fs::path(SCRATCH_DIR) / testing::UnitTest::GetInstance()->current_test_info()->name();
  std::map<std::string, std::string> variables_;
  Environment environment_{[this](const char* name) { return variables_[name]; }, {root_ / "usual"}, root_ / "built"};
};

TEST_F(ToolkitTest, WithoutOneBothTargetsSaySo) {
  EXPECT_THAT([&] { Found("cann"); }, ThrowsMessage<InputError>(HasSubstr("no CANN toolkit was found")));
  EXPECT_THAT([&] { Found("npu"); }, ThrowsMessage<InputError>(HasSubstr("needs a CANN toolkit")));
}

TEST_F(ToolkitTest, TheSingleLibraryInTheUsualPlace) {
  Install("usual", {"opapi", "nnopbase", "ascendcl"});
  Write("usual/opp/version.info", "Version=7.7.0.1.238\r\n");
  EXPECT_THAT(Found(),
              ElementsAre("usual/lib64/libopapi.so", "usual/lib64/libnnopbase.so", "usual/lib64/libascendcl.so"));
  EXPECT_EQ(ToolkitVersion(environment_), "7.7.0.1.238");
}

TEST_F(ToolkitTest, SplitLibrariesAreNeverMixedWithTheSingleOne) {
  Install("new", {"opapi", "opapi_nn", "opapi_math", "acl_rt"});
  variables_["ASCEND_HOME_PATH"] = root_ / "new";
  EXPECT_THAT(Found(), ElementsAre("new/lib64/libopapi_math.so", "new/lib64/libopapi_nn.so", "new/lib64/libacl_rt.so"));
}

TEST_F(ToolkitTest, CustomPackagesComeFirstInTheirOwnOrder) {
  Install("usual", {"opapi", "ascendcl"});
  for (const std::string dir : {"x", "usual/opp/vendors/a", "usual/opp/vendors/b", "usual/opp/vendors/unlisted"}) {
    Write(dir + "/op_api/lib/libcust_opapi.so");
  }
  Write("usual/opp/vendors/config.ini", "load_priority=b, a\n");
  variables_["ASCEND_CUSTOM_OPP_PATH"] = (root_ / "absent").string() + ":" + (root_ / "x").string() + ":";
  EXPECT_THAT(Found(), ElementsAre("x/op_api/lib/libcust_opapi.so", "usual/opp/vendors/b/op_api/lib/libcust_opapi.so",
                                   "usual/opp/vendors/a/op_api/lib/libcust_opapi.so", "usual/lib64/libopapi.so",
                                   "usual/lib64/libascendcl.so"));
}

TEST_F(ToolkitTest, AWrongVariableIsAnErrorNotAReasonToJudgeAnotherToolkit) {
  Install("usual", {"opapi", "ascendcl"});
  variables_["ASCEND_HOME_PATH"] = root_ / "typo";
  EXPECT_THAT([&] { Found(); }, ThrowsMessage<InputError>(HasSubstr("typo has no libopapi*.so")));
}

TEST_F(ToolkitTest, OurExecutorsAreKeptFromTheVendorsExecutorCalls) {
  Write("built/libopconform_npu.so");
  EXPECT_TRUE(ResolveTarget("npu", environment_).library.foreign_executors);
  EXPECT_TRUE(ResolveTarget(root_ / "built/libopconform_npu.so", environment_).library.foreign_executors);
}

}  // namespace
}  // namespace opconform::harness
