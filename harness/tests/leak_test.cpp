// The leak detector, on made-up histories of memory use.
#include "harness/check/leak.h"
#include "harness/tests/fixtures.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>

namespace opconform::harness {
namespace {

using testing::HasSubstr;

struct Watched {
  int64_t calls = 0;
  std::string finding;
};

// Runs the shortest loop that is watched, for as long as the detector asks. `bytes` is the use after so many calls.
Watched Watch(const std::function<int64_t(int64_t)>& bytes, size_t meter = 0) {
  LeakDetector detector;
  int64_t calls = 0;
  while (calls < LeakDetector::kFewestCalls || detector.IsUndecided()) {
    MemoryUse use{};
    use.at(meter) = bytes(++calls);
    if (LeakDetector::IsDue(calls)) detector.Add(calls, use);
  }
  const Criteria criteria;
  Judgement judgement(criteria);
  const Call call = NullCall(Op("erfc"));
  judgement.Focus(0, call);
  detector.Conclude(judgement);
  const std::vector<Violation>& violations = judgement.outcome().violations;
  return {calls, violations.empty() ? "" : violations[0].actual};
}

TEST(LeakTest, SteadyGrowthIsFoundOnEachMeter) {
  const auto leak = [](int64_t calls) { return 1'000'000 + 16 * calls; };
  EXPECT_THAT(Watch(leak, 0).finding, HasSubstr("the heap still grew by 16 bytes a call"));
  EXPECT_THAT(Watch(leak, 2).finding, HasSubstr("device memory still grew by 16 bytes a call"));
}

TEST(LeakTest, ALargeLeakIsFoundBeforeItFillsTheMachine) {
  const Watched watched = Watch([](int64_t calls) { return calls << 20; });
  EXPECT_THAT(watched.finding, HasSubstr("1048576 bytes a call"));
  EXPECT_EQ(watched.calls, 1024);
}

TEST(LeakTest, ASteadyLibraryCostsOnlyTheShortestLoop) {
  const Watched watched = Watch([](int64_t calls) { return 5000 + calls % 3 * 100; });
  EXPECT_EQ(watched.finding, "");
  EXPECT_EQ(watched.calls, LeakDetector::kFewestCalls);
}

TEST(LeakTest, ACacheWithABoundIsNoLeak) {
  for (const int64_t bound : {20, 100, 1000, 10'000, 16'384, 57'000})
    EXPECT_EQ(Watch([=](int64_t calls) { return 4096 * std::min(calls, bound); }).finding, "") << bound;
}

TEST(LeakTest, ACacheDoesNotHideASmallerLeak) {
  const auto both = [](int64_t calls) { return 4096 * std::min<int64_t>(calls, 10'000) + 16 * calls; };
  EXPECT_THAT(Watch(both).finding, HasSubstr("16 bytes a call"));
}

TEST(LeakTest, GrowthThatSlowsDownIsNoLeak) {
  EXPECT_EQ(Watch([](int64_t calls) { return static_cast<int64_t>(1e6 * std::log10(calls)); }).finding, "");
}

}  // namespace
}  // namespace opconform::harness
