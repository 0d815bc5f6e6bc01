// Tells a leak from a cache that fills, a pool and a late start-up: only a leak goes on growing.
#pragma once

#include <vector>

#include "harness/base/memory_use.h"
#include "harness/check/judgement.h"

namespace opconform::harness {

// Is told the memory in use each time that the number of calls has doubled.
class LeakDetector {
 public:
  // A loop that is shorter is not watched.
  static constexpr int64_t kFewestCalls = 32;
  // Growth must last through the second half of this many calls, so a cache may hold up to 57,000 plans.
  static constexpr int64_t kDecidingCalls = 1 << 16;

  LeakDetector() { readings_.reserve(64); }

  static bool IsDue(int64_t calls) { return calls >= kFewestCalls / 4 && (calls & (calls - 1)) == 0; }
  void Add(int64_t calls, const MemoryUse& use) { readings_.push_back({calls, use}); }

  // Memory is growing, and it takes more calls to tell whether it will stop.
  bool IsUndecided() const { return GrowingMeter() && !HasSeenEnough(); }
  // It has grown so much that the calls should stop, however many more were asked for.
  bool IsExhausting() const;

  void Conclude(Judgement& judgement) const;

 private:
  struct Reading {
    int64_t calls;
    MemoryUse use;
  };

  int64_t Growth(size_t meter, size_t doublings_back) const;
  std::optional<size_t> GrowingMeter(double factor = 0) const;
  bool HasSeenEnough() const { return readings_.back().calls >= kDecidingCalls || IsExhausting(); }

  std::vector<Reading> readings_;
};

}  // namespace opconform::harness
