// The graph engine's shapes, tensors and attributes, as an operator's host code sees them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "ops/npu/framework/api/dtypes.h"

// NOLINTBEGIN(misc-unused-using-decls): the vendor's headers do so, and operators rely on it
using std::map, std::string, std::vector;
using UINT32 = uint32_t;

#pragma GCC visibility push(default)
namespace ge {

using std::map, std::string, std::vector;
// NOLINTEND(misc-unused-using-decls)
using graphStatus = uint32_t;
using Status = uint32_t;
using char_t = char;
using float32_t = float;
using float64_t = double;
inline constexpr Status SUCCESS = 0;
inline constexpr Status FAILED = 0xffffffff;
inline constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
inline constexpr graphStatus GRAPH_SUCCESS = 0;
inline constexpr graphStatus GRAPH_FAILED = 0xffffffff;
inline constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
inline constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
inline constexpr int64_t UNKNOWN_DIM = -1;
inline constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
inline const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};
inline constexpr int32_t kDataTypeSizeBitOffset = 1000;

// -1 for a dtype that has no size.
int GetSizeByDataType(DataType dtype);
inline int64_t GetSizeInBytes(int64_t elements, DataType dtype) { return elements * GetSizeByDataType(dtype); }

// A format's higher bytes hold its variants.
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }
inline const char* GetFormatName(Format format) {
#define OPCONFORM_NAME(name, number) \
  if (format == (number)) return #name;
  OPCONFORM_FORMATS(OPCONFORM_NAME)
#undef OPCONFORM_NAME
  return "UNKNOWN";
}

struct AscendString {
  AscendString(const char* value = nullptr) : text(value != nullptr ? value : "") {}
  const char* GetString() const { return text.c_str(); }
  size_t GetLength() const { return text.size(); }
  bool operator==(const AscendString& other) const { return text == other.text; }
  bool operator!=(const AscendString& other) const { return text != other.text; }
  bool operator<(const AscendString& other) const { return text < other.text; }

  std::string text;
};

struct TypeUtils {
  static bool GetDataTypeLength(DataType dtype, uint32_t& bytes) {
    return GetSizeByDataType(dtype) > 0 && (bytes = GetSizeByDataType(dtype)) > 0;
  }
  static std::string DataTypeToSerialString(DataType dtype);
  static std::string FormatToSerialString(Format format) { return GetFormatName(format); }
  static AscendString DataTypeToAscendString(DataType dtype) { return DataTypeToSerialString(dtype).c_str(); }
  static AscendString FormatToAscendString(Format format) { return GetFormatName(format); }
  static Format DataFormatToFormat(const std::string& name) {
    for (const Format format : {FORMAT_NCHW, FORMAT_NHWC, FORMAT_NCDHW, FORMAT_NDHWC, FORMAT_ND}) {
      if (name == GetFormatName(format)) return format;
    }
    return FORMAT_RESERVED;
  }
};

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
  size_t GetDimNum() const { return dims_.size(); }
  int64_t GetDim(size_t axis) const { return axis < dims_.size() ? dims_[axis] : 0; }
  graphStatus SetDim(size_t axis, int64_t dim) {
    if (axis < dims_.size()) dims_[axis] = dim;
    return axis < dims_.size() ? GRAPH_SUCCESS : GRAPH_FAILED;
  }
  int64_t GetShapeSize() const {
    int64_t size = dims_.empty() ? 0 : 1;
    for (const int64_t dim : dims_) size *= dim;
    return size;
  }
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
  StorageShape() = default;
  StorageShape(std::initializer_list<int64_t> origin, std::initializer_list<int64_t> /*storage*/) : shape(origin) {}
  bool operator==(const StorageShape& other) const { return shape == other.shape; }
  bool operator!=(const StorageShape& other) const { return shape != other.shape; }
  Shape& MutableShape() { return shape; }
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

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing };

struct Tensor : CompileTimeTensorDesc, StorageShape {
  TensorPlacement GetPlacement() const { return values.empty() ? kOnDeviceHbm : kOnHost; }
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
