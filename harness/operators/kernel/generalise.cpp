#include "harness/operators/kernel/generalise.h"

#include <algorithm>
#include <set>

#include "harness/base/text.h"
#include "harness/operators/kernel/guesses.h"

namespace opconform::harness {
namespace {

constexpr int64_t kLargestTrial = 1 << 18;

class AxisFinder {
 public:
  AxisFinder(Call example, bool infers_shapes, const TryCall& try_call)
      : example_(std::move(example)), numbers_(NumbersOf(example_)), try_call_(try_call) {
    for (const Number& number : numbers_) {
      rest_.push_back(*number.value);
      if (number.is_extent && *number.value > 1 && (!infers_shapes || ParameterAt(example_, number.position).IsRead()))
        lengths_.insert(*number.value);
    }
    // An output without inference, and the values of an array or an index, may depend on a length in any way.
    for (size_t position = 0; position < example_.arguments.size(); ++position) {
      const Parameter& parameter = ParameterAt(example_, position);
      has_indices_ |= example_.TensorAt(position) != nullptr && MayBeIndex(example_, position);
      has_indices_ |=
          std::holds_alternative<IntArray>(example_.arguments[position]) && parameter.dtype != DType::kString;
    }
    const auto is_in_an_input = [&](int64_t length) {
      return std::ranges::any_of(InputsOf(example_),
                                 [&](const Tensor* input) { return Contains(input->shape, length); });
    };
    is_loose_ = has_indices_ || !std::ranges::all_of(lengths_, is_in_an_input);
  }

  std::vector<FreeAxis> Find() {
    std::vector<FreeAxis> axes;
    for (const int64_t length : lengths_) {
      std::optional<FreeAxis> axis = axes.size() < kMostFreeAxes ? AxisOf(length) : std::nullopt;
      if (!axis) continue;
      for (const size_t place : axis->numbers) rest_[place] /= length;
      FindLimits(*axis);
      axes.push_back(*std::move(axis));
    }
    for (size_t index = 0; index < example_.Input()->shape.size() && axes.size() < kMostFreeAxes; ++index) {
      FreeAxis axis = AxisAt(index);
      const auto has_axis = [&](size_t place) { return rest_[place] != *numbers_[place].value; };
      if (std::ranges::any_of(axis.numbers, has_axis) || !TakesLongerOnes(axis)) continue;
      FindLimits(axis);
      axes.push_back(std::move(axis));
    }
    return axes;
  }

 private:
  Trial TryWith(const FreeAxis& axis, int64_t length, bool launches) const {
    Call call = CallPattern{example_, {axis}}.With({length});
    return try_call_(call, launches && Size(call) <= kLargestTrial);
  }

  // An index may stay in range, and apart from the others, only while the call is small.
  bool TakesLongerOnes(const FreeAxis& axis) const {
    return TryWith(axis, 2 * axis.length, true).FitsKernel() &&
           (!has_indices_ || TryWith(axis, 32 * axis.length, true).result != Trial::Result::kWentWrong);
  }

  // The same axis of each tensor that has the rank of the first input.
  FreeAxis AxisAt(size_t index) const {
    const Shape& first = example_.Input()->shape;
    FreeAxis axis{.length = first[index], .keeps_differences = true};
    for (size_t place = 0; place < numbers_.size() && numbers_[place].is_extent; ++place) {
      const Shape& shape = example_.TensorAt(numbers_[place].position)->shape;
      if (shape.size() != first.size() || numbers_[place].value != &shape[index]) continue;
      axis.numbers.insert(&shape == &first ? axis.numbers.begin() : axis.numbers.end(), place);
    }
    return axis;
  }

  // The numbers that have the length go together, or only the extents among them, or its multiples too.
  std::optional<FreeAxis> AxisOf(int64_t length) const {
    std::array<std::vector<size_t>, 4> groups;
    for (size_t place = 0; place < numbers_.size(); ++place) {
      const bool is_same = *numbers_[place].value == length && rest_[place] == length;
      const bool is_multiple = rest_[place] > 0 && rest_[place] % length == 0;
      const bool is_extent = numbers_[place].is_extent;
      const std::array belongs = {is_same, is_same && is_extent, is_multiple, is_multiple && is_extent};
      for (size_t i = 0; i < groups.size(); ++i) {
        if (belongs[i]) groups[i].push_back(place);
      }
    }
    if (groups[1].empty()) return std::nullopt;
    std::optional<FreeAxis> accepted;
    for (size_t i = 0; i < groups.size(); ++i) {
      if (Contains(std::span(groups).first(i), groups[i])) continue;
      FreeAxis axis{groups[i], length};
      // The first number gives the axis's length in any call.
      std::iter_swap(axis.numbers.begin(), std::ranges::find(axis.numbers, groups[1][0]));
      if (TakesLongerOnes(axis)) return axis;
      if (TryWith(axis, 2 * length, false).IsAccepted()) accepted = axis;
    }
    // If nothing else can depend on the length, the fault is for the run to report.
    return is_loose_ ? std::nullopt : accepted;
  }

  // Only a refusal sets a limit.
  void FindLimits(FreeAxis& axis) const {
    const auto accepts = [&](int64_t length) { return TryWith(axis, length, false).IsAccepted(); };
    const auto accepts_multiples = [&](int64_t unit) { return accepts(((axis.length / unit + 1) | 1) * unit); };
    while (axis.length % (2 * axis.multiple_of) == 0 && !accepts_multiples(axis.multiple_of)) axis.multiple_of *= 2;
    if (!accepts_multiples(axis.multiple_of)) axis.multiple_of = axis.length;
    axis.least = has_indices_ ? axis.length : axis.multiple_of;
    while (axis.least < axis.length && !accepts(axis.least)) axis.least = std::min(2 * axis.least, axis.length);
  }

  Call example_;
  std::vector<Number> numbers_;
  const TryCall& try_call_;
  std::set<int64_t> lengths_;
  Shape rest_;  // of each number, the factor that no axis has yet
  bool has_indices_ = false;
  bool is_loose_ = false;
};

}  // namespace

std::vector<FreeAxis> FindAxes(Call example, bool infers_shapes, const TryCall& try_call) {
  return AxisFinder(std::move(example), infers_shapes, try_call).Find();
}

Call Tightened(Call call, const TryCall& try_call) {
  const Trial whole = try_call(call, true);
  if (whole.outputs.empty()) return call;
  std::vector<Shape> relatives = RelativesOf(call.Input()->shape);
  std::ranges::sort(relatives, {}, [](const Shape& shape) { return std::pair(Count(shape), shape); });
  for (const size_t position : std::span(call.prototype().inputs()).subspan(1)) {
    if (ParameterAt(call, position).member || ParameterAt(call, position).IsWritten()) continue;
    const auto is_enough = [&](Call& other) { return try_call(other, true).outputs == whole.outputs; };
    // If it is read to its end, other values there change the results.
    Call changed = call;
    Tensor& tensor = *changed.TensorAt(position);
    const DTypeInfo& type = Info(tensor.dtype);
    Bytes elements = Generate(tensor.data, type, 0, Count(tensor.shape));
    std::fill(elements.begin() + (Count(tensor.shape) + 1) / 2 * type.Size(), elements.end(), std::byte{0});
    tensor.data = LiteralOf(type, elements);
    if (Count(tensor.shape) == 1 || !is_enough(changed)) continue;
    for (const Shape& relative : relatives) {
      Call smaller = call;
      smaller.TensorAt(position)->shape = relative;
      if (Count(relative) >= Count(tensor.shape) || !is_enough(smaller)) continue;
      call = smaller;
      break;
    }
  }
  return call;
}

Call WithDistinctAxes(Call call, const TryCall& try_call) {
  const size_t rank = call.Input()->shape.size();
  for (size_t axis = 0; axis < rank; ++axis) {
    const Shape shape = call.Input()->shape;
    const int64_t from = shape[axis];
    if (from > 1 && std::ranges::count(shape, from) == 1) continue;
    const std::vector<Number> numbers = NumbersOf(call);
    const auto is_taken = [&](int64_t length) {
      return std::ranges::any_of(numbers, [&](const Number& number) { return *number.value == length; });
    };
    // A multiple keeps an alignment.
    int64_t to = 3 * from;
    while (is_taken(to)) to += 2 * from;
    for (const bool from_the_last : {false, true}) {
      Call other = call;
      for (Tensor* tensor : TensorsOf(other)) {
        const size_t place = from_the_last ? axis + tensor->shape.size() - rank : axis;
        const bool has_axis = from_the_last ? place < tensor->shape.size() : tensor->shape.size() == rank;
        if (has_axis && tensor->shape[place] == from) tensor->shape[place] = to;
      }
      if (IsLargerThan(other, kLargestTrial / 8) || try_call(other, true).result != Trial::Result::kClean) continue;
      call = std::move(other);
      break;
    }
  }
  return call;
}

Call Shortened(Call call, int64_t elements) {
  constexpr int64_t kShort = 4;
  while (Size(call) > elements) {
    const std::vector<Number> numbers = NumbersOf(call);
    int64_t longest = 0;
    for (const Number& number : numbers) longest = std::max(longest, number.is_extent ? *number.value : 0);
    if (longest <= kShort) break;
    const int64_t shorter = longest > 256 ? longest / 256 * 64 : longest / 2;
    // Lengths in a simple ratio, as of a tensor and its halves, keep it.
    for (const Number& number : numbers) {
      const int64_t value = *number.value;
      if (value == longest || 2 * value == longest || (3 * value == longest && shorter % 3 == 0))
        *number.value = shorter / (longest / value);
    }
  }
  return call;
}

}  // namespace opconform::harness
