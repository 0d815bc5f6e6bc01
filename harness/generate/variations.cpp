#include "harness/generate/variations.h"

#include <algorithm>

#include "harness/base/review.h"
#include "harness/generate/case_source.h"

namespace opconform::harness {
namespace {

void Share(Tensor& tensor) {
  tensor.buffer = 0;
  tensor.storage.reset();
}

// It takes the layout of the other, and keeps its data.
void MakeSameView(Tensor& tensor, Tensor& other) {
  tensor.strides = other.strides;
  tensor.offset = other.offset;
  Share(tensor);
  Share(other);
}

Case InOneBuffer(std::vector<Call> steps) { return {.steps = std::move(steps), .buffers = {Buffer{}}}; }

}  // namespace

Call WithRepeatingInputs(Call call) {
  for (Tensor* input : InputsOf(call)) input->data = Repeating(input->data, Info(input->dtype));
  return call;
}

std::optional<Case> AsNeighbours(Call call, bool reversed) {
  std::vector<Tensor*> tensors = TensorsOf(call);
  if (tensors.size() < 2) return std::nullopt;
  if (reversed) std::ranges::reverse(tensors);
  int64_t end = 0;
  for (Tensor* tensor : tensors) {
    const int size = Info(tensor->dtype).Size();
    Share(*tensor);
    tensor->offset = (end + size - 1) / size;
    end = ReachOf(*tensor).end * size;
  }
  return InOneBuffer({std::move(call)});
}

std::optional<Case> OnItsInput(Call call) {
  if (call.Input() == call.Output() || call.Input()->shape != call.Output()->shape) return std::nullopt;
  MakeSameView(*call.Input(), *call.Output());
  if (!IsSameView(*call.Input(), *call.Output())) return std::nullopt;
  return InOneBuffer({std::move(call)});
}

std::optional<Case> Chained(Call first, const Operator& next, bool in_place, uint64_t variant, Product product) {
  if (!Contains(next.Forms(), in_place)) return std::nullopt;
  Call second = Overload{&next, first.Output()->dtype, in_place}.Sample(first.Output()->shape, variant);
  if (second.Input()->shape != first.Output()->shape || second.Input()->dtype != first.Output()->dtype)
    return std::nullopt;
  MakeSameView(*second.Input(), *first.Output());
  if (!HasJudgedValues(second, product)) return std::nullopt;
  first.protocol.order = Order::kOverlapped;
  return InOneBuffer({std::move(first), std::move(second)});
}

std::optional<Call> WithWideSpan(Call call, size_t position, Widen how, int64_t elements) {
  Tensor& tensor = *call.TensorAt(position);
  tensor.storage.reset();
  if (how == Widen::kOffset) {
    tensor.offset = elements + 3;
    return call;
  }
  const auto axis = std::ranges::find_if(tensor.shape, [](int64_t extent) { return extent > 1; });
  if (axis == tensor.shape.end()) return std::nullopt;
  tensor.strides = StridesOf(tensor);
  (*tensor.strides)[axis - tensor.shape.begin()] = (elements + *axis - 2) / (*axis - 1);
  return call;
}

Case InFloatMode(const Call& call, FloatMode mode) {
  const Call in_mode = Driven(call, {.float_mode = mode});
  return {.steps = {in_mode, in_mode, call}};
}

Case AtOnce(Call first, Call second, int64_t times) {
  return {.steps = {Driven(std::move(first), {.order = Order::kConcurrent, .times = times}),
                    Driven(std::move(second), {.times = times})}};
}

Case InFlight(const std::function<Call(int64_t)>& make, int64_t count, Order order) {
  std::vector<Call> steps(count);
  for (int64_t i = 0; i < count; ++i) steps[i] = Driven(make(i), {.order = order});
  steps.insert(steps.begin(), Driven(steps.front(), {}));
  return {.steps = std::move(steps)};
}

}  // namespace opconform::harness
