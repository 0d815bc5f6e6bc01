// Which tiling keys and lines a run reaches, and the search that steers its shapes.
#include <gmock/gmock.h>

#include "harness/tests/prove/kernel_fixture.h"

namespace opconform {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;
using testing::Not;

class KernelCoverage : public KernelSource {
 protected:
  // The statements go on line 9 of the kernel.
  void AddPaths(const std::string& key, const std::string& statements) const {
    Replace(kHost, "  context->SetBlockDim", "  context->SetTilingKey(" + key + ");\n  context->SetBlockDim");
    Replace(kKernel, "  GlobalTensor<float> input", statements + "\n  GlobalTensor<float> input");
  }
};

TEST_F(KernelCoverage, AKeyThatIsNeverReachedMakesTheRunPartial) {
  AddPaths("count > 5000",
           "if (TILING_KEY_IS(7))\n  return;  // <b>\nif (!TILING_KEY_IS(0) && !TILING_KEY_IS(1)) return;");
  ASSERT_EQ(Judge(), 0) << output_;
  EXPECT_THAT(output_, AllOf(HasSubstr("\nPartial run"), HasSubstr("no call reached tiling key 7"),
                             HasSubstr("Reached 2 of 3 tiling keys and"), HasSubstr("on 8 cores")));
  const reports::Measurements measured = trial_.Results().measurements;
  EXPECT_THAT(measured.tiling_keys.at(1), ElementsAre(Key(8)));
  EXPECT_THAT(measured.tiling_keys.at(7), IsEmpty());
  ASSERT_THAT(measured.sources, ElementsAre(Key("op_kernel/leaky_relu_custom.cpp")));
  for (const auto& [line, ran] : measured.sources.begin()->second.lines) EXPECT_EQ(ran, line != 10) << line;
  EXPECT_THAT(Read("report/index.html"), HasSubstr("<mark>  return;  // &lt;b&gt;</mark>"));
}

TEST_F(KernelCoverage, TheSearchFindsTheFirstLengthOfAKey) {
  AddPaths("count > 33333", "if (TILING_KEY_IS(1) && data.count == 33334) return;");
  ASSERT_EQ(Judge("--filter '*/paths/*'"), 1) << output_;
  EXPECT_THAT(FindingUnder("kernel.unwritten-output").actual, HasSubstr("count=33334"));
  EXPECT_THAT(output_, Not(HasSubstr("no call reached")));
}

}  // namespace
}  // namespace opconform
