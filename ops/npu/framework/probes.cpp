#include "ops/npu/framework/probes.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <functional>
#include <optional>

namespace opconform::ops::framework {
namespace {

// The host code may crash or hang on shapes that it was never meant to get, and that counts as false.
bool HoldsInChildProcess(const std::function<bool()>& claim) {
  constexpr unsigned kSeconds = 10;
  const pid_t child = fork();
  if (child == 0) {
    alarm(kSeconds);
    _exit(claim() ? 0 : 1);
  }
  int status = 1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

// In the first tuple of dtypes.
gert::NodeContext NodeWith(const Definition& definition, const AttributeValues& attributes, const gert::Shape& first,
                           const gert::Shape& others) {
  std::vector<std::vector<gert::Tensor>> tensors(definition.tuples[0].size());
  for (size_t place = 0; place < tensors.size(); ++place)
    tensors[place].emplace_back().shape = place == 0 ? first : others;
  gert::NodeContext node = definition.NodeOf(0, std::move(tensors));
  node.attributes = attributes.pointers();
  return node;
}

}  // namespace

bool Broadcasts(const Definition& definition) {
  if (definition.inputs.size() < 2 || definition.outputs.empty() ||
      std::ranges::any_of(definition.inputs, &TensorDef::by_value))
    return false;
  const AttributeValues attributes(definition.attributes);
  gert::NodeContext node = NodeWith(definition, attributes, {1, 3}, {2, 1});
  return HoldsInChildProcess(
      [&] { return definition.InferShapes(node) && node.outputs[0].shape == gert::Shape{2, 3}; });
}

bool InfersShapes(const Definition& definition) {
  const AttributeValues attributes(definition.attributes);
  gert::NodeContext node = NodeWith(definition, attributes, {10, 11, 12}, {10, 11, 12});
  return definition.functions.infer_shape != nullptr && !HoldsInChildProcess([&] {
           return definition.InferShapes(node) && std::ranges::all_of(node.outputs, IsUnknown, &gert::Tensor::shape);
         });
}

bool ReadsShape(const Definition& definition) {
  const AttributeValues attributes(definition.attributes);
  const gert::Shape whole{10, 11, 12};
  const gert::Shape row{12};
  const auto tiling_of = [&](const gert::Shape& first, const gert::Shape& others) {
    gert::TilingContext context{{NodeWith(definition, attributes, first, others)}};
    for (gert::Tensor& output : context.outputs) output.shape = first;
    return definition.Tile(context) ? std::optional(context.tiling.bytes) : std::nullopt;
  };
  const auto counts_elements = [&] {
    const auto flat = tiling_of({1320}, {1320});
    return flat && flat == tiling_of(whole, whole);
  };
  // A norm may take its columns from its weight, and so see one row if all shapes are alike.
  const auto relates_inputs = [&] {
    const auto mixed = tiling_of(whole, row);
    return mixed && mixed != tiling_of(whole, whole) && mixed != tiling_of(row, row);
  };
  const auto infers_another_shape = [&] {
    gert::NodeContext node = NodeWith(definition, attributes, whole, whole);
    return definition.InferShapes(node) && std::ranges::none_of(node.outputs, [&](const gert::Tensor& output) {
             return output.shape == whole || output.shape == UnsetShape();
           });
  };
  return !HoldsInChildProcess(counts_elements) || HoldsInChildProcess(relates_inputs) ||
         (!definition.outputs.empty() && HoldsInChildProcess(infers_another_shape));
}

}  // namespace opconform::ops::framework
