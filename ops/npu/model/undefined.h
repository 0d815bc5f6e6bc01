// Which bits of an operand hold no value. They travel with the data, as in MemorySanitizer.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace opconform::ops::model {

// A mask for each byte, or for each lane. Empty if all is defined, which is the usual case and costs nothing.
using Undefined = std::vector<uint8_t>;

inline bool AnyOf(const Undefined& undefined, int64_t first, int64_t count) {
  return !undefined.empty() &&
         std::any_of(undefined.begin() + first, undefined.begin() + first + count, [](uint8_t bits) { return bits; });
}

inline Undefined Slice(const Undefined& undefined, int64_t first, int64_t count) {
  return undefined.empty() ? Undefined() : Undefined(undefined.begin() + first, undefined.begin() + first + count);
}

// One undefined bit spoils its lane.
inline Undefined LanesOf(const Undefined& bytes, int64_t lane_bytes) {
  Undefined lanes(bytes.size() / lane_bytes);
  for (int64_t i = 0; i < std::ssize(lanes); ++i) lanes[i] = AnyOf(bytes, i * lane_bytes, lane_bytes) ? 0xff : 0;
  return lanes;
}

inline Undefined BytesOf(const Undefined& lanes, int64_t lane_bytes) {
  Undefined bytes(lanes.size() * lane_bytes);
  for (int64_t i = 0; i < std::ssize(lanes); ++i) {
    if (lanes[i] != 0) std::fill_n(bytes.begin() + i * lane_bytes, lane_bytes, lanes[i]);
  }
  return bytes;
}

inline Undefined Either(Undefined a, const Undefined& b) {
  a.resize(std::max(a.size(), b.size()));
  for (size_t i = 0; i < b.size(); ++i) a[i] |= b[i];
  return a;
}

}  // namespace opconform::ops::model
