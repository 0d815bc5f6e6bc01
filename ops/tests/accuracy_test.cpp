// Values against the C library's long double functions, whose own error is about a thousandth of a double's ULP.
#include <array>
#include <limits>
#include <numbers>
#include <random>

#include "ops/tests/support.h"

namespace opconform::ops::test {
namespace {

using Accuracy = OnDevice;
using Real = long double;
using Reference = std::function<Real(Real)>;

struct Format {
  int digits;
  int min_exponent;  // of the smallest normal number
  int max_exponent;  // of the first power of two that overflows
  double limit;      // in ULP
};

template <typename T>
constexpr Format kFormat = {std::numeric_limits<T>::digits, std::numeric_limits<T>::min_exponent - 1,
                            std::numeric_limits<T>::max_exponent, 0.9};
template <>
constexpr Format kFormat<Float16> = {11, -14, 16, 0.501};
template <>
constexpr Format kFormat<Bfloat16> = {8, -126, 128, 0.501};

// Infinity counts as the first power of two that overflows.
double UlpError(Real actual, Real expected, const Format& format) {
  if (std::isnan(actual) || std::isnan(expected)) return std::isnan(actual) && std::isnan(expected) ? 0 : INFINITY;
  const Real top = std::ldexp(1.0L, format.max_exponent);
  expected = std::clamp(expected, -top, top);
  const int exponent = std::clamp(std::ilogb(expected), format.min_exponent, format.max_exponent - 1);
  return static_cast<double>(
      std::ldexp(std::abs(std::clamp(actual, -top, top) - expected), format.digits - 1 - exponent));
}

template <typename Out, typename In>
void ExpectAccurate(const Op& op, const Reference& reference, const std::vector<In>& in) {
  const std::vector<Out> out = op.Map<Out>(in);
  double worst = 0;
  Real worst_input = 0;
  for (size_t i = 0; i < in.size(); ++i) {
    const auto x = static_cast<Real>(in[i]);
    const double error = UlpError(static_cast<Real>(out[i]), reference(x), kFormat<Out>);
    if (error > worst) worst_input = x;
    worst = std::max(worst, error);
  }
  EXPECT_LT(worst, kFormat<Out>.limit) << "dtype " << kDType<In> << " to " << kDType<Out> << " at " << std::hexfloat
                                       << worst_input;
}

// Special values, random bit patterns, and uniform numbers from each interval.
template <typename T>
std::vector<T> Samples(std::initializer_list<std::pair<T, T>> intervals) {
  using Limits = std::numeric_limits<T>;
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  std::vector<T> samples;
  for (const T x :
       {T{0}, T{1}, Limits::denorm_min(), Limits::min(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    samples.insert(samples.end(), {x, -x});
  }
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    samples.push_back(std::bit_cast<T>(static_cast<Bits>(random())));
    for (const auto& [low, high] : intervals) samples.push_back(std::uniform_real_distribution<T>(low, high)(random));
  }
  return samples;
}

// Every value of a type of one or two bytes.
template <typename T>
std::vector<T> Every() {
  using Bits = std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>;
  std::vector<T> values(size_t{1} << (8 * sizeof(T)));
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::bit_cast<T>(static_cast<Bits>(i));
  return values;
}

Real TrueLog2(Real x) { return std::log2(x); }
Real TrueErfc(Real x) { return std::erfc(x); }
Reference TrueCelu(Real alpha) {
  return [alpha](Real x) { return x < 0 ? alpha * std::expm1(x / alpha) : x; };
}

TEST_F(Accuracy, Log2NearOneAndOnSubnormals) {
  ExpectAccurate<float>(Log2(), TrueLog2, Samples<float>({{0.5, 2}, {0.9, 1.1}, {0, 0x1p-126}}));
  ExpectAccurate<double>(Log2(), TrueLog2, Samples<double>({{0.5, 2}, {0.9, 1.1}, {0, 0x1p-1022}}));
}

// The series is weakest where the reduction takes a step.
TEST_F(Accuracy, Log2AroundTheSquareRootOfTwo) {
  ExpectAccurate<float>(Log2(), TrueLog2, Samples<float>({{0.69, 0.72}, {1.39, 1.43}}));
  ExpectAccurate<double>(Log2(), TrueLog2, Samples<double>({{0.69, 0.72}, {1.39, 1.43}}));
}

TEST_F(Accuracy, Log2IsExactOnPowersOfTwo) {
  std::vector<double> exponents(1074 + 1024);
  std::iota(exponents.begin(), exponents.end(), -1074);
  std::vector<double> powers = exponents;
  for (double& x : powers) x = std::exp2(x);
  EXPECT_EQ(Log2().Map<double>(powers), exponents);
  const auto floats = [](const std::vector<double>& all) {
    return std::vector<float>(&all[1074 - 149], &all[1074 + 128]);
  };
  EXPECT_EQ(Log2().Map<float>(floats(powers)), floats(exponents));
}

TEST_F(Accuracy, ErfcOnBothSidesAndIntoUnderflow) {
  ExpectAccurate<float>(Erfc(), TrueErfc, Samples<float>({{-1, 1}, {-5, 11}, {9, 10.2}}));
  ExpectAccurate<double>(Erfc(), TrueErfc, Samples<double>({{-1, 1}, {-7, 28}, {26.4, 27.4}}));
  EXPECT_EQ(Erfc().Map<double>(std::vector<double>{0, -HUGE_VAL, HUGE_VAL}), (std::vector<double>{1, 2, 0}));
}

// The rows are at multiples of 1/128 or 1/64, so these are the centre and both ends of each.
template <typename T>
std::vector<T> AroundEveryRow() {
  std::vector<T> x;
  for (int i = -7 * 256; i < 28 * 256; ++i) {
    const T point = static_cast<T>(i) / 256;
    x.insert(x.end(), {std::nextafter(point, T{-8}), point, std::nextafter(point, T{29})});
  }
  return x;
}

TEST_F(Accuracy, ErfcInEveryRowOfItsTable) {
  ExpectAccurate<float>(Erfc(), TrueErfc, AroundEveryRow<float>());
  ExpectAccurate<double>(Erfc(), TrueErfc, AroundEveryRow<double>());
}

// The table's index must not come from a NaN's payload.
TEST_F(Accuracy, ErfcOfASignallingNan) {
  EXPECT_TRUE(std::isnan(Erfc().Map<float>(std::vector{std::bit_cast<float>(0x7F80FFFF)})[0]));
  EXPECT_TRUE(std::isnan(Erfc().Map<double>(std::vector{std::bit_cast<double>(0xFFF000000000FFFF)})[0]));
}

TEST_F(Accuracy, CeluForAlphasOfEverySize) {
  for (const float size : {1.0F, 2.5F, 0.3F, 100.0F, 0x1p-149F, 1e-38F, 1e-20F, 1e30F, 3.4e38F}) {
    const float reach = std::min(size, 1e36F);
    std::vector<float> x = Samples<float>({{-reach, 0}, {-200 * reach, 0}});
    x.insert(x.end(), {-203.90973F, -3.4262e-41F});
    for (const float alpha : {size, -size}) {
      SCOPED_TRACE(alpha);
      ExpectAccurate<float>(Celu(alpha), TrueCelu(alpha), x);
    }
  }
}

// The reduction is hardest where it first takes a step, and where that lies at a power of two.
TEST_F(Accuracy, CeluAroundTheFirstStepOfItsReduction) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 400; ++i) {
    const float edge = i % 2 == 0 ? 1 + static_cast<float>(i - 200) * 0x1p-25F
                                  : std::exp2(std::uniform_real_distribution<float>(-25, 14)(random));
    const auto alpha = static_cast<float>(edge * 32 * std::numbers::log2e);
    std::vector<float> x;
    for (int j = -100; j < 400; ++j) x.push_back(-edge * (1 + static_cast<float>(j) * (j < 100 ? 0x1p-24F : 0x1p-7F)));
    SCOPED_TRACE(alpha);
    ExpectAccurate<float>(Celu(alpha), TrueCelu(alpha), x);
  }
}

TEST_F(Accuracy, CeluWithInfiniteAlphaIsTheIdentity) {
  for (const float alpha : {INFINITY, -INFINITY}) {
    ExpectAccurate<float>(Celu(alpha), std::identity(), Samples<float>({}));
  }
}

template <typename In, typename Out>
void ExpectAllThreeAccurate(const std::vector<In>& x) {
  ExpectAccurate<Out>(Log2(), TrueLog2, x);
  ExpectAccurate<Out>(Erfc(), TrueErfc, x);
  for (const float alpha : {1.0F, -0.3F}) ExpectAccurate<Out>(Celu(alpha), TrueCelu(alpha), x);
}

TEST_F(Accuracy, EverySixteenBitInput) {
  ExpectAllThreeAccurate<Float16, Float16>(Every<Float16>());
  ExpectAllThreeAccurate<Bfloat16, Bfloat16>(Every<Bfloat16>());
}

TEST_F(Accuracy, MixedDTypesHaveThePrecisionOfTheOutput) {
  ExpectAllThreeAccurate<Bfloat16, Float16>(Every<Bfloat16>());
  ExpectAllThreeAccurate<Float16, float>(Every<Float16>());
  ExpectAccurate<double>(Erfc(), TrueErfc, Every<Float16>());
  ExpectAccurate<Bfloat16>(Erfc(), TrueErfc, Samples<double>({{-4, 11}}));
  ExpectAccurate<float>(Log2(), TrueLog2, Samples<double>({{1 - 1e-9, 1 + 1e-9}}));
}

TEST_F(Accuracy, IntegerInputs) {
  const std::vector<int64_t> wide = {INT64_MIN, -1, 0, 1, 3, 27, (1 << 24) + 1, (int64_t{1} << 53) + 1, INT64_MAX};
  ExpectAccurate<double>(Log2(), TrueLog2, wide);
  ExpectAccurate<double>(Erfc(), TrueErfc, wide);
  ExpectAccurate<float>(Log2(), TrueLog2, std::vector<int32_t>{INT32_MIN, 0, 5, (1 << 24) + 1, INT32_MAX});
  ExpectAccurate<Float16>(Log2(), TrueLog2, Every<int16_t>());
  ExpectAccurate<double>(Log2(), TrueLog2, Every<int8_t>());
  ExpectAccurate<float>(Log2(), TrueLog2, Every<uint8_t>());
  ExpectAccurate<float>(Erfc(), TrueErfc, Every<Bool>());
}

TEST_F(Accuracy, ComplexLog2OnTheCutAndNearTheUnitCircle) {
  using Complex = std::complex<double>;
  const auto half_turn = static_cast<double>(std::numbers::pi_v<Real> * std::numbers::log2e_v<Real>);
  const std::vector<Complex> z = {{-8, 0.0}, {-8, -0.0}, {0, 0}, {1, 0x1p-100}, {0x1p1023, 0}};
  const std::vector<Complex> expected = {{3, half_turn},
                                         {3, -half_turn},
                                         {-HUGE_VAL, 0},
                                         {0x1p-201 * std::numbers::log2e, 0x1p-100 * std::numbers::log2e},
                                         {1023, 0}};
  EXPECT_EQ(Log2().Map<Complex>(z), expected);
  EXPECT_EQ(Log2().Map<std::complex<float>>(z), std::vector<std::complex<float>>(expected.begin(), expected.end()));

  // |z|^2 is 1 + 4.8e-8, which float arithmetic cannot see.
  const std::complex<float> near = {0.6F, 0.8F};
  const Real excess = Real{near.real()} * near.real() - 1 + Real{near.imag()} * near.imag();
  const float real = Log2().Map<std::complex<float>>(std::vector{near})[0].real();
  EXPECT_LT(UlpError(real, std::log1p(excess) / 2 * std::numbers::log2e_v<Real>, kFormat<float>), 0.501);
  EXPECT_EQ(Log2().Map<Complex>(std::vector<int8_t>{8})[0], Complex(3, 0));
}

TEST_F(Accuracy, ComplexLog2AtEveryAngleAndSize) {
  std::mt19937_64 random(1);
  const auto uniform = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  std::vector<std::complex<double>> z;
  for (int i = 0; i < 20'000; ++i) {
    const double angle = uniform(-4, 4);
    const double small = std::exp2(uniform(-60, 0));
    z.insert(z.end(), {std::polar(uniform(0, 4), angle),
                       std::polar(1 + small * uniform(-1, 1), angle),
                       {uniform(-2, 2), small},
                       {-small, uniform(-2, 2)},
                       {std::exp2(uniform(-1070, 1023)), -std::exp2(uniform(-1070, 1023))}});
  }
  const std::vector<std::complex<double>> out = Log2().Map<std::complex<double>>(z);
  for (size_t i = 0; i < z.size(); ++i) {
    const std::complex<Real> expected = std::log(std::complex<Real>(z[i])) * std::numbers::log2e_v<Real>;
    ASSERT_LT(UlpError(out[i].real(), expected.real(), kFormat<double>), 0.65) << std::hexfloat << z[i];
    ASSERT_LT(UlpError(out[i].imag(), expected.imag(), kFormat<double>), 0.65) << std::hexfloat << z[i];
  }
}

// Philox4x32-10, from its definition.
std::array<uint32_t, 4> Philox(uint64_t seed, uint64_t offset, uint64_t block) {
  const auto low = [](uint64_t value) { return static_cast<uint32_t>(value); };
  std::array<uint32_t, 4> c = {low(block), low(block >> 32), low(offset), low(offset >> 32)};
  std::array<uint32_t, 2> key = {low(seed), low(seed >> 32)};
  for (int round = 0; round < 10; ++round) {
    const uint64_t p = uint64_t{0xD2511F53} * c[0];
    const uint64_t q = uint64_t{0xCD9E8D57} * c[2];
    c = {low(q >> 32) ^ c[1] ^ key[0], low(q), low(p >> 32) ^ c[3] ^ key[1], low(p)};
    key = {key[0] + 0x9E3779B9, key[1] + 0xBB67AE85};
  }
  return c;
}

double BoxMuller(double u1, double u2, bool second) {
  const Real angle = 2 * std::numbers::pi_v<Real> * u2;
  return static_cast<double>(std::sqrt(-2 * std::log(Real{std::max(u1, 1e-7)})) *
                             (second ? std::cos(angle) : std::sin(angle)));
}

TEST_F(Accuracy, NormalStartsWithThePublishedNumbers) {
  const std::vector<float> published = {-0.32364845, 1.8577391,  0.39556974,  0.2311697,
                                        0.24243996,  -1.9485782, -0.12983137, 2.7137496};
  const std::vector<float> z = Normal(1, 1234, 1).Map<float>(std::vector<float>(8));
  for (size_t i = 0; i < z.size(); ++i) EXPECT_NEAR(z[i], published[i], 1e-6) << i;
}

TEST_F(Accuracy, NormalFollowsTheStreamsDefinition) {
  constexpr int64_t kSeed = -0x123456789ABCDEF;
  constexpr int64_t kOffset = 0x7EDCBA9876543210;
  constexpr size_t kCount = 70'001;
  const std::vector<float> floats = Normal(1, kSeed, kOffset).Map<float>(std::vector<float>(kCount));
  const std::vector<double> doubles = Normal(2, kSeed, kOffset).Map<double>(std::vector<double>(kCount, 1));
  const std::vector<Float16> halves = Normal(1, kSeed, kOffset).Map<Float16>(std::vector<Float16>(kCount));
  const auto u23 = [](uint32_t word) { return (word & 0x7FFFFF) * 0x1p-23; };
  const auto u52 = [](uint32_t high, uint32_t low) { return ((high & 0xFFFFF) * 0x1p32 + low) * 0x1p-52; };
  for (size_t i = 0; i < kCount; ++i) {
    auto w = Philox(kSeed, kOffset, i / 4);
    ASSERT_NEAR(floats[i], BoxMuller(u23(w[i & 2]), u23(w[(i & 2) + 1]), i % 2 == 1), 1e-6) << i;
    ASSERT_LE(UlpError(static_cast<Real>(halves[i]), floats[i], kFormat<Float16>), 0.5) << i;
    w = Philox(kSeed, kOffset, i / 2);
    ASSERT_NEAR(doubles[i], 1 + 2 * BoxMuller(u52(w[0], w[1]), u52(w[2], w[3]), i % 2 == 1), 5e-15) << i;
  }
}

}  // namespace
}  // namespace opconform::ops::test
