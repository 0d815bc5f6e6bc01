// Runs the `opconform` command on operators of any shape: it must catch each planted fault, and pass each way to sum.
// By default only a sample of the faults is tried. OPCONFORM_PROOF_LEVEL chooses all those that need that level, and
// OPCONFORM_PROOF_SEED sets the seed.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "harness/tests/prove/trial.h"
#include "harness/tests/specimen/tensors/faults.h"

namespace opconform::specimen {

void PrintTo(const TensorFault& fault, std::ostream* out) { *out << fault.name; }

namespace {

using reports::Finding;

constexpr size_t kMaxFindingsForOneFault = 4;

constexpr const char* kOperatorFile = SOURCE_DIR "/harness/tests/specimen/tensors/operators.json";
constexpr const char* kSupportFile = SOURCE_DIR "/harness/tests/specimen/tensors/supports.json";

constexpr std::string_view kSample[] = {"l2-norm-adds-epsilon-outside-the-root", "re-glu-swaps-the-halves",
                                        "sum-accumulates-in-half", "softmax-subtracts-no-maximum",
                                        "amax-counts-padding-of-a-later-tile", "var-takes-one-pass"};

Arguments OptionsFor(std::string_view op, std::string_view dtype, std::string_view level = "quick") {
  Arguments options = {"--operators", kOperatorFile, "--supports", kSupportFile, "--op", std::string(op),
                       "--dtype", std::string(dtype), "--level", std::string(level)};
  if (const char* seed = std::getenv("OPCONFORM_PROOF_SEED")) options.insert(options.end(), {"--seed", seed});
  return options;
}

// The replay is given no operator file.
void Catch(const Trial& trial, std::string_view name, Finding& caught) {
  const TensorFault& fault = *std::ranges::find(kTensorFaults, name, &TensorFault::name);
  ASSERT_EQ(trial.Judge(name, TENSOR_SPECIMEN, OptionsFor(fault.op, fault.dtype, fault.level)), 1) << trial.Log();
  const std::vector<Finding> findings = trial.Results().findings;
  const auto finding = std::ranges::find(findings, fault.rule, [](const Finding& each) { return each.key.rule; });
  ASSERT_NE(finding, findings.end()) << "not caught by " << fault.rule << '\n' << trial.Log();
  EXPECT_LE(findings.size(), kMaxFindingsForOneFault) << trial.Log();
  trial.ExpectReplayTellsApart(name, *finding, {});
  caught = *finding;
}

std::vector<TensorFault> ChosenFaults() {
  const char* const level = std::getenv("OPCONFORM_PROOF_LEVEL");
  std::vector<TensorFault> faults(std::begin(kTensorFaults), std::end(kTensorFaults));
  std::erase_if(faults, [&](const TensorFault& fault) {
    return level == nullptr ? std::ranges::count(kSample, fault.name) == 0 : fault.level != level;
  });
  return faults;
}

class PlantedTensorFault : public testing::TestWithParam<TensorFault> {};
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(PlantedTensorFault);

TEST_P(PlantedTensorFault, IsCaughtByItsRule) {
  Finding finding;
  Catch(Trial(GetParam().name, TENSOR_SPECIMEN), GetParam().name, finding);
}

INSTANTIATE_TEST_SUITE_P(, PlantedTensorFault, testing::ValuesIn(ChosenFaults()),
                         [](const auto& test) { return TestName(test.param.name); });

}  // namespace
}  // namespace opconform::specimen
