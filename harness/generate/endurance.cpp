// Calls that are made over and over, or are alive by the thousand: for leaks, and for counters and rings that run out.
#include "harness/base/review.h"
#include "harness/generate/families.h"
#include "harness/generate/layouts.h"
#include "harness/generate/variations.h"

namespace opconform::harness {
namespace {

// A loop goes on by itself while memory is growing, so this is enough to begin with.
constexpr int64_t kWatchedTimes = 32;
constexpr int64_t kPast14Bits = (1 << 14) + 100;
constexpr int64_t kCallsPast16Bits = (1 << 16) + 100;

// Each way through a library may have a leak of its own.
void AddWatchedLoops(const Overload& overload, Suite& suite) {
  const auto add = [&](const char* topic, const Call& call, Protocol protocol = {}) {
    protocol.times = kWatchedTimes;
    suite.Add(topic, Driven(call, protocol));
  };
  const Call call = overload.Sample({2, 3}, suite.NextSeed());
  add("over and over", call);
  for (const size_t position : call.prototype().tensors())
    add("over and over", WithLayoutAt(call, position, Layout::kScattered, suite.NextSeed()));
  if (const std::vector<DType> casts = CastsOf(call, suite.product()); !casts.empty()) {
    Call cast = call;
    cast.Output()->dtype = casts[suite.NextSeed() % casts.size()];
    add("over and over", cast);
  }
  if (overload.dtype != suite.overloads()[0].dtype) return;
  add("over and over", overload.Sample({3, 1367}, suite.NextSeed()));
  add("empty, over and over", overload.Sample({0, 2, 3}, suite.NextSeed()));
  add("handed off over and over", call, {.launcher = Launcher::kOtherThread});
  add("made repeatable over and over", overload.Sample({2, 1, 11}, suite.NextSeed()), {.reuse = Reuse::kRepeat});
  RuleList refusals = {nullptr};
  for (const Call& mutant : Mutants(call)) {
    const Rule* refusal = RequiredRefusal(Review(mutant, suite.product()));
    if (Contains(refusals, refusal) || mutant.protocol != Protocol{}) continue;
    refusals.push_back(refusal);
    add("refused over and over", mutant);
  }
}

}  // namespace

void AddEnduranceCases(Suite& suite) {
  for (const Overload& overload : suite.overloads()) AddWatchedLoops(overload, suite);
  if (suite.overloads().empty()) return;
  const Overload& leading = suite.overloads()[0];
  for (const Order order : {Order::kInterleaved, Order::kOverlapped}) {
    const auto make = [&](int64_t i) { return leading.Sample(leading.Row(2 + i % 3), suite.NextSeed()); };
    suite.AddIfAny(
        order == Order::kInterleaved ? "thousands of executors alive" : "thousands of launches in one stream",
        InFlight(make, suite.Scale(1100, 4200), order));
  }
  const Call call = leading.Sample(leading.Row(2), suite.NextSeed());
  suite.Add("thousands of times", Driven(call, {.times = suite.Scale(kPast14Bits, kCallsPast16Bits)}));
  if (!suite.AtLeast(Level::kStandard)) return;
  suite.Add("thousands of times", Driven(WithInputLayout(call, Layout::kStepped, 0), {.times = kPast14Bits}));
}

}  // namespace opconform::harness
