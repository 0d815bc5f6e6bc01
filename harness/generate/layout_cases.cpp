// Small calls in every layout, at every rank, for each tensor in turn.
#include <algorithm>
#include <numeric>

#include "harness/generate/families.h"
#include "harness/generate/layouts.h"

namespace opconform::harness {
namespace {

void AddAtRank(const Overload& overload, size_t rank, Suite& suite) {
  const Prototype& prototype = overload.prototype();
  const auto add = [&](const Prototype::Positions& positions, Layout layout) {
    Shape shape = SmallShape(rank, suite.NextSeed());
    if (rank > 0 && layout == Layout::kUnitAxes) shape[suite.NextSeed() % rank] = 1;
    Call call = overload.Sample(shape, suite.NextSeed());
    for (const size_t position : positions) call = WithLayoutAt(std::move(call), position, layout, suite.NextSeed());
    suite.Add("every rank", call);
  };
  add({}, Layout::kDense);
  for (const Layout layout : kOutputLayouts) {
    if (rank == 0 && layout != Layout::kOffset) continue;
    for (const size_t position : prototype.tensors()) add({position}, layout);
  }
  if (prototype.tensors().size() == 1 || rank == 0) return;
  for (const size_t position : prototype.inputs()) {
    if (prototype.parameters()[position].IsWritten()) continue;
    for (const Layout layout : kInputOnlyLayouts) add({position}, layout);
  }
  for (const Layout layout : {Layout::kScattered, Layout::kPermuted}) add(prototype.tensors(), layout);
}

// Where the strides agree, a kernel may walk the storages as one, gaps and offset included.
void AddAlike(const Overload& overload, Suite& suite) {
  for (const Layout layout : {Layout::kPermuted, Layout::kStepped, Layout::kPitched, Layout::kSliced}) {
    Call call = overload.Sample({3, 4, 5}, suite.NextSeed());
    const uint64_t seed = suite.NextSeed();
    for (Tensor* tensor : TensorsOf(call)) *tensor = Arranged(*tensor, layout, seed);
    suite.Add("laid out alike", call);
    for (Tensor* moved : {TensorsOf(call).back(), call.Input(), call.Input()}) {
      moved->offset += 3;
      moved->storage.reset();
      suite.Add("laid out alike", call);
    }
  }
}

// Channels last, and any other order that may have a transposing kernel of its own.
void AddEveryOrder(const Overload& overload, const Shape& shape, Suite& suite) {
  Shape order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  while (std::ranges::next_permutation(order).found) {
    for (const size_t position : overload.prototype().tensors()) {
      Call call = overload.Sample(shape, suite.NextSeed());
      Tensor& tensor = *call.TensorAt(position);
      if (tensor.shape.size() != order.size()) continue;
      tensor.strides = StridesInOrder(tensor.shape, order);
      suite.Add("every order of the axes", call);
    }
  }
}

// A cast is often a pass of its own, with its own handling of strides and tails.
void AddCasts(const Overload& overload, Suite& suite) {
  for (const DType output : CastsOf(overload.Sample({5, 27}, 0), suite.product())) {
    Call call = overload.Sample({5, 27}, suite.NextSeed());
    call.Output()->dtype = output;
    for (const Layout layout : {Layout::kOffset, Layout::kScattered}) {
      for (const size_t position : overload.prototype().tensors())
        suite.Add("with a cast", WithLayoutAt(call, position, layout, suite.NextSeed()));
    }
  }
}

}  // namespace

void AddLayoutCases(Suite& suite) {
  const Signature& signature = suite.op().signature();
  for (const Overload& overload : suite.overloads()) {
    for (int64_t round = suite.IsThorough(overload) ? 3 : 1; round > 0; --round) {
      for (size_t rank = signature.min_rank; rank <= signature.max_rank; ++rank) AddAtRank(overload, rank, suite);
    }
    AddCasts(overload, suite);
    if (overload.prototype().tensors().size() > 1) AddAlike(overload, suite);
    for (const Shape& shape : {Shape{3, 17, 35}, {2, 19, 3, 5}}) {
      if (suite.AtLeast(Level::kStandard) && shape.size() <= signature.max_rank) AddEveryOrder(overload, shape, suite);
    }
  }
}

}  // namespace opconform::harness
