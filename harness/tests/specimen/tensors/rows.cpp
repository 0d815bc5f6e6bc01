#include "harness/tests/specimen/tensors/rows.h"

#include <numeric>

namespace opconform::specimen {

bool IsTensorOf(const Tensor& tensor, std::initializer_list<aclDataType> dtypes) {
  return std::ranges::count(dtypes, tensor.dtype) > 0 && tensor.rank() <= 8 && tensor.format == ACL_FORMAT_ND &&
         std::ranges::all_of(tensor.shape, [](int64_t length) { return length >= 0; }) && tensor.FitsStorage();
}

std::optional<Shape> Picked(const Tensor& tensor, const Shape& dims) {
  const int64_t rank = std::max(tensor.rank(), 1);
  Shape axes;
  for (const int64_t dim : dims) {
    if (dim < -rank || dim >= rank || std::ranges::count(axes, (dim + rank) % rank) > 0) return std::nullopt;
    axes.push_back((dim + rank) % rank);
  }
  return tensor.rank() == 0 ? Shape{} : axes;
}

Shape LastAxes(const Tensor& tensor, int64_t count) {
  Shape axes(count);
  std::iota(axes.begin(), axes.end(), tensor.rank() - count);
  return axes;
}

Shape Reduced(const Shape& shape, const Shape& axes, bool keep) {
  Shape reduced;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    const bool is_picked = std::ranges::count(axes, axis) > 0;
    if (!is_picked || keep) reduced.push_back(is_picked ? 1 : shape[axis]);
  }
  return reduced;
}

aclnnStatus Accept(uint64_t* size, aclOpExecutor** executor, bool is_idle, std::function<void()> work) {
  *size = 0;
  *executor = Hold([is_idle, work = std::move(work)] {
    const DefaultMode mode;
    if (!is_idle) work();
  });
  return ACLNN_SUCCESS;
}

Tensor MovedLast(const Tensor& view, const Shape& axes) {
  Tensor moved = view;
  moved.shape = Reduced(view.shape, axes, false);
  moved.strides = Reduced(view.strides, axes, false);
  for (const int64_t axis : axes) {
    moved.shape.push_back(view.shape[axis]);
    moved.strides.push_back(view.strides[axis]);
  }
  return moved;
}

Cursor Walk(const Tensor& view) {
  if (view.count() == 0) return {Tensor{}, nullptr};
  return {view, Map(view.data, view.storage * view.item_size())};
}

Floats ReadAll(const Tensor& view) {
  Floats values(view.count());
  Cursor elements = Walk(view);
  for (float& value : values) value = static_cast<float>(Load(view.dtype, elements.Next()).re);
  return values;
}

void WriteAll(const Tensor& view, const Floats& values) {
  Cursor elements = Walk(view);
  for (const float value : values) Store(view.dtype, elements.Next(), {value});
}

Rows::Rows(const Tensor& view, const Shape& axes)
    : values(ReadAll(MovedLast(view, axes))), count(Tensor{.shape = Reduced(view.shape, axes, false)}.count()) {
  for (const int64_t axis : axes) length *= view.shape[axis];
}

void MapRows(const Tensor& in, const Shape& axes, const Tensor& out, const std::function<void(Row, int64_t)>& change) {
  Rows rows(in, axes);
  for (int64_t row = 0; row < rows.count; ++row) change(rows[row], row);
  WriteAll(MovedLast(out, axes), rows.values);
}

}  // namespace opconform::specimen
