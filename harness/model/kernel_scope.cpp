#include "harness/model/kernel_scope.h"

#include "harness/model/review.h"

namespace opconform::harness {

DTypeRow RowOf(const Call& call) {
  DTypeRow row;
  for (const Tensor* tensor : TensorsOf(call)) row.push_back(tensor->dtype);
  return row;
}

void KernelScope::FixArguments(Call& call) const {
  for (const size_t position : call.in_place ? Prototype::Positions() : absent) {
    if (auto* scalar = std::get_if<Scalar>(&call.arguments[position]))
      *scalar = Scalar::Of(scalar->dtype, call.prototype().parameters()[position].default_value.value());
  }
}

bool KernelScope::Covers(const Call& call) const {
  const auto is_doubtful = [](const Rule* rule) { return rule->status != kStatusSuccess || rule->values_open; };
  if (call.in_place || call.protocol.misuse != Misuse::kNone || !Contains(rows, RowOf(call)) || HasOtherFormat(call) ||
      HasRankAbove(call, call.op->signature().max_rank) || HasEmptyTensor(call) ||
      std::ranges::any_of(Review(call, Product::kAtlasA2), is_doubtful))
    return false;
  if (!absent.empty()) {
    Call fixed = WithAttributes(NullCall(*call.op), AttributesOf(call));
    FixArguments(fixed);
    if (AttributesOf(fixed) != AttributesOf(call)) return false;
  }
  return broadcasts ||
         std::ranges::all_of(InputsOf(call), [&](const Tensor* input) { return input->shape == call.Input()->shape; });
}

}  // namespace opconform::harness
