#include "harness/base/selection.h"

#include "harness/base/review.h"
#include "harness/base/text.h"

namespace opconform::harness {

Selection Selection::Everything(const std::vector<const Operator*>& operators) {
  Selection everything{.unsafe = true};
  for (const Operator* op : operators) {
    for (const bool in_place : op->Forms()) everything.forms.emplace(op->name(), in_place);
  }
  return everything;
}

bool Selection::Withholds(const Case& test_case, Product product) const {
  const auto endangers = [](const Call& call) { return call.op->contract().EndangersHardware(call); };
  return !unsafe && (IsUnsafe(test_case, product) || (hardware && std::ranges::any_of(test_case.steps, endangers)));
}

// Loops and threads would test only the framework.
bool Selection::SuitsKernel(const Case& test_case) const {
  const auto covers = [&](const Call& call) { return kernel->Covers(call); };
  return !kernel || (!HasUnsafeAction(test_case) && !HasConcurrentSteps(test_case) &&
                     (CallCount(test_case) == std::ssize(test_case.steps) || !test_case.timed_as.empty()) &&
                     std::ranges::all_of(test_case.steps, covers));
}

bool Selection::Covers(const Case& test_case) const {
  const auto is_asked_for = [&](const Call& call) {
    return forms.contains({call.op->name(), call.in_place}) && (dtypes.empty() || Contains(dtypes, LeadingDType(call)));
  };
  return std::ranges::all_of(test_case.steps, is_asked_for) && SuitsKernel(test_case);
}

}  // namespace opconform::harness
