// Adds up the errors of one call's elements, for the report.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "oracle/format.h"
#include "oracle/screen.h"
#include "reports/measurements.h"

namespace opconform::harness {

class ErrorTally {
 public:
  ErrorTally() { worst_by_binade_.fill(-1); }

  uint64_t elements() const { return accuracy_.elements; }
  reports::Accuracy& accuracy() { return accuracy_; }

  void Count(double ulps, int64_t times, bool flushed = false) {
    accuracy_.elements += times;
    accuracy_.flushed += flushed ? times : 0;
    if (std::isfinite(ulps)) accuracy_.ulp_sum += ulps * static_cast<double>(times);
    const auto& edges = reports::Accuracy::kBinEdges;
    accuracy_.histogram[std::ranges::find_if(edges, [&](double edge) { return ulps <= edge; }) - edges.begin()] +=
        times;
  }

  // None of its errors is over 1 ULP.
  void Count(const oracle::Screening& run) {
    accuracy_.elements += oracle::kScreenRun;
    accuracy_.ulp_sum += run.sum;
    accuracy_.histogram[0] += oracle::kScreenRun - run.above_half;
    accuracy_.histogram[1] += run.above_half;
  }

  void Plot(double x, double ulps) {
    if (!std::isfinite(x)) return;
    const int key = x == 0 ? 0 : std::clamp(oracle::Binade(x), -kExtremeBinade, kExtremeBinade) + kExtremeBinade + 1;
    double& worst = worst_by_binade_[kZeroKey + (x < 0 ? -key : key)];
    if (ulps > worst) worst = ulps;
  }

  // Those of the inputs that were plotted, as in reports::Evidence.
  uint64_t Binades() const {
    uint64_t binades = 0;
    for (int binade = -16; binade < 16; ++binade) {
      const int key = binade + kExtremeBinade + 1;
      if (worst_by_binade_[kZeroKey + key] >= 0 || worst_by_binade_[kZeroKey - key] >= 0)
        binades |= reports::BinadeBit(binade);
    }
    return binades;
  }

  // No point of the plot lies above the worst error, which may since have been measured more closely.
  reports::Accuracy Take(double worst_ulps) {
    for (int i = 0; i < std::ssize(worst_by_binade_); ++i) {
      if (worst_by_binade_[i] >= 0) accuracy_.worst_by_binade[i - kZeroKey] = std::min(worst_by_binade_[i], worst_ulps);
    }
    return std::move(accuracy_);
  }

 private:
  static constexpr int kExtremeBinade = 160;
  static constexpr int kZeroKey = 2 * kExtremeBinade + 1;

  reports::Accuracy accuracy_;
  std::array<double, 2 * kZeroKey + 1> worst_by_binade_;
};

}  // namespace opconform::harness
