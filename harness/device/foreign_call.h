#pragma once

#include <chrono>
#include <cstdint>
#include <span>

#include "harness/base/prototype.h"

namespace opconform::harness {

// An argument as C passes it: a pointer, or the bits of a number in the low end.
using AbiValue = uint64_t;

inline AbiValue AbiPointer(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

struct PlanReturn {
  int32_t status;
  std::chrono::nanoseconds time;
};

// Calls phase 1 through libffi. `arguments` has one for each parameter, and then the two pointers for its results.
PlanReturn CallPlan(void* function, const Prototype& prototype, std::span<AbiValue> arguments);

}  // namespace opconform::harness
