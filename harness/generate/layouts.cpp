#include "harness/generate/layouts.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "harness/cases/view.h"
#include "harness/generate/suite.h"
#include "harness/operators/review.h"

namespace opconform::harness {
namespace {

// More than the widest vector, in elements of one byte.
constexpr int64_t kRoom = 67;
// In elements of any size, multiples of these are aligned for the vector unit and for the allocator.
constexpr int64_t kBlock = 32;
constexpr int64_t kLine = 512;

class Draws {
 public:
  explicit Draws(uint64_t seed) : seed_(seed) {}
  int64_t Below(size_t bound) { return static_cast<int64_t>(SplitMix(seed_, count_++) % bound); }

 private:
  uint64_t seed_;
  uint64_t count_ = 0;
};

// `order` lists the axes from the slowest to the fastest; `steps` spreads each out by a factor.
Shape StridesFor(const Shape& shape, const Shape& order, const Shape& steps) {
  Shape strides(shape.size());
  int64_t stride = 1;
  for (const int64_t axis : std::views::reverse(order)) {
    strides[axis] = stride * steps[axis];
    stride = strides[axis] * std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

// Sattolo's shuffle, which moves every axis.
void Shuffle(std::span<int64_t> order, Draws& draws) {
  for (size_t i = order.size(); i-- > 1;) std::swap(order[i], order[draws.Below(i)]);
}

Shape ChooseStrides(const Shape& shape, Layout layout, Draws& draws) {
  const size_t rank = shape.size();
  Shape order(rank);
  std::iota(order.begin(), order.end(), 0);
  Shape steps(rank, 1);
  if (layout == Layout::kPermuted || layout == Layout::kScattered) Shuffle(order, draws);
  if (layout == Layout::kTransposed && rank >= 2)
    Shuffle(std::span(order).last(rank <= 3 || draws.Below(2) == 0 ? 2 : 2 + draws.Below(rank - 2)), draws);
  if (layout == Layout::kStepped) steps.back() = 2 + draws.Below(2);
  if (layout == Layout::kScattered) steps[draws.Below(rank)] = 2 + draws.Below(2);
  Shape strides = StridesFor(shape, order, steps);

  if (layout == Layout::kPitched) {
    // Each slower axis steps over the widened ones.
    int64_t gap = 1 + draws.Below(5);
    for (int64_t axis = draws.Below(std::max<size_t>(rank, 2) - 1); axis >= 0;
         gap *= std::max<int64_t>(shape[axis--], 1))
      strides[axis] += gap;
  }
  for (size_t axis = 0; axis < rank; ++axis) {
    if (layout == Layout::kUnitAxes && shape[axis] == 1) strides[axis] = draws.Below(3) * 997;
    if (layout == Layout::kSliding) strides[axis] = 1 + draws.Below(2);
  }
  if (layout == Layout::kExpanded) strides[draws.Below(rank)] = 0;
  return strides;
}

// Half the time the rows start on block boundaries, which is what a copy engine's fast path asks for.
Tensor Sliced(Tensor tensor, Draws& draws) {
  const size_t rank = tensor.shape.size();
  const bool aligned = draws.Below(2) == 0;
  Shape whole = tensor.shape;
  Shape start(rank);
  for (const size_t axis : {static_cast<size_t>(draws.Below(rank)), aligned ? rank - 1 : draws.Below(rank)}) {
    const int64_t unit = aligned && axis == rank - 1 ? kBlock : 1;
    start[axis] = unit * draws.Below(3);
    whole[axis] = (start[axis] + tensor.shape[axis]) / unit * unit + unit;
  }
  tensor.strides = RowMajorStrides(whole);
  tensor.offset = std::inner_product(start.begin(), start.end(), tensor.strides->begin(), int64_t{0});
  tensor.storage = std::move(whole);
  if (IsDense(tensor)) tensor.strides.reset();
  return tensor;
}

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
      tensor->strides = StridesFor(tensor->shape, order, Shape(shape.size(), 1));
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

Tensor Arranged(Tensor tensor, Layout layout, uint64_t seed) {
  Draws draws(seed);
  if (layout == Layout::kSliced && !tensor.shape.empty()) return Sliced(std::move(tensor), draws);
  if (layout >= Layout::kPermuted && !tensor.shape.empty()) tensor.strides = ChooseStrides(tensor.shape, layout, draws);
  if (IsDense(tensor)) tensor.strides.reset();
  // The pages' samples declare the view's shape as the storage's, which says nothing of the strides.
  if ((layout == Layout::kPermuted || layout == Layout::kTransposed) && tensor.strides && draws.Below(2) == 0)
    tensor.storage = tensor.shape;
  if (layout == Layout::kOffset || layout == Layout::kScattered)
    tensor.offset = draws.Below(4) == 0 ? kLine : 1 + draws.Below(40);
  if (layout == Layout::kRoomAfter || tensor.offset != 0) tensor.storage = Shape{ReachOf(tensor).end + kRoom};
  return tensor;
}

std::vector<DType> CastsOf(Call call, Product product) {
  const DType usual = call.out->dtype;
  std::vector<DType> casts;
  for (const DTypeInfo& output : NamedDTypes()) {
    call.out->dtype = output.dtype;
    if (output.dtype != usual && HasJudgedValues(call, product)) casts.push_back(output.dtype);
  }
  return casts;
}

Shape SmallShape(size_t rank, uint64_t seed) {
  Draws draws(seed);
  Shape shape(rank);
  const int64_t parity = draws.Below(2);
  for (size_t axis = 0; axis < rank; ++axis) {
    shape[axis] = 2 + (static_cast<int64_t>(axis) + parity) % 2 + (rank <= 3 ? 2 * draws.Below(rank == 1 ? 16 : 4) : 0);
  }
  return shape;
}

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
