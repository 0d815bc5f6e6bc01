// Words the inputs that one element of an output comes from.
#include <fmt/core.h>

#include <ranges>
#include "harness/base/text.h"
#include "harness/operators/tensor/arguments.h"

namespace opconform::harness {
namespace {

constexpr size_t kShownInputs = 4;
constexpr int64_t kShownFirst = 6;
constexpr int64_t kShownLast = 2;

// `places` has a position on each axis of the shape, or -1 for all of them.
std::string DescribeSlice(const std::string& name, const Tensor& tensor, const Shape& places,
                          const ElementReader& read) {
  const DTypeInfo& type = Info(tensor.dtype);
  int64_t count = 1;
  for (size_t i = 0; i < places.size(); ++i) count *= places[i] < 0 ? tensor.shape[i] : 1;
  const Shape strides = RowMajorStrides(tensor.shape);
  std::vector<std::string> values;
  for (int64_t k = 0; k < count; ++k) {
    if (k == kShownFirst && count > kShownFirst + kShownLast + 1) {
      values.push_back(fmt::format("{} more", count - kShownFirst - kShownLast));
      k = count - kShownLast;
    }
    int64_t offset = 0;
    for (int64_t i = std::ssize(places) - 1, rest = k; i >= 0; --i)
      offset +=
          strides[i] * (places[i] >= 0 ? places[i] : std::exchange(rest, rest / tensor.shape[i]) % tensor.shape[i]);
    const std::string parts =
        Join(LiteralOf(type, read(offset, 1)).parts, ", ", [&](uint64_t bits) { return Decimal(type, bits); });
    values.push_back(type.Parts() == 1 ? parts : "(" + parts + ")");
  }
  const std::string subscripts =
      Join(places, ", ", [](int64_t place) { return place < 0 ? ":" : std::to_string(place); });
  const std::string list = Join(values, ", ");
  return fmt::format("{}[{}] = {}", name, subscripts, Contains(places, -1) ? "{" + list + "}" : list);
}

}  // namespace

std::string DescribeRows(const TensorDescription& description, const CallResult& result, size_t output, int64_t index) {
  const Call& call = result.call;
  const Prototype& prototype = call.prototype();
  const Binding binding = Bind(description, call);
  // Each length becomes the element's position along that axis.
  oracle::Space position = DimensionsOf(binding, prototype.parameters()[prototype.outputs()[output]]);
  for (oracle::Dimension& dimension : std::views::reverse(position))
    dimension.length = std::exchange(index, index / dimension.length) % dimension.length;
  std::vector<std::string> slices;
  for (size_t input = 0; input < std::min(prototype.inputs().size(), kShownInputs); ++input) {
    const Parameter& parameter = prototype.parameters()[prototype.inputs()[input]];
    Shape places;
    for (const oracle::Dimension& own : DimensionsOf(binding, parameter)) {
      const auto same = std::ranges::find_if(
          position, [&](const auto& each) { return each.axis == own.axis && each.index == own.index; });
      const bool is_reduced = own.axis != kUnset && binding.variant->IsReduced(own.axis);
      const bool is_whole = own.length != 1 && (is_reduced || same == position.end() || same->length >= own.length);
      places.push_back(is_whole ? -1 : own.length == 1 ? 0 : same->length);
    }
    slices.push_back(DescribeSlice(parameter.name, *call.Input(input), places, result.inputs[input]));
  }
  return Join(slices, ", ");
}

}  // namespace opconform::harness
