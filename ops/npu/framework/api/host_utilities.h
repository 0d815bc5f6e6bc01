// The logging macros and small helpers that the vendor's operator repositories give to host code.
#pragma once

#include <cinttypes>
#include <cstring>
#include <string>

#include "ops/npu/framework/api/contexts.h"

#pragma GCC visibility push(default)
namespace opconform::ops::framework {
// The first error of a call becomes the reason for its refusal.
void LogError(const char* format,
              ...);  // NOLINT(modernize-avoid-variadic-functions): the vendor's formats are printf's
}  // namespace opconform::ops::framework
#pragma GCC visibility pop

#define OP_LOGE(source, ...) opconform::ops::framework::LogError(__VA_ARGS__)
#define OP_LOGW(...) ((void)0)
#define OP_LOGI(...) ((void)0)
#define OP_LOGD(...) ((void)0)
#define OP_CHECK_IF(condition, log, action) \
  do {                                      \
    if (condition) {                        \
      log;                                  \
      action;                               \
    }                                       \
  } while (false)
#define OP_TILING_CHECK(condition, log, action) OP_CHECK_IF(condition, log, action)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
#define OPS_CHECK_NULL_WITH_CONTEXT(context, pointer) OP_CHECK_NULL_WITH_CONTEXT(context, pointer)

using errno_t = int;
inline constexpr errno_t EOK = 0;
inline errno_t memset_s(void* to, size_t room, int value, size_t bytes) {
  return to == nullptr || bytes > room ? ERANGE : (std::memset(to, value, bytes), EOK);
}
inline errno_t memcpy_s(void* to, size_t room, const void* from, size_t bytes) {
  return to == nullptr || from == nullptr || bytes > room ? ERANGE : (std::memcpy(to, from, bytes), EOK);
}

namespace Ops::Base {

// Like the vendor's, these do not divide by zero.
template <typename T>
constexpr T FloorDiv(T value, T unit) {
  return unit == 0 ? value : value / unit;
}
template <typename T>
constexpr T CeilDiv(T value, T unit) {
  return unit == 0 ? value : value / unit + (value % unit != 0 && (value > 0) == (unit > 0));
}
template <typename T>
constexpr T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}
template <typename T>
constexpr T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

inline uint32_t GetUbBlockSize(const gert::NodeContext* /*context*/) { return 32; }
inline uint32_t GetAivCoreNum(const gert::NodeContext* context) { return context->platform.vector_cores; }
inline uint32_t GetUbSize(const gert::NodeContext* context) {
  uint64_t bytes = 0;
  platform_ascendc::PlatformAscendC(&context->platform).GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  return static_cast<uint32_t>(bytes);
}
inline bool IsRegbaseSocVersion(const gert::NodeContext* /*context*/ = nullptr) { return false; }

inline const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape kOneElement = {1};
  return shape.IsScalar() ? kOneElement : shape;  // NOLINT(bugprone-return-const-ref-from-parameter): as the toolkit's
}
inline bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
inline void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }
inline bool IsUnknownShape(const gert::Shape& shape) {
  for (const int64_t dim : shape.dims()) {
    if (dim == ge::UNKNOWN_DIM) return true;
  }
  return false;
}

inline std::string ToString(ge::DataType dtype) { return ge::TypeUtils::DataTypeToSerialString(dtype); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }
inline std::string ToString(const gert::Shape& shape) {
  std::string text;
  for (const int64_t dim : shape.dims()) text += (text.empty() ? "" : ", ") + std::to_string(dim);
  return "[" + text + "]";
}

}  // namespace Ops::Base
