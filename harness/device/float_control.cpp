#include "harness/device/float_control.h"

#include <fmt/core.h>
#include <fpu_control.h>

#include <array>
#include <cfenv>
#include <vector>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "harness/base/text.h"

namespace opconform::harness {
namespace {

// The default, and then the bits of each setting.
#ifdef __x86_64__
constexpr FloatControl kDefault{_FPU_DEFAULT, _MM_MASK_MASK};
constexpr FloatControl kFlushing{0, 0x8040};
constexpr FloatControl kUpward{_FPU_RC_UP, _MM_ROUND_UP};
constexpr FloatControl kDownward{_FPU_RC_DOWN, _MM_ROUND_DOWN};
constexpr FloatControl kTraps{0x3f, _MM_MASK_MASK};
constexpr const char* kFpuRegister = "the x87 control word";
#else
constexpr FloatControl kDefault{_FPU_DEFAULT};
constexpr FloatControl kFlushing{1 << 24 | 1 << 19};
constexpr FloatControl kUpward{FE_UPWARD};
constexpr FloatControl kDownward{FE_DOWNWARD};
constexpr FloatControl kTraps{0x9f00};
constexpr const char* kFpuRegister = "FPCR";
#endif

constexpr FloatControl operator|(FloatControl a, FloatControl b) { return {a.fpu | b.fpu, a.sse | b.sse}; }

}  // namespace

FloatControl FloatControl::Current() {
  fpu_control_t word = 0;
  _FPU_GETCW(word);
#ifdef __x86_64__
  return {word, _mm_getcsr() & ~_MM_EXCEPT_MASK};
#else
  return {word};
#endif
}

FloatControl FloatControl::Of(FloatMode mode) {
  // Each is read back, since a processor drops the bits that it lacks, such as the one that flushes FLOAT16.
  static const auto kControls = [] {
    const FloatControl callers = Current();
    std::array<FloatControl, 5> controls = {{{}, kFlushing, kUpward, kDownward, kUpward | kDownward}};
    for (FloatControl& control : controls) {
      (kDefault | control).Install();
      control = Current();
    }
    callers.Install();
    return controls;
  }();
  return kControls[static_cast<size_t>(mode)];
}

void FloatControl::Install() const {
  if (*this == Current()) return;
  // A flag that is already raised must not fire a trap that this unmasks.
  std::feclearexcept(FE_ALL_EXCEPT);
  const auto word = static_cast<fpu_control_t>(fpu);
  _FPU_SETCW(word);
#ifdef __x86_64__
  _mm_setcsr(sse);
#endif
}

std::string DescribeChange(FloatControl before, FloatControl after) {
  const auto differs = [&](FloatControl mask) {
    return ((before.fpu ^ after.fpu) & mask.fpu) != 0 || ((before.sse ^ after.sse) & mask.sse) != 0;
  };
  std::vector<std::string> settings;
  if (differs(kFlushing)) settings.emplace_back("flush-to-zero");
  if (differs(kUpward | kDownward)) settings.emplace_back("the rounding mode");
  if (differs(kTraps)) settings.emplace_back("the traps");
  const bool in_sse = before.sse != after.sse;
  return fmt::format("{} ({} went from {:#x} to {:#x})", settings.empty() ? "the mode" : Join(settings, " and "),
                     in_sse ? "MXCSR" : kFpuRegister, in_sse ? before.sse : before.fpu, in_sse ? after.sse : after.fpu);
}

}  // namespace opconform::harness
