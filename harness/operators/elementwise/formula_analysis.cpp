#include "harness/operators/elementwise/formula_analysis.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <set>
#include <utility>

#include "harness/base/text.h"
#include "harness/check/input_records.h"

namespace opconform::harness {
namespace {

// Each of the two searches keeps this many, since a periodic function has no end of them.
constexpr size_t kMostEdges = 24;
// The other inputs meanwhile. No common function has anything special there.
constexpr double kOrdinaryValue = 1.375;
constexpr double kWidestSweep = 16;

// Eight to a binade where functions change most, and ever fewer towards the ends of DOUBLE's range.
std::vector<double> PositiveGrid() {
  std::vector<double> grid = {DBL_TRUE_MIN, DBL_MAX};
  for (int eighths = -8 * 8; eighths <= 11 * 8; ++eighths)
    grid.push_back(std::ldexp(1 + (eighths & 7) / 8.0, eighths >> 3));
  for (int exponent = 9; exponent < 1024; exponent += exponent / 4)
    grid.insert(grid.end(), {std::ldexp(1, -exponent), std::ldexp(1, std::max(exponent, 12))});
  std::ranges::sort(grid);
  return grid;
}

// Where `pattern` changes between neighbours on the grid, to the last bit. Those nearest 1 in size come first.
std::vector<double> Edges(const std::function<uint64_t(double)>& pattern) {
  static const std::vector<double> kGrid = PositiveGrid();
  std::vector<std::pair<double, double>> brackets;
  for (const double sign : {1.0, -1.0}) {
    uint64_t before = pattern(sign * kGrid[0]);
    for (size_t i = 1; i < kGrid.size(); ++i) {
      const uint64_t here = pattern(sign * kGrid[i]);
      if (std::exchange(before, here) != here) brackets.emplace_back(sign * kGrid[i - 1], sign * kGrid[i]);
    }
  }
  std::ranges::sort(brackets, {},
                    [](const auto& ends) { return std::pair(std::abs(std::ilogb(ends.first)), ends.first); });

  std::vector<double> edges;
  for (const auto& [near, far] : brackets) {
    // One bracket may hold several.
    for (auto low = std::bit_cast<uint64_t>(near); edges.size() < kMostEdges;) {
      const uint64_t at_low = pattern(std::bit_cast<double>(low));
      if (at_low == pattern(far)) break;
      auto high = std::bit_cast<uint64_t>(far);
      while (high - low > 1) {
        const uint64_t middle = low + (high - low) / 2;
        (pattern(std::bit_cast<double>(middle)) == at_low ? low : high) = middle;
      }
      low = high;
      edges.push_back(std::bit_cast<double>(high));
    }
  }
  return edges;
}

// Counts the ends of the formats' ranges that lie below the value.
uint64_t RangeClass(long double value) {
  uint64_t count = std::isnan(value) ? 99 : 0;
  for (const oracle::Format format : {oracle::kHalf, oracle::kBfloat16, oracle::kFloat, oracle::kDouble}) {
    for (const long double end :
         {oracle::Ulp(format, 0) / 2.0L, 1.0L * oracle::MinNormal(format), 1.0L * oracle::MaxFinite(format)})
      count += std::abs(value) > end ? 1 : 0;
  }
  return count;
}

constexpr std::array<Interval, 6> kSampleRanges = {
    {{-1.5, 2}, {0.25, 4}, {-0.9, 0.9}, {1.5, 100}, {-9, 9}, {-100, 100}}};
// For formulas that only tell a few values apart.
constexpr std::array<std::array<double, 4>, 3> kSampleValues = {
    {{0, 1, 2, -1}, {0, 1, 0, 1}, {1, HUGE_VAL, -HUGE_VAL, 0}}};

}  // namespace

HardInputs FormulaAnalysis::HardInputsOf(const Numbers& attributes, size_t input) {
  std::vector<uint64_t> key = {input};
  for (const oracle::Number& attribute : attributes) key.push_back(std::bit_cast<uint64_t>(attribute.real));
  const std::scoped_lock lock(mutex_);
  if (const auto known = hard_inputs_.find(key); known != hard_inputs_.end()) return known->second;

  const oracle::Function& function = formula_.parts[0];
  const auto at = [&](double x) {
    oracle::Argument argument{.attributes = attributes};
    argument.inputs.fill({kOrdinaryValue});
    argument.inputs[input] = {x};
    return argument;
  };
  const auto value = [&](double x) {
    const oracle::Estimate<long double> estimate = function.InLongDouble(at(x));
    return estimate.anchor + estimate.rest;
  };
  // The sweeps try each breakpoint with both signs, and its neighbours too.
  std::set<double> sizes(hints_.begin(), hints_.end());
  for (const auto& edges : {Edges([&](double x) { return function.SignPattern(at(x)); }),
                            Edges([&](double x) { return RangeClass(value(x)); })}) {
    for (const double edge : edges) {
      const auto next = sizes.lower_bound(std::abs(edge) * (1 - 0x1p-50));
      if (next == sizes.end() || *next > std::abs(edge) * (1 + 0x1p-50)) sizes.insert(std::abs(edge));
    }
  }

  Interval range{kWidestSweep, -kWidestSweep};
  for (int eighths = -8 * kWidestSweep; eighths <= 8 * kWidestSweep; ++eighths) {
    if (!std::isnan(value(eighths / 8.0))) range = {std::min(range.low, eighths / 8.0), eighths / 8.0};
  }
  if (!(range.low < range.high)) range = {-kWidestSweep, kWidestSweep};
  return hard_inputs_[key] = {range, {sizes.begin(), sizes.end()}};
}

Data FormulaAnalysis::DataOfKind(const SampleKind& kind, const DTypeInfo& type, uint64_t seed) {
  if (const auto* range = std::get_if<Interval>(&kind)) return UniformIn(*range)(type, seed);
  constexpr uint64_t kPrimePeriod = 251;
  std::vector<double> values(kPrimePeriod * type.Parts());
  for (size_t i = 0; i < values.size(); i += type.Parts()) values[i] = std::get<1>(kind)[SplitMix(seed, i) % 4];
  return LiteralOf(type.dtype, values);
}

// Integers may be computed as FLOAT.
bool FormulaAnalysis::IsInDomains(const oracle::Inputs& inputs, const DTypeInfo& type) const {
  return type.Parts() == 2 || std::ranges::all_of(domains_, [&](const DomainOf& domain) {
           const bool applies = domain.dtypes.empty() || Contains(domain.dtypes, type.dtype) ||
                                (!type.IsFloating() && Contains(domain.dtypes, DType::kFloat));
           return !applies || oracle::WholeValue(domain.holds, {inputs, usual_attributes_}).value_or(0) != 0;
         });
}

// The usual ones; then, on each side of 0, the first few binades from 2^-8 on in which equal inputs lie in the domains.
std::vector<FormulaAnalysis::SampleKind> FormulaAnalysis::SampleKinds(const DTypeInfo& type) const {
  constexpr double kLeast = 0x1p-8;
  constexpr double kWidestRatio = 0x1p10;
  std::vector<SampleKind> kinds(kSampleRanges.begin(), kSampleRanges.end());
  kinds.insert(kinds.end(), kSampleValues.begin(), kSampleValues.end());
  if (domains_.empty()) return kinds;
  const std::vector<double> grid = PositiveGrid();
  for (const double sign : {1.0, -1.0}) {
    const auto is_inside = [&](double size) {
      oracle::Inputs inputs;
      inputs.fill({sign * size});
      return size >= kLeast && IsInDomains(inputs, type);
    };
    const auto first = std::ranges::find_if(grid, is_inside);
    if (first == grid.end()) continue;
    const auto end = std::find_if(first + 1, grid.end(),
                                  [&](double size) { return size > *first * kWidestRatio || !is_inside(size); });
    kinds.emplace_back(sign > 0 ? Interval{*first, end[-1]} : Interval{-end[-1], -*first});
  }
  return kinds;
}

// The chance that two results are both moderate, and differ. It is far less if any input is outside a domain.
double FormulaAnalysis::Distinctness(const SampleKind& kind, const DTypeInfo& type) const {
  constexpr int64_t kTrials = 64;
  std::vector<Bytes> elements;
  elements.reserve(inputs_);
  for (size_t i = 0; i < inputs_; ++i) elements.push_back(Generate(DataOfKind(kind, type, i + 1), type, 0, kTrials));
  std::multiset<double> results;
  bool is_inside = true;
  for (int64_t trial = 0; trial < kTrials; ++trial) {
    oracle::Argument argument{.attributes = usual_attributes_};
    for (size_t i = 0; i < inputs_; ++i) argument.inputs[i] = LoadNumber(type, elements[i], trial);
    if (!IsInDomains(argument.inputs, type)) {
      is_inside = false;
      continue;
    }
    const oracle::Estimate<double> estimate = formula_.parts[0].InDouble(argument);
    const double result = estimate.anchor + estimate.rest;
    const bool fits = formula_.kind_on_integers != oracle::ValueKind::kInteger || HoldsInteger(type, result);
    if (fits && std::abs(result) < oracle::MaxFinite(oracle::kHalf))
      results.insert(oracle::Round(oracle::kHalf, result));
  }
  size_t pairs = 0;
  for (const double result : results) pairs += results.size() - results.count(result);
  return static_cast<double>(pairs) / (kTrials * kTrials) * (is_inside ? 1 : 1.0 / kTrials);
}

Data FormulaAnalysis::SampleData(const DTypeInfo& type, uint64_t seed) {
  constexpr double kDistinctEnough = 0.9;
  const std::scoped_lock lock(mutex_);
  const auto [chosen, is_new] = sample_kinds_.try_emplace(type.dtype, kSampleRanges[0]);
  double best = 0;
  for (const SampleKind& kind : is_new ? SampleKinds(type) : std::vector<SampleKind>()) {
    if (const double score = Distinctness(kind, type); score > best) best = score, chosen->second = kind;
    if (best >= kDistinctEnough) break;
  }
  return DataOfKind(chosen->second, type, seed);
}

}  // namespace opconform::harness
