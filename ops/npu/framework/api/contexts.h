// What the framework passes to an operator's shape inference and tiling function.
#pragma once

#include <cstring>
#include <memory>
#include <utility>

#include "ops/npu/framework/api/graph.h"
#include "ops/npu/framework/api/platform.h"

namespace gert {

// The public fields of these classes are the framework's, and are not in the vendor's.

// The tensors that a call gives for one input or output of the definition: one, none, or the members of a list.
struct AnchorInstanceInfo {
  size_t GetInstanceStart() const { return start; }
  size_t GetInstanceNum() const { return count; }

  size_t start;
  size_t count;
};

// An `index` counts the tensors of the call, among which an absent input has no place. An `ir_index` counts those of
// the definition.
struct ComputeNodeInfo {
  const char* GetNodeName() const { return type; }
  const char* GetNodeType() const { return type; }
  size_t GetInputsNum() const { return inputs.size(); }
  size_t GetOutputsNum() const { return outputs.size(); }
  size_t GetIrInputsNum() const { return input_instances.size(); }
  size_t GetIrOutputsNum() const { return output_instances.size(); }
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const { return At(input_instances, ir_index); }
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir_index) const { return At(output_instances, ir_index); }
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const { return Find(inputs, index); }
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const { return Find(outputs, index); }
  const RuntimeAttrs* GetAttrs() const { return &attributes; }

  template <typename T>
  static const T* At(const std::vector<T>& items, size_t index) {
    return index < items.size() ? &items[index] : nullptr;
  }
  static const Tensor* Find(const std::vector<Tensor>& tensors, size_t index) {
    return index < tensors.size() && tensors[index].dtype != ge::DT_UNDEFINED ? &tensors[index] : nullptr;
  }

  const char* type = nullptr;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  std::vector<AnchorInstanceInfo> input_instances;
  std::vector<AnchorInstanceInfo> output_instances;
  RuntimeAttrs attributes;
};

struct NodeContext : ComputeNodeInfo {
  const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
  size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t ir_index) const { return GetInputInstanceInfo(ir_index); }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t ir_index) const { return GetOutputInstanceInfo(ir_index); }

  const Tensor* GetInputTensor(size_t index) const { return Find(inputs, index); }
  const Tensor* GetDynamicInputTensor(size_t ir_index, size_t member) const {
    const AnchorInstanceInfo* instances = GetInputInstanceInfo(ir_index);
    return instances != nullptr && member < instances->count ? GetInputTensor(instances->start + member) : nullptr;
  }
  const Tensor* GetRequiredInputTensor(size_t ir_index) const { return GetDynamicInputTensor(ir_index, 0); }
  const Tensor* GetOptionalInputTensor(size_t ir_index) const { return GetDynamicInputTensor(ir_index, 0); }
  const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTensor(index); }
  const CompileTimeTensorDesc* GetDynamicInputDesc(size_t ir_index, size_t member) const {
    return GetDynamicInputTensor(ir_index, member);
  }
  const CompileTimeTensorDesc* GetRequiredInputDesc(size_t ir_index) const { return GetDynamicInputDesc(ir_index, 0); }
  const CompileTimeTensorDesc* GetOptionalInputDesc(size_t ir_index) const { return GetDynamicInputDesc(ir_index, 0); }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return Find(outputs, index); }
  fe::PlatFormInfos* GetPlatformInfo() const { return &platform; }

  mutable fe::PlatFormInfos platform;
};

struct InferShapeContext : NodeContext {
  const Shape* GetInputShape(size_t index) const { return ShapeOf(GetInputTensor(index)); }
  const Shape* GetDynamicInputShape(size_t ir_index, size_t member) const {
    return ShapeOf(GetDynamicInputTensor(ir_index, member));
  }
  const Shape* GetRequiredInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
  const Shape* GetOptionalInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
  Shape* GetOutputShape(size_t index) { return index < outputs.size() ? &outputs[index].shape : nullptr; }

  static const Shape* ShapeOf(const Tensor* tensor) { return tensor != nullptr ? &tensor->shape : nullptr; }
};

// An aclnn call is given its outputs' dtypes, so the framework compiles such a function and never calls it.
struct InferDataTypeContext : NodeContext {
  ge::DataType GetInputDataType(size_t index) const { return inputs.at(index).dtype; }
  ge::DataType GetDynamicInputDataType(size_t ir_index, size_t member) const {
    const Tensor* tensor = GetDynamicInputTensor(ir_index, member);
    return tensor != nullptr ? tensor->dtype : ge::DT_UNDEFINED;
  }
  ge::DataType GetRequiredInputDataType(size_t ir_index) const { return GetDynamicInputDataType(ir_index, 0); }
  ge::DataType GetOptionalInputDataType(size_t ir_index) const { return GetDynamicInputDataType(ir_index, 0); }
  ge::DataType GetOutputDataType(size_t index) const { return outputs.at(index).dtype; }
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType dtype) {
    return outputs.at(index).dtype = dtype, ge::GRAPH_SUCCESS;
  }
};

struct TilingParseContext : NodeContext {
  const char* GetCompiledJson() const { return "{}"; }
  template <typename T>
  T* GetCompiledInfo() const {
    return static_cast<T*>(compile_info.get());
  }

  std::shared_ptr<void> compile_info;
};

struct TilingData {
  static constexpr size_t kCapacity = 32 << 10;

  size_t GetCapacity() const { return kCapacity; }
  size_t GetDataSize() const { return size; }
  void SetDataSize(size_t used) { size = used; }
  void* GetData() { return bytes.data(); }
  const void* GetData() const { return bytes.data(); }
  // Null if there is no room.
  void* Expand(size_t more) {
    return size + more > kCapacity ? nullptr : bytes.data() + std::exchange(size, size + more);
  }
  template <typename T>
  ge::graphStatus Append(const T* values, size_t count) {
    void* place = Expand(sizeof(T) * count);
    if (place != nullptr) std::memcpy(place, values, sizeof(T) * count);
    return place != nullptr ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
  }
  template <typename T>
  ge::graphStatus Append(const T& value) {
    return Append(&value, 1);
  }

  std::vector<std::byte> bytes = std::vector<std::byte>(kCapacity);
  size_t size = 0;
};

struct Stride : Shape {
  int64_t GetStride(size_t axis) const { return GetDim(axis); }
};

struct TilingContext : TilingParseContext {
  const StorageShape* GetInputShape(size_t index) const { return Find(inputs, index); }
  const StorageShape* GetDynamicInputShape(size_t ir_index, size_t member) const {
    return GetDynamicInputTensor(ir_index, member);
  }
  const StorageShape* GetRequiredInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
  const StorageShape* GetOptionalInputShape(size_t ir_index) const { return GetDynamicInputShape(ir_index, 0); }
  const StorageShape* GetOutputShape(size_t index) const { return Find(outputs, index); }
  template <typename T = void>
  const T* GetCompileInfo() const {
    return GetCompiledInfo<T>();
  }
  int32_t GetDeterministic() const { return 0; }
  int32_t GetDeterministicLevel() const { return 0; }
  // The framework packs every view.
  bool InputIsView(size_t /*index*/) const { return false; }
  bool OutputIsView(size_t /*index*/) const { return false; }
  bool RequiredInputIsView(size_t /*ir_index*/) const { return false; }
  bool OptionalInputIsView(size_t /*ir_index*/) const { return false; }
  const Stride* GetInputStride(size_t /*index*/) const { return nullptr; }
  const Stride* GetOutputStride(size_t /*index*/) const { return nullptr; }
  const Stride* GetRequiredInputStride(size_t /*ir_index*/) const { return nullptr; }
  const Stride* GetOptionalInputStride(size_t /*ir_index*/) const { return nullptr; }
  int64_t GetInputOffset(size_t /*index*/) const { return 0; }

  TilingData* GetRawTilingData() { return &tiling; }
  template <typename T>
  T* GetTilingData() {
    if (sizeof(T) > tiling.GetCapacity()) return nullptr;
    tiling.SetDataSize(sizeof(T));
    return static_cast<T*>(tiling.GetData());
  }
  size_t* GetWorkspaceSizes(size_t count) {
    if (count > std::size(workspaces)) return nullptr;
    workspace_count = count;
    return workspaces;
  }
  size_t GetWorkspaceNum() const { return workspace_count; }
  ge::graphStatus SetSimdNumBlocks(uint32_t count) { return SetBlockDim(count); }
  uint32_t GetSimdNumBlocks() const { return cores; }
  // Only a chip with SIMT uses these.
  ge::graphStatus SetLocalMemorySize(uint32_t /*bytes*/) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetDynUBufSize(uint32_t /*bytes*/) { return ge::GRAPH_SUCCESS; }
  ge::graphStatus SetBlockDim(uint32_t count) { return cores = count, ge::GRAPH_SUCCESS; }
  uint32_t GetBlockDim() const { return cores; }
  ge::graphStatus SetTilingKey(uint64_t value) { return key = value, ge::GRAPH_SUCCESS; }
  uint64_t GetTilingKey() const { return key; }
  // It only asks that all cores start together, as those of the model may be taken to.
  ge::graphStatus SetScheduleMode(uint32_t /*mode*/) { return ge::GRAPH_SUCCESS; }
  // The definition's InitValue is what sets an output.
  ge::graphStatus SetNeedAtomic(bool /*needed*/) { return ge::GRAPH_SUCCESS; }

  TilingData tiling;
  size_t workspaces[16] = {};
  size_t workspace_count = 0;
  uint32_t cores = 0;
  uint64_t key = 0;
};

}  // namespace gert
