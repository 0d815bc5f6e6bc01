// A case is a short list of calls, valid or not. It holds no expectation: the operators' rules supply that.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/base/action.h"
#include "harness/base/call.h"

namespace opconform::harness {

// Device memory that several tensors view, for the length of the case. Each byte starts with the data of the first
// tensor that uses it, so an input that lies on an earlier output reads that result.
struct Buffer {
  int64_t bytes = 0;  // at least; it grows to hold its views
  bool operator==(const Buffer&) const = default;
};

struct Case {
  std::string name;
  std::vector<Call> steps;
  // Drives steps in any order, in place of their protocols.
  std::vector<Action> script;
  std::vector<Buffer> buffers;
  bool new_process = false;    // its calls are the first that the library gets
  int64_t search = 0;          // how many more elements to try, in search of a larger error than its steps show
  std::string timed_as;        // if set, the loop of its one call is timed, and shown as this layout; never stored
  bool wants_details = false;  // its outcome is to have each step's tensors and verdicts; never stored
  int64_t path_search = 0;     // how many elements to try, in search of other paths through a kernel; never stored
  bool plans_only = false;     // its one call is only planned, to see how it would be tiled; never stored
  bool operator==(const Case&) const = default;
};

// The sizes of all steps, added up.
int64_t Size(const Case& test_case);

// How many calls it makes, with each of a loop counted.
int64_t CallCount(const Case& test_case);

// Whether the step is made at the same time as the one before or after it.
bool IsConcurrent(const Case& test_case, int step);
bool HasConcurrentSteps(const Case& test_case);

// Those that the script does not plan. They run before it, each by its protocol.
std::vector<int> UnscriptedSteps(const Case& test_case);
bool HasUnsafeAction(const Case& test_case);

// The shape that the library has inferred for an output.
struct OutputShape {
  int step = 0;
  size_t output = 0;
  Shape shape;
};

Case WithOutputShapes(Case test_case, std::span<const OutputShape> shapes);

// Takes the steps out, and the actions that concern them.
void EraseSteps(Case& test_case, int first, int count);
void EraseUnusedBuffers(Case& test_case);

}  // namespace opconform::harness
