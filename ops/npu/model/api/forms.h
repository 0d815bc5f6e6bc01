// The macros that give an instruction the vendor's overloads.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ops/npu/model/api/tensors.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and calls
#define OPCONFORM_LIST(...) __VA_ARGS__

// The form with a count, and that with a mask, repeats and strides. `call` uses the operands and `extent`.
#define OPCONFORM_FORMS(types, Name, operands, Params, call)                                         \
  template <OPCONFORM_LIST types, bool kSetsMask = true>                                             \
  __aicore__ inline void Name(OPCONFORM_LIST operands, int32_t count, model::Here = model::Mark()) { \
    const model::Extent extent(count, kSetsMask);                                                    \
    call;                                                                                            \
  }                                                                                                  \
  template <OPCONFORM_LIST types, bool kSetsMask = true>                                             \
  __aicore__ inline void Name(OPCONFORM_LIST operands, const model::Mask& lanes, int64_t repeats,    \
                              const Params& strides, model::Here = model::Mark()) {                  \
    const model::Extent extent(kSetsMask, lanes, repeats, strides);                                  \
    call;                                                                                            \
  }

// Lets a pointer of the vendor's type, which has no `Here`, point to any overload. Use it once for each name.
// A call never deduces `Dst` as a reference, so only taking the address finds these.
#define OPCONFORM_ADDRESSABLE(Name)                                           \
  template <typename = void, typename = void, typename Dst, typename... Rest> \
  __aicore__ inline model::VoidIfReference<Dst> Name(Dst dst, Rest... rest) { \
    Name(dst, rest..., model::MarkIndirect());                                \
  }                                                                           \
  template <typename T, bool kOption, typename Dst, typename... Rest>         \
  __aicore__ inline model::VoidIfReference<Dst> Name(Dst dst, Rest... rest) { \
    Name<T, kOption>(dst, rest..., model::MarkIndirect());                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace opconform::ops::model {
template <typename T>
using VoidIfReference = std::enable_if_t<std::is_reference_v<T>>;
}
