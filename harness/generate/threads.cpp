// Calls that are handed from one thread to another, and calls that two threads make at once.
#include "harness/base/review.h"
#include "harness/generate/families.h"
#include "harness/generate/layouts.h"
#include "harness/generate/variations.h"

namespace opconform::harness {
namespace {

constexpr int64_t kFewTimes = 8;

void AddHandOffs(const Call& a, const Call& b, Suite& suite) {
  constexpr Launcher kOther = Launcher::kOtherThread;
  suite.Add("launched by another thread", {Driven(a, {.launcher = kOther}), a});
  // A task queue lags behind the thread that plans.
  suite.Add("launched later by another thread",
            {Driven(a, {.order = Order::kInterleaved, .launcher = kOther}), Driven(b, {.launcher = kOther}), a, b});
}

// State that is set up on first use can race only once in a process.
void AddFirstCalls(const Overload& overload, Suite& suite) {
  const bool leads = &overload == suite.overloads().data();
  const int64_t usual = leads ? suite.Scale(4, 8) : suite.Scale(overload.in_place ? 0 : 1, 2);
  for (int64_t left = !suite.IsThinned() ? usual : leads ? suite.Scale(1, 2) : 0; left > 0; --left) {
    const Call other = overload.Sample({3, 5}, suite.NextSeed());
    Case test_case = AtOnce(overload.Sample({2, 37}, suite.NextSeed()), other, kFewTimes);
    test_case.new_process = true;
    suite.AddIfAny("the first calls of a process at once", std::move(test_case));
  }
}

// A pool of threads or a table may be set up for the first large call, and race with it. If that goes wrong in one
// process of twenty, all of these pass with a probability of 0.95^96, which is under 1%. A thinned suite
// has only two, since a library may take a second to load, and its operators mostly share what is set up.
void AddFirstLargeCalls(const Overload& overload, Suite& suite) {
  for (int left = suite.IsThinned() ? 2 : 96; left > 0; --left) {
    Call call = overload.Sample({1021, 1031}, suite.NextSeed());
    // Drawing a million values would take longer than the call.
    if (suite.op().signature().reference_bytes == 0) call = WithRepeatingInputs(std::move(call));
    suite.AddCase({.name = "the first large call of a process", .steps = {std::move(call)}, .new_process = true});
  }
}

// Only these may go through a pool of threads, or a scratch buffer that the library keeps.
void AddLargeCalls(const Overload& overload, Suite& suite) {
  for (const Layout layout : {Layout::kDense, Layout::kPermuted}) {
    const auto large = [&](int64_t rows) {
      return WithInputLayout(overload.Sample({rows, 1031}, suite.NextSeed()), layout, 1);
    };
    const Call first = large(1021);
    suite.AddIfAny("large calls at once", AtOnce(first, large(1019), 4));
  }
}

void AddOtherCallsBeside(const Call& call, int64_t times, Suite& suite) {
  for (const Operator* other : suite.partners()) {
    const Call beside = Sample(*other, LeadingDType(call), {3, 5}, suite.NextSeed());
    if (other != call.op && HasJudgedValues(beside, suite.product()))
      suite.AddIfAny("at once with another operator", AtOnce(call, beside, times));
  }
  Call refused = call;
  SetNull(refused, refused.prototype().outputs()[0]);
  suite.AddIfAny("at once with a refused call", AtOnce(call, refused, times));
  suite.AddIfAny("at once with a refused call", AtOnce(refused, refused, times));
}

}  // namespace

void AddThreadCases(Suite& suite) {
  for (const Overload& overload : suite.overloads()) {
    const int64_t times = suite.IsThorough(overload) ? 600 : 100;
    const uint64_t seed = suite.NextSeed() / 2;
    const Call a = overload.Sample({2, 7}, seed);
    const Call b = overload.Sample({3, 5}, seed + 1);
    const Call strided_a = WithInputLayout(a, Layout::kScattered, seed);
    const Call strided_b = WithInputLayout(b, Layout::kPermuted, seed);
    AddHandOffs(a, b, suite);
    AddHandOffs(strided_a, strided_b, suite);
    suite.AddIfAny("at once", AtOnce(a, b, times));
    suite.AddIfAny("at once", AtOnce(strided_a, strided_b, times));
    // Here it is the kernels that overlap.
    suite.AddIfAny("at once", AtOnce(overload.Sample({3, 701}, seed), overload.Sample({2, 1031}, seed + 1), times / 8));
    if (&overload != suite.overloads().data()) continue;
    suite.AddIfAny("at once, many times", AtOnce(a, b, 16 * times));
    AddOtherCallsBeside(a, times, suite);
    if (suite.AtLeast(Level::kStandard)) AddLargeCalls(overload, suite);
  }
  for (const Overload& overload : suite.overloads()) AddFirstCalls(overload, suite);
  if (suite.AtLeast(Level::kStandard) && !suite.overloads().empty()) AddFirstLargeCalls(suite.overloads()[0], suite);
}

}  // namespace opconform::harness
