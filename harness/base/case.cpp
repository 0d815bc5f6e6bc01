#include "harness/base/case.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace opconform::harness {

int64_t Size(const Case& test_case) {
  int64_t size = 0;
  for (const Call& call : test_case.steps) size += Size(call);
  return size;
}

int64_t CallCount(const Case& test_case) {
  int64_t count = 0;
  for (const Call& call : test_case.steps) count += call.protocol.times;
  return count;
}

bool IsConcurrent(const Case& test_case, int step) {
  const auto begins_a_pair = [&](int first) {
    return first >= 0 && first + 1 < std::ssize(test_case.steps) &&
           test_case.steps[first].protocol.order == Order::kConcurrent;
  };
  return begins_a_pair(step) || begins_a_pair(step - 1);
}

bool HasConcurrentSteps(const Case& test_case) {
  for (int step = 0; step < std::ssize(test_case.steps); ++step) {
    if (IsConcurrent(test_case, step)) return true;
  }
  return false;
}

std::vector<int> UnscriptedSteps(const Case& test_case) {
  std::vector<int> steps(test_case.steps.size());
  std::iota(steps.begin(), steps.end(), 0);
  for (const Action& action : test_case.script) {
    if (action.Plans()) steps[action.step] = -1;
  }
  std::erase(steps, -1);
  return steps;
}

bool HasUnsafeAction(const Case& test_case) {
  return std::ranges::any_of(test_case.script, [](const Action& action) { return Info(action.verb).unsafe; });
}

Case WithOutputShapes(Case test_case, std::span<const OutputShape> shapes) {
  for (const auto& [step, number, shape] : shapes) {
    Tensor& output = *test_case.steps[step].Output(number);
    output = {.dtype = output.dtype, .shape = shape, .data = output.data};
  }
  return test_case;
}

void EraseSteps(Case& test_case, int first, int count) {
  test_case.steps.erase(test_case.steps.begin() + first, test_case.steps.begin() + first + count);
  std::erase_if(test_case.script, [&](const Action& action) {
    return Info(action.verb).takes_step && action.step >= first && action.step < first + count;
  });
  for (Action& action : test_case.script) action.step -= action.step >= first + count ? count : 0;
}

void EraseUnusedBuffers(Case& test_case) {
  std::map<int, int> new_numbers;
  std::vector<Buffer> used;
  for (Call& call : test_case.steps) {
    for (Tensor* tensor : TensorsOf(call)) {
      if (!tensor->buffer) continue;
      const auto [entry, is_new] = new_numbers.try_emplace(*tensor->buffer, used.size());
      if (is_new) used.push_back(test_case.buffers[*tensor->buffer]);
      tensor->buffer = entry->second;
    }
  }
  test_case.buffers = std::move(used);
}

}  // namespace opconform::harness
