#pragma once

#include "harness/base/data.h"

namespace opconform::harness {

// The random numbers that follow from a seed.
class Draws {
 public:
  explicit Draws(uint64_t seed) : seed_(seed) {}
  int64_t Below(size_t bound) { return static_cast<int64_t>(SplitMix(seed_, count_++) % bound); }

 private:
  uint64_t seed_;
  uint64_t count_ = 0;
};

}  // namespace opconform::harness
