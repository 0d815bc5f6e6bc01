// Binary floating-point formats: decoding, correct rounding, and the unit in the last place. All of it is inline,
// since a sweep calls it several times for each element.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace opconform::oracle {

struct Format {
  int width;      // bits in all
  int precision;  // bits of significand, the hidden one included

  constexpr int MaxExponent() const { return (1 << (width - precision - 1)) - 1; }
  constexpr int MinExponent() const { return 1 - MaxExponent(); }
  constexpr uint64_t SignBit() const { return uint64_t{1} << (width - 1); }
  constexpr uint64_t InfinityBits() const { return SignBit() - (uint64_t{1} << (precision - 1)); }
  constexpr bool operator==(const Format&) const = default;
};

inline constexpr Format kHalf{16, 11};
inline constexpr Format kBfloat16{16, 8};
inline constexpr Format kFloat{32, 24};
inline constexpr Format kDouble{64, 53};

constexpr Format LessPrecise(Format a, Format b) { return a.precision < b.precision ? a : b; }

namespace detail {

inline constexpr int kDoubleFractionBits = 52;
inline constexpr uint64_t kDoubleFraction = (uint64_t{1} << kDoubleFractionBits) - 1;

// For exponents from -1074 to 1024.
inline double PowerOfTwo(int exponent) {
  if (exponent < kDouble.MinExponent()) return std::bit_cast<double>(uint64_t{1} << (exponent + 1074));
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kDouble.MaxExponent()) << kDoubleFractionBits);
}

inline uint64_t MagnitudeBits(double value) { return std::bit_cast<uint64_t>(value) & ~kDouble.SignBit(); }

inline int ExponentOf(uint64_t magnitude_bits) {
  return static_cast<int>(magnitude_bits >> kDoubleFractionBits) - kDouble.MaxExponent();
}

}  // namespace detail

// Exact, since a double holds every value of every format.
inline double Decode(Format format, uint64_t bits) {
  if (format == kDouble) return std::bit_cast<double>(bits);
  if (format == kFloat) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  const int fraction_bits = format.precision - 1;
  const uint64_t magnitude = bits & (format.SignBit() - 1);
  const int binade = std::max(static_cast<int>(magnitude >> fraction_bits) - 1, 0);
  const auto significand = static_cast<int64_t>(magnitude) - (int64_t{binade} << fraction_bits);
  double value = static_cast<double>(significand) * detail::PowerOfTwo(format.MinExponent() + binade - fraction_bits);
  if (magnitude == format.InfinityBits()) value = std::numeric_limits<double>::infinity();
  if (magnitude > format.InfinityBits()) value = std::numeric_limits<double>::quiet_NaN();
  return std::bit_cast<double>(std::bit_cast<uint64_t>(value) | (bits & format.SignBit()) << (64 - format.width));
}

// Rounds to nearest, ties to even, without regard to the rounding mode. Any NaN becomes the quiet one.
inline uint64_t Encode(Format format, double value) {
  const uint64_t magnitude = detail::MagnitudeBits(value);
  if (magnitude > kDouble.InfinityBits()) return format.InfinityBits() | uint64_t{1} << (format.precision - 2);
  if (format == kDouble) return std::bit_cast<uint64_t>(value);

  const uint64_t sign = std::bit_cast<uint64_t>(value) >> (64 - format.width) & format.SignBit();
  const int binade = detail::ExponentOf(magnitude) - format.MinExponent();
  const int dropped = kDouble.precision - format.precision - std::min(binade, 0);
  if (dropped > kDouble.precision) return sign;
  const uint64_t significand = (magnitude & detail::kDoubleFraction) | (detail::kDoubleFraction + 1);
  const uint64_t odd = significand >> dropped & 1;
  const uint64_t rounded = (significand + (uint64_t{1} << (dropped - 1)) - 1 + odd) >> dropped;
  // The hidden bit, and any carry out of the rounding, add themselves to the exponent field.
  const uint64_t bits = (static_cast<uint64_t>(std::max(binade, 0)) << (format.precision - 1)) + rounded;
  return sign | std::min(bits, format.InfinityBits());
}

inline double Round(Format format, double value) { return Decode(format, Encode(format, value)); }

// OpenCL's unit: the gap between the values around `value`, or the smaller one at a power of two.
// It keeps growing past the format's largest value.
inline double Ulp(Format format, double value) {
  // One less in the bits moves an exact power of two, and nothing else, into the binade below.
  const int exponent = detail::ExponentOf(std::max<uint64_t>(detail::MagnitudeBits(value), 1) - 1);
  return detail::PowerOfTwo(std::max(exponent, format.MinExponent()) - (format.precision - 1));
}

// The exponent of a normal double.
inline int Binade(double value) { return detail::ExponentOf(detail::MagnitudeBits(value)); }

inline double MinNormal(Format format) { return detail::PowerOfTwo(format.MinExponent()); }
inline double MaxFinite(Format format) { return Decode(format, format.InfinityBits() - 1); }
inline bool IsSubnormal(Format format, double value) {
  return value != 0 && detail::MagnitudeBits(value) < detail::MagnitudeBits(MinNormal(format));
}

}  // namespace opconform::oracle
