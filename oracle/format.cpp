#include "oracle/format.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace opconform::oracle {
namespace {

constexpr int kDoubleFractionBits = 52;
constexpr uint64_t kDoubleFraction = (uint64_t{1} << kDoubleFractionBits) - 1;

// For exponents from -1074 to 1024.
double PowerOfTwo(int exponent) {
  if (exponent < kDouble.MinExponent()) return std::bit_cast<double>(uint64_t{1} << (exponent + 1074));
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kDouble.MaxExponent()) << kDoubleFractionBits);
}

uint64_t MagnitudeBits(double value) { return std::bit_cast<uint64_t>(value) & ~kDouble.SignBit(); }

int ExponentOf(uint64_t magnitude_bits) {
  return static_cast<int>(magnitude_bits >> kDoubleFractionBits) - kDouble.MaxExponent();
}

}  // namespace

double Decode(Format format, uint64_t bits) {
  if (format == kDouble) return std::bit_cast<double>(bits);
  if (format == kFloat) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const int fraction_bits = format.precision - 1;
  const uint64_t magnitude = bits & (format.SignBit() - 1);
  const int binade = std::max(static_cast<int>(magnitude >> fraction_bits) - 1, 0);
  const auto significand = static_cast<int64_t>(magnitude) - (int64_t{binade} << fraction_bits);
  double value = static_cast<double>(significand) * PowerOfTwo(format.MinExponent() + binade - fraction_bits);
  if (magnitude == format.InfinityBits()) value = std::numeric_limits<double>::infinity();
  if (magnitude > format.InfinityBits()) value = std::numeric_limits<double>::quiet_NaN();
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) | (bits & format.SignBit()) << (64 - format.width));
}

uint64_t Encode(Format format, double value) {
  const uint64_t magnitude = MagnitudeBits(value);
  if (magnitude > kDouble.InfinityBits()) return format.InfinityBits() | uint64_t{1} << (format.precision - 2);
  if (format == kDouble) return std::bit_cast<uint64_t>(value);

  const uint64_t sign = std::bit_cast<uint64_t>(value) >> (64 - format.width) & format.SignBit();
  const int binade = ExponentOf(magnitude) - format.MinExponent();
  const int dropped = kDouble.precision - format.precision - std::min(binade, 0);
  if (dropped > kDouble.precision) return sign;
  const uint64_t significand = (magnitude & kDoubleFraction) | (kDoubleFraction + 1);
  const uint64_t odd = significand >> dropped & 1;
  const uint64_t rounded = (significand + (uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
  // The hidden bit, and any carry out of the rounding, add themselves to the exponent field.
  const uint64_t bits = (static_cast<uint64_t>(std::max(binade, 0)) << (format.precision - 1)) + rounded;
  return sign | std::min(bits, format.InfinityBits());
}

double Ulp(Format format, double value) {
  // One less in the bits moves an exact power of two, and nothing else, into the binade below.
  const int exponent = ExponentOf(std::max<uint64_t>(MagnitudeBits(value), 1) - 1);
  return PowerOfTwo(std::max(exponent, format.MinExponent()) - (format.precision - 1));
}

double MinNormal(Format format) { return PowerOfTwo(format.MinExponent()); }

double MaxFinite(Format format) { return Decode(format, format.InfinityBits() - 1); }

bool IsSubnormal(Format format, double value) {
  return value != 0 && MagnitudeBits(value) < MagnitudeBits(MinNormal(format));
}

}  // namespace opconform::oracle
