#pragma once

// Elements of every dtype, to and from double.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "harness/tests/specimen/abi.h"

namespace opconform::specimen {

struct Number {
  double re = 0;
  double im = 0;
};

inline bool IsHalfWidth(aclDataType t) { return t == ACL_FLOAT16 || t == ACL_BF16; }
inline bool IsReal(aclDataType t) { return IsHalfWidth(t) || t == ACL_FLOAT || t == ACL_DOUBLE; }
inline bool IsComplex(aclDataType t) { return t == ACL_COMPLEX64 || t == ACL_COMPLEX128; }
inline bool IsIntegral(aclDataType t) {
  return t == ACL_BOOL || t == ACL_UINT8 || t == ACL_INT8 || t == ACL_INT16 || t == ACL_INT32 || t == ACL_INT64;
}
inline bool IsWideUnsigned(aclDataType t) { return t == ACL_UINT16 || t == ACL_UINT32 || t == ACL_UINT64; }

inline int64_t SizeOf(aclDataType t) {
  if (t == ACL_COMPLEX128) return 16;
  if (t == ACL_DOUBLE || t == ACL_INT64 || t == ACL_UINT64 || t == ACL_COMPLEX64) return 8;
  if (t == ACL_FLOAT || t == ACL_INT32 || t == ACL_UINT32) return 4;
  return IsHalfWidth(t) || t == ACL_INT16 || t == ACL_UINT16 ? 2 : 1;
}

template <typename T>
T Read(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
void Write(std::byte* to, T value) {
  std::memcpy(to, &value, sizeof value);
}

inline double PowerOfTwo(int exponent) { return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52); }

// A 16-bit binary floating-point format.
struct HalfFormat {
  int fraction_bits;
  int bias;

  int Infinity() const { return (2 * bias + 1) << fraction_bits; }

  double Decode(uint16_t bits) const {
    const int magnitude = bits & 0x7fff;
    const int binade = std::max(magnitude >> fraction_bits, 1);
    double value = (magnitude - ((binade - 1) << fraction_bits)) * PowerOfTwo(binade - bias - fraction_bits);
    if (magnitude >= Infinity()) value = magnitude == Infinity() ? INFINITY : NAN;
    return bits == magnitude ? value : -value;
  }

  // Rounds to nearest, ties to even. A carry out of the fraction lands in the exponent, as it should.
  uint16_t Encode(double value) const {
    const auto bits = std::bit_cast<uint64_t>(value);
    const int sign = static_cast<int>(bits >> 63) << 15;
    const int exponent = std::max(static_cast<int>(bits >> 52 & 0x7ff) - 1023, 1 - bias);
    if (exponent > bias) return sign | Infinity() | (std::isnan(value) ? 1 << (fraction_bits - 1) : 0);
    const double steps = std::fabs(value) * PowerOfTwo(fraction_bits - exponent) + 0x1p52 - 0x1p52;
    return sign | (((exponent + bias - 1) << fraction_bits) + static_cast<int>(steps));
  }
};

inline constexpr HalfFormat kFloat16{10, 15};
inline constexpr HalfFormat kBfloat16{7, 127};

inline Number Load(aclDataType dtype, const std::byte* from) {
  switch (dtype) {
    case ACL_FLOAT:
      return {Read<float>(from)};
    case ACL_FLOAT16:
      return {kFloat16.Decode(Read<uint16_t>(from))};
    case ACL_BF16:
      return {kBfloat16.Decode(Read<uint16_t>(from))};
    case ACL_DOUBLE:
      return {Read<double>(from)};
    case ACL_COMPLEX64:
      return {Read<float>(from), Read<float>(from + 4)};
    case ACL_COMPLEX128:
      return Read<Number>(from);
    case ACL_BOOL:
      return {Read<uint8_t>(from) == 0 ? 0.0 : 1.0};
    case ACL_INT8:
      return {static_cast<double>(Read<int8_t>(from))};
    case ACL_INT16:
      return {static_cast<double>(Read<int16_t>(from))};
    case ACL_INT32:
      return {static_cast<double>(Read<int32_t>(from))};
    case ACL_INT64:
      return {static_cast<double>(Read<int64_t>(from))};
    case ACL_UINT16:
      return {static_cast<double>(Read<uint16_t>(from))};
    case ACL_UINT32:
      return {static_cast<double>(Read<uint32_t>(from))};
    case ACL_UINT64:
      return {static_cast<double>(Read<uint64_t>(from))};
    default:
      return {static_cast<double>(Read<uint8_t>(from))};
  }
}

// `dtype` is real or complex.
inline void Store(aclDataType dtype, std::byte* to, Number value) {
  switch (dtype) {
    case ACL_FLOAT:
      return Write(to, static_cast<float>(value.re));
    case ACL_FLOAT16:
      return Write(to, kFloat16.Encode(value.re));
    case ACL_BF16:
      return Write(to, kBfloat16.Encode(value.re));
    case ACL_DOUBLE:
      return Write(to, value.re);
    case ACL_COMPLEX64:
      Write(to, static_cast<float>(value.re));
      return Write(to + 4, static_cast<float>(value.im));
    default:
      return Write(to, value);
  }
}

// Integers count as FLOAT.
inline double RoundTo(aclDataType dtype, double value) {
  if (dtype == ACL_FLOAT16) return kFloat16.Decode(kFloat16.Encode(value));
  if (dtype == ACL_BF16) return kBfloat16.Decode(kBfloat16.Encode(value));
  return dtype == ACL_DOUBLE || dtype == ACL_COMPLEX128 ? value : static_cast<float>(value);
}

inline double ToFloat(double value) { return static_cast<float>(value); }

}  // namespace opconform::specimen
