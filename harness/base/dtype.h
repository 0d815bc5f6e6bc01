// Element types, and the conversions between their bits, values and names.
#pragma once

#include <complex>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "oracle/format.h"

namespace opconform::harness {

// The values are the ABI's. A case may hold any other number too, to see it refused.
enum class DType : int32_t {
  kUndefined = -1,
  kFloat = 0,
  kFloat16 = 1,
  kInt8 = 2,
  kInt32 = 3,
  kUint8 = 4,
  kInt16 = 6,
  kUint16 = 7,
  kUint32 = 8,
  kInt64 = 9,
  kUint64 = 10,
  kDouble = 11,
  kBool = 12,
  kString = 13,
  kComplex64 = 16,
  kComplex128 = 17,
  kBf16 = 27,
  kComplex32 = 33,
};

// In the order in which values may be cast: to the same kind or a later one.
enum class NumberKind { kBool, kInteger, kReal, kComplex, kNotANumber };

struct DTypeInfo {
  DType dtype;
  std::string_view name;
  NumberKind kind;
  int part_size;  // in bytes; a complex element has two parts, any other has one
  bool is_signed;
  oracle::Format format;  // of a part; integers count as FLOAT

  int Parts() const { return kind == NumberKind::kComplex ? 2 : 1; }
  int Size() const { return Parts() * part_size; }
  uint64_t Mask() const { return ~uint64_t{0} >> (64 - 8 * part_size); }  // the bits of a part
  bool IsFloating() const { return kind == NumberKind::kReal || kind == NumberKind::kComplex; }
};

std::span<const DTypeInfo> NamedDTypes();
const DTypeInfo& Info(DType dtype);

// "FLOAT16", or the number of a dtype that has no name.
std::string Name(DType dtype);
// Takes the names above in any letter case, with or without ACL_, and the usual aliases such as fp16 and float32.
std::optional<DType> ParseDType(std::string_view name);

inline int64_t SignExtend(const DTypeInfo& type, uint64_t bits) {
  const int spare = 64 - 8 * type.part_size;
  return static_cast<int64_t>(bits << spare) >> spare;
}

// One part of an element travels as the low bits of a uint64_t.
inline double PartValue(const DTypeInfo& type, uint64_t bits) {
  if (type.IsFloating()) return oracle::Decode(type.format, bits);
  return type.is_signed ? static_cast<double>(SignExtend(type, bits)) : static_cast<double>(bits);
}
// Rounds to the nearest value of the type; integers saturate.
uint64_t PartBits(const DTypeInfo& type, double value);

// Whether a whole number is within the type's range. That of a floating type has no end.
bool HoldsInteger(const DTypeInfo& type, long double value);

// The dtype in which the vendor's library combines tensors of these two, if it can.
std::optional<DType> Promoted(DType a, DType b);

// Calls `use` with a zero of the unsigned type as wide as a part, so that a loop over parts is compiled for each width.
template <typename Use>
[[gnu::always_inline]] inline auto WithPartType(const DTypeInfo& type, Use use) {
  if (type.part_size == 1) return use(uint8_t{});
  if (type.part_size == 2) return use(uint16_t{});
  return type.part_size == 4 ? use(uint32_t{}) : use(uint64_t{});
}

// The same with a size of 1, 2, 4, 8 or 16 bytes as a constant, which makes copying or comparing that many a single
// instruction.
template <typename Use>
auto WithSize(int size, Use use) {
  if (size == 1) return use(std::integral_constant<int64_t, 1>());
  if (size == 2) return use(std::integral_constant<int64_t, 2>());
  if (size == 4) return use(std::integral_constant<int64_t, 4>());
  return size == 8 ? use(std::integral_constant<int64_t, 8>()) : use(std::integral_constant<int64_t, 16>());
}

template <typename Use>
auto WithElementSize(const DTypeInfo& type, Use use) {
  return WithSize(type.Size(), use);
}

using Bytes = std::vector<std::byte>;

inline uint64_t LoadPart(const DTypeInfo& type, std::span<const std::byte> elements, int64_t part) {
  return WithPartType(type, [&](auto bits) -> uint64_t {
    std::memcpy(&bits, elements.data() + part * sizeof bits, sizeof bits);
    return bits;
  });
}
void StorePart(const DTypeInfo& type, std::span<std::byte> elements, int64_t part, uint64_t bits);
inline std::complex<double> LoadValue(const DTypeInfo& type, std::span<const std::byte> elements, int64_t index) {
  if (type.Parts() == 1) return PartValue(type, LoadPart(type, elements, index));
  return {PartValue(type, LoadPart(type, elements, 2 * index)),
          PartValue(type, LoadPart(type, elements, 2 * index + 1))};
}
// The value of every part.
void LoadValues(const DTypeInfo& type, std::span<const std::byte> elements, std::span<double> values);

// "0x3f800000"
std::string HexPart(const DTypeInfo& type, uint64_t bits);
// The shortest decimal that tells the value apart in its format.
std::string Decimal(const DTypeInfo& type, uint64_t bits);
// "1.5 (0x3fc00000)"
std::string DescribeElement(const DTypeInfo& type, std::span<const std::byte> elements, int64_t index);

}  // namespace opconform::harness
