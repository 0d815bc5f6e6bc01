#include "harness/model/data.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace opconform::harness {
namespace {

double UnitInterval(uint64_t seed, uint64_t index) {
  return static_cast<double>(SplitMix(seed, index) >> 11) * 0x1p-53;
}

uint64_t Draw(const DTypeInfo& type, double value) {
  if (type.IsFloating()) return oracle::Encode(type.format, value);
  return PartBits(type, type.kind == NumberKind::kBool ? std::round(value) : value);
}

uint64_t Part(const RandomBits& random, const DTypeInfo& /*type*/, uint64_t i) { return SplitMix(random.seed, i); }

uint64_t Part(const Uniform& uniform, const DTypeInfo& type, uint64_t i) {
  const double u = UnitInterval(uniform.seed, i);
  // This form cannot overflow, however far apart the bounds are.
  return Draw(type, uniform.low * (1 - u) + uniform.high * u);
}

uint64_t Part(const Bell& bell, const DTypeInfo& type, uint64_t i) {
  double z = -6;
  for (uint64_t k = 0; k < 12; ++k) z += UnitInterval(bell.seed, 12 * i + k);
  return Draw(type, bell.mean + bell.std * z);
}

template <typename Bits, typename Recipe>
void Fill(const Recipe& recipe, const DTypeInfo& type, uint64_t i, std::span<std::byte> parts) {
  for (size_t at = 0; at < parts.size(); at += sizeof(Bits)) {
    const auto bits = static_cast<Bits>(Part(recipe, type, i++));
    std::memcpy(&parts[at], &bits, sizeof bits);
  }
}

template <typename Bits>
void Fill(const Literal& literal, const DTypeInfo& /*type*/, uint64_t first, std::span<std::byte> parts) {
  const size_t period = literal.parts.size();
  const size_t count = std::min(period, parts.size() / sizeof(Bits));
  for (size_t i = 0, next = count > 0 ? first % period : 0; i < count; ++i, next = next + 1 < period ? next + 1 : 0)
    std::memcpy(&parts[i * sizeof(Bits)], &literal.parts[next], sizeof(Bits));
  RepeatStart(parts, period * sizeof(Bits));
}

// Sweeps spend their time here, so it counts in the part's own width.
template <typename Bits>
void Fill(const BitRange& range, const DTypeInfo& /*type*/, uint64_t first, std::span<std::byte> parts) {
  auto bits = static_cast<Bits>(range.first + first * range.step);
  const auto step = static_cast<Bits>(range.step);
  for (size_t i = 0; i < parts.size() / sizeof bits; ++i, bits += step)
    std::memcpy(&parts[i * sizeof bits], &bits, sizeof bits);
}

}  // namespace

uint64_t SplitMix(uint64_t seed, uint64_t index) {
  uint64_t z = seed + (index + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

uint64_t SeedOf(uint64_t seed, std::string_view text) {
  for (const char letter : text) seed = SplitMix(seed, static_cast<unsigned char>(letter));
  return seed;
}

ElementReader ReaderOf(Bytes elements, int element_size) {
  return [elements = std::move(elements), element_size](int64_t first, int64_t count) {
    return std::span(elements).subspan(first * element_size, count * element_size);
  };
}

void RepeatStart(std::span<std::byte> bytes, size_t period) {
  for (size_t done = period; done < bytes.size(); done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
}

void Generate(const Data& data, const DTypeInfo& type, int64_t first, std::span<std::byte> elements) {
  WithPartType(type, [&]<typename Bits>(Bits) {
    std::visit([&](const auto& recipe) { Fill<Bits>(recipe, type, first * type.Parts(), elements); }, data);
  });
  if (type.kind != NumberKind::kBool) return;
  for (std::byte& element : elements) element &= std::byte{1};
}

Literal LiteralOf(DType dtype, std::span<const double> values) {
  Literal literal{std::vector<uint64_t>(values.size())};
  std::ranges::transform(values, literal.parts.begin(), [&](double value) { return PartBits(Info(dtype), value); });
  return literal;
}

Literal LiteralOf(const DTypeInfo& type, std::span<const std::byte> elements) {
  Literal literal{std::vector<uint64_t>(elements.size() / type.part_size)};
  for (int64_t i = 0; i < std::ssize(literal.parts); ++i) literal.parts[i] = LoadPart(type, elements, i);
  return literal;
}

Literal Repeating(const Data& data, const DTypeInfo& type) { return LiteralOf(type, Generate(data, type, 0, 251)); }

Bytes Generate(const Data& data, const DTypeInfo& type, int64_t first, int64_t count) {
  Bytes elements(count * type.Size());
  Generate(data, type, first, elements);
  return elements;
}

}  // namespace opconform::harness
