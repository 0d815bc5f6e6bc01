// NormalTensorFloat, with two generators. Neither is the vendor's.

#include <array>
#include <chrono>
#include <numbers>
#include <utility>

#include "harness/tests/specimen/conditions.h"

namespace opconform::specimen {
namespace {

constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

// SplitMix64's finaliser.
uint64_t Mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// In (0, 1).
double Uniform(uint64_t bits) { return (static_cast<double>(static_cast<int64_t>(bits >> 12)) + 0.5) * 0x1p-52; }

// Box-Muller on a keyed hash of the pair's index. Each seed and offset has a stream of its own.
class HashedNoise {
 public:
  explicit HashedNoise(const Call& call) : call_(call) {
    static uint64_t launches = 0;
    uint64_t seed = call.seed;
    uint64_t offset = call.offset;
    if (call.Has("normal-negative-seeds-alike") && static_cast<int64_t>(seed) < 0) seed = 0;
    if (call.Has("normal-seed-sign-dropped") && static_cast<int64_t>(seed) < 0) seed = -seed;
    if (call.Has("normal-offset-ignored")) offset = 0;
    if (call.Has("normal-broadcast-loses-offset") && call.self.shape != call.out.shape) offset = 0;
    if (call.Has("normal-offset-in-32-bits")) offset &= 0xffffffff;
    if (call.Has("normal-seed-in-32-bits")) seed &= 0xffffffff;
    if (call.Has("normal-seed-through-double")) seed = std::bit_cast<uint64_t>(static_cast<double>(seed));
    if (call.Has("normal-seed-added-to-counter")) std::swap(first_pair_, seed);
    if (call.Has("normal-offset-added-to-seed")) seed += std::exchange(offset, 0);
    if (call.Has("normal-state-carries-over")) offset += 4 * launches++;
    if (call.Has("normal-seed-0-uses-clock") && seed == 0) {
      seed = std::chrono::steady_clock::now().time_since_epoch().count();
    }
    inner_key_ = Mix(seed + kGoldenRatio);
    outer_key_ = Mix(Mix(offset) - inner_key_);
  }

  double At(uint64_t index) {
    if (index / 2 != pair_index_) {
      pair_index_ = index / 2;
      pair_ = Draw(first_pair_ + pair_index_);
    }
    return pair_[index % 2];
  }

 private:
  uint64_t Bits(uint64_t counter) const { return Mix(Mix(counter * kGoldenRatio + inner_key_) ^ outer_key_); }

  double SumOfUniforms(uint64_t index) const {
    double sum = -6;
    for (int term = 0; term < 12; ++term) sum += Uniform(Bits(12 * index + term));
    return sum;
  }

  std::array<double, 2> Draw(uint64_t pair) const {
    if (call_.Has("normal-sum-of-12-uniforms")) return {SumOfUniforms(2 * pair), SumOfUniforms(2 * pair + 1)};
    const uint64_t radius_bits = Bits(2 * (call_.Has("normal-cores-share-radii") ? pair % 8192 : pair));
    double u = Uniform(radius_bits);
    if (call_.Has("normal-radius-from-16-bits")) u = static_cast<double>((radius_bits >> 48) + 1) * 0x1p-16;
    if (call_.Has("normal-log-of-zero")) u = static_cast<double>(radius_bits >> 41) * 0x1p-23;
    const double radius = std::sqrt(-2 * std::log(u));
    const auto angle = static_cast<float>(2 * std::numbers::pi * Uniform(Bits(2 * pair + 1)));
    const double first = radius * std::cos(angle);
    const double second = radius * std::sin(angle);
    if (call_.Has("normal-pair-is-antithetic")) return {first, -first};
    if (call_.Has("normal-neighbours-correlated")) return {first, 0.04 * first + std::sqrt(1 - 0.04 * 0.04) * second};
    return {first, second};
  }

  const Call& call_;
  uint64_t inner_key_ = 0;
  uint64_t outer_key_ = 0;
  uint64_t first_pair_ = 0;
  uint64_t pair_index_ = UINT64_MAX;
  std::array<double, 2> pair_{};
};

std::array<uint64_t, 2> Philox2x64(uint64_t key, uint64_t low, uint64_t high) {
  for (int round = 0; round < 10; ++round, key += kGoldenRatio) {
    const __uint128_t product = __uint128_t{0xd2b74407b1ce6e93} * low;
    low = static_cast<uint64_t>(product >> 64) ^ key ^ high;
    high = static_cast<uint64_t>(product);
  }
  return {low, high};
}

// Kinderman and Monahan's ratio of uniforms. Each seed has one stream, in which the offset skips ahead.
double SkippingNoise(uint64_t seed, uint64_t position) {
  for (uint64_t attempt = 0;; ++attempt) {
    const auto [first, second] = Philox2x64(seed, position, attempt);
    const double u = Uniform(first);
    const double z = (Uniform(second) - 0.5) * std::sqrt(8 / std::numbers::e) / u;
    if (z * z <= 4 * (1 - u) || z * z <= -4 * std::log(u)) return z;
  }
}

// The dense mean, seen in the output's shape.
Tensor BroadcastMean(const Call& call) {
  Tensor view{.shape = call.out.shape, .dtype = call.self.dtype};
  view.strides.resize(view.shape.size());
  const std::vector<int64_t> dense = call.self.DenseStrides();
  for (int axis = 0; axis < call.self.rank(); ++axis) {
    if (call.self.shape[axis] > 1) view.strides[axis + view.rank() - call.self.rank()] = dense[axis];
  }
  // Neighbouring axes of one kind are merged into a run, and the kernel has loops for three runs.
  for (int axis = view.rank() - 2, runs = 1; axis >= 0 && call.Has("normal-fourth-run-of-axes-lost"); --axis) {
    runs += (view.strides[axis] == 0) != (view.strides[axis + 1] == 0) ? 1 : 0;
    if (runs > 3) view.strides[axis] = 0;
  }
  if (call.Has("normal-mean-tiled")) {
    view.shape = {call.out.count() / call.self.count(), call.self.count()};
    view.strides = {0, 1};
  }
  return view;
}

// After how many elements the noise starts again.
int64_t Period(const Call& call) {
  if (call.Has("normal-rank-5-slices-equal") && call.out.rank() == 5) return call.out.count() / call.out.shape[0];
  if (call.Has("normal-noise-broadcast-too") && call.self.count() > 1) return call.self.count();
  return call.Has("normal-counter-in-20-bits") ? 1 << 20 : INT64_MAX;
}

double Deviation(const Call& call) {
  if (call.Has("normal-std-is-variance")) return std::sqrt(call.std);
  if (call.Has("normal-std-0-means-1") && call.std == 0) return 1;
  if (call.Has("normal-std-1-percent-high")) return call.std * 1.01;
  if (call.Has("normal-std-1-percent-low")) return call.std * 0.99;
  return call.std;
}

}  // namespace

void RunNormal(const Call& call, std::byte* mean, Cursor out, int64_t count) {
  const bool saturates = Under("saturates");
  const Behaviour& behaviour = Chosen();
  const aclDataType dtype = call.out.dtype;
  const bool rounds_each_step = behaviour.rounds_early && IsHalfWidth(dtype);
  const auto step = [&](double value) { return rounds_each_step ? RoundTo(dtype, value) : value; };
  const double deviation = step(Deviation(call));
  const int64_t period = Period(call);
  HashedNoise noise(call);
  Cursor means(BroadcastMean(call), mean);

  for (int64_t i = 0, index = 0; i < count; ++i, index = index + 1 == period ? 0 : index + 1) {
    double z = behaviour.contrary ? SkippingNoise(call.seed, call.offset + index) : noise.At(index);
    double centre = Load(call.self.dtype, means.Next()).re;
    if (call.Has("normal-never-negative")) z = std::fabs(z);
    if (call.Has("normal-far-tails-halved") && std::fabs(z) > 5) z /= 2;
    if (call.Has("normal-mean-slightly-high")) z += 0.01;
    if (call.Has("normal-mean-through-float")) centre = ToFloat(centre);
    const double sample = step(saturates ? Saturated(call.self.dtype, centre) : centre) + step(deviation * step(z));
    Store(dtype, out.Next(), {saturates ? Saturated(dtype, sample) : sample});
  }
}

}  // namespace opconform::specimen
