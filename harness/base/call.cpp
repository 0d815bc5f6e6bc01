#include "harness/base/call.h"

#include <algorithm>

#include "harness/base/operator.h"

namespace opconform::harness {
namespace {

// Both forms have the same inputs and attributes, in the same order.
Call InForm(const Call& call, bool in_place) {
  Call other = call;
  other.in_place = in_place;
  other.arguments.assign(other.prototype().parameters().size(), {});
  for (size_t i = 0; i < call.prototype().inputs().size(); ++i)
    other.arguments[other.prototype().inputs()[i]] = call.arguments[call.prototype().inputs()[i]];
  other = WithAttributes(std::move(other), AttributesOf(call));
  SetDefaultOutputs(other);
  return other;
}

}  // namespace

const Prototype& Call::prototype() const { return op->PrototypeOf(in_place, arguments); }

Call NullCall(const Operator& op, bool in_place, size_t list_length) {
  Call call{&op, in_place};
  for (const Parameter& parameter : op.prototype(in_place).parameters()) {
    if (parameter.member) continue;
    call.arguments.emplace_back();
    if (parameter.kind != Parameter::Kind::kList) continue;
    call.arguments.back() = TensorList{list_length};
    call.arguments.resize(call.arguments.size() + list_length);
  }
  return call;
}

Call MakeCall(const Operator& op, std::vector<Tensor> inputs, const Attributes& attributes) {
  Call call = WithAttributes(NullCall(op), attributes);
  for (size_t i = 0; i < inputs.size(); ++i) call.arguments[call.prototype().inputs().at(i)] = std::move(inputs[i]);
  SetDefaultOutputs(call);
  return call;
}

void SetDefaultOutputs(Call& call) {
  const Prototype& prototype = call.prototype();
  if (InputsOf(call).size() != prototype.inputs().size()) return;
  for (size_t i = 0; i < prototype.outputs().size(); ++i) {
    const size_t position = prototype.outputs()[i];
    if (!prototype.parameters()[position].IsRead())
      call.arguments[position] = call.op->contract().DefaultOutput(call, i);
  }
}

Call InPlace(const Call& call) { return call.in_place ? call : InForm(call, true); }

Call OutOfPlace(const Call& call) { return call.in_place ? InForm(call, false) : call; }

Attributes AttributesOf(const Call& call) {
  Attributes attributes;
  for (const size_t position : call.prototype().attributes()) attributes.push_back(call.arguments[position]);
  return attributes;
}

Call WithAttributes(Call call, const Attributes& attributes) {
  for (size_t i = 0; i < attributes.size(); ++i) call.arguments[call.prototype().attributes().at(i)] = attributes[i];
  return call;
}

std::optional<DType> DTypeAttribute(const Call& call) {
  const Prototype& prototype = call.prototype();
  for (const size_t position : prototype.attributes()) {
    if (prototype.parameters()[position].role == Parameter::Role::kDType)
      return static_cast<DType>(std::get<Scalar>(call.arguments[position]).bits);
  }
  return std::nullopt;
}

void SetDTypeAttribute(Call& call, DType dtype) {
  for (const size_t position : call.prototype().attributes()) {
    if (ParameterAt(call, position).role == Parameter::Role::kDType)
      call.arguments[position] = Scalar{DType::kInt32, static_cast<uint32_t>(dtype)};
  }
}

void SetNull(Call& call, size_t position) {
  const std::optional<size_t> member = ParameterAt(call, position).member;
  call.arguments[member ? position - *member - 1 : position] = {};
}

bool HasNullArgument(const Call& call) {
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    if (std::holds_alternative<std::monostate>(call.arguments[i]) && !call.prototype().parameters()[i].is_optional)
      return true;
  }
  return false;
}

bool UsesSharedBuffer(const Call& call) {
  return std::ranges::any_of(TensorsOf(call), [](const Tensor* tensor) { return tensor->buffer.has_value(); });
}

bool MixesInputs(const Call& call) {
  const std::vector<const Tensor*> inputs = DataInputsOf(call);
  return std::ranges::any_of(inputs, [&](const Tensor* input) { return input->dtype != inputs[0]->dtype; });
}

int64_t Size(const Call& call) {
  int64_t size = 0;
  for (const Tensor* tensor : TensorsOf(call)) size = std::max(size, Count(tensor->shape));
  return size;
}

DType LeadingDType(const Call& call) {
  for (const size_t position : call.prototype().tensors()) {
    if (const Tensor* tensor = call.TensorAt(position)) return tensor->dtype;
  }
  return DType::kFloat;
}

}  // namespace opconform::harness
