// The small helpers that opbase gives to host code.
#pragma once

#include <cmath>
#include <limits>
#include <string>

#include "ops/npu/framework/api/contexts.h"

namespace Ops::Base {

// Like the vendor's, these do not divide by zero.
template <typename T>
constexpr T FloorDiv(T value, T unit) {
  return unit == 0 ? value : value / unit;
}
template <typename T>
constexpr T CeilDiv(T value, T unit) {
  return unit == 0 ? value : value / unit + (value % unit != 0 && (value > 0) == (unit > 0));
}
template <typename T>
constexpr T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
  T aligned = 0;
  return __builtin_mul_overflow(CeilDiv(value, unit), unit, &aligned) ? std::numeric_limits<T>::max() : aligned;
}
template <typename T>
bool IsFloatEqual(T a, T b) {
  return a == b || std::fabs(a - b) <= std::numeric_limits<T>::epsilon();
}

inline uint32_t GetAivCoreNum(const gert::NodeContext* context) { return context->platform.vector_cores; }
inline uint32_t GetAicCoreNum(const gert::NodeContext* context) { return context->platform.vector_cores / 2; }
inline uint32_t GetUbSize(const gert::NodeContext* context) {
  uint64_t bytes = 0;
  platform_ascendc::PlatformAscendC(&context->platform).GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  return static_cast<uint32_t>(bytes);
}
inline uint32_t GetWorkspaceSize(const void* /*context*/) {
  return platform_ascendc::PlatformAscendC::kSystemWorkspace;
}
// These are the same on every chip.
inline uint32_t GetUbBlockSize(const void* /*context*/) { return 32; }
inline uint32_t GetVRegSize(const void* /*context*/) { return 256; }
inline uint32_t GetCacheLineSize(const void* /*context*/) { return 256; }
inline uint32_t GetSectorCacheLineSize(const void* /*context*/) { return 128; }
inline uint32_t GetNddmaDcacheSize(const void* /*context*/) { return 8 << 10; }
inline uint32_t GetSimtMaxThreadNum(const void* /*context*/) { return 2048; }
inline uint32_t GetSimtMaxDCacheSize(const void* /*context*/) { return 128 << 10; }

inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape) {
  for (const int64_t dim : shape.dims()) {
    if (dim == ge::UNKNOWN_DIM) return true;
  }
  return false;
}
inline void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape = {};
  for (int64_t axis = 0; axis < rank; ++axis) shape.AppendDim(ge::UNKNOWN_DIM);
}
template <typename Rank, typename Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
  return axis == 0 || (static_cast<int64_t>(axis) >= -static_cast<int64_t>(rank) &&
                       static_cast<int64_t>(axis) < static_cast<int64_t>(rank));
}

// These read an input whose value the host code has declared that it needs.
template <typename Element>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
  if (tensor->GetAddr() == nullptr) return false;
  shape = {};
  for (int64_t i = 0; i < tensor->GetShapeSize(); ++i) shape.AppendDim(tensor->GetData<Element>()[i]);
  return true;
}
template <typename Element, typename T>
bool GetValueToInteger(const gert::Tensor* tensor, T& value) {
  if (tensor->GetAddr() != nullptr) value = static_cast<T>(*tensor->GetData<Element>());
  return tensor->GetAddr() != nullptr;
}
template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape) {
  const gert::Tensor* tensor = context->GetInputTensor(index);
  const ge::DataType dtype = tensor != nullptr ? tensor->dtype : ge::DT_UNDEFINED;
  if (dtype == ge::DT_INT32) return GetValueToShape<int32_t>(tensor, shape);
  if (dtype == ge::DT_UINT32) return GetValueToShape<uint32_t>(tensor, shape);
  return (dtype == ge::DT_INT64 || dtype == ge::DT_UINT64) && GetValueToShape<int64_t>(tensor, shape);
}
template <typename Context, typename T>
bool GetConstInt(const Context* context, int64_t index, T& value) {
  gert::Shape values;
  if (!GetConstIntToShape(context, index, values) || values.IsScalar()) return false;
  value = static_cast<T>(values[0]);
  return true;
}

inline std::string ToString(ge::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape) {
  std::string text;
  for (const int64_t dim : shape.dims()) text += (text.empty() ? "" : ", ") + std::to_string(dim);
  return "[" + text + "]";
}
inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  std::string text;
  for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + ToString(*shape);
  return "[" + text + "]";
}

}  // namespace Ops::Base
