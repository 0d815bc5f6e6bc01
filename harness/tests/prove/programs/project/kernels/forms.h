#pragma once

#include <cstdint>

// Appends a digit to the number for each form of launch.
void LaunchInEveryForm(uint64_t* number, void* stream);
// Needs the barrier that auto-sync would insert.
void LaunchWithoutBarrier();
