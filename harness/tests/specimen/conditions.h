#pragma once

// What devices, installations and unfinished libraries are like. Files are in the current folder.

#include <algorithm>
#include <array>
#include <chrono>

#include "harness/tests/specimen/specimen.h"

namespace opconform::specimen {

inline constexpr aclError kDriverError = 507899;

inline constexpr std::array kConditions = {
    "refuses-all",      // with 161002
    "no-float16",       // likewise refuses that input
    "no-in-place",      // and that form
    "no-casts",         // and outputs of another dtype
    "subset",           // and all but FLOAT and FLOAT16, with a status of its own
    "no-kernels",       // refuses every call with 561103, and says why
    "declines-repeat",  // makes no executor repeatable
    "caches-plans",     // makes none repeatable whose operator, dtype and shape it has seen
    "bounded-cache",    // keeps its last 10,000 plans
    "pools-memory",     // takes 64 KiB for each launch from a pool that grows to 1,000 blocks
    "starts-lazily",    // takes 8 MiB more at its first launch, its tenth, its hundredth and so on
    "free-fails",       // these three return 507899
    "reset-fails",
    "finalize-fails",
    "malloc-fails",    // with 507899, once a kernel has run
    "small-device",    // phase 2 has no memory for over 1,000 elements, and nor has the runtime for a second stream
    "saturates",       // as the older chips do
    "writes-doubles",  // aborts on Normal with a DOUBLE mean and a narrower output
    "slow-start",      // takes 0.1 s, and adds a byte to the file `starts`
    "one-process",  // refuses a second, and any for 0.3 s after one has left; each adds a byte to `overlaps` or `busy`
    "compiles",     // takes 0.5 s for the first call in each dtype but FLOAT
    "spins",        // a launch never returns, and keeps 24 threads busy
    "logs-and-dies",     // a launch prints 100 MiB, and aborts
    "forks",             // starts a child that never ends, and holds a lock on the file `child`
    "short-rows-cliff",  // a launch spends 2 us more on each row, if the last two axes have under 16 elements
    "skips-repeats",     // launches nothing for an output that it has just written
    "slower",            // a launch takes 30% longer
    "hangs-at-exit",     // after it has closed every descriptor
    "sequential",        // these two are other ways to sum; see tensors/sums.h
    "lanes",
};

// A condition's name, looked up by the compiler, so that a misspelt hook does not build.
struct Condition {
  consteval Condition(const char* text)
      : name(kConditions.at(std::ranges::find(kConditions, std::string_view(text)) - kConditions.begin())) {}
  std::string_view name;
};

inline bool Under(Condition condition) { return Chosen().condition == condition.name; }

// The hooks. Each gives the status that the call is to fail with, or 0.
aclError OnSetDevice();
aclError OnResetDevice();
aclError OnFinalize();
aclError OnMalloc();
aclnnStatus OnPlan(const Call& call);
aclnnStatus OnLaunch(const Call& call);
bool SkipsKernel(const Call& call);
// After a kernel that began then.
void OnKernelEnd(const Call& call, std::chrono::steady_clock::time_point start);
// To be asked once for each plan.
bool DeclinesToRepeat(const Call& call);

// A finite value for any, if the chip saturates.
double Saturated(aclDataType dtype, double value);

}  // namespace opconform::specimen
