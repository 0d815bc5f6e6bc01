// The graph engine's shapes, tensors and attributes, as an operator's host code sees them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <vector>

#include "ops/npu/framework/api/dtypes.h"

#pragma GCC visibility push(default)
namespace ge {

using graphStatus = uint32_t;
using char_t = char;
inline constexpr graphStatus GRAPH_SUCCESS = 0;
inline constexpr graphStatus GRAPH_FAILED = 0xffffffff;
inline constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
inline constexpr int64_t UNKNOWN_DIM = -1;
inline constexpr int64_t UNKNOWN_DIM_NUM = -2;

// -1 for a dtype that has no size.
int GetSizeByDataType(DataType dtype);
inline int64_t GetSizeInBytes(int64_t elements, DataType dtype) { return elements * GetSizeByDataType(dtype); }

struct TypeUtils {
  static bool GetDataTypeLength(DataType dtype, uint32_t& bytes) {
    return GetSizeByDataType(dtype) > 0 && (bytes = GetSizeByDataType(dtype)) > 0;
  }
  static std::string DataTypeToSerialString(DataType dtype);
  static std::string FormatToSerialString(Format format) { return std::to_string(format); }
};

class Shape {
 public:
  explicit Shape(std::vector<int64_t> dims = {}) : dims_(std::move(dims)) {}
  const std::vector<int64_t>& GetDims() const { return dims_; }

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = INT64_MIN;

  Shape() = default;
  Shape(std::initializer_list<int64_t> dims) {
    for (const int64_t dim : dims) AppendDim(dim);
  }

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? dims_[axis] : kInvalidDimValue; }
  void SetDim(size_t axis, int64_t dim) {
    if (axis >= kMaxDimNum) return;
    dims_[axis] = dim;
    if (axis >= rank_) rank_ = axis + 1;
  }
  Shape& AppendDim(int64_t dim) { return SetDim(rank_, dim), *this; }
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }
  const int64_t& operator[](size_t axis) const { return dims_[axis]; }
  int64_t& operator[](size_t axis) { return dims_[axis]; }

  int64_t GetShapeSize() const {
    int64_t size = 1;
    for (size_t axis = 0; axis < rank_; ++axis) {
      if (__builtin_mul_overflow(size, GetDim(axis), &size)) return kInvalidDimValue;
    }
    return size;
  }

  // Not in the vendor's class.
  std::vector<int64_t> dims() const { return {dims_, dims_ + (rank_ < kMaxDimNum ? rank_ : kMaxDimNum)}; }

  bool operator==(const Shape& other) const { return dims() == other.dims(); }
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

// In the format ND, a tensor is stored in its own shape.
struct StorageShape {
  const Shape& GetShape() const { return shape; }
  const Shape& GetOriginShape() const { return shape; }
  const Shape& GetStorageShape() const { return shape; }
  Shape& MutableOriginShape() { return shape; }
  Shape& MutableStorageShape() { return shape; }

  Shape shape;
};

struct StorageFormat {
  ge::Format GetOriginFormat() const { return format; }
  ge::Format GetStorageFormat() const { return format; }

  ge::Format format = ge::FORMAT_ND;
};

struct CompileTimeTensorDesc : StorageFormat {
  ge::DataType GetDataType() const { return dtype; }
  const StorageFormat& GetFormat() const { return *this; }

  ge::DataType dtype = ge::DT_UNDEFINED;  // which stands for an optional tensor that is left out
};

struct Tensor : CompileTimeTensorDesc, StorageShape {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the toolkit's name
  const StorageShape& GetShape() const { return *this; }
  int64_t GetShapeSize() const { return shape.GetShapeSize(); }
  size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), dtype); }
  const void* GetAddr() const { return values.empty() ? nullptr : values.data(); }
  template <typename T>
  const T* GetData() const {
    return static_cast<const T*>(GetAddr());
  }

  std::vector<std::byte> values;  // only of an input whose value the host code declares that it needs
};

struct ContinuousVector {
  size_t GetSize() const { return size; }
  size_t GetCapacity() const { return size; }
  const void* GetData() const { return data; }

  const void* data;
  size_t size;
};

template <typename T>
struct TypedContinuousVector : ContinuousVector {
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the toolkit's name
  const T* GetData() const { return static_cast<const T*>(data); }
};

struct RuntimeAttrs {
  size_t GetAttrNum() const { return values.size(); }
  template <typename T>
  const T* GetAttrPointer(size_t index) const {
    return index < values.size() ? static_cast<const T*>(values[index]) : nullptr;
  }
  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const auto* GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
  const auto* GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }

  std::vector<const void*> values;
};

}  // namespace gert
#pragma GCC visibility pop
