// Whether views share memory. The answers are exact, so that interleaved views of one buffer are usable.
#pragma once

#include "ops/api/plan.h"

namespace opconform::ops {

// The question is NP-hard, so a contrived view can exhaust the search's budget of a few milliseconds.
enum class Overlap { kNo, kYes, kUndecided };

inline const char* Verb(Overlap overlap) {
  return overlap == Overlap::kYes ? "overlaps" : "is too intricate to tell from";
}

// The views are not empty.
Overlap OverlapsItself(const View& view);
Overlap Overlaps(const View& a, const View& b);

// Whether each element of one occupies exactly the bytes of the same element of the other.
bool Coincide(const View& a, const View& b);

}  // namespace opconform::ops
