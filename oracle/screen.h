// A fast first look at the results for evenly spaced FLOAT inputs, which makes dense sweeps cheap.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "oracle/function.h"

namespace opconform::oracle {

inline constexpr int kScreenRun = 256;

// All in ULP. Each error that went into these is within `margin` of the true one.
struct Screening {
  double worst = 0;
  double sum = 0;
  double margin = 0;
  int above_half = 0;
};

// A function at the inputs whose bits are first, first + step, and so on.
struct Sweep {
  const Function& function;
  std::span<const Number> attributes;
  uint32_t first;
  uint32_t step;
};

// Measures each run of kScreenRun results against a quartic through five of the function's values. Gives nothing for a
// run where that cannot be trusted (the function is not smooth, bends too fast or changes binade), or where a result
// has the wrong sign or is wrongly NaN or infinite.
void Screen(const Sweep& sweep, std::span<const float> results, std::span<std::optional<Screening>> screenings);

}  // namespace opconform::oracle
