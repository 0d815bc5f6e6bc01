#include "harness/model/kernel_scope.h"

#include "harness/model/review.h"

namespace opconform::harness {

DTypeRow RowOf(const Call& call) {
  DTypeRow row;
  for (const Tensor* tensor : TensorsOf(call)) row.push_back(tensor->dtype);
  return row;
}

void KernelScope::FixAttributes(Call& call) const {
  const Prototype& prototype = call.prototype();
  for (const size_t number : fixed_attributes) {
    if (auto* scalar = std::get_if<Scalar>(&call.Attribute(number)))
      *scalar = Scalar::Of(scalar->dtype, prototype.parameters()[prototype.attributes()[number]].default_value.value());
  }
}

bool KernelScope::Covers(const Call& call) const {
  const auto is_doubtful = [](const Rule* rule) { return rule->status != kStatusSuccess || rule->values_open; };
  if (call.in_place || call.protocol.misuse != Misuse::kNone || !Contains(rows, RowOf(call)) || HasOtherFormat(call) ||
      HasRankAbove(call, call.op->signature().max_rank) || HasEmptyTensor(call) ||
      std::ranges::any_of(Review(call, Product::kAtlasA2), is_doubtful))
    return false;
  if (!fixed_attributes.empty()) {
    Call fixed = WithAttributes(NullCall(*call.op), AttributesOf(call));
    FixAttributes(fixed);
    if (AttributesOf(fixed) != AttributesOf(call)) return false;
  }
  return mixed_shapes ||
         std::ranges::all_of(InputsOf(call), [&](const Tensor* input) { return input->shape == call.Input()->shape; });
}

}  // namespace opconform::harness
