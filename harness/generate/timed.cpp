#include "harness/generate/timed.h"

#include "harness/base/review.h"
#include "harness/generate/layouts.h"

namespace opconform::harness {
namespace {

constexpr int64_t kMostTimedCalls = 64;
// A size is the square of a side, and the sides grow fourfold.
constexpr int64_t kSideFactor = 4;
constexpr int64_t kLeastSideOfAView = 32;

Case Timed(Call call, const char* layout) {
  call.protocol.times = kMostTimedCalls;
  return {.name = layout, .steps = {std::move(call)}, .timed_as = layout};
}

// Row-major, but with each stride from that axis to the first doubled.
void Spread(Tensor& tensor, size_t axis) {
  tensor.strides = RowMajorStrides(tensor.shape);
  for (size_t i = 0; i <= axis && i < tensor.shape.size(); ++i) (*tensor.strides)[i] *= 2;
}

void AddLayouts(const Overload& overload, int64_t side, Suite& suite) {
  const int64_t size = side * side;
  const auto add = [&](const char* layout, const Shape& shape, const auto& change) {
    Call call = overload.Sample(shape, 0);
    const RuleList plain = Review(call, suite.product());
    change(call);
    if (Review(call, suite.product()) == plain) suite.AddCase(Timed(std::move(call), layout));
  };
  const auto as_it_is = [](Call&) {};
  add("odd length", overload.Row(size + 3), as_it_is);
  add("unaligned", overload.Row(size), [](Call& call) {
    for (Tensor* tensor : TensorsOf(call)) tensor->offset = 1;
  });
  add("square", {side, side}, as_it_is);
  // The page of ReflectionPad1d warns of last two axes with fewer than 16 elements.
  add("short rows", {size / 8, 2, 4}, as_it_is);
  add("sliced short rows", {size / 4, 4}, [](Call& call) { Spread(*call.Input(), 0); });
  add("stepped input", {side, side}, [](Call& call) { Spread(*call.Input(), 1); });
  add("stepped output", {side, side}, [](Call& call) { Spread(*call.Output(), 1); });
  add("transposed input", {side, side}, [](Call& call) {
    *call.Input() = Arranged(*call.Input(), Layout::kTransposed, 0);
    call.Input()->storage.reset();
  });
  if (overload.op->signature().broadcasts)
    add("broadcast", {side, side}, [&](Call& call) { InputsOf(call).back()->shape = {1, side}; });
}

}  // namespace

void AddTimedCases(Suite& suite) {
  const int64_t largest = suite.AtLeast(Level::kExhaustive) ? 8192 : suite.Scale(512, 2048);
  for (const Overload& overload : suite.overloads()) {
    for (int64_t side = 2; side <= largest; side *= kSideFactor) {
      const bool has_views = side >= kLeastSideOfAView && side < largest;
      if (has_views || !overload.in_place)
        suite.AddCase(Timed(overload.Sample(overload.Row(side * side), 0), overload.in_place ? "in place" : "dense"));
      if (has_views && !overload.in_place) AddLayouts(overload, side, suite);
    }
  }
}

void MakeTimed(Case& test_case, Product product) {
  Call& call = test_case.steps[0];
  if (test_case.steps.size() > 1 || !test_case.script.empty() || test_case.search > 0 || UsesSharedBuffer(call) ||
      call.protocol != Protocol{} || !HasJudgedValues(call, product))
    return;
  const bool dense = std::ranges::all_of(TensorsOf(call), [](const Tensor* tensor) { return IsDense(*tensor); });
  call.protocol.times = kMostTimedCalls;
  test_case.timed_as = call.in_place ? "in place" : dense ? "dense" : "strided";
}

}  // namespace opconform::harness
