// Binary floating-point formats: decoding, correct rounding, and the unit in the last place.
#pragma once

#include <cstdint>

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

// Exact, since a double holds every value of every format.
double Decode(Format format, uint64_t bits);

// Rounds to nearest, ties to even, without regard to the rounding mode. Any NaN becomes the quiet one.
uint64_t Encode(Format format, double value);

inline double Round(Format format, double value) { return Decode(format, Encode(format, value)); }

// OpenCL's unit: the gap between the values around `value`, or the smaller one at a power of two.
// It keeps growing past the format's largest value.
double Ulp(Format format, double value);

double MinNormal(Format format);
double MaxFinite(Format format);
bool IsSubnormal(Format format, double value);

}  // namespace opconform::oracle
