#include "harness/generate/layouts.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

#include "harness/base/review.h"
#include "harness/base/tensor.h"
#include "harness/generate/draws.h"

namespace opconform::harness {
namespace {

// More than the widest vector, in elements of one byte.
constexpr int64_t kRoom = 67;
// In elements of any size, multiples of these are aligned for the vector unit and for the allocator.
constexpr int64_t kBlock = 32;
constexpr int64_t kLine = 512;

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

Call WithLayoutAt(Call call, size_t position, Layout layout, uint64_t seed) {
  call.arguments[position] = Arranged(*call.TensorAt(position), layout, seed);
  return call;
}

Call WithInputLayout(Call call, Layout layout, uint64_t seed) {
  for (Tensor* input : InputsOf(call)) *input = Arranged(*input, layout, seed++);
  return call;
}

Call WithOutputLayout(Call call, Layout layout, uint64_t seed) {
  for (Tensor* output : OutputsOf(call)) *output = Arranged(*output, layout, seed++);
  return call;
}

Shape StridesInOrder(const Shape& shape, const Shape& order) {
  return StridesFor(shape, order, Shape(shape.size(), 1));
}

std::vector<DType> CastsOf(Call call, Product product) {
  if (call.Input() == call.Output()) return {};
  const DType usual = call.Output()->dtype;
  std::vector<DType> casts;
  for (const DTypeInfo& output : NamedDTypes()) {
    call.Output()->dtype = output.dtype;
    if (output.dtype != usual && HasJudgedValues(call, product)) casts.push_back(output.dtype);
  }
  return casts;
}

void Collapse(Shape& shape, unsigned mask, bool lowers_rank) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if ((mask >> axis) % 2 == 1) shape[axis] = 1;
  }
  if (lowers_rank)
    shape.erase(shape.begin(), shape.begin() + std::min<int64_t>(std::countr_one(mask), std::ssize(shape)));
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

}  // namespace opconform::harness
