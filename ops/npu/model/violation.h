// The rules that the model enforces. The names in brackets are those of the vendor's npu_check tool.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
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
inline constexpr char kGmPadding[] = "gm-padding";  // A write past a tensor, but inside its allocation.
inline constexpr char kInputWrite[] = "input-write";
inline constexpr char kCoreRace[] = "core-race";
inline constexpr char kDeadlock[] = "deadlock";
inline constexpr char kTrap[] = "trap";
inline constexpr char kUnsupported[] = "unsupported";  // No fault of the kernel's: the model lacks what it needs.
}  // namespace rule

// A call in a kernel's source.
struct Site {
  const char* call = "entry";
  const char* file = nullptr;
  int line = 0;
  bool is_earlier = false;  // The line is that of an earlier call.
};

// " in line 12", with the file if it is not that of `beside`. Empty if the line is not known.
std::string PlaceOf(const Site& site, const Site& beside);

struct Diagnostic {
  const char* rule;
  std::string detail;
  int64_t core = 0;
  Site site;
};

class Violation : public std::runtime_error {
 public:
  Violation(std::string_view kernel, Diagnostic diagnostic);
  const Diagnostic& diagnostic() const { return diagnostic_; }

 private:
  Diagnostic diagnostic_;
};

// These concern the current call of the current core.
[[noreturn]] void RaiseViolation(const char* rule, std::string detail);
void RaiseIrregularity(const char* rule, std::string detail);
bool HasWarned(const char* rule);

template <typename... Args>
[[noreturn]] void Fail(const char* rule, fmt::format_string<Args...> detail, Args&&... args) {
  RaiseViolation(rule, fmt::format(detail, std::forward<Args>(args)...));
}

// For what may work on a device. A strict launch fails; any other keeps a warning and goes on as the core would.
template <typename... Args>
void Irregular(const char* rule, fmt::format_string<Args...> detail, Args&&... args) {
  if (!HasWarned(rule)) RaiseIrregularity(rule, fmt::format(detail, std::forward<Args>(args)...));
}

}  // namespace opconform::ops::model
