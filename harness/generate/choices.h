// The choices from which a random call is made. Each is a byte with a place of its own, so that changing one byte
// changes one thing. Users store these bytes as a corpus, so no choice may move or change its meaning.
// Zeros give a plain valid call, and random bytes give a valid one more often than not.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "harness/generate/case_source.h"

namespace opconform::harness {

struct Choice {
  uint8_t value;

  int Below(size_t bound) const { return static_cast<int>(value % bound); }
  bool OneIn(int count) const { return value % count == count - 1; }
  const auto& Of(const auto& items) const { return items[value % std::size(items)]; }
};

struct NumberChoices {
  Choice style;
  std::array<uint8_t, 8> bytes;

  uint64_t Bits() const { return std::bit_cast<uint64_t>(bytes); }
};

struct ShapeChoices {
  Choice rank, oddity, odd_amount, scale, long_axis, length, nudge;
  std::array<Choice, 8> extents;
};

struct ViewChoices {
  Choice layout, seed, tweak, axis, amount;
};

struct AttributeChoices {
  Choice dtype;
  NumberChoices number;
};

struct FaultChoices {
  Choice kind, side, axis, amount;
};

struct CallChoices {
  Choice op, dtype, form, variant, cast, cast_dtype, broadcast, broadcast_axes;
  ShapeChoices shape;
  ViewChoices input, output;
  Choice data;
  std::array<NumberChoices, 2> values;
  std::array<AttributeChoices, 3> attributes;
  Choice fill, stream, reuse, order, fault_count;
  std::array<FaultChoices, 3> faults;
};

// How the first call is placed or driven. Zeros leave the case as it is.
struct VariationChoices {
  Choice kind, which, amount, other;
};

// Past the end of the bytes it reads zeros.
class ChoiceReader {
 public:
  explicit ChoiceReader(std::span<const uint8_t> bytes) : rest_(bytes) {}

  template <typename Choices = Choice>
  Choices Next() {
    std::array<uint8_t, sizeof(Choices)> bytes{};
    const size_t size = std::min(rest_.size(), bytes.size());
    std::ranges::copy(rest_.first(size), bytes.begin());
    rest_ = rest_.subspan(size);
    return std::bit_cast<Choices>(bytes);
  }

  bool empty() const { return rest_.empty(); }

 private:
  std::span<const uint8_t> rest_;
};

// Numbers at which 8, 16 and 32 bits run out.
inline constexpr std::array<int64_t, 8> kExtremes = {255,        256,        65535,      65536,
                                                     0x7fffffff, 0x80000000, 0xffffffff, 0x100000003};

// A valid call, but for an odd rank or attribute now and then. `hard` holds the parts of the overload's hard inputs.
// `binding` has further choices for an operator that names its axes, or is null.
Call BuildCall(const CallChoices& choices, const Overload& overload, std::span<const uint64_t> hard, Product product,
               ChoiceReader* binding = nullptr);

// Breaks up to three rules, or more often none.
void InjectFaults(const CallChoices& choices, Call& call);

}  // namespace opconform::harness
