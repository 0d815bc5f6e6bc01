// Edits a binding, and makes the call that it stands for.
#include "harness/base/text.h"
#include "harness/generate/layouts.h"
#include "harness/operators/described/computation.h"
#include "harness/operators/tensor/choose.h"

namespace opconform::harness {
namespace {

std::vector<int> AxesWhere(const Binding& binding, bool is_amount) {
  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(binding.axes); ++axis) {
    const Axis& own = binding.variant->axes[axis];
    if (!own.length && (own.is_amount && !own.is_group) == is_amount) axes.push_back(axis);
  }
  return axes;
}

// The later members keep their lengths as far as that leaves an element for each of the others.
void SettleMembers(Binding& binding) {
  const std::optional<size_t> list = FirstList(binding);
  if (!list) return;
  const ShapePattern& pattern = binding.pattern(*list);
  Shape& members = binding.members;
  int64_t left = binding.axes[pattern.along][0];
  if (!pattern.Has(pattern.along)) {
    members.assign(std::clamp<int64_t>(left, 1, kLongestTensorList), 1);
    binding.axes[pattern.along] = {std::ssize(members)};
  } else if (std::reduce(members.begin(), members.end()) != left) {
    for (int64_t i = std::ssize(members) - 1; i > 0; --i)
      left -= members[i] = std::min(members[i], std::max<int64_t>(left - i, 0));
    members[0] = left;
  }
}

// The picks that go with the tensor once it has lost that place.
void RenumberPicks(Binding& binding, int attribute, int64_t place, int64_t rank) {
  IntArray picks;
  for (const int64_t pick : binding.Picks(attribute)) {
    const int64_t own = pick < 0 ? pick + rank : pick;
    if (own != place) picks.push_back(own - (own > place ? 1 : 0) - (pick < 0 ? rank - 1 : 0));
  }
  Argument& argument = binding.attributes[attribute];
  if (auto* scalar = std::get_if<Scalar>(&argument))
    *scalar = Scalar::Of(scalar->dtype, static_cast<double>(picks.at(0)));
  if (auto* array = std::get_if<IntArray>(&argument)) *array = std::move(picks);
}

// That of a listed combination; or the first input's, if the tensor lists it.
DType DTypeOf(const Binding& binding, const Parameter& parameter, DType first, uint64_t seed) {
  const TensorDescription& description = *binding.description;
  if (parameter.declared == description.first_input) return first;
  const auto row =
      std::ranges::find(description.combinations, first, [&](const auto& own) { return own[description.first_input]; });
  if (row != description.combinations.end()) return (*row)[parameter.declared];
  const std::vector<DType>& listed = description.dtypes.inputs[parameter.number];
  if (parameter.role != Parameter::Role::kData) return listed[seed % listed.size()];
  const size_t leader = FirstDataInput(description.signature);
  const std::vector<DType>& leading = description.dtypes.inputs[leader];
  const DType dtype = leader == 0 ? first : leading[seed % std::min<size_t>(leading.size(), 2)];
  return Contains(listed, dtype) || !Contains(leading, dtype) ? dtype : listed[0];
}

}  // namespace

std::optional<size_t> FirstList(const Binding& binding) {
  const auto list = std::ranges::find_if(binding.parameters(), &Parameter::is_list);
  return list == binding.parameters().end() ? std::nullopt : std::optional(list - binding.parameters().begin());
}

std::vector<int> FreeAxes(const Binding& binding) { return AxesWhere(binding, false); }

std::vector<int> AmountsOf(const Binding& binding) { return AxesWhere(binding, true); }

void Settle(Binding& binding) {
  const ShapeVariant& variant = *binding.variant;
  for (size_t axis = 0; axis < variant.axes.size(); ++axis) {
    const int bound = variant.axes[axis].at_most;
    for (size_t i = 0; bound != kUnset && i < binding.axes[axis].size(); ++i)
      binding.axes[axis][i] = std::min(binding.axes[axis][i], binding.axes[bound][i]);
  }
  SettleMembers(binding);
  // One formula may use another that comes later.
  for (size_t pass = 0; pass < variant.axes.size(); ++pass) {
    bool has_changed = false;
    for (size_t axis = 0; axis < variant.axes.size(); ++axis) {
      if (!variant.axes[axis].length) continue;
      const int64_t length = binding.Evaluate(*variant.axes[axis].length).value_or(-1);
      has_changed |= std::exchange(binding.axes[axis][0], length) != length;
    }
    if (!has_changed) break;
  }
  for (auto& [declared, own] : binding.broadcast) {
    const Shape& all = binding.axes[variant.Leading()];
    for (size_t i = 0; i < own.size(); ++i) own[i] = own[i] == 1 ? 1 : all[i + all.size() - own.size()];
  }
  for (size_t i = 0; i < binding.attributes.size(); ++i) {
    Parameter parameter = binding.parameters()[binding.description->attribute_places[i]];
    parameter.declared = binding.description->attribute_places[i];
    if (!variant.patterns[parameter.declared]) continue;
    const Shape values = ShapeOf(binding, parameter);
    binding.attributes[i] = values;
    if (!parameter.IsPointer()) binding.attributes[i] = Scalar::Of(parameter.dtype, static_cast<double>(values[0]));
  }
}

void SetLength(Binding& binding, int axis, size_t index, int64_t length) {
  binding.axes[axis][index] = length;
  if (const int bound = binding.variant->axes[axis].at_most; bound != kUnset)
    binding.axes[bound][index] = std::max(binding.axes[bound][index], length);
  for (const int amount : AmountsOf(binding)) {
    const auto [low, high] = RangeOf(binding, amount);
    if (amount != axis) binding.axes[amount][0] = std::max(std::min(binding.axes[amount][0], high), low);
  }
  Settle(binding);
}

bool DropAxis(Binding& binding, int axis, size_t index) {
  const ShapeVariant& variant = *binding.variant;
  const Axis& own = variant.axes[axis];
  if (!own.is_group || own.at_most != kUnset || binding.axes[axis].size() <= own.least_rank) return false;
  const Binding before = binding;
  std::vector<int> renumbered;
  for (size_t declared = 0; declared < variant.patterns.size(); ++declared) {
    if (!variant.patterns[declared]) continue;
    const oracle::Space space = DimensionsOf(before, declared);
    const auto dropped =
        std::ranges::find_if(space, [&](const auto& each) { return each.axis == axis && each.index == index; });
    for (const ShapeItem& item : binding.pattern(declared).items) {
      if (item.pick == kUnset || dropped == space.end() || Contains(renumbered, item.pick) || !IsPresent(before, item))
        continue;
      if (item.axis == axis && binding.axes[axis].size() == 1) return false;
      RenumberPicks(binding, renumbered.emplace_back(item.pick), dropped - space.begin(), std::ssize(space));
    }
  }
  for (auto& [declared, lengths] : binding.broadcast) {
    const auto place = static_cast<int64_t>(index + lengths.size()) - std::ssize(binding.axes[axis]);
    if (axis == variant.Leading() && place >= 0) lengths.erase(lengths.begin() + place);
  }
  for (int other = 0; other < std::ssize(binding.axes); ++other) {
    if (other == axis || variant.axes[other].at_most == axis)
      binding.axes[other].erase(binding.axes[other].begin() + static_cast<int64_t>(index));
  }
  Settle(binding);
  return true;
}

void SetMembers(Binding& binding, Shape lengths) {
  const ShapePattern& pattern = binding.pattern(FirstList(binding).value());
  binding.axes[pattern.along] = {pattern.Has(pattern.along) ? std::reduce(lengths.begin(), lengths.end())
                                                            : std::ssize(lengths)};
  binding.members = std::move(lengths);
  Settle(binding);
}

void BroadcastInput(Binding& binding, size_t declared, unsigned mask, bool lowers_rank) {
  Shape& own = binding.broadcast[declared] = binding.axes[binding.variant->Leading()];
  Collapse(own, mask, lowers_rank && !binding.pattern(declared).HasPick());
}

Data UsualData(const Binding& binding, size_t declared, const DTypeInfo& type, uint64_t seed) {
  const std::optional<oracle::TensorFormula>& formula = binding.variant->formula;
  const std::optional<Interval> range = ValueRangeOf(binding, declared);
  if (binding.parameters()[declared].role == Parameter::Role::kIndex)
    return Uniform{range->low, std::max(range->high, 0.0), seed};
  if (type.kind == NumberKind::kBool || binding.parameters()[declared].role == Parameter::Role::kMask)
    return Uniform{0, 1, seed};
  Interval usual = type.IsFloating() ? Interval{-1.5, 2} : Interval{type.is_signed ? -9.0 : 0, 9};
  if (formula && formula->has_product) usual = type.IsFloating() ? Interval{0.8, 1.2} : Interval{1, 2};
  if (!range) return Uniform{usual.low, usual.high, seed};
  const double low = std::clamp(usual.low, range->low, range->high);
  const double high = std::min(range->high, std::max(usual.high, low + 2));
  // Rounding to the dtype must not leave the range.
  const double margin = type.IsFloating() ? (high - low) / 64 : 0;
  return Uniform{std::max(std::min(low, high - 2), range->low) + margin, high - margin, seed};
}

Call MakeCall(const Operator& op, const Binding& binding, DType dtype, uint64_t seed) {
  const TensorDescription& description = *binding.description;
  const bool only_moves = binding.variant->OnlyMoves();
  Call call = NullCall(op, false, binding.members.size());
  const std::vector<Parameter>& parameters = call.prototype().parameters();
  for (size_t position = 0; position < parameters.size(); ++position) {
    const Parameter& parameter = parameters[position];
    if (!parameter.IsTensor() || binding.IsAbsent(parameter.declared)) continue;
    Tensor& tensor = call.arguments[position].emplace<Tensor>(Tensor{.shape = ShapeOf(binding, parameter)});
    for (int64_t& length : tensor.shape) length = std::max<int64_t>(length, 0);
    if (!parameter.IsRead()) continue;
    tensor.dtype = DTypeOf(binding, parameter, dtype, seed);
    const uint64_t own = position == description.first_input ? seed : SplitMix(seed, position);
    // Random bits hold NaN payloads, subnormals and full-width integers, which a copy through another type would
    // change.
    const bool is_moved = only_moves && parameter.role == Parameter::Role::kData && !parameter.is_bounded;
    tensor.data = is_moved ? RandomBits{own} : UsualData(binding, parameter.declared, Info(tensor.dtype), own);
  }
  call = WithSetting(description, std::move(call), binding.attributes);
  for (size_t i = 0; i < binding.attributes.size(); ++i) {
    const Parameter::Role role = description.AttributeAt(i).role;
    const std::vector<DType>& listed = description.attributes[i].dtypes;
    if (role == Parameter::Role::kShape) call.Attribute(i) = binding.attributes[i];
    if (role == Parameter::Role::kDType) SetDTypeAttribute(call, Contains(listed, dtype) ? dtype : listed[0]);
  }
  const auto row =
      std::ranges::find(description.combinations, dtype, [&](const auto& own) { return own[description.first_input]; });
  for (size_t i = 0; i < call.prototype().outputs().size(); ++i) {
    const Parameter& parameter = ParameterAt(call, call.prototype().outputs()[i]);
    call.Output(i)->dtype =
        row != description.combinations.end() ? (*row)[parameter.declared] : UsualOutputDType(description, call, i);
    // A dtype that no list has is given to see it refused, so a copy keeps it.
    if (only_moves && !Contains(description.dtypes.inputs[0], dtype)) call.Output(i)->dtype = dtype;
  }
  return call;
}

}  // namespace opconform::harness
