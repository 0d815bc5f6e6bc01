// What it takes to run cases by the billion.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "harness/base/allocation.h"

namespace opconform::fuzz {

// A campaign makes fewer than 10^13 statistical tests, so a correct library fails one less than once in 10^6 campaigns.
inline constexpr double kSignificance = 1e-19;

// Lets a large case through only so often that each power of two of sizes gets the same small share of the time.
class Budget {
 public:
  bool Admits(const harness::Case& test_case) {
    ++asked_;
    const auto cost = static_cast<uint64_t>(std::max(Size(test_case), Footprint(test_case) / kBytesPerElement) *
                                                test_case.steps[0].protocol.times +
                                            ExtraCost(test_case));
    if (cost <= kFreeElements) return true;
    uint64_t& next_turn = next_turns_.at(KindOf(test_case)).at(std::bit_width(cost));
    if (asked_ < next_turn) return false;
    next_turn = asked_ + cost / kElementsPerRun;
    return true;
  }

 private:
  // Each takes its own turns, so that none crowds out another.
  enum Kind { kPlain, kManyCalls, kConcurrent, kWideSpan, kKinds };
  static Kind KindOf(const harness::Case& test_case) {
    if (WideSpanBytes(test_case) > 0) return kWideSpan;
    if (HasConcurrentSteps(test_case)) return kConcurrent;
    return CallCount(test_case) > kFreeCalls ? kManyCalls : kPlain;
  }

  // Of what takes time however small the tensors are.
  static int64_t ExtraCost(const harness::Case& test_case) {
    const int64_t calls = CallCount(test_case);
    return (calls > kFreeCalls ? calls * kElementsPerCall : 0) +
           (WideSpanBytes(test_case) > 0 ? kElementsPerWideSpan : 0);
  }

  static constexpr int64_t kFreeCalls = 4;
  static constexpr int64_t kElementsPerCall = 16;
  static constexpr int64_t kElementsPerWideSpan = 1 << 11;
  static constexpr int64_t kBytesPerElement = 256;  // that take as long to fill and check as one takes to judge
  static constexpr uint64_t kFreeElements = 63;
  static constexpr uint64_t kElementsPerRun = 4;

  uint64_t asked_ = 0;
  std::array<std::array<uint64_t, 64>, kKinds> next_turns_{};
};

}  // namespace opconform::fuzz
