// From bytes to cases, and the lifecycle that scripts go through.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "fuzz/budget.h"
#include "harness/base/describe.h"
#include "harness/base/lower.h"
#include "harness/base/review.h"
#include "harness/base/rules.h"
#include "harness/base/schedule.h"
#include "harness/formats/case_file.h"
#include "harness/generate/decoder.h"
#include "harness/tests/fixtures.h"

namespace opconform::harness {
namespace {

using enum Verb;
using testing::HasSubstr;

std::vector<Case> RandomCases(const Selection& selection, Fuzzer fuzzer, int count) {
  const Decoder decoder(BuiltIn(), selection, kProduct);
  std::mt19937 random(1);
  std::vector<Case> cases;
  for (Input input(kLongestInput); count > 0; --count) {
    std::ranges::generate(input, std::ref(random));
    if (std::optional<Case> test_case = decoder.Decode(fuzzer, input)) cases.push_back(*std::move(test_case));
  }
  return cases;
}

TEST(DecoderTest, NoBytesGiveAPlainCall) {
  const std::optional<Case> plain = Decoder(BuiltIn(), Everything(), kProduct).Decode(Fuzzer::kCalls, {});
  ASSERT_TRUE(plain);
  EXPECT_EQ(Describe(*plain), "aclnnCelu(self = FLOAT [1] {0.045793913}, alpha = 1 (FLOAT), out = FLOAT [1])");
}

TEST(DecoderTest, MostCallsAreValidAndTheRestBreakEveryRule) {
  const std::vector<Case> cases = RandomCases(Everything(), Fuzzer::kCalls, 20000);
  std::set<std::string_view> unbroken;
  for (const Rule* rule : BuiltIn().Rules()) {
    if (rule->status != kStatusSuccess || rule->unsafe) unbroken.insert(rule->id);
  }
  size_t valid = 0;
  size_t several = 0;
  for (const Case& test_case : cases) {
    RuleList clauses = Review(test_case.steps[0], kProduct);
    valid += RequiredRefusal(clauses) == nullptr ? 1 : 0;
    several += std::ranges::count(clauses, kStatusInvalid, &Rule::status) > 1 ? 1 : 0;
    if (const Rule* rule = LaunchRule(test_case.steps[0].protocol.misuse)) clauses.push_back(rule);
    for (const Rule* rule : clauses) unbroken.erase(rule->id);
  }
  EXPECT_GT(valid, 20000 * 2 / 3);
  EXPECT_GT(several, 100);
  EXPECT_THAT(unbroken, testing::IsEmpty());
}

TEST(DecoderTest, NothingOutsideTheSelectionIsMade) {
  const Selection selection{.forms = {{"erfc", true}, {"reflection_pad1d", false}}, .dtypes = {DType::kFloat16}};
  for (const Fuzzer fuzzer : kFuzzers) {
    const std::vector<Case> cases = RandomCases(selection, fuzzer, 2000);
    EXPECT_GT(cases.size(), 1500);
    for (const Case& test_case : cases) {
      ASSERT_FALSE(IsUnsafe(test_case, kProduct)) << Describe(test_case);
      for (const Call& call : test_case.steps) {
        ASSERT_EQ(call.op->name(), call.in_place ? "erfc" : "reflection_pad1d");
        ASSERT_EQ(LeadingDType(call), DType::kFloat16);
      }
    }
  }
}

std::string Scheduled(std::vector<Action> script, bool in_place = false) {
  const Call call = Overload{&Op("erfc"), DType::kFloat, in_place}.Sample({1}, 0);
  const std::string text = Describe({"", {call}, std::move(script)});
  return text.substr(text.find("script: ") + 8);
}

TEST(ScheduleTest, ALaunchThatWouldRaceWithItsInputIsLeftOut) {
  const Action on_second{.verb = kLaunch, .stream = 1};
  EXPECT_EQ(Scheduled({{kPlan}, {kFeed}, on_second}),
            "plan step 1, feed step 1 stream 1, launch step 1 stream 1, sync stream 1, release step 1");
  EXPECT_THAT(Scheduled({{kPlan}, {kFeed}, {kSync}, on_second}), HasSubstr("launch step 1 stream 2"));
  EXPECT_THAT(Scheduled({{kPlan}, {kFeed}, {kRecord}, {.verb = kWait, .stream = 1}, on_second}),
              HasSubstr("launch step 1 stream 2"));
  EXPECT_THAT(Scheduled({{kPlan}, {kRecord}, {kFeed}, {.verb = kWait, .stream = 1}, on_second}),
              HasSubstr("launch step 1 stream 1"));
}

TEST(ScheduleTest, NothingIsFreedInUseOrUsedWhenSpent) {
  const char* once = "plan step 1, launch step 1 stream 1, sync stream 1, release step 1";
  EXPECT_EQ(Scheduled({{kLaunch}, {kPlan}, {kRebind}, {kLaunch}, {kRelease}, {kRenewStream}, {kLaunch}}), once);
  EXPECT_EQ(Scheduled({{kPlanRepeatable}, {kLaunch}, {kRebind}, {kLaunch}}, true),
            std::string(once).replace(0, 4, "plan-repeatable"));
}

TEST(ScheduleTest, AResultIsReadOnlyAfterAWaitThatCoversIt) {
  const Call call = Sample(Op("erfc"), DType::kFloat, {1}, 0);
  const std::vector<ScheduledAction> schedule =
      Schedule({"",
                {call, call},
                {{kPlan}, {kPlan, 1}, {kLaunch}, {kRecord}, {kLaunch, 1}, {.verb = kSync, .stream = 1}, {kSyncEvent}}});
  EXPECT_THAT(schedule.at(5).finished, testing::IsEmpty());
  EXPECT_THAT(schedule.at(6).finished, testing::ElementsAre(0));
  EXPECT_EQ(schedule.at(7).action, Action{kSync});
  EXPECT_THAT(schedule.at(7).finished, testing::ElementsAre(1));
}

std::string Lowered(const std::vector<Protocol>& protocols) {
  Case test_case;
  for (const Protocol& protocol : protocols)
    test_case.steps.emplace_back(Sample(Op("erfc"), DType::kFloat, {1}, 0)).protocol = protocol;
  return Join(Lower(test_case), " ", [](const Action& action) {
    return std::string(Info(action.verb).name) + std::to_string(action.step + 1);
  });
}

TEST(LowerTest, AProtocolIsShorthandForActions) {
  EXPECT_EQ(Lowered({{}}), "create1 plan1 launch1 await1 check1 release1");
  EXPECT_EQ(Lowered({{.fill = Fill::kInStream}}), "create-zeroed1 plan1 feed1 launch1 await1 check1 release1");
  EXPECT_EQ(Lowered({{.reuse = Reuse::kRebind}}),
            "create-zeroed1 plan-repeatable1 warm-up1 restore1 rebind1 fill1 launch1 await1 check1 release1");
  EXPECT_THAT(Lowered({{.order = Order::kOverlapped}, {}}), HasSubstr("launch1 create2 plan2 launch2 await1"));
  EXPECT_THAT(Lowered({{.order = Order::kInterleaved}, {}}), HasSubstr("plan1 create2 plan2 launch2 launch1 await1"));
}

TEST(ScriptTest, JoinedScriptsRunOneAfterAnother) {
  const Case once{"", {Sample(Op("erfc"), DType::kFloat, {1}, 0)}, {{kPlan}, {kLaunch}, {kRecord}, {kSyncEvent}}};
  EXPECT_THAT(
      Describe(Joined(std::array{once, once})),
      HasSubstr(
          "sync-event event 1, sync stream 1, release step 1, destroy-event event 1, plan step 2, launch step 2"));
}

TEST(ScriptTest, AMistakeIsNamedWithItsPlace) {
  const std::pair<const char*, const char*> mistakes[] = {
      {R"({"do": "fly"})", "script[0].do: expected one of plan,"},
      {R"({"do": "plan", "step": 3})", "script[0].step: expected 1 to 2"},
      {R"({"do": "sync", "stream": 1, "step": 1})", "step: unknown key"},
      {R"({"do": "plan", "step": 2})", "can have no protocol"},
  };
  for (const auto& [action, message] : mistakes) {
    const std::string file = FileOfCase(std::string(R"("steps": [{"operator": "erfc", "self": null},
        {"operator": "erfc", "self": null, "protocol": {"stream": "second"}}], "script": [)") +
                                        action + "]");
    EXPECT_THAT([&] { CasesIn(file); }, testing::ThrowsMessage<InputError>(HasSubstr(message)));
  }
}

TEST(BudgetTest, ACaseIsAsRareAsItIsLarge) {
  const auto admitted = [](int64_t length) {
    const Case test_case{"", {Sample(Op("erfc"), DType::kFloat, {length}, 0)}};
    fuzz::Budget budget;
    int count = 0;
    for (int run = 0; run < 4096; ++run) count += budget.Admits(test_case) ? 1 : 0;
    return count;
  };
  EXPECT_EQ(admitted(50), 4096);
  EXPECT_EQ(admitted(256), 8 * admitted(2048));
  EXPECT_EQ(admitted(1 << 20), 1);
}

}  // namespace
}  // namespace opconform::harness
