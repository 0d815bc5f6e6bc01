#include "harness/check/normality.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oracle/distributions.h"
#include "oracle/vectors.h"
#include "reports/text.h"

namespace opconform::harness {
namespace {

// A generator may draw from uniform numbers of only 23 bits, which moves any probability by up to this much.
constexpr double kGrid = 0x1p-23;
constexpr int64_t kFewestToFit = 256;
constexpr int kIntervalsPerSigma = 4;
constexpr int kTailStart = 3;
constexpr int kTailEnd = 6;

double Probability(double low, double high) {
  if (high <= low) return 0;
  // The cumulative function is accurate only below zero.
  return low > 0 ? Probability(-high, -low) : oracle::NormalCdf(high) - oracle::NormalCdf(low);
}

Chance ChanceBetween(double low, double high, const Rounding& rounding) {
  return {Probability(low + rounding.At(low), high - rounding.At(high)) - kGrid,
          Probability(low - rounding.At(low), high + rounding.At(high)) + kGrid};
}

// "Too few extreme values: 262 beyond 3 std, about 402 expected"
std::string CountSummary(const char* what, double hits, const std::string& where, double expected) {
  return fmt::format("Too {} {}: {} {}, about {} expected", hits < expected ? "few" : "many", what,
                     reports::Grouped(static_cast<uint64_t>(hits)), where, reports::Grouped(std::llround(expected)));
}

// A count of all below a high edge is told as that of the few above it.
std::string IntervalSummary(double low, double high, bool is_cumulative, double hits, double samples) {
  constexpr double kExtreme = 2;
  const double expected = samples * Probability(low, high);
  if (is_cumulative && high > 0) {
    return CountSummary(high >= kExtreme ? "extreme values" : "high values", samples - hits,
                        fmt::format("above +{} std", high), samples - expected);
  }
  if (is_cumulative)
    return CountSummary(high <= -kExtreme ? "extreme values" : "low values", hits, fmt::format("below {} std", high),
                        expected);
  const bool is_tail = high >= Normality::kFarthest;
  return CountSummary(low >= kExtreme || high <= -kExtreme ? "extreme values" : "values", hits,
                      is_tail ? fmt::format("above +{} std", low) : fmt::format("between {} and {} std", low, high),
                      expected);
}

// By lane: the sums of z and of its square, and the count of zeros. Also counts each z in its bin.
template <size_t kLanes>
OPCONFORM_WIDEST_VECTORS auto SumAndCount(std::span<const double> z, std::span<uint64_t> bins)
    -> std::array<std::array<double, kLanes>, 3> {
  std::array<double, kLanes> sums{};
  std::array<double, kLanes> squares{};
  std::array<double, kLanes> zeros{};
  std::array<int32_t, 16 * kLanes> chosen;
  const auto middle = static_cast<double>(bins.size()) / 2;
  for (; !z.empty(); z = z.subspan(std::min(z.size(), chosen.size()))) {
    const size_t count = std::min(z.size(), chosen.size());
    for (size_t first = 0; first < count; first += kLanes) {
      const double* row = &z[first];
      const size_t lanes = std::min(kLanes, count - first);
#pragma omp simd
      for (size_t lane = 0; lane < lanes; ++lane) {
        sums[lane] += row[lane];
        squares[lane] += row[lane] * row[lane];
        zeros[lane] += row[lane] == 0 ? 1 : 0;
        const double bin = row[lane] * reports::Distribution::kBinsPerSigma + middle;
        const double not_below = bin > 0 ? bin : 0;
        chosen[first + lane] = static_cast<int32_t>(not_below < 2 * middle - 1 ? not_below : 2 * middle - 1);
      }
    }
    for (size_t i = 0; i < count; ++i) ++bins[chosen[i]];
  }
  return {sums, squares, zeros};
}

}  // namespace

void Normality::Add(std::span<const double> z) {
  const auto [sums, squares, zeros] = SumAndCount<kLanes>(z, bins_);
  zeros_ += static_cast<int64_t>(std::reduce(zeros.begin(), zeros.end()));
  Sums window{.first = all_.count, .count = std::ssize(z)};
  for (int lane = 0; lane < kLanes; ++lane) {
    const int64_t count = lanes_[lane].count + (window.count + kLanes - 1 - lane) / kLanes;
    lanes_[lane] = {lane, kLanes, count, lanes_[lane].z + sums[lane], lanes_[lane].squares + squares[lane]};
    window.z += sums[lane];
    window.squares += squares[lane];
  }
  windows_.push_back(window);
  all_ = {0, 1, all_.count + window.count, all_.z + window.z, all_.squares + window.squares};
}

void Normality::Describe(reports::Distribution& distribution) const {
  distribution.samples = all_.count;
  distribution.sum = all_.z;
  distribution.sum_of_squares = all_.squares;
  for (int bin = 0; bin < std::ssize(bins_); ++bin) {
    if (bins_[bin] != 0) distribution.histogram[bin - kMiddleBin] = bins_[bin];
  }
}

void Normality::TestSums(const Rule& rule, const Sums& sums, const char* scope, const Rounding& rounding,
                         TestBattery& battery) {
  const auto n = static_cast<double>(sums.count);
  const std::string where = sums.stride > 1 ? fmt::format("every {}th sample from number {}", sums.stride, sums.first)
                                            : fmt::format("{} samples from number {}", sums.count, sums.first);
  const double mean = sums.z / n;
  const double beyond = std::max(std::abs(mean) - rounding.absolute - rounding.scale_bias, 0.0);
  // Rounding widens the spread of the mean by no more than it moves a typical sample.
  battery.Add(rule, {fmt::format("mean{}", scope),
                     "the mean of z over " + where,
                     2 * oracle::NormalCdf(-beyond * std::sqrt(n) / (1 + rounding.At(1))),
                     mean,
                     0,
                     {"Moment", {1, sums.first, sums.stride, sums.count}},
                     [=] {
                       return fmt::format("The mean is too {}: by {:.3g} std, over {}", mean < 0 ? "low" : "high",
                                          std::abs(mean), where);
                     }});

  // Unbiased rounding adds its own square to the variance. A few samples may all be rounded one way, or to zero.
  const double noise = rounding.At(1);
  const double slack = 2 * rounding.scale_bias + noise * noise + 2 * noise / std::sqrt(n);
  const double variance = sums.squares / n;
  const double tail = variance > 1 ? oracle::ChiSquaredAtLeast(n * std::max(variance - slack, 1.0), n)
                                   : oracle::ChiSquaredAtMost(n * std::min(variance + slack, 1.0), n);
  battery.Add(rule, {fmt::format("variance{}", scope),
                     "the mean of z^2 over " + where,
                     std::min(2 * tail, 1.0),
                     variance,
                     1,
                     {"Moment", {2, sums.first, sums.stride, sums.count}},
                     [=] {
                       return fmt::format("The spread is too {}: {:.5g} times the std asked for, over {}",
                                          variance < 1 ? "narrow" : "wide", std::sqrt(variance), where);
                     }});
}

void Normality::TestMoments(const Rule& rule, const Rounding& rounding, TestBattery& battery) const {
  TestSums(rule, all_, "", rounding, battery);
  if (!battery.Passed() || all_.count < kFewestToFit) return;
  for (const Sums& lane : lanes_) TestSums(rule, lane, " by lane", rounding, battery);
  if (windows_.size() == 1) return;
  for (const Sums& window : windows_) TestSums(rule, window, " by stretch", rounding, battery);
}

double Normality::CountBetween(int low_bin, int high_bin) const {
  return static_cast<double>(std::reduce(bins_.begin() + kMiddleBin + low_bin, bins_.begin() + kMiddleBin + high_bin));
}

void Normality::TestInterval(const Rule& rule, const char* name, int low_bin, int high_bin, const Rounding& rounding,
                             TestBattery& battery) const {
  const double low = static_cast<double>(low_bin) / kBinsPerSigma;
  const double high = static_cast<double>(high_bin) / kBinsPerSigma;
  const auto n = static_cast<double>(all_.count);
  const double hits = CountBetween(low_bin, high_bin);
  const std::string interval = low_bin == -kMiddleBin   ? fmt::format("below {}", high)
                               : high_bin == kMiddleBin ? fmt::format("from {} up", low)
                                                        : fmt::format("in [{}, {})", low, high);
  battery.Add(rule, {name,
                     fmt::format("the count of z {} among {}", interval, all_.count),
                     PValueOfCount(hits, n, ChanceBetween(low, high, rounding)),
                     hits,
                     n * Probability(low, high),
                     {"CountInSixteenths", {low_bin, high_bin}},
                     [=] { return IntervalSummary(low, high, low_bin == -kMiddleBin, hits, n); }});
}

void Normality::TestFit(const Rule& rule, const Rounding& rounding, TestBattery& battery) const {
  const auto n = static_cast<double>(all_.count);
  const auto zeros = static_cast<double>(zeros_);
  const double most = ChanceBetween(0, 0, rounding).high;
  battery.Add(rule, {"samples without noise",
                     fmt::format("the count of z = 0 among {}", all_.count),
                     PValueOfCount(zeros, n, {0, most}),
                     zeros,
                     n * most / 2,
                     {"Zeros"},
                     [=] { return CountSummary("values without noise", zeros, "equal to their mean", n * most / 2); }});
  if (all_.count < kFewestToFit) return;
  constexpr int kStep = kBinsPerSigma / kIntervalsPerSigma;
  for (int bin = -kTailStart * kBinsPerSigma; bin < kTailStart * kBinsPerSigma; bin += kStep) {
    TestInterval(rule, "fit by interval", bin, bin + kStep, rounding, battery);
    if (bin > -kTailStart * kBinsPerSigma) TestInterval(rule, "cumulative fit", -kMiddleBin, bin, rounding, battery);
  }
}

void Normality::TestTails(const Rule& rule, const Rounding& rounding, TestBattery& battery) const {
  if (all_.count < kFewestToFit) return;
  const auto n = static_cast<double>(all_.count);
  for (int bin = kTailStart * kBinsPerSigma; bin <= kTailEnd * kBinsPerSigma; bin += kBinsPerSigma / 2) {
    TestInterval(rule, "each tail", -kMiddleBin, -bin, rounding, battery);
    TestInterval(rule, "each tail", bin, kMiddleBin, rounding, battery);
    const double edge = static_cast<double>(bin) / kBinsPerSigma;
    const double hits = n - CountBetween(-bin, bin);
    const Chance outside{2 * oracle::NormalCdf(-edge - rounding.At(edge)) - kGrid,
                         2 * oracle::NormalCdf(-edge + rounding.At(edge)) + kGrid};
    battery.Add(rule, {"both tails",
                       fmt::format("the count of |z| over {} among {}", edge, all_.count),
                       PValueOfCount(hits, n, outside),
                       hits,
                       n * (1 - Probability(-edge, edge)),
                       {"CountPastSixteenths", {bin}},
                       [=] {
                         return CountSummary("extreme values", hits, fmt::format("beyond {} std", edge),
                                             n * (1 - Probability(-edge, edge)));
                       }});
  }
}

double KolmogorovSmirnov(std::vector<double> z) {
  std::ranges::sort(z);
  const auto n = static_cast<double>(z.size());
  double distance = 0;
  for (size_t i = 0; i < z.size(); ++i) {
    const double below = oracle::NormalCdf(z[i]) - static_cast<double>(i) / n;
    distance = std::max({distance, below, 1 / n - below});
  }
  return oracle::KolmogorovAtLeast(distance, n);
}

}  // namespace opconform::harness
