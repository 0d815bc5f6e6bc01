// The shrinker's edits of a binding. Each tensor follows, with its layout and the data that is left.
#include "harness/base/text.h"
#include "harness/operators/tensor/cases.h"

namespace opconform::harness {
namespace {

constexpr int64_t kMostLiteralElements = 8192;

// Which part of an axis is kept when it becomes shorter. Data that is made anew may keep a fault that needs every row.
enum class Keep { kStart, kEnd, kStartAndLast, kRecipe };

// An edit of a binding. It returns false if it does not apply.
struct BindingEdit {
  std::function<bool(Binding&)> apply;
  Keep keep = Keep::kStart;
  // The axis that it drops, or the first member.
  int axis = kUnset;
  size_t index = 0;
  size_t skipped_members = 0;
};

// For each of a tensor's old axes, its place among the new ones, or -1.
Shape NewPlaces(const oracle::Space& before, const oracle::Space& after, const Binding& binding,
                const BindingEdit& edit) {
  Shape places(before.size());
  std::iota(places.begin(), places.end(), 0);
  if (before.size() == after.size()) return places;
  const auto is_dropped = [&](const oracle::Dimension& own) {
    return own.axis != kUnset && (own.axis == edit.axis || binding.variant->axes[own.axis].at_most == edit.axis) &&
           own.index == edit.index;
  };
  auto dropped = std::ranges::find_if(before, is_dropped);
  if (dropped == before.end()) dropped = std::ranges::find(before, 1, &oracle::Dimension::length);
  if (dropped == before.end() || before.size() != after.size() + 1) return {};
  for (int64_t& place : places)
    place = place == dropped - before.begin() ? -1 : place - (place > dropped - before.begin() ? 1 : 0);
  return places;
}

// The elements of a box of the old tensor. A long one keeps its recipe, and any patches that lie in the box.
Data Cropped(const Tensor& old, const Shape& box, Keep keep) {
  const DTypeInfo& type = Info(old.dtype);
  Shape start(box.size());
  for (size_t i = 0; i < box.size(); ++i) {
    if (box[i] > old.shape[i] || box[i] == 0 || keep == Keep::kRecipe) return old.data;
    start[i] = keep == Keep::kEnd ? old.shape[i] - box[i] : 0;
  }
  if (box == old.shape) return old.data;
  const Shape strides = RowMajorStrides(old.shape);
  if (Count(box) <= kMostLiteralElements) {
    const Shape box_strides = RowMajorStrides(box);
    Bytes elements(Count(box) * type.Size());
    for (int64_t element = 0; element < Count(box); ++element) {
      int64_t from = 0;
      for (size_t i = 0; i < box.size(); ++i) {
        const int64_t place = element / box_strides[i] % box[i];
        from += strides[i] * (keep == Keep::kStartAndLast && place == box[i] - 1 ? old.shape[i] - 1 : start[i] + place);
      }
      Generate(old.data, type, from, std::span(elements).subspan(element * type.Size(), type.Size()));
    }
    return LiteralOf(type, elements);
  }
  const auto* patched = std::get_if<Patched>(&old.data);
  if (patched == nullptr) return old.data;
  Patched moved{patched->base};
  for (const auto& [part, bits] : patched->patches) {
    int64_t element = part / type.Parts() < Count(old.shape) ? 0 : -1;
    for (size_t i = 0; i < box.size() && element >= 0; ++i) {
      const int64_t place = part / type.Parts() / strides[i] % old.shape[i] - start[i];
      element = place >= 0 && place < box[i] ? element * box[i] + place : -1;
    }
    if (element >= 0) moved.patches[element * type.Parts() + part % type.Parts()] = bits;
  }
  return moved;
}

Tensor Reshaped(const Tensor& old, const Shape& shape, const Shape& places, Keep keep) {
  Tensor tensor{.dtype = old.dtype, .shape = shape, .format = old.format, .data = old.data};
  if (places.size() != old.shape.size()) return tensor;
  Shape box(places.size(), 1);
  Shape strides(shape.size());
  for (size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= 0) {
      box[i] = shape[places[i]];
      strides[places[i]] = StridesOf(old)[i];
    }
  }
  tensor.data = Cropped(old, box, keep);
  tensor.offset = old.offset;
  tensor.buffer = old.buffer;
  if (old.strides && strides != RowMajorStrides(shape)) tensor.strides = std::move(strides);
  // It keeps the room that the storage has after the view.
  if (old.storage)
    tensor.storage = Shape{std::max<int64_t>(ReachOf(tensor).end + StoredCount(old) - ReachOf(old).end, 0)};
  return tensor;
}

// Indices that a shorter axis no longer has go to its nearest end.
void KeepInRange(Tensor& tensor, Interval range) {
  const DTypeInfo& type = Info(tensor.dtype);
  if (auto* uniform = std::get_if<Uniform>(&tensor.data))
    *uniform = {std::max(uniform->low, range.low), std::min(uniform->high, range.high), uniform->seed};
  if (auto* literal = std::get_if<Literal>(&tensor.data)) {
    for (uint64_t& bits : literal->parts)
      bits = PartBits(type, std::max(std::min(PartValue(type, bits), range.high), range.low));
  }
}

void Apply(const TensorDescription& description, const BindingEdit& edit, Call& call) {
  if (HasNullArgument(call)) return;
  const Binding before = Bind(description, call);
  Binding after = before;
  if (before.fit != Fit::kFits || !edit.apply(after) || SizeOf(after) > std::max<int64_t>(SizeOf(before), 16)) return;
  if (std::ranges::count(after.members, 0) > std::ranges::count(before.members, 0)) return;
  Call next = call;
  next.arguments = NullCall(*call.op, call.in_place, after.members.size()).arguments;
  next = WithAttributes(std::move(next), after.attributes);
  const std::vector<Parameter>& old_parameters = call.prototype().parameters();
  const std::vector<Parameter>& parameters = next.prototype().parameters();
  for (size_t position = 0; position < parameters.size(); ++position) {
    const Parameter& parameter = parameters[position];
    if (!parameter.IsTensor() || after.IsAbsent(parameter.declared)) continue;
    const auto same = std::ranges::find_if(old_parameters, [&](const Parameter& old) {
      return old.declared == parameter.declared && old.IsTensor() &&
             (!old.member || old.member == *parameter.member + edit.skipped_members);
    });
    const Shape shape = ShapeOf(after, parameter);
    if (same == old_parameters.end() || std::ranges::any_of(shape, [](int64_t length) { return length < 0; })) return;
    const Shape places = NewPlaces(DimensionsOf(before, *same), DimensionsOf(after, parameter), before, edit);
    Tensor tensor = Reshaped(*call.TensorAt(same - old_parameters.begin()), shape, places, edit.keep);
    if (parameter.role == Parameter::Role::kIndex) KeepInRange(tensor, ValueRangeOf(after, parameter.declared).value());
    if (!parameter.IsRead()) tensor.data = {};
    next.arguments[position] = std::move(tensor);
  }
  call = std::move(next);
}

void AddMemberEdits(const Binding& original, std::vector<BindingEdit>& edits) {
  const size_t count = original.members.size();
  for (size_t fewer = count / 2; fewer > 0; fewer /= 2) {
    for (const size_t skipped : {size_t{0}, fewer}) {
      const auto apply = [=](Binding& binding) {
        if (binding.members.size() != count) return false;
        const auto kept = std::span(binding.members).subspan(skipped, count - fewer);
        SetMembers(binding, {kept.begin(), kept.end()});
        return true;
      };
      edits.push_back({.apply = apply, .skipped_members = skipped});
    }
  }
}

// Two axes of a group become one, for a fault that depends on their product.
BindingEdit MergingEdit(const Binding& original, int axis, size_t index) {
  const auto merge = [=, variant = original.variant](Binding& binding) {
    if (binding.variant != variant || index + 1 >= binding.axes[axis].size()) return false;
    // What is broadcast along the group, or bounds it, would no longer fit.
    const auto is_whole = [&](const auto& input) { return input.second == binding.axes[axis]; };
    if (variant->axes[axis].at_most != kUnset ||
        (axis == variant->Leading() && !std::ranges::all_of(binding.broadcast, is_whole)))
      return false;
    if (axis == variant->Leading()) binding.broadcast.clear();
    binding.axes[axis][index + 1] *= binding.axes[axis][index];
    return DropAxis(binding, axis, index);
  };
  return {merge, Keep::kRecipe, axis, index};
}

void AddLengthEdits(const Binding& original, int axis, size_t index, std::vector<BindingEdit>& edits) {
  const int64_t from = original.axes[axis][index];
  const bool is_amount = Contains(AmountsOf(original), axis);
  std::vector<int64_t> lengths = {is_amount ? 0 : 1, is_amount ? 1 : 2};
  for (int64_t less = from / 2; less > 0; less /= 2) lengths.push_back(from - less);
  for (const int64_t to : lengths) {
    if (to >= from && (from != 0 || to != 1 || is_amount)) continue;
    const auto apply = [=, variant = original.variant](Binding& binding) {
      if (binding.variant != variant || index >= binding.axes[axis].size() || binding.axes[axis][index] < from)
        return false;
      SetLength(binding, axis, index, binding.axes[axis][index] + to - from);
      return true;
    };
    edits.push_back({apply});
    if (!is_amount && !original.variant->OnlyMoves())
      edits.insert(edits.end(), {{apply, Keep::kEnd}, {apply, Keep::kStartAndLast}, {apply, Keep::kRecipe}});
  }
}

void FillWithLastElement(Call& call) {
  for (Tensor* input : DataInputsOf(call)) {
    const DTypeInfo& type = Info(input->dtype);
    if (Count(input->shape) > 1) input->data = LiteralOf(type, Generate(input->data, type, Count(input->shape) - 1, 1));
  }
}

}  // namespace

std::vector<CallEdit> ShapeEditsOf(const TensorDescription& description, const Call& call) {
  if (HasNullArgument(call)) return {};
  const Binding original = Bind(description, call);
  if (original.fit != Fit::kFits) return {};
  std::vector<BindingEdit> edits;
  if (original.is_scalar) edits.push_back({[](Binding& binding) { return std::exchange(binding.is_scalar, false); }});
  AddMemberEdits(original, edits);
  std::vector<int> axes = FreeAxes(original);
  for (const int amount : AmountsOf(original)) axes.push_back(amount);
  for (const int axis : axes) {
    for (size_t index = 0; index < original.axes[axis].size(); ++index) {
      const auto drop = [=, variant = original.variant](Binding& binding) {
        return binding.variant == variant && index < binding.axes[axis].size() && DropAxis(binding, axis, index);
      };
      if (original.variant->axes[axis].is_group) edits.push_back({drop, Keep::kStart, axis, index});
      if (index + 1 < original.axes[axis].size()) edits.push_back(MergingEdit(original, axis, index));
      AddLengthEdits(original, axis, index, edits);
    }
  }
  edits.push_back({[](Binding& binding) {
    binding.broadcast.clear();
    return true;
  }});
  for (size_t declared = 0; declared < original.parameters().size(); ++declared) {
    if (original.parameters()[declared].IsTensor() && original.parameters()[declared].is_optional)
      edits.push_back({[=](Binding& binding) {
        binding.absent |= uint64_t{1} << declared;
        return true;
      }});
  }
  std::vector<CallEdit> on_calls;
  on_calls.reserve(edits.size());
  for (BindingEdit& edit : edits) {
    on_calls.emplace_back([&description, op = call.op, edit = std::move(edit)](Call& each) {
      if (each.op == op) Apply(description, edit, each);
    });
  }
  // No length can be cut if the element that is copied wrongly is the last.
  if (original.variant->OnlyMoves()) on_calls.emplace_back(FillWithLastElement);
  return on_calls;
}

}  // namespace opconform::harness
