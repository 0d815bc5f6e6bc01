// The rules that the model enforces. The names in brackets are those of the vendor's npu_check tool.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace opconform::ops::model {

namespace rule {
inline constexpr char kUbLifetime[] = "ub-lifetime";          // Not allocated, or freed [ErrorRead1, ErrorWrite1].
inline constexpr char kUbBounds[] = "ub-bounds";              // [ErrorRead3, ErrorWrite2]
inline constexpr char kUbAlignment[] = "ub-alignment";        // [ErrorRead4, ErrorWrite4]
inline constexpr char kUndefinedRead[] = "undefined-read";    // [ErrorRead2]
inline constexpr char kUnreadResult[] = "unread-result";      // [ErrorWrite3]
inline constexpr char kMissingSync[] = "missing-sync";        // [ErrorSync1, ErrorSync2]
inline constexpr char kFlagPairing[] = "flag-pairing";        // [ErrorSync3, ErrorSync4]
inline constexpr char kLeak[] = "leak";                       // [ErrorLeak]
inline constexpr char kDoubleFree[] = "double-free";          // [ErrorFree]
inline constexpr char kNoBuffer[] = "no-buffer";              // [ErrorBuffer0, ErrorBuffer3]
inline constexpr char kPosition[] = "position";               // [ErrorBuffer1]
inline constexpr char kQueueState[] = "queue-state";          // [ErrorBuffer2]
inline constexpr char kResources[] = "resources";             // More than the core has.
inline constexpr char kDtype[] = "dtype";                     // A type or rounding mode that the call lacks.
inline constexpr char kArgument[] = "argument";               // Out of range, or silently cut short by the core.
inline constexpr char kOperandOverlap[] = "operand-overlap";  // Between a destination and a source.
inline constexpr char kGmBounds[] = "gm-bounds";
inline constexpr char kCoreRace[] = "core-race";
}  // namespace rule

class Violation : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Launch puts the kernel, the core and the call in front of the message.
template <typename... Args>
[[noreturn]] void Fail(const char* rule, fmt::format_string<Args...> detail, Args&&... args) {
  throw Violation(fmt::format("[{}] {}", rule, fmt::format(detail, std::forward<Args>(args)...)));
}

}  // namespace opconform::ops::model
