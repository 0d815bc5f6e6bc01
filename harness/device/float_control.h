// The bits of a thread's floating-point state that change how it computes: rounding, flushing, precision and traps.
#pragma once

#include <cstdint>
#include <string>

#include "harness/base/protocol.h"

namespace opconform::harness {

struct FloatControl {
  uint32_t fpu = 0;  // the x87 control word, or Arm's FPCR
  uint32_t sse = 0;  // MXCSR without its flags

  static FloatControl Current();
  static FloatControl Of(FloatMode mode);
  void Install() const;
  bool operator==(const FloatControl&) const = default;
};

// "flush-to-zero (MXCSR went from 0x1f80 to 0x9fc0)"
std::string DescribeChange(FloatControl before, FloatControl after);

}  // namespace opconform::harness
