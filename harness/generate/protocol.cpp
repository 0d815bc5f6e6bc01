// Cases for the two-phase protocol: when data arrives, what is alive together, and what one call leaves to the next.
#include "harness/base/review.h"
#include "harness/generate/families.h"
#include "harness/generate/layouts.h"
#include "harness/generate/variations.h"

namespace opconform::harness {
namespace {

// The vendor's library caches plans, and declines to make a cached one repeatable. So each case that asks for that has
// a width of its own, in a shape that no earlier case has.
class FreshCalls {
 public:
  FreshCalls(const Overload& overload, Suite& suite)
      : overload_(overload), suite_(suite), width_(overload.in_place ? 101 : 102) {}

  // With about the shape of the original, and a strided input if it has one.
  Call Like(const Call& original) {
    const Shape& shape = original.Input()->shape;
    const Call call = overload_.Sample({shape.front(), 1, shape.back() / 128 * 128 + (width_ += 2)}, suite_.NextSeed());
    return IsDense(*original.Input()) ? call : WithInputLayout(call, Layout::kScattered, suite_.NextSeed());
  }

 private:
  const Overload& overload_;
  Suite& suite_;
  int64_t width_;
};

void AddOrderings(const Call& a, const Call& b, FreshCalls& fresh, Suite& suite) {
  suite.Add("data filled in after phase 1", Driven(a, {.fill = Fill::kAfterPlan}));
  suite.Add("data copied in on the stream", Driven(a, {.fill = Fill::kInStream}));
  suite.Add("a second stream", Driven(a, {.fill = Fill::kInStream, .stream = Stream::kSecond}));
  suite.Add("the default stream", Driven(a, {.stream = Stream::kDefault}));
  // The plain call shows what a second run must give, where the oracle cannot say.
  for (const Reuse reuse : {Reuse::kRepeat, Reuse::kRebind}) {
    const Call call = fresh.Like(a);
    suite.Add(reuse == Reuse::kRepeat ? "a repeatable executor" : "a repeatable executor at new addresses",
              {Driven(call, {.reuse = reuse}), call});
  }
  suite.Add("the same handles again", {Driven(a, {.reuse = Reuse::kReplan}), a});
  suite.Add("the same call again", {a, a, b, a});
  // Each call then runs alone: noise drawn from the other call's seed is wrong only by comparison.
  suite.Add("interleaved executors", {Driven(a, {.order = Order::kInterleaved}), b, a, b});
  suite.Add("two calls in one stream", {Driven(a, {.order = Order::kOverlapped}), b, a, b});
  suite.Add("two streams", {Driven(a, {.order = Order::kOverlapped}), Driven(b, {.stream = Stream::kSecond}), a, b});
}

void AddScripts(const Call& a, const Call& b, FreshCalls& fresh, Suite& suite) {
  using enum Verb;
  const auto second = [](Verb verb) { return Action{.verb = verb, .stream = 1}; };
  suite.Add("an event between the input and the launch", {a},
            {{kPlan}, {kFeed}, {kRecord}, second(kWait), second(kLaunch), second(kSync)});
  suite.Add("an event after the launch", {a}, {{kPlan}, {kLaunch}, {kRecord}, {kSyncEvent}});
  suite.Add("an executor run on one stream, then twice on another", {fresh.Like(a)},
            {{kPlanRepeatable}, {kLaunch}, {kSync}, second(kLaunch), second(kLaunch), second(kSync)});
  suite.Add("an executor rebound twice", {fresh.Like(a)},
            {{kPlanRepeatable}, {kLaunch}, {kSync}, {kRebind}, {kLaunch}, {kSync}, {kRebind}, {kLaunch}});
  suite.Add("an executor that outlives another, and its stream", {a, b},
            {{kPlan}, {kPlan, 1}, {kLaunch, 1}, {kSync}, {kRelease, 1}, {kRenewStream}, {kLaunch}});
  suite.Add("an executor run beside another, then alone", {fresh.Like(a), b},
            {{kPlanRepeatable}, {kPlan, 1}, {kLaunch}, {kLaunch, 1}, {kSync}, {kLaunch}});
}

// A plan cache whose key misses an argument serves the second call with the first one's plan.
void AddSimilarCalls(const Overload& overload, Suite& suite) {
  const uint64_t seed = suite.NextSeed() / 2;
  const Call call = overload.Sample({6, 6}, seed);
  suite.Add("the same shape with other attributes",
            {call, overload.Sample({6, 6}, seed + 1), overload.Sample({6, 6}, seed + 2)});
  for (const Call& near : overload.op->cases().NearAttributes(call))
    suite.Add("an attribute changed a little", {call, near});
  suite.Add("the same count in another shape", {overload.Sample({4, 9}, seed), overload.Sample({9, 4}, seed)});
  for (const Layout layout : {Layout::kOffset, Layout::kPermuted, Layout::kStepped}) {
    suite.Add("the same shape in another layout",
              {call, WithInputLayout(call, layout, seed), WithInputLayout(call, layout, seed + 1)});
    if (!call.in_place) suite.Add("the same shape in another layout", {call, WithOutputLayout(call, layout, seed)});
  }
  for (const Operator* other : suite.partners()) {
    if (other == overload.op || !Contains(other->Forms(), overload.in_place)) continue;
    const Call next = Overload{other, overload.dtype, overload.in_place}.Sample({6, 6}, seed);
    if (HasJudgedValues(next, suite.product())) suite.Add("the same tensors for another operator", {call, next});
  }
  if (overload.dtype != DType::kFloat) return;
  for (const Call& mutant : Mutants(call)) suite.Add("the same call with one argument changed", {call, mutant});
}

// Enough plans to fill a cache and make its keys collide, and then each of them again.
void AddManyShapes(const Overload& overload, Suite& suite) {
  constexpr int64_t kSide = 34;
  std::vector<Call> steps(2 * kSide * kSide);
  for (int64_t i = 0; i < std::ssize(steps); ++i) steps[i] = overload.Sample({1 + i / kSide % kSide, 2 + i % kSide}, 0);
  suite.Add("many shapes, each twice", std::move(steps));
}

// Enough calls at once to wrap a ring of plans or of launch arguments.
void AddManyInFlight(const Overload& overload, Suite& suite) {
  for (const Order order : {Order::kInterleaved, Order::kOverlapped}) {
    const auto make = [&](int64_t i) { return overload.Sample({2, 5 + i % 7}, suite.NextSeed()); };
    suite.AddIfAny(order == Order::kInterleaved ? "many executors alive" : "many launches in one stream",
                   InFlight(make, suite.Scale(70, 300), order));
  }
}

}  // namespace

void AddProtocolCases(Suite& suite) {
  const Operator& op = suite.op();
  for (const Overload& overload : suite.overloads()) {
    FreshCalls fresh(overload, suite);
    for (const Shape& shape : {Shape{1, 3}, {5, 37}, {3, suite.IsThorough(overload) ? 23011 : 701}}) {
      const uint64_t seed = suite.NextSeed() / 2;
      const Call a = overload.Sample(shape, seed);
      const Call b = overload.Sample(shape, seed + 1);
      AddOrderings(a, b, fresh, suite);
      // Strided calls are the ones that use a workspace.
      if (shape[0] == 5) {
        const Call strided_a = WithInputLayout(a, Layout::kScattered, seed);
        const Call strided_b = WithInputLayout(b, Layout::kPermuted, seed);
        AddOrderings(strided_a, strided_b, fresh, suite);
        AddScripts(a, b, fresh, suite);
        AddScripts(strided_a, strided_b, fresh, suite);
      }
      if (overload.in_place) suite.Add("both forms", {Sample(op, overload.dtype, shape, seed), a});
    }
    // A library may treat one element as a scalar, and fold it into the plan.
    const Call single = overload.Sample(overload.Row(1), suite.NextSeed());
    AddOrderings(overload.Sample(overload.Row(1), suite.NextSeed()), single, fresh, suite);
    AddSimilarCalls(overload, suite);
    AddManyInFlight(overload, suite);
    if (overload.dtype == DType::kFloat && suite.AtLeast(Level::kStandard)) AddManyShapes(overload, suite);
    // An edge value may take a path of its own, as where seed 0 means "choose a seed".
    for (const Call& edge : op.cases().AttributeVariants(overload.Sample({5, 37}, suite.NextSeed()))) {
      suite.Add("the same call again", {edge, edge});
    }
  }
}

}  // namespace opconform::harness
