// The lifecycle of executors, streams and events. It says which actions of a script a correct program may
// take, and when each result may be read.
#pragma once

#include <span>
#include <vector>

#include "harness/base/case.h"

namespace opconform::harness {

struct ScheduledAction {
  Action action;
  std::vector<int> finished;  // the steps whose results the host may read after it, in the order of their launches
};

// The script without the actions that would race or use what is gone, and with those added that finish and free all
// that it leaves. So any list of actions is a valid script.
std::vector<ScheduledAction> Schedule(const Case& test_case);

// Whether a call cannot be launched until an earlier one has been checked. Calls that share a buffer may be in flight
// together only in one stream, and only if neither overwrites the other's result.
bool MustWaitFor(const Call& call, const Call& earlier, bool same_stream);

// One case that does what they do, one after another.
Case Joined(std::span<const Case> cases);

}  // namespace opconform::harness
