// Whether a change breaks a rule after all is for the operator's review to say.
#include "harness/base/text.h"
#include "harness/generate/choices.h"

namespace opconform::harness {
namespace {

size_t ChosenOf(const Prototype::Positions& positions, const FaultChoices& choices) {
  return positions[choices.side.value / 6 % positions.size()];
}

// On an input, on an output, or on both.
void OnSides(const FaultChoices& choices, Call& call, const auto& change) {
  const int side = call.in_place ? 0 : choices.side.Below(3);
  if (side != 1) change(*call.TensorAt(ChosenOf(call.prototype().inputs(), choices)));
  if (side != 0) change(*call.TensorAt(ChosenOf(call.prototype().outputs(), choices)));
}

void VaryAttributes(const FaultChoices& choices, Call& call) {
  const std::vector<Call> variants = call.op->cases().AttributeVariants(call);
  if (!variants.empty()) call = choices.amount.Of(variants);
}

void StretchArrays(const FaultChoices& choices, Call& call) {
  for (Argument& argument : call.arguments) {
    auto* array = std::get_if<IntArray>(&argument);
    if (array == nullptr || array->empty()) continue;
    const int64_t far = choices.amount.Of(kExtremes);
    (*array)[choices.axis.Below(array->size())] = choices.side.Of(std::array{far, -far, INT64_MAX, INT64_MIN});
  }
}

void ChangeDType(const FaultChoices& choices, Call& call) {
  OnSides(choices, call, [&](Tensor& tensor) {
    tensor.dtype =
        choices.axis.OneIn(8) ? static_cast<DType>(choices.amount.Below(48)) : choices.amount.Of(NamedDTypes()).dtype;
    // Literal data may be too wide for the new dtype.
    if (Contains(InputsOf(call), &tensor)) tensor.data = RandomBits{choices.axis.value};
  });
}

void ChangeFormat(const FaultChoices& choices, Call& call) {
  OnSides(choices, call,
          [&](Tensor& tensor) { tensor.format = choices.amount.Below(choices.axis.OneIn(2) ? 50 : 5) - 1; });
}

void ChangeShape(const FaultChoices& choices, Call& call) {
  OnSides(choices, call, [&](Tensor& tensor) {
    Shape shape = tensor.shape;
    const auto axis = shape.begin() + choices.axis.Below(std::max<size_t>(shape.size(), 1));
    const int change = shape.empty() ? 0 : choices.amount.Below(8);
    if (change == 0) shape.insert(axis, 1);
    if (change == 1) shape.erase(axis);
    if (change == 2) std::iter_swap(axis, shape.rbegin());
    if (change == 3) shape = {Count(shape)};
    if (change >= 4) *axis = std::array<int64_t, 4>{0, 1, *axis + 1, std::max<int64_t>(*axis - 1, 0)}[change - 4];
    tensor = {.dtype = tensor.dtype, .shape = std::move(shape), .format = tensor.format, .data = tensor.data};
  });
}

void BreakView(const FaultChoices& choices, Call& call) {
  OnSides(choices, call, [&](Tensor& tensor) {
    if (tensor.shape.empty() || Count(tensor.shape) == 0) return;
    const size_t axis = choices.axis.Below(tensor.shape.size());
    Shape strides = StridesOf(tensor);
    const int change = choices.amount.Below(4);
    if (change == 0) tensor.offset += strides[axis] * (tensor.shape[axis] - 1);
    if (change <= 1) strides[axis] = -strides[axis];
    if (change == 2) strides[axis] = choices.amount.value / 4 % 2;
    if (change == 3) tensor.storage = Shape{std::max<int64_t>(ReachOf(tensor).end - 1, 0)};
    tensor.strides = std::move(strides);
  });
}

void MisusePhases(const FaultChoices& choices, Call& call) {
  call.protocol = {.misuse =
                       static_cast<Misuse>(1 + choices.amount.Below(static_cast<size_t>(Misuse::kSpentExecutor)))};
}

void PassNull(const FaultChoices& choices, Call& call) {
  const Prototype& prototype = call.prototype();
  const Prototype::Positions& attributes = prototype.attributes();
  const size_t number = choices.axis.Below(2 + attributes.size());
  const size_t output = ChosenOf(prototype.outputs(), choices);
  if (number < attributes.size() && prototype.parameters()[attributes[number]].IsPointer()) {
    call.Attribute(number) = {};
  } else if (call.TensorAt(output) != nullptr && choices.side.OneIn(2)) {
    SetNull(call, output);
  } else {
    SetNull(call, ChosenOf(prototype.inputs(), choices));
  }
}

// Applied in this order, since each counts on what the later ones take away. The common ones are listed twice.
constexpr std::array kFaults = {VaryAttributes, VaryAttributes, StretchArrays, ChangeDType,  ChangeDType, ChangeFormat,
                                ChangeShape,    ChangeShape,    BreakView,     MisusePhases, PassNull};

}  // namespace

void InjectFaults(const CallChoices& choices, Call& call) {
  const size_t count =
      std::ranges::count_if(std::array{196, 240, 252}, [&](int edge) { return choices.fault_count.value >= edge; });
  for (int kind = 0; kind < std::ssize(kFaults) && count > 0; ++kind) {
    for (const FaultChoices& fault : std::span(choices.faults).first(count)) {
      if (fault.kind.Below(kFaults.size()) == kind) kFaults[kind](fault, call);
    }
  }
}

}  // namespace opconform::harness
