#pragma once

#include <array>
#include <cstdint>

namespace opconform::harness {

// The ways in which memory is counted. The address space also holds what bypasses malloc, but grows in coarser steps.
inline constexpr std::array kMemoryMeters = {"the heap", "the address space", "device memory"};

// In bytes, by each of those.
using MemoryUse = std::array<int64_t, kMemoryMeters.size()>;

}  // namespace opconform::harness
