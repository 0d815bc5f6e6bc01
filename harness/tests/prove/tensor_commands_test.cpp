// The commands beside a plain `run`, on the specimen's operators with axes.
#include <gmock/gmock.h>

#include "harness/tests/prove/command_fixture.h"

namespace opconform {
namespace {

using testing::HasSubstr;

class TensorCommand : public CommandFixture {
 protected:
  int OnSpecimen(const std::string& command) { return Shell(R"("$0" )" + command + " --target " TENSOR_SPECIMEN); }
};

TEST_F(TensorCommand, WhatProbeWritesPasses) {
  const std::string operators = " --op cat --op mean --op gather";
  const std::string run = "run --level quick --dtype FLOAT --filter '*/contract/*'" + operators;
  ASSERT_EQ(OnSpecimen(run), 1) << output_;
  ASSERT_EQ(OnSpecimen("probe >supports.json" + operators), 0) << output_;
  EXPECT_THAT(Read("supports.json"), HasSubstr(R"("cat": {"inputs": ["FLOAT", "FLOAT16", "BF16"])"));
  EXPECT_EQ(OnSpecimen(run + " --supports supports.json"), 0) << output_;
}

TEST_F(TensorCommand, ACaseFileOfKernelsIsJudged) {
  Write("k.csv", R"csv(op_name;input_shapes;input_dtypes;output_shapes;output_dtypes;attributes
rms_norm;((3, 70), (70,));('fp16',);((3, 70), (3, 1));('fp16', 'fp32');{'epsilon': 1e-5}
concat_d;(((2, 3), (5, 3)),);('fp32',);((7, 3),);('fp32',);{'concat_dim': 0}
gather_elements;((2, 5), (2, 90));('fp32', 'int32');((2, 90),);('fp32',);{'dim': 0}
)csv");
  ASSERT_EQ(OnSpecimen("run --cases k.csv --out report"), 0) << output_;
  EXPECT_EQ(trial_.Results().measurements.cases, 3U);
}

TEST_F(TensorCommand, BenchTimesThem) {
  ASSERT_EQ(OnSpecimen("bench --op cat --op rms_norm --dtype FLOAT --level quick --filter '*/dense/*' --out report"), 0)
      << output_;
  EXPECT_GE(trial_.Results().measurements.timings.size(), 8U);
}

}  // namespace
}  // namespace opconform
