// Runs the `opconform` command on operators of any shape: it must catch each planted fault, and pass each way to sum.
// By default only a sample of the faults is tried. OPCONFORM_PROOF_LEVEL chooses all those that need that level, and
// OPCONFORM_PROOF_SEED sets the seed.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "harness/tests/prove/planted.h"

namespace opconform::specimen {

void PrintTo(const TensorFault& fault, std::ostream* out) { *out << fault.name; }

namespace {

using reports::Finding;
using testing::HasSubstr;

constexpr size_t kMaxFindingsForOneFault = 4;

constexpr std::string_view kSample[] = {"l2-norm-adds-epsilon-outside-the-root",
                                        "re-glu-swaps-the-halves",
                                        "sum-accumulates-in-half",
                                        "softmax-subtracts-no-maximum",
                                        "amax-counts-padding-of-a-later-tile",
                                        "var-takes-one-pass"};

// The replay is given no operator file.
void Catch(const Trial& trial, std::string_view name, Finding& caught, const char* filter = nullptr) {
  const TensorFault& fault = *std::ranges::find(kTensorFaults, name, &TensorFault::name);
  setenv("OPCONFORM_PYTHON", PYTHON, 1);
  Arguments options = OptionsFor(fault);
  if (filter != nullptr) options.insert(options.end(), {"--filter", filter});
  ASSERT_EQ(trial.Judge(name, TENSOR_SPECIMEN, options), 1) << trial.Log();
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

nlohmann::json FirstCallOf(const Finding& finding) {
  return nlohmann::json::parse(finding.case_json)["cases"][0]["steps"][0];
}

TEST(TensorFinding, KeepsItsShapesRelatedAndShowsTheRow) {
  Finding finding;
  ASSERT_NO_FATAL_FAILURE(Catch(Trial("related-shapes", TENSOR_SPECIMEN), "rms-norm-reuses-the-first-tile-of-gamma",
                                finding, "*/two-long-axes/*"));
  const nlohmann::json call = FirstCallOf(finding);
  for (const char* name : {"x", "gamma", "yOut"}) EXPECT_EQ(call.at(name).at("shape").dump(), "[2049]") << name;
  EXPECT_EQ(call.at("rstdOut").at("shape").dump(), "[1]");
  EXPECT_THAT(finding.expected, testing::AllOf(HasSubstr("yOut[2048] = "), HasSubstr("x[:] = {"), HasSubstr("gamma[")));
}

TEST(TensorFinding, OfASecondOutputHasAReproducer) {
  const Trial trial("second-output", TENSOR_SPECIMEN);
  Finding finding;
  ASSERT_NO_FATAL_FAILURE(Catch(trial, "rms-norm-saves-the-rms-itself", finding, "*/usual-values/*"));
  EXPECT_THAT(finding.expected, HasSubstr("rstdOut[0] = "));
  trial.ExpectReproducerTellsApart("rms-norm-saves-the-rms-itself", finding);
}

TEST(TensorFinding, OfAListHasAReproducer) {
  const Trial trial("list", TENSOR_SPECIMEN);
  Finding finding;
  ASSERT_NO_FATAL_FAILURE(Catch(trial, "cat-copies-only-16-members", finding, "*/members/*"));
  EXPECT_EQ(FirstCallOf(finding).at("tensors").size(), 17);
  trial.ExpectReproducerTellsApart("cat-copies-only-16-members", finding);
}

class WayToSum : public testing::TestWithParam<std::string> {};

TEST_P(WayToSum, HasNoFinding) {
  const Trial trial("way-to-sum-" + GetParam());
  Arguments options = OptionsFor(TensorFault{.op = "reduce_sum,var,softmax,arg_max"});
  options.insert(options.end(), {"--filter", "*/values/*"});
  EXPECT_EQ(trial.Judge(GetParam() == "pairwise" ? "" : GetParam(), TENSOR_SPECIMEN, options), 0) << trial.Log();
  EXPECT_THAT(trial.Results().findings, testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(, WayToSum, testing::Values("pairwise", "sequential", "lanes"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace opconform::specimen
