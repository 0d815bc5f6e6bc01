// Small calls in every layout, at every rank, for the input and the output in turn.
#include <algorithm>
#include <numeric>

#include "harness/generate/layouts.h"
#include "harness/generate/suite.h"

namespace opconform::harness {
namespace {

void AddAtRank(const Variety& variety, size_t rank, Suite& suite) {
  const auto add = [&](Layout input, Layout output) {
    Shape shape = SmallShape(rank, suite.NextSeed());
    if (rank > 0 && (input == Layout::kUnitAxes || output == Layout::kUnitAxes)) shape[suite.NextSeed() % rank] = 1;
    Call call = variety.Sample(shape, suite.NextSeed());
    call.self = Arranged(*call.self, input, suite.NextSeed());
    if (call.out) call.out = Arranged(*call.out, output, suite.NextSeed());
    suite.Add("layout", call);
  };
  add(Layout::kDense, Layout::kDense);
  for (const Layout layout : kOutputLayouts) {
    if (rank == 0 && layout != Layout::kOffset) continue;
    add(layout, Layout::kDense);
    if (!variety.in_place) add(Layout::kDense, layout);
  }
  if (variety.in_place || rank == 0) return;
  for (const Layout layout : kInputOnlyLayouts) add(layout, Layout::kDense);
  add(Layout::kScattered, Layout::kScattered);
  add(Layout::kPermuted, Layout::kPermuted);
}

// Where the strides agree, a kernel may walk both storages as one, gaps and offset included.
void AddAlike(const Variety& variety, Suite& suite) {
  for (const Layout layout : {Layout::kPermuted, Layout::kStepped, Layout::kPitched, Layout::kSliced}) {
    Call call = variety.Sample({3, 4, 5}, suite.NextSeed());
    const uint64_t seed = suite.NextSeed();
    call.self = Arranged(*call.self, layout, seed);
    call.out = Arranged(*call.out, layout, seed);
    suite.Add("both laid out alike", call);
    for (Tensor* moved : {&*call.out, &*call.self, &*call.self}) {
      moved->offset += 3;
      moved->storage.reset();
      suite.Add("both laid out alike", call);
    }
  }
}

// Channels last, and any other order that may have a transposing kernel of its own.
void AddEveryOrder(const Variety& variety, const Shape& shape, Suite& suite) {
  Shape order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  while (std::ranges::next_permutation(order).found) {
    for (const bool input : {true, false}) {
      Call call = variety.Sample(shape, suite.NextSeed());
      std::optional<Tensor>& tensor = input ? call.self : call.out;
      if (!tensor) continue;
      tensor->strides = StridesInOrder(tensor->shape, order);
      suite.Add("every order of the axes", call);
    }
  }
}

// A cast is often a pass of its own, with its own handling of strides and tails.
void AddCasts(const Variety& variety, Suite& suite) {
  if (variety.in_place) return;
  for (const DType output : CastsOf(variety.Sample({5, 27}, 0), suite.product())) {
    Call call = variety.Sample({5, 27}, suite.NextSeed());
    call.out->dtype = output;
    for (const Layout layout : {Layout::kOffset, Layout::kScattered}) {
      Call arranged = call;
      arranged.self = Arranged(*call.self, layout, suite.NextSeed());
      suite.Add("layout with a cast", arranged);
      arranged = call;
      arranged.out = Arranged(*call.out, layout, suite.NextSeed());
      suite.Add("layout with a cast", arranged);
    }
  }
}

}  // namespace

void AddLayoutCases(const Operator& op, Suite& suite) {
  for (const Variety& variety : VarietiesOf(op, suite.product())) {
    for (int64_t round = suite.Scale(1, 3); round > 0; --round) {
      for (size_t rank = op.signature().min_rank; rank <= op.signature().max_rank; ++rank)
        AddAtRank(variety, rank, suite);
    }
    AddCasts(variety, suite);
    if (!variety.in_place) AddAlike(variety, suite);
    for (const Shape& shape : {Shape{3, 17, 35}, {2, 19, 3, 5}}) {
      if (suite.AtLeast(Level::kStandard) && shape.size() <= op.signature().max_rank)
        AddEveryOrder(variety, shape, suite);
    }
  }
}

}  // namespace opconform::harness
