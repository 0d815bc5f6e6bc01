// Scripts, and the model of the lifecycle that says which of their actions a correct program may take.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "harness/cases/case.h"

namespace opconform::harness {

inline constexpr int kScriptStreams = 2;
inline constexpr int kScriptEvents = 2;

struct VerbInfo {
  std::string_view name;  // users store it, so it never changes
  bool takes_step;
  bool takes_event;
  bool takes_stream;
  bool unsafe = false;
};

// Those that a script may hold, in the order of the enumerators.
std::span<const VerbInfo> Verbs();
inline const VerbInfo& Info(Verb verb) { return Verbs()[static_cast<size_t>(verb)]; }

// Those that the script does not plan. They run before it, each by its protocol.
std::vector<int> UnscriptedSteps(const Case& test_case);
bool HasUnsafeAction(const Case& test_case);

struct Move {
  Action action;
  std::vector<int> finished;  // the steps whose results the host may read after it, and not before
};

// The script without the actions that would race or use what is gone, and with those added that finish and free all
// that it leaves. So any list of actions is a valid script.
std::vector<Move> Schedule(const Case& test_case);

// Takes the steps out, and the actions that concern them.
void EraseSteps(Case& test_case, int first, int count);
// One case that does what they do, one after another.
Case Joined(std::span<const Case> cases);

}  // namespace opconform::harness
