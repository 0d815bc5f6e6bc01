// Ascend C's assertions, printing and profiling.
#pragma once

#include <cstdint>
#include <type_traits>

#include "ops/npu/model/api/tensors.h"

// Only the vendor's CPU debugger compiles these.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)

#define ascendc_assert(condition, ...) \
  ((condition) ? void() : AscendC::Trap(AscendC::model::Mark(), "the assertion " #condition " fails"))
// Unlike that of <cassert>, it may take a message.
#if !defined(assert) && defined(NDEBUG)
#define assert(...) void()
#elif !defined(assert)
#define assert ascendc_assert
#endif

namespace AscendC {

__aicore__ inline void Trap(model::Here = model::Mark(), const char* reason = "the kernel stops itself") {
  model::Trap(reason);
}

template <typename... Values>
inline void printf(const char* format, Values... values) {
  // The spare argument keeps Clang from warning of a format that has none.
  __builtin_printf(format, static_cast<std::conditional_t<std::is_class_v<Values>, float, Values>>(values)..., 0);
}
template <typename... Values>
inline void PRINTF(const char* format, Values... values) {
  printf(format, values...);
}

// A shape only arranges what the vendor prints.
template <typename T, template <typename> class Tensor>
inline void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& /*shape*/ = {},
                       model::Here = model::Mark()) {
  printf("DumpTensor %u:", label);
  for (uint32_t i = 0; i < count; ++i) {
    T value;
    if (!model::Peek(tensor[i].range(), &value, sizeof(T))) break;
    printf(" %g", static_cast<double>(value));
  }
  printf("\n");
}
template <typename Tensor>
inline void DumpAccChkPoint(const Tensor& tensor, uint32_t label, uint32_t first, uint32_t count,
                            model::Here here = model::Mark()) {
  DumpTensor(tensor[first], label, count, {}, here);
}

template <typename T>
void LocalTensor<T>::Print(uint32_t count) const {
  DumpTensor(*this, 0, count < GetSize() ? count : GetSize());
}
template <typename T>
int32_t LocalTensor<T>::ToFile(const model::Path& path) const {
  return model::Save(range_, path.text) ? 0 : -1;
}

// The model has no times to report.
__aicore__ inline void PrintTimeStamp(uint32_t /*label*/) {}
__aicore__ inline void MetricsProfStart() {}
__aicore__ inline void MetricsProfStop() {}

}  // namespace AscendC
