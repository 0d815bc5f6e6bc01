// The bytes from which a fuzzer's call is made. Each choice has a place of its own, so that changing one byte changes
// one thing. Zeros give a plain valid call, and random bytes give a valid one more often than not.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "harness/cases/case.h"
#include "harness/generate/suite.h"

namespace opconform::harness {

struct Gene {
  uint8_t value;

  int Below(size_t bound) const { return static_cast<int>(value % bound); }
  bool OneIn(int count) const { return value % count == count - 1; }
  const auto& Of(const auto& items) const { return items[value % std::size(items)]; }
};

struct NumberGenes {
  Gene style;
  std::array<uint8_t, 8> bytes;

  uint64_t Bits() const { return std::bit_cast<uint64_t>(bytes); }
};

struct ShapeGenes {
  Gene rank, oddity, odd_amount, scale, long_axis, length, nudge;
  std::array<Gene, 8> extents;
};

struct ViewGenes {
  Gene layout, seed, tweak, axis, amount;
};

struct AttributeGenes {
  Gene dtype;
  NumberGenes number;
};

struct FaultGenes {
  Gene kind, side, axis, amount;
};

struct CallGenes {
  Gene op, dtype, form, variant, cast, cast_dtype, broadcast, broadcast_axes;
  ShapeGenes shape;
  ViewGenes input, output;
  Gene data;
  std::array<NumberGenes, 2> values;
  std::array<AttributeGenes, 3> attributes;
  Gene fill, stream, reuse, order, fault_count;
  std::array<FaultGenes, 3> faults;
};

// Past the end of the bytes it reads zeros.
class GeneReader {
 public:
  explicit GeneReader(std::span<const uint8_t> bytes) : rest_(bytes) {}

  template <typename Genes = Gene>
  Genes Next() {
    std::array<uint8_t, sizeof(Genes)> bytes{};
    const size_t size = std::min(rest_.size(), bytes.size());
    std::ranges::copy(rest_.first(size), bytes.begin());
    rest_ = rest_.subspan(size);
    return std::bit_cast<Genes>(bytes);
  }

  bool empty() const { return rest_.empty(); }

 private:
  std::span<const uint8_t> rest_;
};

// Numbers at which 8, 16 and 32 bits run out.
inline constexpr std::array<int64_t, 8> kExtremes = {255,        256,        65535,      65536,
                                                     0x7fffffff, 0x80000000, 0xffffffff, 0x100000003};

// A valid call, but for an odd rank or attribute now and then. `hard` holds the parts of the variety's hard inputs.
Call GrowCall(const CallGenes& genes, const Variety& variety, std::span<const uint64_t> hard, Product product);

// Breaks up to three rules, or more often none.
void InflictFaults(const CallGenes& genes, Call& call);

}  // namespace opconform::harness
