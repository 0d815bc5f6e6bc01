#include "harness/operators/kernel/pattern.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

namespace opconform::harness {
namespace {

constexpr size_t kLongestLiteral = 16;

int64_t Allowed(const FreeAxis& axis, int64_t length) {
  return std::max((length + axis.multiple_of - 1) / axis.multiple_of * axis.multiple_of, axis.least);
}

bool IsWide(DType dtype) { return dtype == DType::kInt32 || dtype == DType::kInt64; }

// The axis's first number is an extent of the call, and a whole multiple of its length.
std::vector<size_t> AxesOfFirstInput(const CallPattern& pattern) {
  Call call = pattern.example;
  const std::vector<Number> numbers = NumbersOf(call);
  std::vector<size_t> found;
  for (size_t axis = 0; axis < pattern.axes.size(); ++axis) {
    if (numbers[pattern.axes[axis].numbers[0]].position == call.prototype().inputs()[0]) found.push_back(axis);
  }
  std::ranges::sort(found, {}, [&](size_t axis) { return pattern.axes[axis].numbers[0]; });
  return found;
}

void Scale(Call& call, const FreeAxis& axis, int64_t from, int64_t to) {
  const std::vector<Number> numbers = NumbersOf(call);
  for (const size_t place : axis.numbers) {
    if (place >= numbers.size()) continue;
    int64_t& value = *numbers[place].value;
    value = axis.keeps_differences ? std::max<int64_t>(value + to - from, 0) : value / from * to;
  }
}

}  // namespace

// The extents come first, so that other data does not move them.
std::vector<Number> NumbersOf(Call& call) {
  std::vector<Number> numbers;
  for (const size_t position : call.prototype().tensors()) {
    for (int64_t& extent : call.TensorAt(position)->shape) numbers.push_back({&extent, position, true});
  }
  const auto add = [&](uint64_t& bits, size_t position) {
    numbers.push_back({reinterpret_cast<int64_t*>(&bits), position, false});
  };
  for (const size_t position : call.prototype().attributes()) {
    auto* scalar = std::get_if<Scalar>(&call.arguments[position]);
    if (scalar != nullptr && scalar->dtype == DType::kInt64) add(scalar->bits, position);
    auto* array = std::get_if<IntArray>(&call.arguments[position]);
    if (array == nullptr || ParameterAt(call, position).dtype == DType::kString) continue;
    for (int64_t& item : *array) numbers.push_back({&item, position, false});
  }
  for (const size_t position : call.prototype().inputs()) {
    if (!MayBeIndex(call, position)) continue;
    Data& data = call.TensorAt(position)->data;
    if (auto* range = std::get_if<BitRange>(&data)) {
      add(range->first, position);
      add(range->step, position);
    }
    auto* literal = std::get_if<Literal>(&data);
    if (literal == nullptr || literal->parts.size() > kLongestLiteral) continue;
    for (uint64_t& part : literal->parts) add(part, position);
  }
  return numbers;
}

bool IsLargerThan(const Call& call, int64_t elements) {
  return std::ranges::any_of(TensorsOf(call), [&](const Tensor* tensor) {
    return std::reduce(tensor->shape.begin(), tensor->shape.end(), 1.0, std::multiplies<double>()) >
           static_cast<double>(elements);
  });
}

bool HaveOneShape(const Call& call) {
  std::map<std::optional<size_t>, Shape> shapes;
  for (const size_t position : call.prototype().inputs()) {
    const Shape& shape = call.TensorAt(position)->shape;
    if (shapes.try_emplace(ParameterAt(call, position).member, shape).first->second != shape) return false;
  }
  return true;
}

bool AreAlike(const Call& a, const Call& b) {
  return a.prototype().tensors() == b.prototype().tensors() && AttributesOf(a) == AttributesOf(b) &&
         std::ranges::equal(InputsOf(a), InputsOf(b), {}, &Tensor::shape, &Tensor::shape);
}

bool MayBeIndex(const Call& call, size_t position) {
  return ParameterAt(call, position).is_bounded && IsWide(call.TensorAt(position)->dtype);
}

bool HasDrawnIndices(const Call& call) {
  return std::ranges::any_of(call.prototype().inputs(), [&](size_t position) {
    return MayBeIndex(call, position) && !std::holds_alternative<Literal>(call.TensorAt(position)->data);
  });
}

Uniform UsualData(DType dtype, uint64_t seed) {
  const DTypeInfo& type = Info(dtype);
  if (type.kind == NumberKind::kBool) return {0, 1, seed};
  return {type.IsFloating() ? -4.0 : 1, 4, seed};
}

Call CallPattern::With(const Shape& lengths) const {
  Call call = example;
  for (size_t axis = 0; axis < axes.size(); ++axis) Scale(call, axes[axis], axes[axis].length, lengths[axis]);
  return call;
}

std::optional<Shape> CallPattern::LengthsOf(const Call& call) const {
  Call given = call;
  const auto rank = [](const Tensor* tensor) { return tensor->shape.size(); };
  if (HasNullArgument(call) || call.prototype().tensors() != example.prototype().tensors() ||
      !std::ranges::equal(InputsOf(call), InputsOf(example), {}, rank, rank))
    return std::nullopt;
  // An output's shape may be unknown yet, or have been corrected.
  for (const size_t position : call.prototype().outputs()) {
    if (given.TensorAt(position) == nullptr || rank(given.TensorAt(position)) != rank(example.TensorAt(position)))
      given.arguments[position] = example.arguments[position];
  }
  const std::vector<Number> numbers = NumbersOf(given);
  Shape lengths;
  for (const FreeAxis& axis : axes) {
    if (axis.numbers[0] >= numbers.size() || *numbers[axis.numbers[0]].value <= 0) return std::nullopt;
    lengths.push_back(*numbers[axis.numbers[0]].value);
  }
  const Call made = With(lengths);
  if (!std::ranges::equal(InputsOf(made), InputsOf(call), {}, &Tensor::shape, &Tensor::shape)) return std::nullopt;
  return lengths;
}

Shape CallPattern::LengthsFor(const Shape& shape, uint64_t variant) const {
  constexpr uint64_t kLongestOther = 40;
  Shape lengths;
  for (const FreeAxis& axis : axes) {
    const uint64_t draw = SplitMix(variant, lengths.size());
    lengths.push_back(variant == 0 ? axis.length : static_cast<int64_t>(1 + draw % kLongestOther));
  }
  // The shape is laid on the first input's axes from the last. What is left of it goes into the first.
  const std::vector<size_t> own = AxesOfFirstInput(*this);
  for (const size_t axis : own) lengths[axis] = 1;
  for (size_t back = 0; back < shape.size() && !own.empty(); ++back)
    lengths[own[own.size() - 1 - std::min(back, own.size() - 1)]] *= shape[shape.size() - 1 - back];
  if (const uint64_t draw = SplitMix(variant, axes.size()); variant > 0 && draw % 2 == 0 && !axes.empty()) {
    int64_t& other = lengths[draw / 2 % axes.size()];
    other = own.empty() ? Count(shape) : std::exchange(lengths[own.back()], other);
  }
  for (size_t axis = 0; axis < axes.size(); ++axis) lengths[axis] = Allowed(axes[axis], lengths[axis]);

  // Other axes, fixed extents and an axis that occurs twice all multiply the size.
  const int64_t most = std::max({2 * Count(shape), Size(example), int64_t{1} << 14});
  while (IsLargerThan(With(lengths), most)) {
    size_t longest = 0;
    const auto spare = [&](size_t axis) { return lengths[axis] - Allowed(axes[axis], lengths[axis] / 2); };
    for (size_t axis = 0; axis < axes.size(); ++axis) longest = spare(axis) > spare(longest) ? axis : longest;
    if (spare(longest) <= 0) break;
    lengths[longest] -= spare(longest);
  }
  return lengths;
}

std::vector<CallEdit> CallPattern::ShorterAxes(const Shape& lengths) const {
  std::vector<CallEdit> edits;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    for (int64_t less = lengths[axis], last = 0; less > 0; less /= 2) {
      const int64_t length = Allowed(axes[axis], lengths[axis] - less);
      if (length >= lengths[axis] || length == std::exchange(last, length)) continue;
      edits.emplace_back([this, axis, length](Call& call) {
        if (const std::optional<Shape> now = LengthsOf(call)) Scale(call, axes[axis], (*now)[axis], length);
      });
    }
  }
  return edits;
}

}  // namespace opconform::harness
