#include "harness/base/data.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace opconform::harness {
namespace {

double UnitInterval(uint64_t seed, uint64_t index) {
  return static_cast<double>(SplitMix(seed, index) >> 11) * 0x1p-53;
}

double Draw(const Uniform& uniform, uint64_t i) {
  const double u = UnitInterval(uniform.seed, i);
  // This form cannot overflow, however far apart the bounds are.
  return uniform.low * (1 - u) + uniform.high * u;
}

double Draw(const Bell& bell, uint64_t i) {
  double z = -6;
  for (uint64_t k = 0; k < 12; ++k) z += UnitInterval(bell.seed, 12 * i + k);
  return bell.mean + bell.std * z;
}

template <typename Bits>
void FillWith(uint64_t i, std::span<std::byte> parts, auto part) {
  for (size_t at = 0; at < parts.size(); at += sizeof(Bits)) {
    const auto bits = static_cast<Bits>(part(i++));
    std::memcpy(&parts[at], &bits, sizeof bits);
  }
}

template <typename Bits>
void Fill(const RandomBits& random, const DTypeInfo& /*type*/, uint64_t first, std::span<std::byte> parts) {
  FillWith<Bits>(first, parts, [seed = random.seed](uint64_t i) { return SplitMix(seed, i); });
}

// Each format has a loop of its own, with its constants folded in.
template <typename Bits, typename Distribution>
[[gnu::flatten]] void Fill(const Distribution& given, const DTypeInfo& type, uint64_t first,
                           std::span<std::byte> parts) {
  const auto fill = [&](auto bits_of) {
    FillWith<Bits>(first, parts,
                   [distribution = given, bits_of](uint64_t i) { return bits_of(Draw(distribution, i)); });
  };
  if (!type.IsFloating())
    return fill(
        [&](double value) { return PartBits(type, type.kind == NumberKind::kBool ? std::round(value) : value); });
  if (type.format == oracle::kBfloat16) return fill([](double value) { return Encode(oracle::kBfloat16, value); });
  static constexpr oracle::Format kFormat = sizeof(Bits) == 8   ? oracle::kDouble
                                            : sizeof(Bits) == 4 ? oracle::kFloat
                                                                : oracle::kHalf;
  fill([](double value) { return Encode(kFormat, value); });
}

template <typename Bits>
void Fill(const Literal& literal, const DTypeInfo& /*type*/, uint64_t first, std::span<std::byte> parts) {
  const size_t period = literal.parts.size();
  const size_t count = std::min(period, parts.size() / sizeof(Bits));
  for (size_t i = 0, next = count > 0 ? first % period : 0; i < count; ++i, next = next + 1 < period ? next + 1 : 0)
    std::memcpy(&parts[i * sizeof(Bits)], &literal.parts[next], sizeof(Bits));
  RepeatStart(parts, period * sizeof(Bits));
}

template <typename Bits>
void Fill(const Patched& patched, const DTypeInfo& type, uint64_t first, std::span<std::byte> parts) {
  Fill<Bits>(patched.base, type, first, parts);
  const auto begin = static_cast<int64_t>(first);
  const auto end = patched.patches.lower_bound(begin + static_cast<int64_t>(parts.size() / sizeof(Bits)));
  for (auto patch = patched.patches.lower_bound(begin); patch != end; ++patch)
    std::memcpy(&parts[(patch->first - begin) * sizeof(Bits)], &patch->second, sizeof(Bits));
}

// Sweeps spend their time here, so it counts in the part's own width.
template <typename Bits>
void Fill(const BitRange& range, const DTypeInfo& /*type*/, uint64_t first, std::span<std::byte> parts) {
  auto bits = static_cast<Bits>(range.first + first * range.step);
  const auto step = static_cast<Bits>(range.step);
#pragma omp simd linear(bits : step)
  for (size_t i = 0; i < parts.size() / sizeof bits; ++i) {
    const Bits part = bits;
    std::memcpy(&parts[i * sizeof part], &part, sizeof part);
    bits += step;
  }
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
  const size_t count = elements.size();
#pragma omp simd
  for (size_t i = 0; i < count; ++i) elements[i] &= std::byte{1};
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
