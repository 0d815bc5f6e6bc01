// The operator that this process has loaded, as it is on Atlas A2.
#pragma once

#include <optional>
#include <vector>

#include "ops/npu/framework/api/op_def.h"

namespace opconform::ops::framework {

using TensorDef = ::ops::OpParamDef;
using AttributeDef = ::ops::OpAttrDef;
// A dtype for each input, and then for each output. The kernel is compiled once for each tuple.
using DTypeTuple = std::vector<ge::DataType>;

struct Definition {
  // The inputs, and then the outputs.
  const TensorDef& TensorAt(size_t place) const;
  // The input that has the output's name, and so its memory.
  std::optional<size_t> InputOverwrittenBy(size_t output) const;
  // Whether the kernel may write the input: an output has its name, the name ends in Ref, or there is no output at all.
  bool IsState(size_t input) const;
  // `tensors` has the members of each input and output: none for one that is left out.
  gert::NodeContext NodeOf(size_t tuple, std::vector<std::vector<gert::Tensor>> tensors) const;
  // Sets the outputs' shapes. False if the operator refuses.
  bool InferShapes(gert::NodeContext& node) const;
  // Runs the TilingParse function, if there is one, and the tiling function. False if either refuses.
  bool Tile(gert::TilingContext& context) const;

  std::string type;
  std::vector<TensorDef> inputs;
  std::vector<TensorDef> outputs;
  std::vector<AttributeDef> attributes;
  std::vector<DTypeTuple> tuples;
  std::vector<std::vector<ge::Format>> formats;  // of each tuple
  HostFunctions functions;
  bool has_other_tuples = false;  // that the model cannot run
};

// Throws Error if there is none, or the framework cannot use it.
const Definition& TheDefinition();

// The first error that host code has logged on this thread since the last call.
std::string TakeLoggedError();

// Where the host code finds the values of attributes, which stay in the definitions.
class AttributeValues {
 public:
  explicit AttributeValues(std::vector<AttributeDef> attributes);
  AttributeValues(const AttributeValues&) = delete;
  const gert::RuntimeAttrs& pointers() const { return pointers_; }

 private:
  std::vector<AttributeDef> attributes_;
  std::deque<gert::ContinuousVector> lists_;
  std::deque<std::vector<uint8_t>> flags_;
  gert::RuntimeAttrs pointers_;
};

// What InferShapes gives an output that the operator's function leaves alone.
inline gert::Shape UnsetShape() { return {INT64_MIN}; }
// Whether it is unset, or has one of the toolkit's marks for what depends on the data. The caller's shape then holds.
bool IsUnknown(const gert::Shape& shape);

}  // namespace opconform::ops::framework
