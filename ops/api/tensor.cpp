#include "ops/api/tensor.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace opconform::ops {
namespace {

// 64 PiB. No machine addresses more, and sums of a few such sizes still fit in 64 bits.
constexpr int64_t kMaxBytes = int64_t{1} << 56;

[[noreturn, gnu::noinline]] void RefuseDType(const char* name, aclDataType dtype, std::span<const aclDataType> dtypes) {
  std::string names;
  for (const aclDataType listed : dtypes) names += (names.empty() ? "" : ", ") + NameOf(listed);
  Refuse("{} has dtype {}; it must be one of {}", name, NameOf(dtype), names);
}

inline int64_t CountElements(const char* name, const char* what, std::span<const int64_t> shape, aclDataType dtype) {
  int64_t count = 1;
  int64_t least = 1;
  bool overflows = false;
  for (const int64_t extent : shape) {
    least = std::min(least, extent);
    overflows |= __builtin_mul_overflow(count, extent, &count);
  }
  if (least < 0) Refuse("{} has {} {}; no extent may be negative", name, what, ListText(shape));
  if (least == 0) return 0;
  if (overflows || count > kMaxBytes || count * SizeOf(dtype) > kMaxBytes)
    Refuse("{} has {} {}, whose size overflows", name, what, ListText(shape));
  return count;
}

}  // namespace

std::string ListText(std::span<const int64_t> values) { return fmt::format("[{}]", fmt::join(values, ", ")); }

Tensor::Tensor(const char* name, const aclTensor* handle, std::span<const aclDataType> dtypes)
    : name_(name), handle_(handle), descriptor_(Describe(NotNull(handle, name, ACLNN_ERR_PARAM_NULLPTR), name)) {
  const TensorDescriptor& tensor = *descriptor_;
  if (std::ranges::find(dtypes, tensor.dtype) == dtypes.end()) RefuseDType(name, tensor.dtype, dtypes);
  if (tensor.format != ACL_FORMAT_ND) {
    Refuse("{} has format {}; it must be ND (2)", name, static_cast<int>(tensor.format));
  }
  if (tensor.shape.size() > kMaxRank) Refuse("{} has rank {}; the limit is {}", name, tensor.shape.size(), kMaxRank);

  view_.dtype = tensor.dtype;
  view_.rank = static_cast<int>(tensor.shape.size());
  view_.elements = CountElements(name, "shape", tensor.shape, tensor.dtype);
  int64_t lowest = tensor.offset;
  int64_t highest = tensor.offset;
  bool overflows = false;
  const bool empty = view_.elements == 0;
  for (size_t axis = 0, rank = tensor.shape.size(); axis < rank; ++axis) {
    const int64_t extent = view_.shape[axis] = tensor.shape[axis];
    if (extent == 1 || empty) continue;
    view_.strides[axis] = tensor.strides[axis];
    int64_t reach = 0;
    overflows |= __builtin_mul_overflow(extent - 1, view_.strides[axis], &reach);
    overflows |=
        reach < 0 ? __builtin_add_overflow(lowest, reach, &lowest) : __builtin_add_overflow(highest, reach, &highest);
  }
  if (empty) return;

  const int64_t stored = CountElements(name, "storage shape", tensor.storage_shape, tensor.dtype);
  if (overflows || lowest < 0 || highest >= stored) {
    Refuse("{} has shape {}, strides {} and offset {}, which reach outside its storage of {} elements", name,
           ListText(tensor.shape), ListText(tensor.strides), tensor.offset, stored);
  }
}

std::byte* Tensor::Address() const {
  void* const storage = descriptor_->storage();
  if (storage == nullptr || view_.elements == 0) return nullptr;
  const int64_t alignment = IsComplex(dtype()) ? SizeOf(dtype()) / 2 : SizeOf(dtype());
  if ((std::bit_cast<uintptr_t>(storage) & (alignment - 1)) != 0) {
    Refuse("{} has address {}; {} must be aligned to {} bytes", name_, storage, NameOf(dtype()), alignment);
  }
  return static_cast<std::byte*>(storage) + descriptor_->offset * SizeOf(dtype());
}

void Tensor::BroadcastTo(const Tensor& target) {
  const int added = target.rank() - rank();
  bool fits = added >= 0;
  Extents strides{};
  for (int axis = 0; fits && axis < rank(); ++axis) {
    fits = view_.shape[axis] == 1 || view_.shape[axis] == target.shape()[added + axis];
    strides[added + axis] = view_.strides[axis];
  }
  if (!fits) {
    Refuse("{} has shape {}, which does not broadcast to {}'s {}", name_, ListText(shape()), target.name(),
           ListText(target.shape()));
  }
  view_.rank = target.rank();
  view_.shape = target.view_.shape;
  view_.elements = target.view_.elements;
  view_.strides = strides;
}

}  // namespace opconform::ops
