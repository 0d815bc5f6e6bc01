// The contents of a tensor, as literal bits or a recipe. Stored cases depend on the bytes that a recipe gives, so they
// never change: recipes use only integer and IEEE 754 basic arithmetic.
//
// A recipe gives part number i of the elements in row-major order, so that any window can be made on its own.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <variant>
#include <vector>

#include "harness/base/dtype.h"

namespace opconform::harness {

// Repeats if the tensor is longer.
struct Literal {
  std::vector<uint64_t> parts = {0};
  bool operator==(const Literal&) const = default;
};

// The bit patterns first + i * step, wrapped to the width of a part.
struct BitRange {
  uint64_t first = 0;
  uint64_t step = 1;
  bool operator==(const BitRange&) const = default;
};

struct RandomBits {
  uint64_t seed = 0;
  bool operator==(const RandomBits&) const = default;
};

// Uniform between two finite bounds, then rounded to the dtype.
struct Uniform {
  double low = 0;
  double high = 1;
  uint64_t seed = 0;
  bool operator==(const Uniform&) const = default;
};

// Nearly normal: the sum of twelve uniform numbers, which needs no math library.
struct Bell {
  double mean = 0;
  double std = 1;
  uint64_t seed = 0;
  bool operator==(const Bell&) const = default;
};

// A literal with other bits in a few parts, by their numbers.
struct Patched {
  Literal base;
  std::map<int64_t, uint64_t> patches;

  bool operator==(const Patched&) const = default;
};

using Data = std::variant<Literal, BitRange, RandomBits, Uniform, Bell, Patched>;

// Output number `index` of the SplitMix64 generator.
uint64_t SplitMix(uint64_t seed, uint64_t index);

// A seed that depends on every letter of the text.
uint64_t SeedOf(uint64_t seed, std::string_view text);

// Fills the bytes with copies of the first `period` of them.
void RepeatStart(std::span<std::byte> bytes, size_t period);

// Fills `elements` with those from number `first` on. BOOL keeps only the lowest bit.
void Generate(const Data& data, const DTypeInfo& type, int64_t first, std::span<std::byte> elements);
Bytes Generate(const Data& data, const DTypeInfo& type, int64_t first, int64_t count);

// The first 251 elements, over and over, which are quick to make and to judge. The period is prime, so an element that
// comes from a row, a tile or a power of two away still shows.
Literal Repeating(const Data& data, const DTypeInfo& type);

// The values rounded to the dtype. For a complex dtype they are real and imaginary parts in turn.
Literal LiteralOf(DType dtype, std::span<const double> values);
Literal LiteralOf(const DTypeInfo& type, std::span<const std::byte> elements);

// Every byte of an output before the call. It is NaN in every floating-point format, so that an element left unwritten,
// or added to, shows.
inline constexpr std::byte kPoison{0xff};

// Gives `count` elements of a view from number `first` on, in row-major order. They stay valid until the next call.
using ElementReader = std::function<std::span<const std::byte>(int64_t first, int64_t count)>;

ElementReader ReaderOf(Bytes elements, int element_size);

}  // namespace opconform::harness
