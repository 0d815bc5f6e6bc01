// The runtime's own log, on which some repositories build their macros. They report each error to logging.h as well.
#pragma once

#include "ops/npu/framework/api/logging.h"

// The repositories' builds define these.
#define OPS_UTILS_LOG_SUB_MOD_NAME ""
#define OPS_UTILS_LOG_PACKAGE_TYPE ""

#define LOG_TYPES_H_
#define DLOG_PUB_H_
enum { GE = 45, OP = 63 };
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
