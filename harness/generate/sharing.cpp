// Tensors that are views of one buffer, as in a framework's arena.
#include "harness/generate/families.h"
#include "harness/generate/layouts.h"
#include "harness/generate/variations.h"

namespace opconform::harness {
namespace {

void AddNeighbours(const Call& call, Suite& suite) {
  for (const bool reversed : {false, true}) suite.AddIfAny("neighbours", AsNeighbours(call, reversed));
}

// A library that works tile by tile, or through a copy, goes wrong only in a long or a strided view.
void AddLongAndStridedViews(const Overload& overload, Suite& suite) {
  for (const Shape& shape : {overload.Row(1), Shape{3, 2731}}) {
    const Call call = overload.Sample(shape, suite.NextSeed());
    suite.AddIfAny("output on the input", OnItsInput(call));
    for (const Layout layout : {Layout::kOffset, Layout::kPermuted, Layout::kStepped})
      suite.AddIfAny("output on the input", OnItsInput(WithOutputLayout(call, layout, suite.NextSeed())));
  }
  for (const Operator* next : suite.partners()) {
    const uint64_t layout_seed = suite.NextSeed();
    const Call first = WithOutputLayout(overload.Sample({5, 37}, suite.NextSeed()), Layout::kStepped, layout_seed);
    for (const bool in_place : next->Forms())
      suite.AddIfAny("chain", Chained(first, *next, in_place, suite.NextSeed(), suite.product()));
  }
}

}  // namespace

void AddSharingCases(Suite& suite) {
  for (const Overload& overload : suite.overloads()) {
    for (const Shape& shape : {Shape{7, 1}, {5, 37}}) {
      const auto sample = [&] { return overload.Sample(shape, suite.NextSeed()); };
      AddNeighbours(sample(), suite);
      const uint64_t layout_seed = suite.NextSeed();
      AddNeighbours(WithOutputLayout(sample(), Layout::kStepped, layout_seed), suite);
      suite.AddIfAny("output on the input", OnItsInput(sample()));
      const Call first = sample();
      suite.AddIfAny("chain", Chained(first, suite.op(), false, suite.NextSeed(), suite.product()));
    }
  }
  for (const Overload& overload : suite.overloads()) AddLongAndStridedViews(overload, suite);
}

}  // namespace opconform::harness
