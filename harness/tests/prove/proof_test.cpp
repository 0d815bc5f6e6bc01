// Runs the `opconform` command on the specimen: it must catch each planted fault and accuse no correct behaviour.
// OPCONFORM_PROOF_LEVEL chooses the faults by the level that they need. Without it, one of `quick` runs for each rule.
// OPCONFORM_PROOF_SEED sets the seed, which shows whether a catch was luck.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <string>
#include <vector>

#include "harness/tests/prove/planted.h"
#include "reports/index.h"

namespace opconform::specimen {

void PrintTo(const Fault& fault, std::ostream* out) { *out << fault.name; }

namespace {

using reports::Finding;
using testing::IsEmpty;

// Nearly every fault gives one, which the check `one-cause` counts.
constexpr size_t kMaxFailuresForOneFault = 3;

// The first finding of each cause that counts.
std::vector<Finding> Failures(const reports::Results& results) {
  std::vector<Finding> failures;
  for (const reports::ResultsIndex index(results); const reports::Findings& group : index.groups()) {
    if (reports::Counts(*group[0], results.run)) failures.push_back(*group[0]);
  }
  return failures;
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
  EXPECT_LE(failures.size(), kMaxFailuresForOneFault) << trial.Log();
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
