// The machine that opconform runs on.
#pragma once

#include <cstdint>
#include <string>

namespace opconform::harness {

int UsableCores();
// In bytes, and no more than a container or a batch job allows; 0 if it is unknown.
int64_t AvailableMemory();
// "AMD EPYC 9654, 2 cores"
std::string DescribeMachine();

}  // namespace opconform::harness
