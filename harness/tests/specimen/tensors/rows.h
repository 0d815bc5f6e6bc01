#pragma once

// What the operators of any shape share: argument checks, and tensors read as rows of floats.

#include <optional>
#include <span>

#include "harness/tests/specimen/conditions.h"
#include "harness/tests/specimen/tensors/faults.h"

namespace opconform::specimen {

using Shape = std::vector<int64_t>;
using Floats = std::vector<float>;
using Row = std::span<float>;

inline constexpr aclnnStatus kNull = ACLNN_ERR_PARAM_NULLPTR;
inline constexpr aclnnStatus kInvalid = ACLNN_ERR_PARAM_INVALID;
// The faults that depend on how rows are shared out assume this many.
inline constexpr int64_t kCores = 48;

// A fault's name, looked up by the compiler, so that a misspelt hook does not build.
struct TensorFaultName {
  consteval TensorFaultName(const char* text) : name(text) {
    for (const TensorFault* fault = kTensorFaults; fault->name != name;) ++fault;
  }
  std::string_view name;
};

inline bool Planted(TensorFaultName fault) { return HasDescribedFault(fault.name); }

bool AnyNull(const auto*... pointers) { return ((pointers == nullptr) || ...); }

bool IsTensorOf(const Tensor& tensor, std::initializer_list<aclDataType> dtypes);
// A null optional tensor passes.
bool AreFloating(const auto*... tensors) {
  return ((tensors == nullptr || IsTensorOf(*tensors, {ACL_FLOAT, ACL_FLOAT16, ACL_BF16})) && ...);
}

// The axes that `dims` pick, in their order; nothing if one is out of range or repeated. Rank 0 has one axis to pick,
// which is left out.
std::optional<Shape> Picked(const Tensor& tensor, const Shape& dims);
Shape LastAxes(const Tensor& tensor, int64_t count);
Shape Reduced(const Shape& shape, const Shape& axes, bool keep);

// Ends phase 1 of a valid call. The work is skipped if `is_idle`.
aclnnStatus Accept(uint64_t* size, aclOpExecutor** executor, bool is_idle, std::function<void()> work);

// The view with these axes last, in this order.
Tensor MovedLast(const Tensor& view, const Shape& axes);
Cursor Walk(const Tensor& view);
Floats ReadAll(const Tensor& view);
// Writes the first elements of the view, as many as there are values.
void WriteAll(const Tensor& view, const Floats& values);

// A copy of a tensor, with a row for each position along the axes other than `axes`.
struct Rows {
  Rows(const Tensor& view, const Shape& axes);
  Row operator[](int64_t row) { return Row(values).subspan(row * length, length); }

  Floats values;
  int64_t count = 1;
  int64_t length = 1;
};

// Writes `in` to `out`, of the same shape, with each row changed.
void MapRows(const Tensor& in, const Shape& axes, const Tensor& out, const std::function<void(Row, int64_t)>& change);

inline float Narrowed(aclDataType dtype, float value) { return static_cast<float>(RoundTo(dtype, value)); }
inline int64_t RoundedUp(int64_t length, int64_t step) { return (length + step - 1) / step * step; }

}  // namespace opconform::specimen
