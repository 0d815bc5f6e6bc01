// The cells of the verdict's table: what each demands, and what a run has shown of it.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string>

namespace opconform::reports {

enum class Aspect : uint8_t { kStatuses, kValues, kShapes, kLayouts, kMemory, kProtocol };
inline constexpr std::array kAspects = {Aspect::kStatuses, Aspect::kValues, Aspect::kShapes,
                                        Aspect::kLayouts,  Aspect::kMemory, Aspect::kProtocol};

struct Cell {
  std::string op;
  bool in_place = false;
  std::string dtype;  // of the first tensor
  Aspect aspect = Aspect::kStatuses;
  auto operator<=>(const Cell&) const = default;
};

// The least evidence on which a cell counts as judged, besides one call. The defaults ask for nothing.
struct Floor {
  uint64_t small = 0;  // a call of at most this many elements
  uint64_t large = 0;  // and one of at least this many
  double share = 0;    // of the valid calls, those that were not declined
  int binades = 0;     // how many of Evidence::binades
};

// What follows for a cell from the operator's description and the request, before any case exists.
struct Demand {
  bool asked = false;  // unless it is judged or excused, the run is incomplete
  Floor floor;
  std::string excuse;  // the id of the one that holds if the floor is not met
  std::string reason;  // why it cannot be judged, if that is known already
};

using Table = std::map<Cell, Demand>;

struct Excused {
  uint64_t calls = 0;
  uint64_t elements = 0;
};

struct Evidence {
  uint64_t calls = 0;     // that were judged
  uint64_t smallest = 0;  // of those, in elements
  uint64_t largest = 0;
  uint64_t elements = 0;  // whose values were judged
  uint64_t binades = 0;   // the bits of BinadeBit, for their first inputs
  uint64_t failed = 0;    // calls that gave a finding in place of a result
  uint64_t declined = 0;  // calls that a source folder refused, where nothing says that it must take them

  std::map<std::string, Excused> excused;  // by the id of the excuse

  void AddCalls(uint64_t count, uint64_t least_size, uint64_t greatest_size) {
    if (count == 0) return;
    smallest = calls == 0 ? least_size : std::min(smallest, least_size);
    largest = std::max(largest, greatest_size);
    calls += count;
  }
};

// For an input x with floor(log2 |x|) = binade. Only the 32 binades that every floating dtype has are told apart.
inline uint64_t BinadeBit(int binade) { return binade < -16 || binade > 15 ? 0 : uint64_t{1} << (binade + 16); }

// The grounds on which something that was not judged does not stand in the way of a pass.
struct Excuse {
  std::string statement;
  std::string source;
  bool makes_partial = false;  // the library may owe what was left out
};

}  // namespace opconform::reports
