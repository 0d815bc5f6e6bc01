#include "oracle/screen.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "oracle/format.h"
#include "oracle/vectors.h"

namespace opconform::oracle {
namespace {

constexpr int kNodes = 5;
// In ULP. Runs share a quartic only where that costs next to no accuracy.
constexpr double kWidestMargin = 0x1p-10;
constexpr double kWidestMarginTogether = 0x1p-16;
constexpr size_t kRunsTogether = 16;

using Nodes = std::array<double, kNodes>;
using Results = std::span<const float>;
using Screenings = std::span<std::optional<Screening>>;

template <typename Predicate>
bool AllBits(Results results, Predicate holds) {
  const size_t count = results.size();
  uint32_t misses = 0;
#pragma omp simd reduction(| : misses)
  for (size_t i = 0; i < count; ++i) misses |= holds(std::bit_cast<int32_t>(results[i])) ? 0 : 1;
  return misses == 0;
}

// Whether the function has one value throughout that leaves nothing to measure, and every result is that value.
bool IsRightAndConstant(const Estimate<double>& range, Results results) {
  const double middle = range.rest == 0 ? range.anchor : range.anchor + range.rest;
  if (std::isnan(middle))
    return AllBits(results, [](int32_t bits) { return (bits & INT32_MAX) > int32_t{kFloat.InfinityBits()}; });
  const bool is_constant = (middle == 0 && range.margin == 0) || std::abs(middle) - range.margin >= 0x1p128;
  const auto value = static_cast<int32_t>(Encode(kFloat, middle));
  return is_constant && AllBits(results, [value](int32_t bits) { return bits == value; });
}

// Through five evenly spaced values, in powers of the position.
Nodes Quartic(Nodes differences) {
  for (int order = 1; order < kNodes; ++order) {
    for (int i = kNodes - 1; i >= order; --i) differences[i] -= differences[i - 1];
  }
  // Newton's forward formula.
  const auto [start, d1, d2, d3, d4] = differences;
  return {start, d1 - d2 / 2 + d3 / 3 - d4 / 4, d2 / 2 - d3 / 2 + d4 * 11 / 24, d3 / 6 - d4 / 4, d4 / 24};
}

// Against the quartic with coefficients `c`. Result number i lies at `position` + i * `pace`. Gives nothing if a result
// has the wrong sign.
OPCONFORM_WIDEST_VECTORS std::optional<Screening> Compare(Nodes c, double position, double pace, double per_unit,
                                                          const float* results) {
  std::array<float, kScreenRun> errors;
#pragma omp simd
  for (int i = 0; i < kScreenRun; ++i) {
    const double t = position + i * pace;
    const double change = (((c[4] * t + c[3]) * t + c[2]) * t + c[1]) * t;
    errors[i] = static_cast<float>((results[i] - c[0] - change) * per_unit);
  }
  const int32_t sign = c[0] < 0 ? INT32_MIN : 0;
  int32_t wrong_sign = 0;
  // Sizes are compared by their bits, which also puts NaN above all.
  int32_t worst_bits = 0;
  float sum = 0;
  int above_half = 0;
#pragma omp simd reduction(max : worst_bits) reduction(+ : sum, above_half) reduction(| : wrong_sign)
  for (int i = 0; i < kScreenRun; ++i) {
    const float error = std::abs(errors[i]);
    const auto bits = std::bit_cast<int32_t>(error);
    worst_bits = bits > worst_bits ? bits : worst_bits;
    sum += error;
    above_half += error > 0.5F ? 1 : 0;
    wrong_sign |= std::bit_cast<int32_t>(results[i]) ^ sign;
  }
  const auto worst = std::bit_cast<float>(worst_bits);
  if (wrong_sign < 0 || !std::isfinite(sum)) return std::nullopt;
  return Screening{worst, sum, worst * 0x1p-23, above_half};
}

// Screens all the runs against one quartic, if its margin is no wider than that. Says whether it did.
bool ScreenTogether(const Sweep& sweep, Results results, double widest_margin, Screenings screenings) {
  const uint64_t last_bits = sweep.first + uint64_t{sweep.step} * (results.size() - 1);
  const double first = std::bit_cast<float>(sweep.first);
  // Only within a binade are the inputs evenly spaced.
  if ((sweep.first ^ last_bits) >> (kFloat.precision - 1) != 0 || std::isinf(first) || first == 0) return false;
  const double step = std::bit_cast<float>(sweep.first + sweep.step) - first;
  const double length = std::isnan(first) ? 0 : step * static_cast<double>(results.size());

  // Five values cannot show what happens between them, so the stretch is also evaluated as a whole.
  const Estimate<double> range =
      sweep.function.InDouble({{Number{first + length / 2}}, sweep.attributes, std::abs(length / 2)});
  if (!std::isfinite(range.margin)) return false;
  if (IsRightAndConstant(range, results)) return std::ranges::fill(screenings, Screening{}), true;
  const double size = std::abs(range.anchor + range.rest);
  const bool is_smooth = size < 0x1p128 && range.margin <= std::max(size / 16, 0x1p-200);
  if (!is_smooth) return false;

  Nodes values;
  double node_margin = 0;
  for (int node = 0; node < kNodes; ++node) {
    const auto estimate = sweep.function.InDouble({{Number{first + length * node / (kNodes - 1)}}, sweep.attributes});
    values[node] = estimate.anchor + estimate.rest;
    node_margin = std::max(node_margin, estimate.margin + std::abs(values[node]) * 0x1p-52);
  }
  const auto [low, high] = std::ranges::minmax(values);
  const double unit = Ulp(kFloat, low);
  if (unit != Ulp(kFloat, high) || (low <= 0 && high >= 0)) return false;
  const Nodes quartic = Quartic(values);
  // A cubic would be off by at most 1/24 of the fourth difference, and the quartic is off by far less. Interpolation on
  // five even nodes magnifies their errors by at most 2.21; the rest covers its own roundings.
  const double margin = (24 * std::abs(quartic[4]) + 8 * node_margin) / unit;
  if (!(margin <= widest_margin)) return false;

  const double pace = (kNodes - 1) / static_cast<double>(results.size());
  for (size_t run = 0; run < screenings.size(); ++run) {
    const size_t begin = run * kScreenRun;
    screenings[run] = Compare(quartic, static_cast<double>(begin) * pace, pace, 1 / unit, &results[begin]);
    if (screenings[run]) screenings[run]->margin += margin;
  }
  return true;
}

}  // namespace

void Screen(const Sweep& sweep, Results results, Screenings screenings) {
  const auto screen = [&](size_t first_run, size_t runs, double widest_margin) {
    Sweep part = sweep;
    part.first += static_cast<uint32_t>(first_run * kScreenRun) * sweep.step;
    return first_run + runs <= screenings.size() &&
           ScreenTogether(part, results.subspan(first_run * kScreenRun, runs * kScreenRun), widest_margin,
                          screenings.subspan(first_run, runs));
  };
  for (size_t run = 0; run < screenings.size(); ++run) {
    if (run % kRunsTogether == 0 && screen(run, kRunsTogether, kWidestMarginTogether)) {
      run += kRunsTogether - 1;
    } else if (!screen(run, 1, kWidestMargin)) {
      screenings[run] = std::nullopt;
    }
  }
}

}  // namespace opconform::oracle
