#include "harness/base/dtype.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <functional>

#include "harness/base/text.h"

namespace opconform::harness {
namespace {

static_assert(std::endian::native == std::endian::little, "parts are read as the low bytes of a uint64_t");

using enum NumberKind;

constexpr DTypeInfo kDTypes[] = {
    {DType::kFloat, "FLOAT", kReal, 4, true, oracle::kFloat},
    {DType::kFloat16, "FLOAT16", kReal, 2, true, oracle::kHalf},
    {DType::kBf16, "BF16", kReal, 2, true, oracle::kBfloat16},
    {DType::kDouble, "DOUBLE", kReal, 8, true, oracle::kDouble},
    {DType::kComplex64, "COMPLEX64", kComplex, 4, true, oracle::kFloat},
    {DType::kComplex128, "COMPLEX128", kComplex, 8, true, oracle::kDouble},
    {DType::kBool, "BOOL", kBool, 1, false, oracle::kFloat},
    {DType::kInt8, "INT8", kInteger, 1, true, oracle::kFloat},
    {DType::kUint8, "UINT8", kInteger, 1, false, oracle::kFloat},
    {DType::kInt16, "INT16", kInteger, 2, true, oracle::kFloat},
    {DType::kInt32, "INT32", kInteger, 4, true, oracle::kFloat},
    {DType::kInt64, "INT64", kInteger, 8, true, oracle::kFloat},
    {DType::kUint16, "UINT16", kInteger, 2, false, oracle::kFloat},
    {DType::kUint32, "UINT32", kInteger, 4, false, oracle::kFloat},
    {DType::kUint64, "UINT64", kInteger, 8, false, oracle::kFloat},
    {DType::kComplex32, "COMPLEX32", kComplex, 2, true, oracle::kHalf},
    {DType::kString, "STRING", kNotANumber, 8, false, oracle::kFloat},
    {DType::kUndefined, "UNDEFINED", kNotANumber, 8, false, oracle::kFloat},
};

constexpr std::pair<std::string_view, DType> kAliases[] = {
    {"fp32", DType::kFloat},      {"float32", DType::kFloat},          {"fp16", DType::kFloat16},
    {"half", DType::kFloat16},    {"bfloat16", DType::kBf16},          {"fp64", DType::kDouble},
    {"float64", DType::kDouble},  {"c32", DType::kComplex32},          {"c64", DType::kComplex64},
    {"c128", DType::kComplex128}, {"dt_undefined", DType::kUndefined},
};

uint64_t SaturatedInteger(const DTypeInfo& type, double value) {
  const uint64_t all = type.Mask();
  const uint64_t largest = type.is_signed ? all >> 1 : all;
  const double rounded = std::isnan(value) ? 0 : std::round(value);
  if (rounded >= static_cast<double>(largest)) return largest;
  if (rounded >= 0) return static_cast<uint64_t>(rounded);
  if (!type.is_signed) return 0;
  return -rounded > static_cast<double>(largest) ? largest + 1 : -static_cast<uint64_t>(-rounded) & all;
}

// By their bits.
const std::vector<float>& AllHalves() {
  static const std::vector<float> all = [] {
    std::vector<float> values(1 << 16);
    for (size_t bits = 0; bits < values.size(); ++bits) values[bits] = static_cast<float>(Decode(oracle::kHalf, bits));
    return values;
  }();
  return all;
}

template <typename Part>
void Widen(std::span<const std::byte> elements, std::span<double> values, auto value_of) {
  const auto* parts = reinterpret_cast<const Part*>(elements.data());
#pragma omp simd
  for (size_t i = 0; i < values.size(); ++i) values[i] = value_of(parts[i]);
}

}  // namespace

std::span<const DTypeInfo> NamedDTypes() { return kDTypes; }

const DTypeInfo& Info(DType dtype) {
  const auto* found = std::ranges::find(kDTypes, dtype, &DTypeInfo::dtype);
  return found != std::end(kDTypes) ? *found : Info(DType::kUndefined);
}

std::string Name(DType dtype) {
  const DTypeInfo& type = Info(dtype);
  return type.dtype == dtype ? std::string(type.name) : std::to_string(static_cast<int32_t>(dtype));
}

std::optional<DType> ParseDType(std::string_view name) {
  const std::string lower = LowerCase(name);
  const std::string_view bare = WithoutPrefix(lower, "acl_");
  for (const DTypeInfo& type : kDTypes) {
    if (LowerCase(type.name) == bare) return type.dtype;
  }
  for (const auto& [alias, dtype] : kAliases) {
    if (alias == bare) return dtype;
  }
  return std::nullopt;
}

uint64_t PartBits(const DTypeInfo& type, double value) {
  if (type.IsFloating()) return oracle::Encode(type.format, value);
  return type.kind == kBool ? static_cast<uint64_t>(value != 0) : SaturatedInteger(type, value);
}

bool HoldsInteger(const DTypeInfo& type, long double value) {
  if (type.IsFloating()) return true;
  const long double end = type.kind == kBool ? 2 : std::ldexp(1, 8 * type.part_size - (type.is_signed ? 1 : 0));
  return value < end && value >= (type.is_signed ? -end : 0);
}

std::optional<DType> Promoted(DType a, DType b) {
  if (a == b) return a;
  const auto rank = [](DType dtype) { return std::pair(Info(dtype).kind, Info(dtype).part_size); };
  const DTypeInfo& low = Info(rank(a) < rank(b) ? a : b);
  const DTypeInfo& high = Info(low.dtype == a ? b : a);
  const auto mixes = [](const DTypeInfo& type) {
    return type.kind != kNotANumber && (type.is_signed || type.part_size == 1);
  };
  if (!mixes(low) || !mixes(high)) return std::nullopt;
  if (rank(a) == rank(b)) return high.kind == kInteger ? DType::kInt16 : DType::kFloat;
  if (low.kind != kReal || low.part_size <= high.part_size) return high.dtype;
  return low.dtype == DType::kDouble ? DType::kComplex128 : DType::kComplex64;
}

void StorePart(const DTypeInfo& type, std::span<std::byte> elements, int64_t part, uint64_t bits) {
  std::memcpy(elements.data() + part * type.part_size, &bits, type.part_size);
}

void LoadValues(const DTypeInfo& type, std::span<const std::byte> elements, std::span<double> values) {
  if (!type.IsFloating()) {
    for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = PartValue(type, LoadPart(type, elements, i));
  } else if (type.format == oracle::kDouble) {
    Widen<double>(elements, values, std::identity());
  } else if (type.format == oracle::kFloat) {
    Widen<float>(elements, values, std::identity());
  } else if (type.format == oracle::kBfloat16) {
    Widen<uint16_t>(elements, values, [](uint32_t bits) { return std::bit_cast<float>(bits << 16); });
  } else {
    Widen<uint16_t>(elements, values, [all = AllHalves().data()](uint16_t bits) { return all[bits]; });
  }
}

std::string HexPart(const DTypeInfo& type, uint64_t bits) { return fmt::format("0x{:0{}x}", bits, 2 * type.part_size); }

std::string Decimal(const DTypeInfo& type, uint64_t bits) {
  if (!type.IsFloating()) return type.is_signed ? std::to_string(SignExtend(type, bits)) : std::to_string(bits);
  const double value = PartValue(type, bits);
  for (int digits = 1; std::isfinite(value) && digits < 10; ++digits) {
    const double shorter = std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
    if (PartBits(type, shorter) == bits) return fmt::format("{}", shorter);
  }
  return fmt::format("{}", value);
}

std::string DescribeElement(const DTypeInfo& type, std::span<const std::byte> elements, int64_t index) {
  const uint64_t real = LoadPart(type, elements, index * type.Parts());
  if (!type.IsFloating()) return Decimal(type, real);
  if (type.Parts() == 1) return fmt::format("{} ({})", Decimal(type, real), HexPart(type, real));
  const uint64_t imaginary = LoadPart(type, elements, 2 * index + 1);
  return fmt::format("({}, {}) ({} {})", Decimal(type, real), Decimal(type, imaginary), HexPart(type, real),
                     HexPart(type, imaginary));
}

}  // namespace opconform::harness
