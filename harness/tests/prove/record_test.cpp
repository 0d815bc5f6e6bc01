// A report says how its run was made, and its commands work from any folder.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "harness/tests/prove/command_fixture.h"
#include "reports/commands.h"

namespace opconform {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Record : public CommandFixture {};

TEST_F(Record, ItsCommandsRepeatTheVerdictFromAnyFolder) {
  Write("it's waived.json", R"({"format": "opconform-waivers", "version": 1, "waivers": [
    {"rule": "accuracy.ulp", "reason": "under review", "max_ulp": 1e9, "expires": "2999-03-31"}]})");
  ASSERT_EQ(
      Shell(
          R"(cp "$1" mine.so && "$0" run --target ./mine.so --op erfc --dtype FLOAT16 --level quick --accuracy strict --out report)",
          "erfc-one-wrong-input"),
      1)
      << output_;
  ASSERT_EQ(Run({"report", "report", "--waivers", "it's waived.json", "--out", "signed"}), 0) << output_;
  EXPECT_THAT(output_, HasSubstr("under review (up to 1e+09 ULP, until 2999-03-31)"));
  EXPECT_THAT(Read("signed/index.html"), AllOf(HasSubstr("<td>until 2999-03-31</td>"),
                                               HasSubstr("<span class=\"badge noted\">waived</span></td>")));

  const reports::Results results = trial_.Results("signed");
  EXPECT_EQ(results.run.directory, canonical(trial_.dir()));
  ASSERT_EQ(Shell(R"(sha256sum "it's waived.json")"), 0);
  EXPECT_EQ(results.run.inputs.at("--waivers").at(0).sha256, output_.substr(0, 64));
  EXPECT_EQ(Shell("cd / && " + results.findings.at(0).replay), 1) << output_;
  EXPECT_EQ(Shell("rm -r report signed && cd /\n" + RepeatCommands(results.run)), 0) << output_;
  EXPECT_EQ(trial_.Results("signed").findings.at(0).waiver, "under review");
}

}  // namespace
}  // namespace opconform
