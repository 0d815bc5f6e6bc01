// The interpreter, on the specimen in this process.
#include "harness/execute/execute.h"

#include <gmock/gmock.h>

#include "aclnnop/aclnn_celu.h"
#include "aclnnop/aclnn_erfc.h"
#include "aclnnop/aclnn_log2.h"
#include "aclnnop/aclnn_normal_out.h"
#include "aclnnop/aclnn_reflection_pad1d.h"
#include "harness/base/schedule.h"
#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/formats/reproducer.h"
#include "harness/generate/families.h"
#include "harness/generate/layouts.h"
#include "harness/generate/shrink.h"
#include "harness/generate/suite.h"
#include "harness/tests/fixtures.h"
#include "harness/tests/pair_operator.h"
#include "harness/tests/prove/trial.h"
#include "harness/tests/specimen/aclnn_pair.h"

namespace opconform::harness {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

template <typename Type>
std::string CType() {
  using Bare = std::remove_const_t<std::remove_pointer_t<Type>>;
  if constexpr (std::is_same_v<Bare, aclTensor>)
    return "tensor";
  else if constexpr (std::is_same_v<Bare, aclScalar>)
    return "scalar";
  else if constexpr (std::is_same_v<Bare, aclIntArray>)
    return "array";
  else if constexpr (std::is_pointer_v<Type>)
    return "result";
  else
    return (std::is_floating_point_v<Type> ? "real" : "integer") + std::to_string(sizeof(Type));
}

template <typename... Types>
std::vector<std::string> Declared(std::type_identity<aclnnStatus(Types...)> /*function*/) {
  return {CType<Types>()...};
}

std::vector<std::string> Described(const Prototype& prototype) {
  std::vector<std::string> types;
  for (const Parameter& parameter : prototype.parameters()) {
    const DTypeInfo& type = Info(parameter.dtype);
    const std::string value = (type.IsFloating() ? "real" : "integer") + std::to_string(type.Size());
    const std::string pointer = parameter.kind == Parameter::Kind::kScalar ? "scalar" : "array";
    types.push_back(parameter.IsTensor() ? "tensor" : parameter.IsPointer() ? pointer : value);
  }
  types.insert(types.end(), {"result", "result"});
  return types;
}

TEST(PrototypeTest, EachIsWhatItsHeaderDeclares) {
#define DECLARED(api) {#api, Declared(std::type_identity<decltype(api##GetWorkspaceSize)>())}
  const std::map<std::string, std::vector<std::string>> headers = {DECLARED(aclnnCelu),
                                                                   DECLARED(aclnnInplaceCelu),
                                                                   DECLARED(aclnnLog2),
                                                                   DECLARED(aclnnInplaceLog2),
                                                                   DECLARED(aclnnErfc),
                                                                   DECLARED(aclnnInplaceErfc),
                                                                   DECLARED(aclnnReflectionPad1d),
                                                                   DECLARED(aclnnNormalTensorFloat)};
#undef DECLARED
  std::map<std::string, std::vector<std::string>> described;
  for (const Operator* op : BuiltIn().operators()) {
    for (const bool in_place : op->Forms())
      described[op->prototype(in_place).name()] = Described(op->prototype(in_place));
  }
  EXPECT_EQ(described, headers);
}

class ExecuteTest : public testing::Test {
 protected:
  static Catalogue WithPair() {
    Catalogue catalogue = BuiltIn();
    catalogue.Add(MakePairOperator());
    return catalogue;
  }

  ~ExecuteTest() override { device_.Shutdown(); }

  Outcome Judge(const Case& test_case) { return Execute(device_, test_case, Criteria()); }
  Case Read(const std::string& members) const { return CasesIn(FileOfCase(members), catalogue_).at(0); }

  const Catalogue catalogue_ = WithPair();
  const Operator& pair_ = catalogue_.Named("add_pair");
  Activity activity_;
  Device device_{{{SPECIMEN}}, catalogue_, 0, activity_};
};

TEST_F(ExecuteTest, AnotherPrototypeGetsEveryFamilyAndCanBeStored) {
  Suite suite(pair_, catalogue_, Level::kQuick, 1, kProduct);
  AddAllFamilies(suite);
  reports::Measurements measured;
  for (const Case& test_case : suite.TakeCases()) {
    const auto is_wrong_on_purpose = [&](const Call& call) {
      return call.op == &pair_ && call.Attribute(1) == Argument(Scalar{DType::kInt8, 13});
    };
    if (IsUnsafe(test_case, kProduct) || Size(test_case) > 4096 ||
        std::ranges::any_of(test_case.steps, is_wrong_on_purpose))
      continue;
    const Outcome outcome = Judge(test_case);
    ASSERT_TRUE(outcome.violations.empty()) << test_case << ": " << outcome.violations[0].actual;
    ASSERT_EQ(CasesIn(CaseFileText({test_case}), catalogue_).at(0), test_case);
    Merge(measured, outcome.measurements);
  }
  for (const char* rule : {"args.null", "shape.equal", "layout.input-strides", "layout.output-strides", "memory.shared",
                           "protocol.lifecycle"})
    EXPECT_GT(measured.rule_cases[rule]["add_pair"], 2) << rule;
}

TEST_F(ExecuteTest, AFaultInASecondInputIsFoundAndShrunk) {
  Call call = WithLayoutAt(Sample(pair_, DType::kInt32, {3, 4, 5}, 1), 2, Layout::kScattered, 1);
  call.Attribute(1) = Scalar{DType::kInt8, 13};
  Case least{"", {WithOutputLayout(call, Layout::kStepped, 1)}};
  ASSERT_THAT(Judge(least).violations, testing::SizeIs(1));
  for (bool shrunk = true; std::exchange(shrunk, false);) {
    for (const Edit& edit : Simplifications(least)) {
      const std::optional<Case> smaller = Edited(least, edit);
      if (!smaller || Judge(*smaller).violations.empty()) continue;
      least = *smaller, shrunk = true;
      break;
    }
  }
  EXPECT_EQ(Size(least), 2) << least;
  EXPECT_TRUE(IsDense(*least.steps[0].Output(1)));
  EXPECT_EQ(RuleToFileUnder(least, Judge(least).violations.at(0), kProduct), "layout.input-strides");
}

TEST_F(ExecuteTest, ACallReadsWhatAnEarlierOneWrote) {
  // log2(log2(65536)) is 4. The second input's own data would give NaN.
  const Outcome outcome = Judge(Read(R"("buffers": [{}], "steps": [
      {"operator": "log2", "self": {"dtype": "FLOAT", "shape": [1], "data": {"values": [65536]}},
       "out": {"dtype": "FLOAT", "shape": [1], "buffer": 1}, "protocol": {"order": "overlapped"}},
      {"operator": "log2", "self": {"dtype": "FLOAT", "shape": [1], "buffer": 1, "data": {"values": [-1]}},
       "out": {"dtype": "FLOAT16", "shape": [1]}}])"));
  EXPECT_THAT(outcome.violations, IsEmpty());
  EXPECT_THAT(outcome.measurements.accuracy.at({"log2", "FLOAT->FLOAT16"}).worst.actual, testing::StartsWith("4 "));
}

TEST_F(ExecuteTest, WhatARefusedCallLeftIsNotJudgedAsABool) {
  const Outcome outcome = Judge(Read(R"("buffers": [{}], "steps": [
      {"operator": "log2", "self": {"dtype": "FLOAT", "shape": [1]}, "out": {"dtype": "BOOL", "shape": [1], "buffer": 1}},
      {"operator": "log2", "self": {"dtype": "BOOL", "shape": [1], "buffer": 1}}])"));
  EXPECT_THAT(outcome.violations, IsEmpty());
  EXPECT_THAT(outcome.measurements.accuracy, IsEmpty());
}

TEST_F(ExecuteTest, RunningOutOfMemoryIsNoFaultOfTheLibrary) {
  const Outcome outcome =
      Judge(Read(R"("steps": [{"operator": "erfc", "self": {"dtype": "FLOAT", "shape": [100000000000]}}])"));
  EXPECT_THAT(outcome.violations, IsEmpty());
  EXPECT_TRUE(outcome.out_of_memory);
  EXPECT_THAT(outcome.omissions.at(0).reason, HasSubstr("aclrtMalloc returned 207001"));
}

// Every action and every kind of argument is in some of these cases.
TEST_F(ExecuteTest, TheReproducerMakesTheSameCalls) {
  Suite suite(pair_, catalogue_, Level::kQuick, 1, kProduct);
  AddSharingCases(suite);
  std::vector<Case> cases = suite.TakeCases();
  Call call = Sample(Op("celu"), DType::kFloat16, {70}, 0);
  for (const Protocol& protocol :
       {Protocol{.fill = Fill::kInStream, .stream = Stream::kSecond},
        {.reuse = Reuse::kRebind},
        {.reuse = Reuse::kReplan},
        {.misuse = Misuse::kNullExecutor},
        {.launcher = Launcher::kOtherThread, .float_mode = FloatMode::kUpward, .placement = Placement::kArena},
        {.order = Order::kConcurrent, .placement = Placement::kAfterGuardPage, .times = 3},
        {.reuse = Reuse::kRepeat, .strides = DenseStrides::kNull, .times = 3}})
    call.protocol = protocol, cases.push_back({"", {call}});
  using enum Verb;
  cases.push_back({"",
                   {Sample(Op("reflection_pad1d"), DType::kInt8, {2, 5}, 0)},
                   {{kPlanRepeatable},
                    {kFeed},
                    {kRecord},
                    {.verb = kWait, .stream = 1},
                    {.verb = kLaunch, .stream = 1},
                    {kSyncEvent}}});
  const Trial trial("every action");
  std::ofstream(trial.dir() / "program.cpp") << Reproducer(Joined(cases), {.symptom = symptoms::kCrash}, kProduct, 1);
  ASSERT_EQ(trial.Compile("program.cpp"), 0) << trial.Log();
  EXPECT_EQ(trial.Execute("", {"reproducer"}), 0) << trial.Log();
}

}  // namespace
}  // namespace opconform::harness
