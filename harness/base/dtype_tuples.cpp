#include "harness/base/dtype_tuples.h"

#include "harness/base/operator.h"
#include "harness/base/support.h"
#include "harness/base/text.h"

namespace opconform::harness {
namespace {

bool IsAbsentFromTuples(const Call& call, size_t declared, const Prototype::Positions& absent) {
  return std::ranges::any_of(
      absent, [&](size_t position) { return call.op->prototype().parameters()[position].declared == declared; });
}

Prototype::Positions PositionsInTuples(const Call& call, const Prototype::Positions& absent) {
  Prototype::Positions positions = call.prototype().tensors();
  std::erase_if(positions, [&](size_t position) {
    return call.TensorAt(position) == nullptr || IsAbsentFromTuples(call, ParameterAt(call, position).declared, absent);
  });
  return positions;
}

}  // namespace

size_t ColumnOf(const Call& call, size_t position, const Prototype::Positions& absent) {
  const std::vector<Parameter>& parameters = call.op->signature().parameters;
  size_t column = 0;
  for (size_t declared = ParameterAt(call, position).declared; declared-- > 0;)
    column += parameters[declared].IsTensor() && !IsAbsentFromTuples(call, declared, absent) ? 1 : 0;
  return column;
}

int64_t CountMisfits(const Call& call, const DTypeTuple& tuple, const Prototype::Positions& absent) {
  return std::ranges::count_if(PositionsInTuples(call, absent), [&](size_t position) {
    return call.TensorAt(position)->dtype != tuple.at(ColumnOf(call, position, absent));
  });
}

Call InTuple(Call call, const DTypeTuple& tuple, const Prototype::Positions& absent) {
  const Attributes before = AttributesOf(call);
  const bool casts_to_output = DTypeAttribute(call) == call.Output()->dtype;
  for (const size_t position : PositionsInTuples(call, absent)) {
    const DType from = call.TensorAt(position)->dtype;
    const DType to = tuple.at(ColumnOf(call, position, absent));
    SetDTypeAt(call, position, to);
    // A definition has a dtype as an integer, such as dst_type.
    for (size_t i = 0; i < before.size() && from != to && !ParameterAt(call, position).IsRead(); ++i) {
      if (LowerCase(ParameterAt(call, call.prototype().attributes()[i]).name).ends_with("type") &&
          before[i] == Argument(Scalar::Int64(static_cast<int64_t>(from))))
        call.Attribute(i) = Scalar::Int64(static_cast<int64_t>(to));
    }
  }
  if (casts_to_output) SetDTypeAttribute(call, call.Output()->dtype);
  return call;
}

}  // namespace opconform::harness
