// Rounding in each of IEEE 754's directions, whatever the processor's own mode.
#pragma once

#include <cmath>

#include "oracle/format.h"

namespace opconform::oracle {

enum class Direction { kNearest, kUpward, kDownward, kTowardZero };

struct Rounding {
  Format format;
  Direction direction = Direction::kNearest;
};

// Whether a directed rounding makes a value of that sign larger in size.
inline bool RoundsAway(Direction direction, double value) {
  return direction == (std::signbit(value) ? Direction::kDownward : Direction::kUpward);
}

// Rounds a number whose nearest double is `value`. `remainder` has the sign of the number less that, so a finite number
// past DOUBLE's range is an infinity with a remainder of the other sign.
inline double Round(Rounding rounding, double value, int remainder = 0) {
  const auto [format, direction] = rounding;
  const uint64_t bits = Encode(format, value);
  const double nearest = Decode(format, bits);
  if (direction == Direction::kNearest || std::isnan(value) || (nearest == value && remainder == 0)) return nearest;
  const bool went_up = nearest == value ? remainder < 0 : nearest > value;
  const bool went_away = went_up != std::signbit(value);
  if (went_away == RoundsAway(direction, value)) return nearest;
  return Decode(format, went_away ? bits - 1 : bits + 1);
}

}  // namespace opconform::oracle
