// Runs the `opconform` command on the specimen: it must catch each planted fault and accuse no correct behaviour.
// OPCONFORM_PROOF_LEVEL chooses the faults by the level that they need. Without it, one of `quick` runs for each rule.
// OPCONFORM_PROOF_SEED sets the seed, which shows whether a catch was luck.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "harness/tests/prove/trial.h"
#include "harness/tests/specimen/faults.h"

namespace opconform::specimen {

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }

namespace {

using reports::Finding;
using testing::IsEmpty;

// One bug may break a few rules, but it must not bury the reader.
constexpr size_t kMaxFindingsForOneFault = 4;

constexpr const char* kOperatorNames[] = {"celu", "log2", "erfc", "reflection_pad1d", "normal_tensor_float"};

const char* NameOf(aclDataType dtype) {
  static const std::map<aclDataType, const char*> names = {
      {ACL_FLOAT, "FLOAT"}, {ACL_FLOAT16, "FLOAT16"}, {ACL_BF16, "BF16"},           {ACL_DOUBLE, "DOUBLE"},
      {ACL_BOOL, "BOOL"},   {ACL_UINT8, "UINT8"},     {ACL_INT8, "INT8"},           {ACL_INT16, "INT16"},
      {ACL_INT32, "INT32"}, {ACL_INT64, "INT64"},     {ACL_COMPLEX64, "COMPLEX64"}, {ACL_COMPLEX128, "COMPLEX128"}};
  return names.at(dtype);
}

std::vector<Finding> Failures(const reports::Results& results) {
  std::vector<Finding> failures = results.findings;
  std::erase_if(failures, [&](const Finding& finding) { return !reports::Counts(finding, results.run); });
  return failures;
}

Arguments ReplayOptionsFor(const Fault& fault) {
  Arguments options = {"--accuracy", std::string(fault.accuracy)};
  if (fault.kind == kHang) options.insert(options.end(), {"--timeout", "0.5"});
  return options;
}

Arguments OptionsFor(const Fault& fault) {
  Arguments options = ReplayOptionsFor(fault);
  options.insert(options.end(), {"--op", kOperatorNames[fault.op], "--level", std::string(fault.level)});
  // One dtype's share of the cases saves time, and only makes the catch harder. Giant tensors come in few dtypes.
  if (fault.kind != kIndex32) {
    options.insert(options.end(), {"--dtype", NameOf(fault.dtype == kAnyDtype ? ACL_FLOAT : fault.dtype)});
  }
  if (fault.kind == kOtherOperator) options.insert(options.end(), {"--op", "log2"});
  if (const char* seed = std::getenv("OPCONFORM_PROOF_SEED")) options.insert(options.end(), {"--seed", seed});
  return options;
}

// Compiling takes a second, so only the first fault that a rule catches at a level has its C++ reproducer tried.
bool IsFirstOfItsRule(const Fault& fault) {
  const auto is_alike = [&](const Fault& other) { return other.rule == fault.rule && other.level == fault.level; };
  return std::ranges::find_if(kFaults, is_alike)->name == fault.name;
}

class PlantedFault : public testing::TestWithParam<Fault> {};

TEST_P(PlantedFault, IsCaughtByItsRule) {
  const Fault& fault = GetParam();
  const Trial trial(fault.name);
  ASSERT_EQ(trial.Judge(fault.name, SPECIMEN, OptionsFor(fault)), 1) << trial.Log();

  const std::vector<Finding> failures = Failures(trial.Results());
  const auto finding = std::ranges::find(failures, fault.rule, [](const Finding& f) { return f.key.rule; });
  ASSERT_NE(finding, failures.end()) << "not caught by " << fault.rule << '\n' << trial.Log();
  EXPECT_EQ(finding->key.op, kOperatorNames[fault.op]);
  EXPECT_LE(failures.size(), kMaxFindingsForOneFault) << trial.Log();
  trial.ExpectReplayTellsApart(fault.name, *finding, ReplayOptionsFor(fault), fault.kind != kNondeterminism);
  if (IsFirstOfItsRule(fault)) trial.ExpectReproducerTellsApart(fault.name, *finding);
}

std::vector<Fault> FaultsOfChosenLevel() {
  const char* const level = std::getenv("OPCONFORM_PROOF_LEVEL");
  std::vector<Fault> faults(std::begin(kFaults), std::end(kFaults));
  std::erase_if(faults, [&](const Fault& fault) { return fault.level != (level == nullptr ? kQuick : level); });
  if (level != nullptr) return faults;
  std::set<std::string_view> rules;
  std::erase_if(faults, [&](const Fault& fault) { return !rules.insert(fault.rule).second; });
  return faults;
}

INSTANTIATE_TEST_SUITE_P(, PlantedFault, testing::ValuesIn(FaultsOfChosenLevel()),
                         [](const auto& test) { return TestName(test.param.name); });

TEST(CorrectSpecimen, PlainHasNoFindingAtAll) {
  const Trial trial("plain");
  ASSERT_EQ(trial.Judge("", SPECIMEN, {"--level", "quick", "--accuracy", "strict", "--pedantic"}), 0) << trial.Log();
  EXPECT_THAT(trial.Results().findings, IsEmpty()) << trial.Log();
}

TEST(CorrectSpecimen, EarlyRoundingConforms) {
  const Trial trial("early-rounding");
  EXPECT_EQ(trial.Judge("early-rounding", SPECIMEN, {"--level", "quick", "--accuracy", "strict"}), 0) << trial.Log();
}

TEST(CorrectSpecimen, ContraryConformsAndDeviatesOnEachDisputedRule) {
  const Trial trial("contrary");
  ASSERT_EQ(trial.Judge("contrary", SPECIMEN, {"--level", "quick", "--accuracy", "strict"}), 0) << trial.Log();
  const reports::Results results = trial.Results();
  std::set<std::string> disputed;
  std::set<std::string> deviations;
  for (const reports::Rule& rule : results.rules) {
    // The specimen has no second way to compute a value that no page gives.
    if (rule.kind == "disputed" && !IsOfAccuracy(reports::FindingKey{rule.id})) disputed.insert(rule.id);
  }
  for (const Finding& finding : results.findings) deviations.insert(finding.key.rule);
  EXPECT_EQ(deviations, disputed);
}

TEST(CorrectSpecimen, MinimalIsJudgedOnTheOperatorsThatItHas) {
  const Trial trial("minimal");
  ASSERT_EQ(trial.Judge("contrary", MINIMAL_SPECIMEN, {"--level", "quick"}), 2) << trial.Log();
  const reports::Results results = trial.Results();
  EXPECT_THAT(Failures(results), IsEmpty()) << trial.Log();
  std::set<std::string> judged;
  std::set<std::string> missing;
  for (const auto& [op_dtype, calls] : results.measurements.calls) judged.insert(op_dtype.op);
  for (const reports::Gap& gap : results.gaps) {
    if (gap.blocking) missing.insert(gap.op);
  }
  EXPECT_THAT(judged, testing::ElementsAre("celu", "reflection_pad1d"));
  EXPECT_THAT(missing, testing::ElementsAre("erfc", "log2", "normal_tensor_float"));
}

}  // namespace
}  // namespace opconform::specimen
