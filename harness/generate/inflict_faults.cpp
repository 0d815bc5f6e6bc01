// Whether a change breaks a rule after all is for the operator's review to say.
#include "harness/cases/view.h"
#include "harness/generate/genes.h"

namespace opconform::harness {
namespace {

// On the input, on the output, or on both.
void OnSides(const FaultGenes& genes, Call& call, const auto& change) {
  const int side = call.out ? genes.side.Below(3) : 0;
  if (side != 1) change(*call.self);
  if (side != 0) change(*call.out);
}

void VaryAttributes(const FaultGenes& genes, Call& call) {
  const std::vector<Call> variants = OperatorNamed(call.op).AttributeVariants(call);
  if (!variants.empty()) call = genes.amount.Of(variants);
}

void StretchArrays(const FaultGenes& genes, Call& call) {
  for (Attribute& attribute : call.attributes) {
    auto* array = std::get_if<IntArray>(&attribute);
    if (array == nullptr || array->empty()) continue;
    const int64_t far = genes.amount.Of(kExtremes);
    (*array)[genes.axis.Below(array->size())] = genes.side.Of(std::array{far, -far, INT64_MAX, INT64_MIN});
  }
}

void ChangeDType(const FaultGenes& genes, Call& call) {
  OnSides(genes, call, [&](Tensor& tensor) {
    tensor.dtype =
        genes.axis.OneIn(8) ? static_cast<DType>(genes.amount.Below(48)) : genes.amount.Of(NamedDTypes()).dtype;
    // Literal data may be too wide for the new dtype.
    if (&tensor == &*call.self) tensor.data = RandomBits{genes.axis.value};
  });
}

void ChangeFormat(const FaultGenes& genes, Call& call) {
  OnSides(genes, call, [&](Tensor& tensor) { tensor.format = genes.amount.Below(genes.axis.OneIn(2) ? 50 : 5) - 1; });
}

void ChangeShape(const FaultGenes& genes, Call& call) {
  OnSides(genes, call, [&](Tensor& tensor) {
    Shape shape = tensor.shape;
    const auto axis = shape.begin() + genes.axis.Below(std::max<size_t>(shape.size(), 1));
    const int change = shape.empty() ? 0 : genes.amount.Below(8);
    if (change == 0) shape.insert(axis, 1);
    if (change == 1) shape.erase(axis);
    if (change == 2) std::iter_swap(axis, shape.rbegin());
    if (change == 3) shape = {Count(shape)};
    if (change >= 4) *axis = std::array<int64_t, 4>{0, 1, *axis + 1, std::max<int64_t>(*axis - 1, 0)}[change - 4];
    tensor = {.dtype = tensor.dtype, .shape = std::move(shape), .format = tensor.format, .data = tensor.data};
  });
}

void SpoilView(const FaultGenes& genes, Call& call) {
  OnSides(genes, call, [&](Tensor& tensor) {
    if (tensor.shape.empty() || Count(tensor.shape) == 0) return;
    const size_t axis = genes.axis.Below(tensor.shape.size());
    Shape strides = StridesOf(tensor);
    const int change = genes.amount.Below(4);
    if (change == 0) tensor.offset += strides[axis] * (tensor.shape[axis] - 1);
    if (change <= 1) strides[axis] = -strides[axis];
    if (change == 2) strides[axis] = genes.amount.value / 4 % 2;
    if (change == 3) tensor.storage = Shape{std::max<int64_t>(ReachOf(tensor).end - 1, 0)};
    tensor.strides = std::move(strides);
  });
}

void MisusePhases(const FaultGenes& genes, Call& call) {
  call.protocol = {.misuse = static_cast<Misuse>(1 + genes.amount.Below(static_cast<size_t>(Misuse::kSpentExecutor)))};
}

void PassNull(const FaultGenes& genes, Call& call) {
  const std::vector<Parameter>& parameters = OperatorNamed(call.op).signature().attributes;
  const size_t place = genes.axis.Below(2 + parameters.size());
  if (place < parameters.size() && parameters[place].kind <= Parameter::Kind::kIntArray) {
    call.attributes[place] = {};
  } else {
    (call.out && genes.side.OneIn(2) ? call.out : call.self).reset();
  }
}

// Applied in this order, since each counts on what the later ones take away. The common ones are listed twice.
constexpr std::array kFaults = {VaryAttributes, VaryAttributes, StretchArrays, ChangeDType,  ChangeDType, ChangeFormat,
                                ChangeShape,    ChangeShape,    SpoilView,     MisusePhases, PassNull};

}  // namespace

void InflictFaults(const CallGenes& genes, Call& call) {
  const size_t count =
      std::ranges::count_if(std::array{196, 240, 252}, [&](int edge) { return genes.fault_count.value >= edge; });
  for (int kind = 0; kind < std::ssize(kFaults) && count > 0; ++kind) {
    for (const FaultGenes& fault : std::span(genes.faults).first(count)) {
      if (fault.kind.Below(kFaults.size()) == kind) kFaults[kind](fault, call);
    }
  }
}

}  // namespace opconform::harness
