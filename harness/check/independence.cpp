#include "harness/check/independence.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>
#include <optional>
#include <set>

#include "harness/base/tensor.h"
#include "oracle/vectors.h"

namespace opconform::harness {
namespace {

constexpr int64_t kWord = 64;
constexpr int64_t kHeadSamples = int64_t{1} << 21;
// The quartiles of |z|.
constexpr double kLowerQuartile = 0.31863936396437514;
constexpr double kMedian = 0.6744897501960817;
constexpr double kUpperQuartile = 1.1503493803760079;

std::set<int64_t> LagsFor(const Shape& shape, int64_t size) {
  std::set<int64_t> lags;
  for (int64_t lag = 1; lag <= 16; ++lag) lags.insert(lag);
  for (int64_t power = 16; power < size; power *= 2) lags.insert({power, power + 1, 3 * power / 2});
  for (const int64_t stride : RowMajorStrides(shape)) lags.insert({stride, 2 * stride, 3 * stride});
  // The shares of so many threads or cores.
  for (const int64_t parts : {2, 3, 4, 8, 40, 48}) lags.insert(Count(shape) / parts);
  std::erase_if(lags, [&](int64_t lag) { return lag == 0 || size - lag < kWord; });
  return lags;
}

// The 64 bits that start `shift` places into two words.
uint64_t Shifted(const uint64_t* words, int64_t shift) {
  return words[0] >> shift | words[1] << 1 << (kWord - 1 - shift);
}

// Every 64th run of 64 magnitudes, so that any repeat of 127 samples or more contains one.
class RunIndex {
 public:
  struct Match {
    int64_t in_other;
    int64_t here;
  };

  explicit RunIndex(const NoiseBits& bits) : bits_(bits) {
    starts_.reserve(bits.size() / kWord);
    for (int64_t first = 0; first + kWord <= bits.size(); first += kWord)
      starts_.try_emplace(bits.Word(NoiseBits::kLarge, first), first);
  }

  // The first run of `other` that occurs here. If `other` is a part of these very samples, `start` says where it
  // starts, and no run matches itself.
  std::optional<Match> Find(const NoiseBits& other, std::optional<int64_t> start) const {
    for (int64_t first = 0; first + kWord <= other.size(); ++first) {
      const auto found = starts_.find(other.Word(NoiseBits::kLarge, first));
      if (found != starts_.end() && start != found->second - first &&
          bits_.Word(NoiseBits::kMiddling, found->second) == other.Word(NoiseBits::kMiddling, first))
        return Match{first, found->second};
    }
    return std::nullopt;
  }

 private:
  const NoiseBits& bits_;
  boost::unordered_flat_map<uint64_t, int64_t> starts_;  // of the first run with each key
};

// The bits of up to 64 samples, by plane.
OPCONFORM_WIDEST_VECTORS std::array<uint64_t, 3> WordsOf(std::span<const double> z) {
  uint64_t signs = 0;
  uint64_t large = 0;
  uint64_t middling = 0;
#pragma omp simd reduction(| : signs, large, middling)
  for (uint64_t i = 0; i < z.size(); ++i) {
    // Magnitudes are in the order of their bits.
    const auto bits = std::bit_cast<uint64_t>(z[i] + 0.0);
    const auto above = [&](double edge) { return (std::bit_cast<uint64_t>(edge) - (bits & INT64_MAX)) >> 63; };
    signs |= bits >> 63 << i;
    large |= above(kMedian) << i;
    middling |= (above(kLowerQuartile) ^ above(kUpperQuartile)) << i;
  }
  return {signs, large, middling};
}

// How many of a's first bits agree with those `lag` places later in b.
OPCONFORM_WIDEST_VECTORS int64_t Agreements(const NoiseBits& a, const NoiseBits& b, NoiseBits::Plane plane, int64_t lag,
                                            int64_t pairs) {
  const uint64_t* first = a.Words(plane).data();
  const uint64_t* second = &b.Words(plane)[lag / kWord];
  int64_t agreements = 0;
  for (int64_t i = 0; i < pairs / kWord; ++i)
    agreements += std::popcount(~(first[i] ^ Shifted(second + i, lag % kWord)));
  return agreements;
}

std::string Whose(int source_step) { return source_step < 0 ? "" : fmt::format(" in step {}", source_step + 1); }

}  // namespace

void NoiseBits::Append(std::span<const double> z) {
  for (auto& plane : planes_) plane.resize((size_ + z.size()) / kWord + 2);
  while (!z.empty()) {
    const int64_t count = std::min(kWord - size_ % kWord, std::ssize(z));
    const std::array<uint64_t, 3> words = WordsOf(z.first(count));
    for (const Plane plane : {kSign, kLarge, kMiddling}) planes_[plane][size_ / kWord] |= words[plane] << size_ % kWord;
    size_ += count;
    z = z.subspan(count);
  }
}

uint64_t NoiseBits::Word(Plane plane, int64_t first) const {
  return Shifted(&planes_[plane][first / kWord], first % kWord);
}

void NoiseRecord::Add(std::span<const double> z) {
  if (size_ < kHeadSamples) {
    head_.Append(z);
  } else {
    later_.emplace_back(size_, NoiseBits()).second.Append(z.first(std::min<size_t>(z.size(), 2 * kWord)));
  }
  size_ += std::ssize(z);
}

void NoiseRecord::TestLag(const Rule& rule, const NoiseRecord& source, int source_step, int64_t lag,
                          const Rounding& rounding, TestBattery& battery) const {
  const int64_t pairs = (head_.size() - lag) / kWord * kWord;
  if (pairs <= 0) return;
  // Two bits that are each unfair by e agree with a chance that is off by at most 2 e^2.
  const double unfairness = 0.8 * rounding.At(kMedian);
  const double bias = 2 * unfairness * unfairness;
  for (const NoiseBits::Plane plane : {NoiseBits::kSign, NoiseBits::kLarge}) {
    const char* what = plane == NoiseBits::kSign ? "signs" : "magnitudes";
    const auto hits = static_cast<double>(Agreements(source.head_, head_, plane, lag, pairs));
    const auto trials = static_cast<double>(pairs);
    battery.Add(rule, {fmt::format("correlation of {}{}", what, source_step < 0 ? "" : " between calls"),
                       fmt::format("the share of {} {} that agree with those {} places before{}", pairs, what, lag,
                                   Whose(source_step)),
                       PValueOfCount(hits, trials, {0.5 - bias, 0.5 + bias}),
                       hits / trials,
                       0.5,
                       {"Agreement", {source_step, lag, pairs, plane == NoiseBits::kLarge}},
                       [=] {
                         return fmt::format(
                             "The samples are not independent: {:.1f}% of their {} agree with those {} places "
                             "before{}, and 50% should",
                             100 * hits / trials, what, lag, Whose(source_step));
                       }});
  }
}

void NoiseRecord::TestRuns(const Rule& rule, const NoiseRecord& source, int source_step, TestBattery& battery) const {
  if (head_.size() < 2 * kWord) return;
  const RunIndex index(source.head_);
  TestResult result{
      source_step < 0 ? "repeated runs" : "runs shared between calls", "the count of repeated runs", 1, 0, 0, {}};
  const auto search = [&](int64_t start, const NoiseBits& bits) {
    if (result.p_value < 1) return;
    const auto match = index.Find(bits, source_step < 0 ? std::optional(start) : std::nullopt);
    if (!match) return;
    const int64_t later = start + match->in_other;
    const int64_t earlier = match->here;
    // Each of at most 2^37 comparisons matches with a chance of about 2^-128; 2^-64 leaves room for unfair bits.
    result = {result.name,
              fmt::format("the share of 64 magnitudes from number {} that agree with those from number {}{}", later,
                          earlier, Whose(source_step)),
              0x1p-64,
              1,
              0.5,
              {"RunAgreement", {source_step, earlier, later}},
              [=] {
                return fmt::format("The noise repeats: that from sample {} on is that from sample {}{}", later, earlier,
                                   Whose(source_step));
              }};
  };
  search(0, head_);
  for (const auto& [start, bits] : later_) search(start, bits);
  battery.Add(rule, std::move(result));
}

void NoiseRecord::TestWithin(const Rule& rule, const Shape& shape, const Rounding& rounding,
                             TestBattery& battery) const {
  for (const int64_t lag : LagsFor(shape, head_.size())) TestLag(rule, *this, -1, lag, rounding, battery);
  TestRuns(rule, *this, -1, battery);
}

void NoiseRecord::TestAgainst(const Rule& rule, const NoiseRecord& earlier, int earlier_step, bool at_any_shift,
                              const Rounding& rounding, TestBattery& battery) const {
  TestLag(rule, earlier, earlier_step, 0, rounding, battery);
  if (at_any_shift) TestRuns(rule, earlier, earlier_step, battery);
}

}  // namespace opconform::harness
