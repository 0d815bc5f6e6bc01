// Reproducers for cases that no planted fault shrinks to.
#include "harness/cases/reproducer.h"

#include <gtest/gtest.h>

#include "harness/operators/operator.h"
#include "harness/tests/prove/trial.h"

namespace opconform::harness {
namespace {

TEST(CompiledReproducer, HasRoomForAViewThatRunsBackwardsOutOfItsStorage) {
  Call call = OperatorNamed("erfc").Sample(DType::kFloat, {3}, 0);
  call.self->strides = Shape{-4096};
  const Trial trial("backwards");
  std::ofstream(trial.dir() / "program.cpp")
      << Reproducer({"", {call}}, {.symptom = symptoms::kCrash}, Product::kAtlasA2, 1);
  ASSERT_EQ(trial.Compile("program.cpp"), 0) << trial.Log();
  EXPECT_EQ(trial.Execute("", {"reproducer"}), 0) << trial.Log();
}

}  // namespace
}  // namespace opconform::harness
