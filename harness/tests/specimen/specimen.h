#pragma once

// The specimen is an aclnn library for testing the harness, and shares no code with it or with ops/.
// The environment variable OPCONFORM_SPECIMEN chooses its behaviour:
//
//   unset           Correct to the `strict` standard.
//   early-rounding  Correct, but rounds wherever the vendor's kernels may: a result to the input's dtype, and each
//                   step of a 16-bit Normal.
//   contrary        Correct, and as unlike ops/ as the rules allow. It rounds early, takes the other side of every
//                   open and disputed rule, has another generator, scribbles in the slack after its buffers, hands
//                   out addresses that the host cannot read, and aborts on whatever a real device forbids.
//   glibc           FLOAT Log2, and FLOAT and DOUBLE Erfc, are the C library's log2f, erfcf and erfc.
//   plain-port      Correct, but its events are stubs, and FLOAT Erfc rounds the other way into a strided output.
//   evicted         Correct, but a file `evict` in the current folder gets the process terminated, and the next one
//                   finds the device busy.
//   two-devices     Correct, and leaves a file device-N in the current folder for each device that is given work.
//   a condition     Correct, on a device or an installation that is as conditions.h says. It may come before another
//                   behaviour, with a plus sign between them.
//   a fault's name  Correct but for that one row of faults.h, described_faults.h or tensors/faults.h. Several
//                   may be named, with plus signs between them.

#include <algorithm>
#include <bitset>
#include <cfenv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <mutex>
#include <string_view>
#include <vector>

#include "harness/tests/specimen/faults.h"
#include "harness/tests/specimen/tensor.h"

namespace opconform::specimen {

struct Behaviour {
  bool contrary = false;
  bool rounds_early = false;
  bool glibc = false;
  bool plain_port = false;
  bool evicted = false;
  int devices = 1;
  std::string_view condition;
  std::vector<const Fault*> faults;
  std::vector<std::string_view> described_faults;
};

const Behaviour& Chosen();
inline bool HasDescribedFault(std::string_view name) { return std::ranges::count(Chosen().described_faults, name) > 0; }

// A fault's name, looked up by the compiler, so that a misspelt hook does not build.
struct FaultName {
  consteval FaultName(const char* name) : fault(std::begin(kFaults)) {
    while (fault->name != name) ++fault;
  }
  const Fault* fault;
};

// The arguments of one call. `self` is also Normal's mean, and an in-place call's `out` is its `self`.
struct Call {
  Operator op;
  bool inplace = false;
  std::bitset<std::size(kFaults)> faults;  // Those of the chosen faults that apply to this operator and dtype.
  Tensor self;
  Tensor out;
  aclDataType alpha_dtype = ACL_FLOAT;
  double alpha = 1;
  std::vector<int64_t> padding;
  float std = 1;
  uint64_t seed = 0;
  uint64_t offset = 0;
  bool idle = false;  // Accepted, with nothing to compute.
  int callers_rounding = FE_TONEAREST;
  bool caller_flushes = false;

  bool Has(FaultName name) const { return faults[name.fault - kFaults]; }
};

// While it lives, the thread computes in the default floating-point mode.
class DefaultMode {
 public:
  DefaultMode() { fegetmode(&saved_), fesetmode(FE_DFL_MODE); }
  DefaultMode(const DefaultMode&) = delete;
  ~DefaultMode() { fesetmode(&saved_); }

 private:
  femode_t saved_{};
};

// runtime.cpp

// Thrown by queued work; the stream's sync returns the code.
struct DeviceError {
  aclError code = ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
  bool lasting = false;
};

// Every entry point holds this while it runs.
std::unique_lock<std::mutex> Enter();
// Returns `broken`, or aborts on it if the behaviour is contrary.
bool Forbidden(bool broken, std::string_view what);
bool IsLiveHandle(const void* handle);
// The end of a buffer's slack, in which the vendor lets kernels write.
inline int64_t WithSlack(int64_t bytes) { return (bytes + 31) / 32 * 32 + 32; }
// The host's address for `bytes` of device memory. Throws DeviceError unless one allocation holds them all.
std::byte* Map(const void* device, int64_t bytes);
// The start of the allocation that holds an address, and the size that was asked for.
std::pair<const void*, int64_t> AllocationAround(const void* device);
// Overwrites bytes [begin, end) from `device`, as far as they lie in its allocation.
void Scribble(const void* device, int64_t begin, int64_t end, int value = 0);
aclError Enqueue(aclrtStream stream, std::function<void()> work, bool overtakes_wait = false);
aclrtStream OldestStream();

// held_plans.cpp: the executors of the operators beyond the five. None can be made repeatable.

aclOpExecutor* Hold(std::function<void()> work);
aclnnStatus LaunchHeld(aclOpExecutor* executor, aclrtStream stream);

// Defines phase 2, and begins the definition of phase 1.
#define ENTRY_POINTS(name, ...)                                                                         \
  extern "C" ACL_FUNC_VISIBILITY aclnnStatus aclnn##name(void*, uint64_t, aclOpExecutor* executor,      \
                                                         aclrtStream stream) {                          \
    return LaunchHeld(executor, stream);                                                                \
  }                                                                                                     \
  extern "C" ACL_FUNC_VISIBILITY aclnnStatus aclnn##name##GetWorkspaceSize(__VA_ARGS__, uint64_t* size, \
                                                                           aclOpExecutor** executor)

// checks.cpp

// Phase 1's verdict on a call that has all its arguments.
aclnnStatus Check(Call& call);

// launch.cpp

uint64_t WorkspaceSize(const Call& call);
void Launch(const Call& call, void* workspace);

// usage.cpp: the faults that show only with threads, over many calls, or in the caller's floating-point mode.

// Differs from one process to the next, as a race does.
bool OneTimeIn(unsigned times);

// These are called without the lock.
void BeforePlan(Call& call);
void BeforeLaunch(Call& call);
void AfterLaunch(const Call& call);
void AfterRefusal(const Call& call);

// elementwise.cpp and normal.cpp: each writes the first `count` results from a dense input.

void RunElementwise(const Call& call, const std::byte* in, Cursor out, int64_t count);
void RunNormal(const Call& call, std::byte* mean, Cursor out, int64_t count);

}  // namespace opconform::specimen
