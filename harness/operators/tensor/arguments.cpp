#include "harness/operators/tensor/arguments.h"

#include "harness/check/input_records.h"
#include "harness/operators/described/computation.h"

namespace opconform::harness {
namespace {

// As a cast gives it; NaN if no page says what that is.
double Converted(double value, const DTypeInfo& to) {
  if (to.kind == NumberKind::kBool) return value != 0 ? 1 : 0;
  return HoldsInteger(to, std::trunc(value)) ? std::trunc(value) : NAN;
}

// An attribute may be rounded to FLOAT, and a scalar to the dtype of the computation too.
oracle::TensorArguments::Attribute AttributeOf(const oracle::Number& number, bool is_handle,
                                               const DTypeInfo& computed) {
  double error = std::abs(number.low);
  for (const oracle::Format format :
       {computed.format == oracle::kDouble ? oracle::kDouble : oracle::kFloat, computed.format}) {
    if (computed.IsFloating() && std::isfinite(number.real) && (is_handle || format.width > 16))
      error = std::max(error, oracle::Round(format, number.real) == number.real ? 0 : oracle::Ulp(format, number.real));
  }
  return {number.real, error};
}

// Row-major, and 0 along an axis that is broadcast.
std::vector<std::vector<oracle::TensorArguments::Step>> StepsOf(const Binding& binding, size_t declared,
                                                                oracle::Space space) {
  std::vector<int64_t> strides(space.size(), 1);
  for (size_t i = space.size(); i-- > 1;) strides[i - 1] = strides[i] * space[i].length;
  const ShapePattern& pattern = binding.pattern(declared);
  std::vector<int> axes;
  if (pattern.along != kUnset && !pattern.Has(pattern.along)) axes.push_back(pattern.along);
  for (const ShapeItem& item : pattern.items) axes.push_back(item.axis);
  std::vector<std::vector<oracle::TensorArguments::Step>> items;
  for (const int axis : axes) {
    auto& steps = items.emplace_back(axis == kUnset ? 1 : 0, oracle::TensorArguments::Step{1, 0});
    for (size_t index = 0; axis != kUnset && index < binding.axes[axis].size(); ++index) {
      const auto own =
          std::ranges::find_if(space, [&](const auto& each) { return each.axis == axis && each.index == index; });
      steps.push_back(
          {binding.axes[axis][index], own == space.end() || own->length == 1 ? 0 : strides[own - space.begin()]});
      // A square matrix has the axis again.
      if (own != space.end()) own->axis = kUnset;
    }
  }
  return items;
}

// The declared parameter that an output of the call stands for, in either form.
size_t DeclaredOutput(const Call& call, size_t output) {
  const Prototype& prototype = call.in_place ? call.op->prototype() : call.prototype();
  return prototype.parameters()[prototype.outputs()[output]].declared;
}

}  // namespace

Members::Members(const Binding& binding, const Call& call, size_t declared) : space_(DimensionsOf(binding, declared)) {
  const Prototype& prototype = call.prototype();
  for (size_t i = 0; i < prototype.inputs().size(); ++i) {
    if (prototype.parameters()[prototype.inputs()[i]].declared == declared) inputs_.push_back(i);
  }
  const ShapePattern& pattern = binding.pattern(declared);
  if (pattern.along == kUnset) return;
  const bool is_shared = pattern.Has(pattern.along);
  if (!is_shared) space_.insert(space_.begin(), {pattern.along, 0, std::ssize(binding.members)});
  const int64_t inner =
      oracle::SizeOf({std::ranges::find(space_, pattern.along, &oracle::Dimension::axis) + 1, space_.end()});
  starts_ = {0};
  for (const int64_t length : binding.members) starts_.push_back(starts_.back() + (is_shared ? length : 1) * inner);
}

CallEvaluation::CallEvaluation(const TensorDescription& description, const CallResult& result, size_t output,
                               Product product)
    : result_(result),
      binding_(Bind(description, result.call)),
      computed_(ComputedDType(description, result.call).value()),
      output_(binding_, result.call, DeclaredOutput(result.call, output)),
      member_(ParameterAt(result.call, result.call.prototype().outputs()[output]).member.value_or(0)),
      elements_(result.inputs.size()) {
  const Call& call = result.call;
  const std::vector<Parameter>& parameters = binding_.parameters();
  const bool is_complex =
      std::ranges::any_of(InputsOf(call), [](const Tensor* input) { return Info(input->dtype).Parts() == 2; });
  formula_ = &(is_complex ? binding_.variant->complex_formula : binding_.variant->formula).value();
  number_ = std::ranges::count_if(std::span(parameters).first(DeclaredOutput(call, output)), &Parameter::IsWritten);
  if (formula().roots.empty()) return;

  const CallRules chosen = RulesFor(description, call, product);
  const DTypeInfo& computed = Info(computed_);
  arguments_.axes = binding_.axes;
  if (computed.IsFloating() || formula().kind_on_integers == oracle::ValueKind::kReal)
    arguments_.working = computed.format == oracle::kDouble ? oracle::kDouble : oracle::kFloat;
  if (chosen.rounds_steps && computed.IsFloating() && (chosen.rounds_to || computed.format.width == 16))
    arguments_.steps = oracle::LessPrecise(chosen.rounds_to.value_or(computed.format), computed.format);
  arguments_.rounds_to_nearest = call.protocol.float_mode <= FloatMode::kFlushToZero;
  for (const oracle::Number& number : AttributeValues(description, AttributesOf(call)))
    arguments_.attributes.push_back(AttributeOf(number, IsScalarHandle(call, arguments_.attributes.size()), computed));
  for (size_t declared = 0; declared < parameters.size(); ++declared) {
    if (parameters[declared].IsRead()) AddInput(declared, chosen);
    if (!parameters[declared].IsWritten()) continue;
    std::optional<oracle::Format>& format = arguments_.outputs.emplace_back();
    for (size_t i = 0; i < call.prototype().outputs().size(); ++i) {
      const DTypeInfo& type = Info(call.Output(i)->dtype);
      if (DeclaredOutput(call, i) == declared && type.IsFloating()) format = type.format;
    }
  }
}

oracle::Space CallEvaluation::OutputSpace() const {
  oracle::Space space = output_.space();
  std::erase_if(space, [](const oracle::Dimension& dimension) { return dimension.axis == kUnset; });
  return space;
}

void CallEvaluation::AddInput(size_t declared, const CallRules& chosen) {
  const size_t number = inputs_.size();
  const Members& members = inputs_.emplace_back(binding_, result_.call, declared);
  const auto loader = [=, this](bool low) {
    return [=, this](std::span<const int64_t> offsets, int part, std::span<double> values) {
      Load(declared, number, offsets, part, low, values);
    };
  };
  oracle::TensorArguments::Input& input = arguments_.inputs.emplace_back();
  input.items = StepsOf(binding_, declared, members.space());
  input.load = loader(false);
  const bool is_data = binding_.parameters()[declared].role == Parameter::Role::kData;
  const DTypeInfo& computed = Info(computed_);
  for (const size_t own : is_data ? members.inputs() : std::vector<size_t>()) {
    const DTypeInfo& type = Info(result_.call.Input(own)->dtype);
    if (type.kind == NumberKind::kInteger && type.part_size == 8 && (computed.IsFloating() || computed.part_size == 8))
      input.load_low = loader(true);
    // A value that is only moved is rounded once, as a result.
    if (formula().is_rearrangement) continue;
    if (type.IsFloating() && type.format != oracle::kDouble)
      input.flushes_below = std::max(input.flushes_below, oracle::MinNormal(type.format));
    if (arguments_.working && (type.dtype != computed_ || !computed.IsFloating())) input.rounded_to = computed.format;
    if (chosen.rounds_to) input.rounded_to = chosen.rounds_to;
  }
}

void CallEvaluation::Load(size_t declared, size_t number, std::span<const int64_t> offsets, int part, bool low,
                          std::span<double> values) {
  const Members& members = inputs_[number];
  if (members.inputs().empty())
    return std::fill(values.begin(), values.end(), part == 0 ? binding_.description->details[declared].if_null : 0);
  const bool converts = !Info(computed_).IsFloating() && binding_.parameters()[declared].role == Parameter::Role::kData;
  const auto load = [&](size_t input, std::span<const int64_t> places, std::span<double> loaded) {
    const Tensor& tensor = *result_.call.Input(input);
    const DTypeInfo& type = Info(tensor.dtype);
    if (elements_[input].empty()) elements_[input] = result_.inputs[input](0, Count(tensor.shape));
    if (part >= type.Parts() || elements_[input].empty()) return std::fill(loaded.begin(), loaded.end(), 0);
    std::array<std::byte, 8 * oracle::kLanes> gathered;
    WithPartType(
        type, [&, from = elements_[input].data() + int64_t{part} * type.part_size, step = type.Size()](auto bits) {
          for (size_t i = 0; i < places.size(); ++i)
            std::memcpy(&gathered[i * sizeof bits], from + std::max<int64_t>(places[i], 0) * step, sizeof bits);
        });
    const auto parts = std::span(gathered).first(places.size() * type.part_size);
    LoadValues(type, parts, loaded);
    for (int64_t i = 0; low && i < std::ssize(loaded); ++i) loaded[i] = NumberOf(type, LoadPart(type, parts, i)).low;
    for (double& value : converts && !low && type.dtype != computed_ ? loaded : std::span<double>())
      value = Converted(value, Info(computed_));
  };
  if (!binding_.parameters()[declared].is_list) return load(members.inputs()[0], offsets, values);
  std::array<int64_t, oracle::kLanes> places;
  for (size_t begin = 0, end = 0; begin < offsets.size(); begin = end) {
    const size_t member = members.Locate(std::max<int64_t>(offsets[begin], 0)).first;
    for (; end < offsets.size(); ++end) {
      const auto [own, place] = members.Locate(std::max<int64_t>(offsets[end], 0));
      if (own != member) break;
      places[end - begin] = place;
    }
    load(members.inputs()[member], std::span(places).first(end - begin), values.subspan(begin, end - begin));
  }
}

}  // namespace opconform::harness
