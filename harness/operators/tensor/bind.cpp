// Finds the binding of a call.
#include "harness/operators/described/computation.h"
#include "harness/operators/tensor/binding.h"

namespace opconform::harness {
namespace {

// Each name takes its length from the first place that shows it. Then every shape is checked against those.
class Binder {
 public:
  Binder(const TensorDescription& description, const ShapeVariant& variant, const Call& call)
      : call_(call),
        parameters_(call.prototype().parameters()),
        variant_(variant),
        binding_{&description, &variant, AttributesOf(call), std::vector<Shape>(variant.axes.size())},
        is_known_(variant.axes.size()) {}

  Binding Run() && {
    if (variant_.valid) binding_.computed = ComputedDType(*binding_.description, call_).value_or(DType::kFloat);
    if (variant_.when && binding_.Evaluate(*variant_.when) != 1) Worsen(&binding_.fit, Fit::kNoVariant);
    const ShapePattern& first = binding_.pattern(binding_.description->first_input);
    binding_.is_scalar = call_.Input()->shape.empty() && std::ranges::any_of(first.items, [&](const ShapeItem& item) {
                           return item.pick != kUnset && !binding_.Picks(item.pick).empty();
                         });
    FindMembers();
    if (!MatchInputs()) {
      GuessRanks();
      MatchInputs();
    }
    for (size_t position = 0; position < parameters_.size(); ++position) {
      if (parameters_[position].member == 0) MatchMembers(position);
    }
    SolveAll();
    const auto unknown = std::ranges::find(is_known_, false);
    if (unknown != is_known_.end() && binding_.fit == Fit::kFits)
      binding_.undetermined = static_cast<int>(unknown - is_known_.begin());
    for (size_t axis = 0; axis < is_known_.size(); ++axis) {
      if (!is_known_[axis] && !variant_.axes[axis].is_group) binding_.axes[axis] = {1};
    }
    Verify();
    return std::move(binding_);
  }

 private:
  // The lengths that the argument at that position shows, if it has a pattern and is not null.
  std::optional<Shape> Given(size_t position) const {
    const Argument& argument = call_.arguments[position];
    if (!variant_.patterns[parameters_[position].declared]) return std::nullopt;
    if (const auto* tensor = std::get_if<Tensor>(&argument)) return tensor->shape;
    if (const auto* array = std::get_if<IntArray>(&argument)) return *array;
    if (std::holds_alternative<Scalar>(argument)) return binding_.Picks(static_cast<int>(parameters_[position].number));
    return std::nullopt;
  }

  void FindMembers() {
    for (size_t position = 0; position < parameters_.size(); ++position) {
      const Parameter& parameter = parameters_[position];
      if (parameter.IsTensor() && parameter.is_optional && call_.TensorAt(position) == nullptr)
        binding_.absent |= uint64_t{1} << parameter.declared;
      if (parameter.member && *parameter.member == binding_.members.size()) binding_.members.push_back(1);
    }
  }

  // A pattern with two groups waits until another has told the rank of one. False if any still waits.
  bool MatchInputs() {
    std::vector<size_t> waiting;
    for (size_t position = 0; position < parameters_.size(); ++position) {
      const Parameter& parameter = parameters_[position];
      if (parameter.kind != Parameter::Kind::kOutput && parameter.kind != Parameter::Kind::kList)
        waiting.push_back(position);
    }
    for (size_t before = SIZE_MAX; !waiting.empty() && waiting.size() < std::exchange(before, waiting.size());)
      std::erase_if(waiting, [&](size_t position) { return Match(position); });
    return waiting.empty();
  }

  // Gives each unknown group its least rank. Such a description is refused when it is read, by the axis noted here.
  void GuessRanks() {
    for (size_t axis = 0; axis < is_known_.size(); ++axis) {
      if (!is_known_[axis] && variant_.axes[axis].least_rank > 0) Assign(static_cast<int>(axis), {1});
    }
    binding_.undetermined =
        static_cast<int>(std::ranges::find(variant_.axes, 1, &Axis::least_rank) - variant_.axes.begin());
    if (binding_.undetermined == std::ssize(variant_.axes)) binding_.undetermined = kUnset;
  }

  void Assign(int axis, Shape lengths) {
    if (axis != kUnset && !is_known_[axis]) {
      binding_.axes[axis] = std::move(lengths);
      is_known_[axis] = true;
    }
  }

  // False if it has to wait.
  bool Match(size_t position) {
    const Parameter& parameter = parameters_[position];
    std::optional<Shape> shape = Given(position);
    if (!shape || parameter.member > 0) return true;
    const ShapePattern& pattern = binding_.pattern(parameter.declared);
    if (binding_.is_scalar && shape->empty() && pattern.HasPick()) shape = {1};
    std::vector<bool> taken(shape->size());
    std::vector<Shape> lengths(pattern.items.size());
    int64_t spare = std::ssize(*shape);
    std::vector<size_t> open;
    const bool broadcasts = binding_.description->broadcasts && parameter.kind == Parameter::Kind::kInput;
    for (size_t i = 0; i < pattern.items.size(); ++i) {
      const ShapeItem& item = pattern.items[i];
      const int group = item.axis != kUnset ? item.axis : item.ones_of;
      if (!IsPresent(binding_, item)) continue;
      if (item.pick != kUnset) {
        for (const int64_t place : PlacesOf(binding_, item, taken, &binding_.fit))
          lengths[i].push_back((*shape)[place]);
      } else if (group == kUnset || !variant_.axes[group].is_group) {
        lengths[i].resize(1);
      } else if (is_known_[group] && group != variant_.Leading()) {
        lengths[i].resize(binding_.axes[group].size());
      } else {
        open.push_back(i);
      }
      spare -= std::ssize(lengths[i]);
    }
    if (open.size() > 1 && is_known_[variant_.Leading() == kUnset ? pattern.items[open[0]].axis : variant_.Leading()] &&
        !broadcasts) {
      const auto leading = std::ranges::find(open, variant_.Leading(), [&](size_t i) { return pattern.items[i].axis; });
      if (leading != open.end()) {
        lengths[*leading].resize(binding_.axes[variant_.Leading()].size());
        spare -= std::ssize(lengths[*leading]);
        open.erase(leading);
      }
    }
    if (open.size() > 1) return false;
    if (spare < 0 || (open.empty() && spare > 0)) {
      Worsen(&binding_.fit, Fit::kMismatch);
      return true;
    }
    if (!open.empty()) lengths[open[0]].resize(spare);
    size_t place = 0;
    for (size_t i = 0; i < pattern.items.size(); ++i) {
      const ShapeItem& item = pattern.items[i];
      for (int64_t& length : item.pick == kUnset ? std::span(lengths[i]) : std::span<int64_t>()) {
        while (taken[place]) ++place;
        length = (*shape)[place++];
      }
      if (item.axis == kUnset || (!variant_.axes[item.axis].is_group && lengths[i].size() != 1)) continue;
      if (item.axis == variant_.Leading() && broadcasts) Broadcast(parameter.declared, lengths[i]);
      Assign(item.axis, std::move(lengths[i]));
    }
    if (parameter.member) MatchMembers(position);
    return true;
  }

  void Broadcast(size_t declared, const Shape& own) {
    binding_.broadcast[declared] = own;
    Shape& all = binding_.axes[variant_.Leading()];
    const std::optional<Shape> both = BroadcastShape(all, own);
    if (!both) return Worsen(&binding_.fit, Fit::kMismatch);
    all = *both;
  }

  // Outputs that have not been given their shapes yet get equal shares.
  void MatchMembers(size_t first) {
    const ShapePattern& pattern = binding_.pattern(parameters_[first].declared);
    Shape& members = binding_.members;
    if (std::exchange(has_members_, true)) return;
    if (!pattern.Has(pattern.along)) return Assign(pattern.along, {std::ssize(members)});
    if (!is_known_[pattern.along]) return;
    const oracle::Space space = DimensionsOf(binding_, parameters_[first].declared);
    const auto place = std::ranges::find(space, pattern.along, &oracle::Dimension::axis) - space.begin();
    const int64_t total = binding_.axes[pattern.along][0];
    for (int64_t i = 0; i < std::ssize(members); ++i) {
      const Tensor* member = call_.TensorAt(first + i);
      const bool is_given = member != nullptr && place < std::ssize(member->shape);
      members[i] = is_given ? member->shape[place] : (total + i) / std::ssize(members);
    }
    const int64_t sum = std::reduce(members.begin(), members.end());
    if (parameters_[first].IsRead()) binding_.axes[pattern.along] = {sum};
    if (sum != binding_.axes[pattern.along][0]) Worsen(&binding_.fit, Fit::kWrongOutput);
  }

  void SolveAll() {
    for (bool progress = true; std::exchange(progress, false);) {
      for (int axis = 0; axis < std::ssize(variant_.axes); ++axis) {
        const Axis& own = variant_.axes[axis];
        std::vector<int> unknown = own.needs;
        std::erase_if(unknown, [&](int other) { return is_known_[other]; });
        if (!own.length || unknown.size() != (is_known_[axis] ? 1 : 0)) continue;
        const int found = is_known_[axis] ? unknown[0] : axis;
        const std::optional<int64_t> length =
            found == axis ? binding_.Evaluate(*own.length) : Solve(binding_, axis, binding_.axes[axis][0], found);
        if (variant_.axes[found].is_group) continue;
        Assign(found, {length.value_or(-1)});
        progress = true;
      }
    }
  }

  void Verify() {
    Fit& fit = binding_.fit;
    const bool is_mismatched = fit == Fit::kMismatch;
    for (size_t axis = 0; axis < variant_.axes.size(); ++axis) {
      const Axis& own = variant_.axes[axis];
      const Shape& lengths = binding_.axes[axis];
      const bool is_bounded =
          own.at_most == kUnset || std::ranges::equal(lengths, binding_.axes[own.at_most], std::less_equal());
      const bool has_length = !own.length || binding_.Evaluate(*own.length) == lengths[0];
      const bool is_negative =
          !own.is_amount && std::ranges::any_of(lengths, [](int64_t length) { return length < 0; });
      if (!is_bounded || !has_length || is_negative || lengths.size() < own.least_rank) Worsen(&fit, Fit::kMismatch);
    }
    for (size_t position = 0; position < parameters_.size(); ++position) {
      const Parameter& parameter = parameters_[position];
      if (!variant_.patterns[parameter.declared] || parameter.kind == Parameter::Kind::kList) continue;
      // The axes of a shape that does not fit are not known, so nothing can be said of those that are picked.
      const Shape due = ShapeOf(binding_, parameter, is_mismatched ? nullptr : &fit);
      if (Given(position).value_or(due) != due)
        Worsen(&fit, parameter.kind == Parameter::Kind::kOutput ? Fit::kWrongOutput : Fit::kMismatch);
    }
    if (fit < Fit::kInvalid && variant_.valid && binding_.Evaluate(*variant_.valid) != 1) fit = Fit::kInvalid;
  }

  const Call& call_;
  const std::vector<Parameter>& parameters_;
  const ShapeVariant& variant_;
  Binding binding_;
  std::vector<bool> is_known_;
  bool has_members_ = false;
};

}  // namespace

Binding Bind(const TensorDescription& description, const Call& call) {
  std::optional<Binding> best;
  const auto rank = [](const Binding& binding) { return std::pair(binding.fit, !binding.variant->is_offered); };
  for (const ShapeVariant& variant : description.variants) {
    Binding binding = Binder(description, variant, call).Run();
    if (!best || rank(binding) < rank(*best)) best = std::move(binding);
    if (best->fit == Fit::kFits && best->variant->is_offered) break;
  }
  return *std::move(best);
}

}  // namespace opconform::harness
