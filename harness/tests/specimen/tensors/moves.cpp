// Operators that read other positions than they write: Gather, Cat, Permute, SwiGlu, and MyReGlu of operators.json.
#include "harness/tests/specimen/tensors/rows.h"

namespace opconform::specimen {
namespace {

// Bit for bit, if the dtypes are the same.
void CopyView(const Tensor& from, const Tensor& to) {
  if (from.dtype != to.dtype) return WriteAll(to, ReadAll(from));
  Cursor source = Walk(from);
  Cursor target = Walk(to);
  for (int64_t left = to.count(); left > 0; --left) std::memmove(target.Next(), source.Next(), to.item_size());
}

Tensor Slice(Tensor view, int64_t axis, int64_t begin, int64_t length) {
  view.offset += begin * view.strides[axis];
  view.shape[axis] = length;
  return view;
}

void Gather(Tensor self, const Shape& axes, const Tensor& index, const Tensor& out) {
  const int64_t length = axes.empty() ? 1 : self.shape[axes[0]];
  const int64_t step = axes.empty() ? 0 : self.strides[axes[0]] * self.item_size();
  const bool confuses = !axes.empty() && self.IsDense() && Planted("gather-takes-the-rows-to-be-as-wide-as-the-index");
  self.shape = index.shape;
  if (confuses && axes[0] == 0) self.strides = self.DenseStrides();
  if (!axes.empty()) self.strides[axes[0]] = 0;
  std::array cursors = {Walk(self), Walk(index), Walk(out)};
  for (int64_t left = out.count(); left > 0; --left) {
    int64_t at = index.dtype == ACL_INT64 ? Read<int64_t>(cursors[1].Next()) : Read<int32_t>(cursors[1].Next());
    if (at < -length || at >= length) throw DeviceError{};
    if (at < 0) at = Planted("gather-clamps-negative-indices") ? 0 : at + length;
    if (Planted("gather-index-has-16-bits")) at %= 65536;
    std::memmove(cursors[2].Next(), cursors[0].Next() + at * step, out.item_size());
  }
}

void Cat(std::vector<Tensor> members, int64_t axis, const Tensor& out) {
  if (members.size() > 16 && Planted("cat-copies-only-16-members")) members.resize(16);
  int64_t begin = 0;
  for (Tensor& member : members) {
    if (member.shape[axis] == 0 && Planted("cat-stops-at-an-empty-member")) return;
    if (begin > 0 && member.span() >= member.count() && Planted("cat-ignores-the-strides-of-later-members"))
      member.strides = member.DenseStrides();
    if (member.item_size() == members[0].item_size() && Planted("cat-reads-members-in-the-first-dtype"))
      member.dtype = members[0].dtype;
    CopyView(member, Slice(out, axis, begin, member.shape[axis]));
    begin += member.shape[axis];
  }
}

// `gate` is given the element of the first half.
aclnnStatus PlanGlu(const Tensor* x, int64_t dim, const Tensor* out, uint64_t* size, aclOpExecutor** executor,
                    double (*gate)(double)) {
  if (AnyNull(x, out, size, executor)) return kNull;
  const auto axes = Picked(*x, {dim});
  if (!axes || axes->empty() || !AreFloating(x, out) || out->dtype != x->dtype) return kInvalid;
  const int64_t axis = axes->front();
  const int64_t half = x->shape[axis] / 2;
  Tensor first = Slice(*x, axis, 0, half);
  Tensor second = Slice(*x, axis, half > 256 && Planted("swi-glu-aligns-the-second-half") ? half / 8 * 8 : half, half);
  if (out->shape != first.shape || (x->shape[axis] % 2 != 0 && !Planted("re-glu-takes-an-odd-length"))) return kInvalid;
  if (Planted("swi-glu-swaps-the-halves") || Planted("re-glu-swaps-the-halves")) std::swap(first, second);
  return Accept(size, executor, out->count() == 0, [=, y = *out] {
    Floats values = ReadAll(first);
    const Floats factors = ReadAll(second);
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(gate(values[i]) * factors[i]);
    WriteAll(y, values);
  });
}

}  // namespace
}  // namespace opconform::specimen

using namespace opconform::specimen;

ENTRY_POINTS(Gather, const Tensor* self, int64_t dim, const Tensor* index, Tensor* out) {
  if (AnyNull(self, index, out, size, executor)) return kNull;
  const auto axes = Picked(*self, {dim});
  if (!axes || !AreFloating(self, out) || !IsTensorOf(*index, {ACL_INT32, ACL_INT64})) return kInvalid;
  if (out->dtype != self->dtype || out->shape != index->shape || index->rank() != self->rank()) return kInvalid;
  if (!std::ranges::equal(Reduced(index->shape, *axes, false), Reduced(self->shape, *axes, false), std::less_equal()))
    return kInvalid;
  if (self->count() == 0 && out->count() > 0) return kInvalid;
  return Accept(size, executor, out->count() == 0, [=, x = *self, at = *index, y = *out] { Gather(x, *axes, at, y); });
}

ENTRY_POINTS(Cat, const aclTensorList* list, int64_t dim, Tensor* out) {
  if (AnyNull(list, out, size, executor) || std::ranges::count(list->members, nullptr) > 0) return kNull;
  const auto axes = Picked(*out, {dim});
  if (!axes || axes->empty() || !AreFloating(out) || list->members.empty()) return kInvalid;
  if (list->members.size() > 50 && Planted("cat-refuses-over-50-members")) return kInvalid;
  std::vector<Tensor> members;
  int64_t length = 0;
  bool fits = true;
  for (const Tensor* member : list->members) {
    if (!AreFloating(member) || member->rank() != out->rank()) return kInvalid;
    fits = fits && Reduced(member->shape, *axes, false) == Reduced(out->shape, *axes, false);
    if (!fits && (members.empty() || !Planted("cat-checks-only-the-first-shape"))) return kInvalid;
    length += member->shape[axes->front()];
    members.push_back(*member);
  }
  if (length != out->shape[axes->front()]) return kInvalid;
  return Accept(size, executor, out->count() == 0 || !fits, [=, y = *out] { Cat(members, axes->front(), y); });
}

ENTRY_POINTS(Permute, const Tensor* self, const aclIntArray* dims, Tensor* out) {
  if (AnyNull(self, dims, out, size, executor)) return kNull;
  const auto axes = Picked(*self, dims->values);
  if (!axes || std::ssize(*axes) != self->rank() || !AreFloating(self, out) || out->dtype != self->dtype)
    return kInvalid;
  Tensor from = MovedLast(*self, *axes);
  Tensor to = *out;
  if (to.shape != from.shape) return kInvalid;
  if (Planted("permute-applies-the-inverse")) {
    for (int axis = 0; axis < from.rank(); ++axis)
      from.shape[(*axes)[axis]] = self->shape[axis], from.strides[(*axes)[axis]] = self->strides[axis];
  }
  const bool is_tiled =
      to.rank() > 1 && axes->back() != to.rank() - 1 && self->shape.back() > 64 && to.shape.back() > 64;
  if (is_tiled && Planted("permute-skips-partial-tiles"))
    from.shape.back() = to.shape.back() = to.shape.back() / 32 * 32;
  return Accept(size, executor, out->count() == 0, [=] { CopyView(from, to); });
}

ENTRY_POINTS(SwiGlu, const Tensor* x, int64_t dim, const Tensor* out) {
  return PlanGlu(x, dim, out, size, executor, [](double a) { return a / (1 + std::exp(-a)); });
}

ENTRY_POINTS(MyReGlu, const Tensor* x, Tensor* y) {
  if (!AnyNull(x, y, size, executor) && x->dtype == ACL_BF16) return kInvalid;
  return PlanGlu(x, -1, y, size, executor, [](double a) { return a < 0 ? 0 : a; });
}
