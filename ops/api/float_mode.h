#pragma once

#include <atomic>

#ifdef __x86_64__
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
  // fesetenv would also load the x87 state, which is slow and which nothing here uses.
  DefaultFloatMode() : saved_(_mm_getcsr()) { Install(_MM_MASK_MASK | (saved_ & _MM_EXCEPT_MASK)); }
  ~DefaultFloatMode() { Install(saved_); }

 private:
  static void Install(unsigned mode) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (_mm_getcsr() != mode) _mm_setcsr(mode);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  unsigned saved_;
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
