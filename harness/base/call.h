// One call of an operator, valid or not: an argument for each parameter of its prototype.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "harness/base/protocol.h"
#include "harness/base/prototype.h"
#include "harness/base/tensor.h"

namespace opconform::harness {

class Operator;

// An aclScalar, or a number passed by value.
struct Scalar {
  DType dtype = DType::kFloat;
  uint64_t bits = 0;  // a complex scalar has this real part and no imaginary one

  static Scalar Of(DType dtype, double value) { return {dtype, PartBits(Info(dtype), value)}; }
  static Scalar Int64(int64_t value) { return {DType::kInt64, static_cast<uint64_t>(value)}; }
  double Value() const { return PartValue(Info(dtype), bits); }
  bool operator==(const Scalar&) const = default;
};

using IntArray = std::vector<int64_t>;
// An aclTensorList of the next arguments.
struct TensorList {
  size_t size = 0;

  bool operator==(const TensorList&) const = default;
};

// std::monostate is a null pointer.
using Argument = std::variant<std::monostate, Tensor, Scalar, IntArray, TensorList>;
// The arguments that are not tensors, in the order of the prototype.
using Attributes = std::vector<Argument>;

// What a reference that cannot be run again gave for one output, part by part.
struct StoredValues {
  uint64_t digest = 0;  // of the inputs, the attributes and the output's number
  int64_t first = 0;    // the elements before it are left out
  std::vector<double> values;
  std::vector<double> allowances;

  bool operator==(const StoredValues&) const = default;
};

struct Call {
  const Operator* op = nullptr;  // owned by a Catalogue
  bool in_place = false;
  std::vector<Argument> arguments;
  Protocol protocol;
  // The input is of the kind that the vendor prescribes, so its shares and means apply.
  bool vendor_inputs = false;
  // A golden vector: the correctly rounded first output, as an earlier run of the oracle gave it.
  std::optional<Literal> golden;
  std::vector<StoredValues> expected;

  // It follows from the arguments: how long the lists are, and which optional tensors are null.
  const Prototype& prototype() const;

  // These are null where the argument is. In place, the first input is also the output.
  Tensor* TensorAt(size_t position) { return std::get_if<Tensor>(&arguments[position]); }
  const Tensor* TensorAt(size_t position) const { return std::get_if<Tensor>(&arguments[position]); }
  Tensor* Input(size_t number = 0) { return TensorAt(prototype().inputs()[number]); }
  const Tensor* Input(size_t number = 0) const { return TensorAt(prototype().inputs()[number]); }
  Tensor* Output(size_t number = 0) { return TensorAt(prototype().outputs()[number]); }
  const Tensor* Output(size_t number = 0) const { return TensorAt(prototype().outputs()[number]); }

  Argument& Attribute(size_t number) { return arguments[prototype().attributes()[number]]; }
  const Argument& Attribute(size_t number) const { return arguments[prototype().attributes()[number]]; }

  bool operator==(const Call&) const = default;
};

// A call whose arguments are all null, except that its lists have that many null members.
Call NullCall(const Operator& op, bool in_place = false, size_t list_length = kUsualListLength);
// Its outputs are those that usually go with the rest.
Call MakeCall(const Operator& op, std::vector<Tensor> inputs, const Attributes& attributes = {});
// Likewise sets the separate outputs anew. Does nothing if an input is null.
void SetDefaultOutputs(Call& call);

// The same inputs and attributes in the other form.
Call InPlace(const Call& call);
Call OutOfPlace(const Call& call);

Attributes AttributesOf(const Call& call);
// Leaves the outputs as they are.
Call WithAttributes(Call call, const Attributes& attributes);

// The tensors at these positions that are not null pointers.
template <typename AnyCall>
auto TensorsAt(AnyCall& call, const Prototype::Positions& positions) {
  std::vector<decltype(call.TensorAt(0))> tensors;
  tensors.reserve(positions.size());
  for (const size_t position : positions) {
    if (auto* tensor = call.TensorAt(position)) tensors.push_back(tensor);
  }
  return tensors;
}
auto TensorsOf(auto& call) { return TensorsAt(call, call.prototype().tensors()); }
auto InputsOf(auto& call) { return TensorsAt(call, call.prototype().inputs()); }
auto OutputsOf(auto& call) { return TensorsAt(call, call.prototype().outputs()); }

inline const Parameter& ParameterAt(const Call& call, size_t position) {
  return call.prototype().parameters()[position];
}
// The inputs whose values are computed with: no indices or masks.
auto DataInputsOf(auto& call) {
  Prototype::Positions positions = call.prototype().inputs();
  std::erase_if(positions, [&](size_t position) { return ParameterAt(call, position).role != Parameter::Role::kData; });
  return TensorsAt(call, positions);
}
// The value of its aclDataType attribute, if it has one.
std::optional<DType> DTypeAttribute(const Call& call);
void SetDTypeAttribute(Call& call, DType dtype);
// For a member of a list, it is the list that becomes null.
void SetNull(Call& call, size_t position);

// An optional one does not count.
bool HasNullArgument(const Call& call);
// Whether it has a tensor in one of the case's buffers.
bool UsesSharedBuffer(const Call& call);
// Whether its data inputs differ in dtype.
bool MixesInputs(const Call& call);

// The elements in its largest tensor: a measure of the work.
int64_t Size(const Call& call);

// The dtype by which a call is filtered and its findings are filed: that of its first tensor.
DType LeadingDType(const Call& call);

}  // namespace opconform::harness
