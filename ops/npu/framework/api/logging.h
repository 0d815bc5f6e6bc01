// The logging macros of opbase and of the runtime. Only errors are kept.
#pragma once

#include <cinttypes>
#include <string>

#pragma GCC visibility push(default)
namespace opconform::ops::framework {
// The first error of a call becomes the reason for its refusal.
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the vendor's formats are printf's
void LogError(const char* format, ...);
}  // namespace opconform::ops::framework
#pragma GCC visibility pop

namespace Ops::Base {

inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline std::string GetOpInfo(const std::string& name) { return name; }
inline std::string GetOpInfo(const char* name) { return name != nullptr ? name : ""; }
template <typename Context, typename = decltype(&Context::GetNodeName)>
std::string GetOpInfo(const Context* context) {
  return GetOpInfo(context != nullptr ? context->GetNodeName() : nullptr);
}

}  // namespace Ops::Base

namespace opconform::ops::framework {

template <typename T>
std::string TextOf(const T& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return std::to_string(value);
  } else {
    return value;
  }
}

// `expected` is what the value should be, or why it is wrong.
template <typename Name, typename Value, typename Expected>
void LogInvalid(const char* aspect, const Name& name, const Value& value, const char* link, const Expected& expected) {
  LogError("%s has the invalid %s %s%s%s", TextOf(name).c_str(), aspect, TextOf(value).c_str(), link,
           TextOf(expected).c_str());
}

}  // namespace opconform::ops::framework

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR };
inline constexpr int32_t OP_MODULE_ID = 63;

// clang-format off
// As in the model's scalars.h, so that one file may include both.
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define OP_LOGE(source, ...) ::opconform::ops::framework::LogError(__VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(source, ...) ::opconform::ops::framework::LogError(__VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT OP_LOGE_WITHOUT_REPORT
#define D_OP_LOGE OP_LOGE_WITHOUT_REPORT
#define REPORT_INNER_ERR_MSG OP_LOGE_WITHOUT_REPORT
#define REPORT_INNER_ERROR OP_LOGE_WITHOUT_REPORT
#define REPORT_CALL_ERROR OP_LOGE_WITHOUT_REPORT
#define OpLogErrSub(module, level, ...) OP_LOGE_WITHOUT_REPORT(__VA_ARGS__)
#define REPORT_PREDEFINED_ERR_MSG(...) ((void)0)
#define OpLogSub(...) ((void)0)
#define OP_LOGW(...) ((void)0)
#define OP_LOGI(...) ((void)0)
#define OP_LOGD(...) ((void)0)
#define D_OP_LOGW(...) ((void)0)
#define D_OP_LOGI(...) ((void)0)
#define D_OP_LOGD(...) ((void)0)

#define OP_CHECK_IF(condition, log, action) do { if (condition) { log; action; } } while (false)
#define OP_TILING_CHECK(condition, log, action) OP_CHECK_IF(condition, log, action)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE_WITHOUT_REPORT(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
#define OPS_CHECK_NULL_WITH_CONTEXT(context, pointer) OP_CHECK_NULL_WITH_CONTEXT(context, pointer)

#define OPCONFORM_SHOULD(aspect, source, name, value, expected) \
  ::opconform::ops::framework::LogInvalid(aspect, name, value, "; it should be ", expected)
#define OPCONFORM_REASON(aspect, source, name, value, reason) \
  ::opconform::ops::framework::LogInvalid(aspect, name, value, ": ", reason)
#define OP_LOGE_WITH_INVALID_ATTR(...) OPCONFORM_SHOULD("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(...) OPCONFORM_SHOULD("size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(source, name) OPCONFORM_SHOULD("value", source, name, "null", "given")
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(...) OPCONFORM_SHOULD("dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(...) OPCONFORM_SHOULD("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(...) OPCONFORM_SHOULD("shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(...) OPCONFORM_SHOULD("shape size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(...) OPCONFORM_SHOULD("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(...) OPCONFORM_SHOULD("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) OPCONFORM_SHOULD("list size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(...) OPCONFORM_SHOULD("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) OPCONFORM_SHOULD("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) OPCONFORM_SHOULD("shape size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) OPCONFORM_SHOULD("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) OPCONFORM_SHOULD("number of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(...) OPCONFORM_SHOULD("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(source, name, reason) OPCONFORM_REASON("argument", source, name, "", reason)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) OPCONFORM_REASON("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(...) OPCONFORM_REASON("dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) OPCONFORM_REASON("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(...) OPCONFORM_REASON("formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) OPCONFORM_REASON("list size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) OPCONFORM_REASON("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(...) OPCONFORM_REASON("shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) OPCONFORM_REASON("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(...) OPCONFORM_REASON("ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) OPCONFORM_REASON("shape size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(...) OPCONFORM_REASON("shape sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(...) OPCONFORM_REASON("numbers of tensors", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) OPCONFORM_REASON("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(...) OPCONFORM_REASON("values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(source, file, ...) OPCONFORM_SHOULD("value", source, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(source, file, ...) OPCONFORM_REASON("value", source, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(source, file, ...) OPCONFORM_REASON("values", source, __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(node, reason) OPCONFORM_REASON("node", node, node, "", reason)
#define OP_LOGE_FOR_FILE_PATH(source, path, reason) OPCONFORM_REASON("file", source, source, path, reason)
#define OP_LOGE_FOR_FILE_OPEN OP_LOGE_FOR_FILE_PATH
#define OP_LOGE_FOR_FILE_PARSE OP_LOGE_FOR_FILE_PATH
// clang-format on

// The runtime's own log, on which some repositories build their macros. They report each error above as well.
#define OPS_UTILS_LOG_SUB_MOD_NAME ""
#define OPS_UTILS_LOG_PACKAGE_TYPE ""

#define LOG_TYPES_H_
#define DLOG_PUB_H_
enum { OP = OP_MODULE_ID };
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };

// NOLINTBEGIN(modernize-avoid-variadic-functions)
extern "C" {
inline int32_t CheckLogLevel(int32_t /*module*/, int32_t /*level*/) { return 0; }
inline int32_t AlogCheckDebugLevel(uint32_t /*module*/, int32_t /*level*/) { return 0; }
inline void DlogRecord(int32_t /*module*/, int32_t /*level*/, const char* /*format*/, ...) {}
inline int32_t AlogRecord(uint32_t /*module*/, uint32_t /*type*/, int32_t /*level*/, const char* /*format*/, ...) {
  return 0;
}
}
// NOLINTEND(modernize-avoid-variadic-functions)

#define dlog_error OP_LOGE_WITHOUT_REPORT
#define dlog_warn(...) ((void)0)
#define dlog_info(...) ((void)0)
#define dlog_debug(...) ((void)0)
