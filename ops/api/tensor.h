#pragma once

#include <span>
#include <string>

#include "aclnn/opdev/op_errno.h"
#include "ops/api/descriptors.h"
#include "ops/api/error.h"
#include "ops/api/plan.h"

namespace opconform::ops {

template <typename... Args>
[[noreturn, gnu::cold, gnu::noinline]] void Refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(ACLNN_ERR_PARAM_INVALID, format, std::forward<Args>(args)...);
}

// A tensor argument that has passed the checks that all operators share: it has a listed dtype, format ND, a rank of
// at most 8, and a view that stays inside its storage.
class Tensor {
 public:
  Tensor(const char* name, const aclTensor* handle, std::span<const aclDataType> dtypes);

  const char* name() const { return name_; }
  const aclTensor* handle() const { return handle_; }
  aclDataType dtype() const { return view_.dtype; }
  int rank() const { return view_.rank; }
  std::span<const int64_t> shape() const { return {view_.shape.data(), static_cast<size_t>(view_.rank)}; }

  // Where its first element is now; null if it has no address or no elements.
  std::byte* Address() const;
  View Locate() const { return {view_.dtype, view_.rank, view_.shape, view_.strides, view_.elements, Address()}; }

  // Repeats the tensor along new and size-1 axes until it has the shape of `target`.
  void BroadcastTo(const Tensor& target);

 private:
  const char* name_;
  const aclTensor* handle_;
  std::shared_ptr<const TensorDescriptor> descriptor_;
  View view_;
};

// "[2, 3]"
std::string ListText(std::span<const int64_t> values);

}  // namespace opconform::ops
