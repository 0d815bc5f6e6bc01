// Tests that samples are independent. Each sample is reduced to three fair bits (its sign, and two for the quartile of
// its magnitude), so that agreements are exactly binomial and 64 samples are compared in one operation.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "harness/base/case.h"
#include "harness/check/normality.h"
#include "harness/check/significance.h"

namespace opconform::harness {

class NoiseBits {
 public:
  enum Plane { kSign, kLarge, kMiddling };

  void Append(std::span<const double> z);
  int64_t size() const { return size_; }
  // The bits of the 64 samples from number `first` on.
  uint64_t Word(Plane plane, int64_t first) const;
  // All of them, and at least one word more.
  std::span<const uint64_t> Words(Plane plane) const { return planes_[plane]; }

 private:
  std::array<std::vector<uint64_t>, 3> planes_;
  int64_t size_ = 0;
};

// All of a tensor's first samples, and a short run from each later window, so that memory stays bounded.
class NoiseRecord {
 public:
  void Add(std::span<const double> z);

  // At many lags and along every axis of `shape`, and for runs repeated at any distance.
  void TestWithin(const Rule& rule, const Shape& shape, const Rounding& rounding, TestBattery& battery) const;
  // Against the noise of an earlier step: place by place, and if `at_any_shift` also for shared runs.
  void TestAgainst(const Rule& rule, const NoiseRecord& earlier, int earlier_step, bool at_any_shift,
                   const Rounding& rounding, TestBattery& battery) const;

 private:
  // `source_step` is the step that `source` came from, or -1 for this one.
  void TestLag(const Rule& rule, const NoiseRecord& source, int source_step, int64_t lag, const Rounding& rounding,
               TestBattery& battery) const;
  void TestRuns(const Rule& rule, const NoiseRecord& source, int source_step, TestBattery& battery) const;

  NoiseBits head_;
  std::vector<std::pair<int64_t, NoiseBits>> later_;  // with the number of each run's first sample
  int64_t size_ = 0;
};

}  // namespace opconform::harness
