#include "harness/check/leak.h"

#include <fmt/core.h>

#include <cmath>

#include "harness/base/rules.h"

namespace opconform::harness {
namespace {

constexpr int64_t kLeastBytesPerCall = 4;
// A leak grows twice as much in each doubling of the calls as in the one before.
constexpr double kSteadyFactor = 1.5;
// In one doubling. A cache of the vendor's 10,000 plans stays under it at 100 KiB a plan.
constexpr int64_t kMostGrowth = int64_t{512} << 20;

}  // namespace

int64_t LeakDetector::Growth(size_t meter, size_t doublings_back) const {
  const size_t last = readings_.size() - 1 - doublings_back;
  return readings_[last].use[meter] - readings_[last - 1].use[meter];
}

// One that has grown in each of the last two doublings, and in the second by at least `factor` times as much.
std::optional<size_t> LeakDetector::GrowingMeter(double factor) const {
  for (size_t meter = 0; meter < kMemoryMeters.size() && readings_.size() >= 3; ++meter) {
    const int64_t least = kLeastBytesPerCall * readings_.back().calls / 2;
    const auto due = static_cast<int64_t>(factor * static_cast<double>(Growth(meter, 1)));
    if (Growth(meter, 1) >= least / 2 && Growth(meter, 0) >= std::max(least, due)) return meter;
  }
  return std::nullopt;
}

bool LeakDetector::IsExhausting() const {
  const std::optional<size_t> meter = GrowingMeter();
  return meter && Growth(*meter, 0) >= kMostGrowth;
}

void LeakDetector::Conclude(Judgement& judgement) const {
  if (readings_.size() < 3) return;
  judgement.Exercise(rules::kNoLeak);
  const std::optional<size_t> meter = GrowingMeter(kSteadyFactor);
  if (!meter || !HasSeenEnough()) return;
  const int64_t calls = readings_.back().calls;
  const int64_t per_call = Growth(*meter, 0) / (calls / 2);
  judgement.Violate(
      rules::kNoLeak, symptoms::kLeak, "no steady growth in memory",
      fmt::format("{} still grew by {} bytes a call, from call {} to call {}", kMemoryMeters.at(*meter), per_call,
                  calls / 2, calls),
      {"GrowthPerCall", {static_cast<int64_t>(*meter), calls}, -HUGE_VAL, static_cast<double>(per_call) / 2});
  // Only the end of the process gives the memory back.
  judgement.outcome().device_lost = true;
}

}  // namespace opconform::harness
