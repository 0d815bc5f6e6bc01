#include "harness/operators/tensor/cases.h"

#include "harness/generate/choices.h"
#include "harness/operators/described/computation.h"
#include "harness/operators/tensor/designs.h"

namespace opconform::harness {
namespace {

// The choices that follow a call's in the input of the fuzzer `bindings`. Users store them, so none may move.
struct BindingChoices {
  struct Length {
    Choice axis, index, scale, amount, nudge;
  };

  std::array<Length, 3> lengths;
  Choice member_count, absent, broadcast_input, broadcast_axes, design, focus, seed;
  std::array<Choice, 8> members;
};

int64_t LengthOf(const BindingChoices::Length& choices) {
  if (choices.scale.value < 192) return choices.amount.Below(40);
  if (choices.scale.value < 224) return 40 + choices.amount.value + choices.nudge.value;
  return (int64_t{choices.nudge.OneIn(5) ? 3 : 2} << (5 + choices.amount.Below(11))) + choices.nudge.Below(3) - 1;
}

// Read as floating point: both zeros, a subnormal, an infinity, and signalling and quiet NaN. As integers: the
// extremes. A copy through arithmetic would change them.
Literal HardBits(const DTypeInfo& type) {
  const uint64_t sign = uint64_t{1} << (8 * type.part_size - 1);
  const uint64_t infinity = type.IsFloating() ? type.format.InfinityBits() : sign / 2;
  return {{0, sign, 1, infinity, infinity + 1, sign - 1, sign | (sign - 1), sign + 1}};
}

class TensorCases : public CaseSource {
 public:
  explicit TensorCases(SharedTensorDescription description) : description_(std::move(description)) {}

  Call Sample(const Operator& op, DType dtype, const Shape& shape, uint64_t variant) const override {
    return MakeCall(op, Choose(*description_, shape, variant), dtype, variant);
  }

  std::vector<Call> AttributeVariants(const Call& call) const override {
    return AttributeVariantsOf(*description_, call);
  }

  std::vector<Call> NearAttributes(const Call& call) const override { return NearAttributesOf(*description_, call); }

  std::vector<Call> PlainerAttributes(const Call& call) const override {
    const Call usual = WithSetting(*description_, call, description_->usual_settings[0]);
    std::vector<Call> plainer;
    for (const size_t position : call.prototype().attributes()) {
      if (ParameterAt(call, position).role == Parameter::Role::kData)
        plainer.emplace_back(call).arguments[position] = usual.arguments[position];
    }
    return plainer;
  }

  std::vector<CallEdit> ShapeEdits(const Call& call) const override { return ShapeEditsOf(*description_, call); }

  Call Rebound(Call sample, ChoiceReader& reader) const override {
    const auto choices = reader.Next<BindingChoices>();
    if (HasNullArgument(sample)) return sample;
    Binding binding = Bind(*description_, sample);
    if (binding.fit != Fit::kFits) return sample;
    binding.broadcast.clear();
    Edit(choices, binding);
    if (SizeOf(binding) > kMostFuzzed) return sample;
    Call call = MakeCall(*sample.op, binding, LeadingDType(sample), choices.seed.value);
    const int focus = binding.axes.empty() ? kUnset : choices.focus.Below(binding.axes.size());
    ApplyDesign(choices.design.Of(DesignsFor(*binding.variant, LeadingDType(call))), binding, focus, choices.seed.value,
                call);
    for (size_t i = 0; i < binding.attributes.size(); ++i) {
      if (description_->AttributeAt(i).role == Parameter::Role::kData) call.Attribute(i) = sample.Attribute(i);
    }
    return sample.in_place ? InPlace(call) : call;
  }

  void AddCases(Suite& suite) const override {
    AddBindingCases(*description_, suite);
    for (const Call& call : HardCalls(suite.op(), suite.product(), {7, 6})) suite.Add("special values", call);
  }

  std::vector<Call> GoldenCalls(const Operator& op) const override { return HardCalls(op, Product::kAtlasA2, {7, 2}); }

 private:
  static constexpr int64_t kMostFuzzed = 1 << 20;

  std::vector<Call> HardCalls(const Operator& op, Product product, const Shape& amounts) const {
    std::vector<Call> calls;
    for (const DType dtype :
         description_->variants[0].OnlyMoves() ? op.contract().InputDTypes(product) : std::vector<DType>())
      calls.emplace_back(WithAmounts(*description_, {&op, dtype, false}, {1, 8}, amounts, 0)).Input()->data =
          HardBits(Info(dtype));
    return calls;
  }

  void Edit(const BindingChoices& choices, Binding& binding) const {
    std::vector<int> axes = FreeAxes(binding);
    for (const int amount : AmountsOf(binding)) axes.push_back(amount);
    for (const BindingChoices::Length& length : choices.lengths) {
      if (length.scale.value < 96 || axes.empty()) continue;
      const int axis = length.axis.Of(axes);
      if (!binding.axes[axis].empty())
        SetLength(binding, axis, length.index.Below(binding.axes[axis].size()), LengthOf(length));
    }
    if (!binding.members.empty() && choices.member_count.value >= 64) {
      Shape members(1 + choices.member_count.Below(choices.member_count.value < 224 ? 6 : 70));
      for (size_t i = 0; i < members.size(); ++i)
        members[i] = 1 + choices.members[i % choices.members.size()].Below(i < 8 ? 70 : 5);
      SetMembers(binding, std::move(members));
    }
    std::vector<size_t> may_broadcast;
    for (size_t declared = 0, optional = 0; declared < binding.parameters().size(); ++declared) {
      const Parameter& parameter = binding.parameters()[declared];
      if (parameter.IsTensor() && parameter.is_optional && (choices.absent.value >> optional++ % 8) % 2 == 1)
        binding.absent |= uint64_t{1} << declared;
      if (description_->broadcasts && parameter.kind == Parameter::Kind::kInput &&
          binding.pattern(declared).Has(binding.variant->Leading()))
        may_broadcast.push_back(declared);
    }
    if (may_broadcast.size() > 1 && choices.broadcast_input.value >= 128)
      BroadcastInput(binding, choices.broadcast_input.Of(may_broadcast), choices.broadcast_axes.value,
                     choices.seed.OneIn(2));
  }

  SharedTensorDescription description_;
};

}  // namespace

Call MakeCall(const Overload& overload, const Binding& binding, uint64_t seed) {
  const Call call = MakeCall(*overload.op, binding, overload.dtype, seed);
  return overload.in_place ? InPlace(call) : call;
}

Call WithAmounts(const TensorDescription& description, const Overload& overload, const Shape& hint,
                 const Shape& amounts, uint64_t seed) {
  Binding binding = Choose(description, hint, seed);
  const std::vector<int> axes = AmountsOf(binding);
  for (size_t i = 0; i < std::min(axes.size(), amounts.size()); ++i) {
    const auto [low, high] = RangeOf(binding, axes[i]);
    SetLength(binding, axes[i], 0, std::max(std::min(amounts[i], high), low));
  }
  return MakeCall(overload, binding, seed);
}

std::shared_ptr<const CaseSource> MakeTensorCases(SharedTensorDescription description) {
  return std::make_shared<TensorCases>(std::move(description));
}

}  // namespace opconform::harness
