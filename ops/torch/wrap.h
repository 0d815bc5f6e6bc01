// Our views and operator names as PyTorch's own. Only for the files that include libtorch's headers.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/from_blob.h>

#include <span>

#include "ops/api/plan.h"

namespace opconform::ops::aten {

inline at::ScalarType ScalarTypeOf(aclDataType dtype) {
  // clang-format off
  switch (dtype) {
    case ACL_FLOAT:      return at::kFloat;
    case ACL_FLOAT16:    return at::kHalf;
    case ACL_BF16:       return at::kBFloat16;
    case ACL_DOUBLE:     return at::kDouble;
    case ACL_COMPLEX64:  return at::kComplexFloat;
    case ACL_COMPLEX128: return at::kComplexDouble;
    case ACL_COMPLEX32:  return at::kComplexHalf;
    case ACL_UINT16:     return at::kUInt16;
    case ACL_UINT32:     return at::kUInt32;
    case ACL_UINT64:     return at::kUInt64;
    case ACL_BOOL:       return at::kBool;
    case ACL_UINT8:      return at::kByte;
    case ACL_INT8:       return at::kChar;
    case ACL_INT16:      return at::kShort;
    case ACL_INT32:      return at::kInt;
    default:             return at::kLong;
  }
  // clang-format on
}

inline at::Tensor Wrap(const View& view) {
  const auto rank = static_cast<size_t>(view.rank);
  return at::from_blob(view.data, {view.shape.data(), rank}, {view.strides.data(), rank},
                       at::TensorOptions(ScalarTypeOf(view.dtype)));
}

// Replaces the arguments of an operator such as "add.Tensor" by its results. Missing ones take their defaults.
inline void Dispatch(std::string_view name, std::vector<c10::IValue>& stack) {
  const size_t dot = std::min(name.find('.'), name.size());
  const c10::OperatorHandle handle =
      c10::Dispatcher::singleton().findSchemaOrThrow(("aten::" + std::string(name.substr(0, dot))).c_str(),
                                                     std::string(name.substr(std::min(dot + 1, name.size()))).c_str());
  for (const c10::Argument& rest : std::span(handle.schema().arguments()).subspan(stack.size()))
    stack.push_back(rest.default_value().value());
  handle.callBoxed(stack);
}

}  // namespace opconform::ops::aten
