// The values of a dtype, numbered in order. Zero is at place 0, and the NaNs lie beyond the infinities.
#pragma once

#include "harness/base/dtype.h"

namespace opconform::harness {

inline int64_t PlaceOf(const DTypeInfo& type, uint64_t bits) {
  if (!type.IsFloating()) return type.is_signed ? SignExtend(type, bits) : static_cast<int64_t>(bits);
  const auto magnitude = static_cast<int64_t>(bits & ~type.format.SignBit());
  return (bits & type.format.SignBit()) != 0 ? -magnitude : magnitude;
}

// A place beyond the last wraps round.
inline uint64_t BitsAt(const DTypeInfo& type, int64_t place) {
  const auto bits = static_cast<uint64_t>(place);
  return (type.IsFloating() && place < 0 ? (0 - bits) | type.format.SignBit() : bits) & type.Mask();
}

}  // namespace opconform::harness
