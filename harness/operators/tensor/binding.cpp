#include "harness/operators/tensor/binding.h"

#include "harness/base/text.h"
#include "harness/operators/described/computation.h"

namespace opconform::harness {
namespace {

using IfEmpty = TensorDescription::IfEmpty;

constexpr int64_t kFarLength = int64_t{1} << 60;
constexpr auto kFarValue = static_cast<double>(kFarLength);

IfEmpty MeaningOfNoPicks(const Binding& binding, int attribute) {
  return binding.description->details[binding.description->attribute_places[attribute]].if_empty;
}

}  // namespace

bool IsPresent(const Binding& binding, const ShapeItem& item) {
  return item.condition == kUnset || binding.Picks(item.condition) != IntArray{0};
}

Shape PlacesOf(const Binding& binding, const ShapeItem& item, std::vector<bool>& taken, Fit* fit) {
  const auto rank = std::ssize(taken);
  Shape places = binding.Picks(item.pick);
  if (places.empty() && MeaningOfNoPicks(binding, item.pick) == IfEmpty::kOpen) Worsen(fit, Fit::kEmptyAxisList);
  if (places.empty() && MeaningOfNoPicks(binding, item.pick) != IfEmpty::kNone) {
    for (int64_t place = 0; place < rank; ++place) {
      if (!taken[place]) places.push_back(place);
    }
  }
  Shape valid;
  for (const int64_t given : places) {
    const int64_t place = given < 0 ? given + rank : given;
    const bool is_outside = place < 0 || place >= rank;
    if (is_outside || taken[place]) {
      Worsen(fit, is_outside ? Fit::kAxisOutside : Fit::kRepeatedAxis);
    } else {
      taken[valid.emplace_back(place)] = true;
    }
  }
  return valid;
}

double Binding::Length(int axis) const {
  return std::accumulate(axes[axis].begin(), axes[axis].end(), 1.0, std::multiplies<double>());
}

std::optional<int64_t> Binding::Evaluate(const oracle::Function& function) const {
  Numbers values = AttributeValues(*description, attributes);
  for (int axis = 0; axis < std::ssize(axes); ++axis) values.push_back({Length(axis)});
  for (const bool fact : {!Info(computed).IsFloating(), computed == DType::kBool}) values.push_back({fact ? 1.0 : 0.0});
  const oracle::Estimate<double> estimate = function.InDouble({.attributes = values});
  const double value = estimate.anchor + estimate.rest;
  if (!(std::abs(value) < kFarValue))
    return std::isnan(value) ? std::nullopt : std::optional(value < 0 ? -kFarLength : kFarLength);
  const bool is_whole = std::abs(value - std::round(value)) <= estimate.margin && estimate.margin < 0.5;
  return is_whole ? std::optional(std::llround(value)) : std::nullopt;
}

IntArray Binding::Picks(int attribute) const {
  if (const auto* array = std::get_if<IntArray>(&attributes[attribute])) return *array;
  const auto* scalar = std::get_if<Scalar>(&attributes[attribute]);
  const double value = scalar != nullptr ? scalar->Value() : description->attributes[attribute].if_null;
  return {std::abs(value) < kFarValue ? static_cast<int64_t>(value) : kFarLength};
}

oracle::Space DimensionsOf(const Binding& binding, size_t declared, Fit* fit) {
  const ShapePattern& pattern = binding.pattern(declared);
  std::vector<oracle::Space> items;
  size_t rank = 0;
  for (const ShapeItem& item : pattern.items) {
    oracle::Space& own = items.emplace_back();
    if (item.axis != kUnset) {
      const Shape& all = binding.axes[item.axis];
      const bool is_broadcast = item.axis == binding.variant->Leading() && binding.broadcast.contains(declared);
      const Shape& lengths = is_broadcast ? binding.broadcast.at(declared) : all;
      for (size_t i = 0; i < lengths.size(); ++i)
        own.push_back({item.axis, i + all.size() - lengths.size(), lengths[i]});
    } else if (IsPresent(binding, item)) {
      own.resize(item.ones_of != kUnset ? binding.axes[item.ones_of].size() : 1, {kUnset, 0, 1});
    }
    rank += own.size();
  }
  oracle::Space space(rank, {kUnset, 0, 1});
  std::vector<bool> taken(rank);
  for (size_t i = 0; i < items.size(); ++i) {
    if (pattern.items[i].pick == kUnset || !IsPresent(binding, pattern.items[i])) continue;
    const Shape places = PlacesOf(binding, pattern.items[i], taken, fit);
    for (size_t k = 0; k < std::min(places.size(), items[i].size()); ++k) space[places[k]] = items[i][k];
    items[i].clear();
  }
  size_t place = 0;
  for (const oracle::Space& item : items) {
    for (const oracle::Dimension& dimension : item) {
      while (place < rank && taken[place]) ++place;
      if (place < rank) space[place++] = dimension;
    }
  }
  return space;
}

oracle::Space DimensionsOf(const Binding& binding, const Parameter& parameter, Fit* fit) {
  oracle::Space space = DimensionsOf(binding, parameter.declared, fit);
  const ShapePattern& pattern = binding.pattern(parameter.declared);
  for (oracle::Dimension& dimension : space) {
    if (parameter.member && dimension.axis == pattern.along) dimension.length = binding.members[*parameter.member];
  }
  const bool may_be_scalar = parameter.IsTensor() && (pattern.HasPick() || binding.variant->HasGroup(pattern));
  if (binding.is_scalar && may_be_scalar && space.size() == 1 && space[0].length == 1) space.clear();
  return space;
}

Shape ShapeOf(const Binding& binding, const Parameter& parameter, Fit* fit) {
  Shape shape;
  for (const oracle::Dimension& dimension : DimensionsOf(binding, parameter, fit)) shape.push_back(dimension.length);
  return shape;
}

int64_t SizeOf(const Binding& binding) {
  double largest = 0;
  for (size_t declared = 0; declared < binding.parameters().size(); ++declared) {
    if (!binding.parameters()[declared].IsTensor()) continue;
    double size = 1;
    for (const oracle::Dimension& dimension : DimensionsOf(binding, declared))
      size *= static_cast<double>(dimension.length);
    largest = std::max(largest, size);
  }
  return static_cast<int64_t>(std::min(largest, kFarValue));
}

std::optional<int64_t> Solve(Binding binding, int axis, int64_t length, int unknown) {
  // Far enough apart that a formula such as h / 64 is whole at both.
  constexpr int64_t kProbe = 720720 << 8;
  const auto at = [&](int64_t value) {
    binding.axes[unknown] = {value};
    return binding.Evaluate(*binding.variant->axes[axis].length);
  };
  const std::optional<int64_t> start = at(0);
  const std::optional<int64_t> end = at(kProbe);
  if (!start || !end || start == end) return std::nullopt;
  const long double solution = std::ceil(static_cast<long double>(length - *start) * kProbe / (*end - *start));
  return static_cast<int64_t>(std::clamp<long double>(solution, -kFarLength, kFarLength));
}

bool IsValid(const Binding& binding) {
  const ShapeVariant& variant = *binding.variant;
  for (size_t axis = 0; axis < variant.axes.size(); ++axis) {
    if (!variant.axes[axis].is_amount &&
        std::ranges::any_of(binding.axes[axis], [](int64_t length) { return length < 0; }))
      return false;
  }
  return (!variant.when || binding.Evaluate(*variant.when) == 1) &&
         (!variant.valid || binding.Evaluate(*variant.valid) == 1);
}

std::pair<int64_t, int64_t> RangeOf(const Binding& binding, int axis) {
  const Axis& own = binding.variant->axes[axis];
  return {own.low ? binding.Evaluate(*own.low).value_or(0) : 0,
          own.high ? binding.Evaluate(*own.high).value_or(kFarLength) : kFarLength};
}

bool IsListed(const Binding& binding, int axis) {
  const auto [low, high] = RangeOf(binding, axis);
  const double length = binding.Length(axis);
  return length >= static_cast<double>(low) && length <= static_cast<double>(high) &&
         std::fmod(length, binding.variant->axes[axis].multiple_of) == 0;
}

std::optional<Interval> ValueRangeOf(const Binding& binding, size_t declared) {
  const TensorDescription::Details& details = binding.description->details[declared];
  const int axis = binding.variant->index_of[declared];
  if (axis == kUnset) return details.range;
  return Interval{details.takes_negative ? -binding.Length(axis) : 0, binding.Length(axis) - 1};
}

}  // namespace opconform::harness
