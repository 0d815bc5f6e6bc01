// The steps in which calls are made. The interpreter takes them, and the reproducer spells them out.
#pragma once

#include <span>
#include <string_view>

#include "harness/base/protocol.h"

namespace opconform::harness {

inline constexpr int kScriptStreams = 2;
inline constexpr int kScriptEvents = 2;
inline constexpr int kDefaultStream = static_cast<int>(Stream::kDefault);

enum class Verb {
  // A script may hold these.
  kPlan,
  kPlanRepeatable,
  kFeed,  // zeroes the inputs, then queues an async copy of the real data
  kLaunch,
  kRebind,
  kRelease,  // the executor, the handles and the buffers
  kRecord,   // a new event
  kWait,
  kSyncEvent,
  kDestroyEvent,
  kSync,
  kRenewStream,
  kLaunchSpent,
  kDestroySpent,
  // Only lowering adds these.
  kCreate,        // the buffers and the handles
  kCreateZeroed,  // the same, with zeros for the inputs
  kFill,          // writes the inputs' real data
  kWarmUp,        // launches and waits, without a check
  kRestore,       // puts the buffers back as they were before the launch
  kLoop,          // makes the whole call as often as its protocol says; on the other thread, beside the next loop
  kAwait,         // syncs the stream of the step's last launch
  kCheck,         // memory and values
};

struct VerbInfo {
  std::string_view name;  // users store it, so it never changes
  bool takes_step;
  bool takes_event;
  bool takes_stream;
  bool unsafe = false;
};

const VerbInfo& Info(Verb verb);
// In the order of the enumerators.
std::span<const VerbInfo> ScriptVerbs();

// An operand that the verb does not take is 0.
struct Action {
  Verb verb;
  int step = 0;
  int event = 0;
  int stream = 0;
  // Only lowering sets these.
  Misuse misuse = Misuse::kNone;  // of a plan or a launch
  bool on_other_thread = false;

  bool Creates() const { return verb == Verb::kCreate || verb == Verb::kCreateZeroed; }
  bool Plans() const { return verb == Verb::kPlan || verb == Verb::kPlanRepeatable; }
  bool operator==(const Action&) const = default;
};

}  // namespace opconform::harness
