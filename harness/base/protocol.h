// A shorthand for how the two phases of a call are driven. lower.h turns it into actions.
#pragma once

#include <cstdint>

namespace opconform::harness {

// When the inputs reach the device.
enum class Fill { kBeforePlan, kAfterPlan, kInStream };

// How a call is ordered against the next one.
enum class Order {
  kAlone,        // finished before the next is planned
  kOverlapped,   // launched, but not waited for until the next has been launched
  kInterleaved,  // planned, but not launched until the next has been launched
  kConcurrent,   // made on another thread and in another stream, at the same time as the next
};

enum class Stream { kFirst, kSecond, kDefault };

// What is left over from a first run, which is not judged.
enum class Reuse {
  kNone,
  kRepeat,  // the executor
  kRebind,  // the executor, which is given new addresses
  kReplan,  // the handles, which go through phase 1 again
};

enum class Misuse {
  kNone,
  kNullSizePointer,
  kNullExecutorPointer,
  kNullExecutor,
  kNullWorkspace,
  kShortWorkspace,
  kSpentExecutor,
};

// Which thread runs phase 2 and destroys the handles.
enum class Launcher { kSameThread, kOtherThread };

// The floating-point mode of the calling thread.
enum class FloatMode { kDefault, kFlushToZero, kUpward, kDownward, kTowardZero };

// Where the storage of each tensor lies in device memory. allocation.h has the layouts.
enum class Placement {
  kPadded,           // inside its own allocation, between guard bytes
  kAlignedTo32,      // the same, at an odd multiple of 32 bytes
  kWholeAllocation,  // with nothing before or after it
  kArena,            // in one allocation with the others, each directly after the slack of the last
  kAfterGuardPage,
  kBeforeGuardPage,
};

// What aclCreateTensor is given for the strides of a row-major tensor.
enum class DenseStrides { kGiven, kNull };

struct Protocol {
  Fill fill = Fill::kBeforePlan;
  Order order = Order::kAlone;
  Stream stream = Stream::kFirst;
  Reuse reuse = Reuse::kNone;
  Misuse misuse = Misuse::kNone;
  Launcher launcher = Launcher::kSameThread;
  FloatMode float_mode = FloatMode::kDefault;
  Placement placement = Placement::kPadded;
  DenseStrides strides = DenseStrides::kGiven;
  int64_t times = 1;  // how often the whole call is made, from creating its handles to destroying them

  bool RepeatsExecutor() const { return reuse == Reuse::kRepeat || reuse == Reuse::kRebind; }
  bool MisusesPlan() const { return misuse == Misuse::kNullSizePointer || misuse == Misuse::kNullExecutorPointer; }
  bool HasGuardPage() const { return placement >= Placement::kAfterGuardPage; }
  // Whether the call is plain enough to be made many times, or on a thread beside another.
  bool CanLoop() const {
    return fill == Fill::kBeforePlan && reuse <= Reuse::kRepeat && misuse == Misuse::kNone &&
           (order == Order::kAlone || order == Order::kConcurrent);
  }
  bool operator==(const Protocol&) const = default;
};

}  // namespace opconform::harness
