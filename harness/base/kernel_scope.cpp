#include "harness/base/kernel_scope.h"

#include "harness/base/dtype_tuples.h"
#include "harness/base/review.h"

namespace opconform::harness {
namespace {

// What a parameter that the folder lacks must be.
Argument FixedArgument(const Call& call, size_t position) {
  const Parameter& parameter = ParameterAt(call, position);
  const Argument& given = call.arguments[position];
  if (parameter.IsTensor()) return {};
  if (parameter.role == Parameter::Role::kDType)
    return Scalar{parameter.dtype, static_cast<uint32_t>(call.Output()->dtype)};
  if (parameter.kind == Parameter::Kind::kIntArray) {
    // One without a default holds lengths, as LayerNorm's does.
    const Shape& shape = call.Input()->shape;
    return IntArray{static_cast<int64_t>(parameter.default_value.value_or(shape.empty() ? 1 : shape.back()))};
  }
  const auto* scalar = std::get_if<Scalar>(&given);
  return scalar == nullptr ? given : Scalar::Of(scalar->dtype, parameter.default_value.value());
}

// The position in this call of the parameter that has that one in a call with lists of the usual length.
size_t PositionIn(const Call& call, size_t usual) {
  const std::vector<Parameter>& parameters = call.prototype().parameters();
  const size_t declared = call.op->prototype().parameters()[usual].declared;
  return std::ranges::find(parameters, declared, &Parameter::declared) - parameters.begin();
}

}  // namespace

DTypeTuple TupleOf(const Call& call) {
  DTypeTuple tuple;
  for (const Tensor* tensor : TensorsOf(call)) tuple.push_back(tensor->dtype);
  return tuple;
}

void KernelScope::FixArguments(Call& call) const {
  if (call.in_place || absent.empty() || HasNullArgument(call)) return;
  for (const size_t usual : absent)
    call.arguments[PositionIn(call, usual)] = FixedArgument(call, PositionIn(call, usual));
  // Another axis may give the outputs other shapes.
  for (size_t i = 0; call.op->signature().names_axes && i < call.prototype().outputs().size(); ++i) {
    if (IsDense(*call.Output(i)) && !ParameterAt(call, call.prototype().outputs()[i]).IsRead())
      call.Output(i)->shape = call.op->contract().DefaultOutput(call, i).shape;
  }
}

std::vector<Call> KernelScope::InEachTuple(const Call& call) const {
  if (call.in_place || HasNullArgument(call) || UsesSharedBuffer(call)) return {};
  std::vector<Call> calls;
  for (const DTypeTuple& tuple : tuples) {
    const auto has_it = [&](const Call& other) { return CountMisfits(other, tuple, absent) == 0; };
    if (tuple[0] != LeadingDType(call) || std::ranges::any_of(calls, has_it)) continue;
    calls.insert(has_it(call) ? calls.begin() : calls.end(), InTuple(call, tuple, absent));
  }
  return calls;
}

bool KernelScope::Covers(const Call& call) const {
  const auto is_doubtful = [](const Rule* rule) { return rule->status != kStatusSuccess || rule->values_open; };
  const auto is_fixed = [&](size_t position) { return call.arguments[position] == FixedArgument(call, position); };
  const auto is_given = [&](size_t position) { return call.TensorAt(position) != nullptr; };
  const auto is_single = [&](size_t position) {
    const auto* array = std::get_if<IntArray>(&call.arguments[position]);
    return array != nullptr && array->size() == 1;
  };
  const auto in_call = [&](size_t usual) { return PositionIn(call, usual); };
  if (call.in_place || call.protocol.misuse != Misuse::kNone || HasNullArgument(call) ||
      std::ranges::none_of(tuples, [&](const DTypeTuple& tuple) { return CountMisfits(call, tuple, absent) == 0; }) ||
      !std::ranges::all_of(absent, is_fixed, in_call) || !std::ranges::all_of(required, is_given, in_call) ||
      !std::ranges::all_of(single, is_single, in_call) || HasOtherFormat(call) ||
      HasRankAbove(call, call.op->signature().max_rank) || HasEmptyTensor(call) ||
      std::ranges::any_of(Review(call, Product::kAtlasA2), is_doubtful))
    return false;
  if (broadcasts) return true;
  if (call.op->signature().names_axes) return !call.op->contract().Broadcasts(call);
  return std::ranges::all_of(InputsOf(call), [&](const Tensor* input) { return input->shape == call.Input()->shape; });
}

}  // namespace opconform::harness
