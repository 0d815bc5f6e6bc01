#include "ops/npu/framework/probes.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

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

// In the first row of dtypes.
gert::NodeContext NodeWith(const Definition& definition, const AttributeValues& attributes, const gert::Shape& first,
                           const gert::Shape& others) {
  std::vector<std::vector<gert::Tensor>> tensors(definition.rows[0].size());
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

bool ReadsShape(const Definition& definition) {
  const AttributeValues attributes(definition.attributes);
  gert::TilingContext flat{{NodeWith(definition, attributes, {1320}, {1320})}};
  gert::TilingContext folded{{NodeWith(definition, attributes, {10, 11, 12}, {10, 11, 12})}};
  return !HoldsInChildProcess(
      [&] { return definition.Tile(flat) && definition.Tile(folded) && flat.tiling.bytes == folded.tiling.bytes; });
}

}  // namespace opconform::ops::framework
