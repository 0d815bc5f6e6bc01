#pragma once

#include <cstdint>

// Both in elements. The tiles are dealt to the cores in turn.
struct SquaredDifferenceTiling {
  int64_t count;
  int64_t tile;
};
