#pragma once

#include <atomic>

#ifdef __x86_64__
#include <fpu_control.h>
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace opconform::ops {

// While it lives, this thread rounds to nearest, keeps subnormals and traps nothing, whatever the caller had chosen.
class DefaultFloatMode {
 public:
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

#ifdef __x86_64__
  // fegetenv and fesetenv take longer than a small kernel, and the mode is nearly always right already.
  DefaultFloatMode() : saved_(Current()) { Change(saved_, kDefault); }
  ~DefaultFloatMode() { Change(kDefault, saved_); }

 private:
  struct Mode {
    unsigned sse;
    fpu_control_t x87;  // for long double
  };
  static constexpr Mode kDefault{_MM_MASK_MASK, _FPU_DEFAULT};

  static Mode Current() {
    Mode mode{.sse = _mm_getcsr() & ~_MM_EXCEPT_MASK};
    _FPU_GETCW(mode.x87);
    return mode;
  }

  static void Change(Mode current, Mode mode) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (current.sse != mode.sse) _mm_setcsr(mode.sse);
    if (current.x87 != mode.x87) {
      __asm__ volatile("fnclex");  // a pending x87 exception would fire as soon as it was unmasked
      _FPU_SETCW(mode.x87);
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  Mode saved_;
#else
  DefaultFloatMode() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

}  // namespace opconform::ops
