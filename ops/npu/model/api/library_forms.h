// The macro that gives a call of the high-level API its forms with and without a scratch tensor.
#pragma once

#include "ops/npu/model/api/forms.h"

// `call` uses the parameters and `scratch`, which has no buffer in the second form.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations and calls
#define OPCONFORM_SCRATCH_FORMS(options, Name, before, after, call)                                             \
  template <OPCONFORM_LIST options>                                                                             \
  __aicore__ inline void Name(OPCONFORM_LIST before, const LocalTensor<uint8_t>& scratch, OPCONFORM_LIST after, \
                              model::Here = model::Mark()) {                                                    \
    OPCONFORM_LIST call;                                                                                        \
  }                                                                                                             \
  template <OPCONFORM_LIST options>                                                                             \
  __aicore__ inline void Name(OPCONFORM_LIST before, OPCONFORM_LIST after, model::Here = model::Mark()) {       \
    const LocalTensor<uint8_t> scratch;                                                                         \
    OPCONFORM_LIST call;                                                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace opconform::ops::model {

// An operand that may be a tensor or a scalar. Such a scalar is passed as a T.
template <typename T, typename U>
__aicore__ inline Source SourceOf(const AscendC::LocalTensor<U>& tensor) {
  return {&tensor.range()};
}
template <typename T, typename U>
__aicore__ inline Source SourceOf(const U& scalar) {
  return {nullptr, BitsOf(static_cast<T>(scalar))};
}

}  // namespace opconform::ops::model
