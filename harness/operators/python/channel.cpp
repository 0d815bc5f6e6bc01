#include "harness/operators/python/channel.h"

#include <fmt/format.h>

#include "harness/base/operator.h"
#include "harness/base/text.h"

namespace opconform::harness {
namespace {

std::string NumPyName(DType dtype) {
  if (dtype == DType::kFloat) return "float32";
  if (dtype == DType::kDouble) return "float64";
  return dtype == DType::kBf16 ? "bfloat16" : LowerCase(Name(dtype));
}

}  // namespace

PythonChannel& ThePythonChannel() {
  static PythonChannel channel;
  return channel;
}

std::string PythonRequest(const Call& call, std::string_view members, std::span<const ElementReader> inputs) {
  constexpr std::array kKinds = {"input", "output", "inout", "scalar", "array", "value"};
  const std::optional<DType> cast = inputs.empty() ? std::nullopt : DTypeAttribute(call);
  std::vector<std::string> arguments;
  std::string bytes;
  const auto append = [&](const void* data, size_t size) { bytes.append(static_cast<const char*>(data), size); };
  for (size_t position = 0, input = 0; position < call.arguments.size(); ++position) {
    const Parameter& parameter = ParameterAt(call, position);
    const Parameter& declared = call.op->signature().parameters[parameter.declared];
    const Argument& argument = call.arguments[position];
    DType dtype = DType::kInt64;
    std::optional<Shape> shape;
    if (inputs.empty()) {
    } else if (const auto* tensor = std::get_if<Tensor>(&argument)) {
      dtype = tensor->dtype;
      shape = tensor->shape;
      const auto elements = parameter.IsRead() ? inputs[input++](0, Count(*shape)) : std::span<const std::byte>();
      append(elements.data(), elements.size());
    } else if (const auto* array = std::get_if<IntArray>(&argument)) {
      shape = Shape{std::ssize(*array)};
      append(array->data(), array->size() * sizeof(int64_t));
    } else if (const auto* scalar = std::get_if<Scalar>(&argument)) {
      dtype = scalar->dtype;
      shape = Shape();
      append(&scalar->bits, Info(dtype).part_size);
      bytes.append(Info(dtype).Size() - Info(dtype).part_size, '\0');
    }
    const bool is_cast = cast && parameter.IsRead() && parameter.role == Parameter::Role::kData;
    arguments.push_back(
        fmt::format(R"(["{}","{}",{},"{}",{},"{}"])", declared.name,
                    declared.dtype == DType::kString ? "text" : kKinds.at(static_cast<size_t>(declared.kind)),
                    declared.is_list, NumPyName(dtype), shape ? fmt::format("[{}]", fmt::join(*shape, ",")) : "null",
                    NumPyName(is_cast ? *cast : dtype)));
  }
  return fmt::format("{{\"op\":\"{}\",\"arguments\":[{}],{}}}\n", call.op->name(), Join(arguments, ","), members) +
         bytes;
}

}  // namespace opconform::harness
