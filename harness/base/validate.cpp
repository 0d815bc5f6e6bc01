#include "harness/base/validate.h"

#include <fmt/core.h>

#include "harness/base/error.h"

namespace opconform::harness {
namespace {

constexpr size_t kMaxRank = 32;
constexpr double kMaxElements = 0x1p40;

// Sizes are added up in floating point, which cannot overflow on the way to the limit.
void ValidateShape(const Shape& shape) {
  if (shape.size() > kMaxRank) throw InputError(fmt::format("a shape has more than {} axes", kMaxRank));
  double elements = 1;
  for (const int64_t extent : shape) {
    if (extent < 0) throw InputError(fmt::format("a shape has the negative extent {}", extent));
    elements *= std::max(static_cast<double>(extent), 1.0);
  }
  if (elements > kMaxElements) throw InputError("a shape has more than 2^40 elements");
}

void ValidateTensor(const Tensor& tensor) {
  ValidateShape(tensor.shape);
  if (tensor.storage) ValidateShape(*tensor.storage);
  if (tensor.storage && tensor.buffer) throw InputError("a tensor in a buffer has that for its storage, and no other");
  const Shape strides = StridesOf(tensor);
  if (strides.size() != tensor.shape.size()) {
    throw InputError(fmt::format("a tensor of rank {} has {} strides", tensor.shape.size(), strides.size()));
  }
  double reach = std::abs(static_cast<double>(tensor.offset));
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    reach += std::abs(static_cast<double>(strides[axis])) * std::max(static_cast<double>(tensor.shape[axis] - 1), 1.0);
  }
  if (reach > kMaxElements * kMaxRank) throw InputError("a view reaches more than 2^45 elements into its storage");
  const auto* literal = std::get_if<Literal>(&tensor.data);
  if (literal != nullptr && literal->parts.empty()) throw InputError("a tensor's literal data is empty");
}

bool Fits(const Argument& argument, const Parameter& parameter) {
  if (std::holds_alternative<std::monostate>(argument)) return parameter.IsPointer() && !parameter.member;
  if (parameter.kind == Parameter::Kind::kList) return std::holds_alternative<TensorList>(argument);
  if (parameter.IsTensor()) return std::holds_alternative<Tensor>(argument);
  if (parameter.kind == Parameter::Kind::kIntArray) return std::holds_alternative<IntArray>(argument);
  const auto* scalar = std::get_if<Scalar>(&argument);
  return scalar != nullptr && (parameter.IsPointer() || scalar->dtype == parameter.dtype);
}

void ValidateProtocol(const Call& call) {
  const Protocol& protocol = call.protocol;
  const Protocol sharing{.order = std::min(protocol.order, Order::kOverlapped),
                         .stream = protocol.stream,
                         .launcher = protocol.launcher,
                         .float_mode = protocol.float_mode,
                         .strides = protocol.strides};
  if (protocol != sharing && UsesSharedBuffer(call)) {
    throw InputError(
        "the protocol of a step with a tensor in a buffer may only be overlapped, or name a stream, a launcher, a "
        "float mode or strides");
  }
  const bool concurrent = protocol.order == Order::kConcurrent;
  if ((concurrent || protocol.times > 1) && !protocol.CanLoop()) {
    throw InputError(
        "a step that is concurrent or made several times can have no other order, no fill, no misuse, and no reuse "
        "but repeat");
  }
  if (concurrent && protocol.launcher != Launcher::kSameThread)
    throw InputError("a concurrent step is launched by the thread that plans it");
}

}  // namespace

void Validate(const Call& call) {
  const std::vector<Parameter>& parameters = call.prototype().parameters();
  if (call.arguments.size() != parameters.size())
    throw InputError(fmt::format("{} takes {} arguments", call.prototype().name(), parameters.size()));
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!Fits(call.arguments[i], parameters[i]))
      throw InputError(fmt::format("{} does not have the type that the prototype gives it", parameters[i].name));
  }
  for (const Tensor* tensor : TensorsOf(call)) ValidateTensor(*tensor);
  ValidateProtocol(call);
}

}  // namespace opconform::harness
