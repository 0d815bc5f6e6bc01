#include "harness/run/listed_cases.h"

#include <algorithm>

#include "harness/base/excuse.h"
#include "harness/base/text.h"
#include "harness/run/case_list.h"
#include "reports/merge.h"

namespace opconform::harness {

bool IsSelected(const Request& request, const Case& test_case) {
  return std::ranges::all_of(test_case.steps, [&](const Call& call) {
    return (!request.NamesOperators() || Contains(request.operators, call.op)) &&
           (request.dtypes.empty() || Contains(request.dtypes, LeadingDType(call)));
  });
}

void AddSkippedCases(const Request& request, std::vector<reports::Gap>& gaps) {
  std::vector<reports::Gap> more;
  for (const SkippedCase& skipped : request.skipped) {
    if (!PassesFilters(request, skipped.name)) continue;
    // An entry that is too broken to name its operator may be of any.
    const auto may_be_its = [&](const Operator* op) { return skipped.op.empty() || op->name() == skipped.op; };
    const bool is_named = !skipped.is_of_other_operator && std::ranges::any_of(request.operators, may_be_its);
    const bool is_asked_for = !skipped.is_disabled && (is_named || !request.NamesOperators());
    more.push_back({.op = skipped.op,
                    .reason = skipped.reason,
                    .cases = 1,
                    .example = skipped.name,
                    .blocking = is_asked_for,
                    .excuse = std::string(is_asked_for ? "" : Info(Excuse::kNotSelected).id)});
  }
  reports::AddGaps(gaps, more);
}

void WithdrawExcuses(const Request& request, Outcome& outcome) {
  for (Omission& omission : outcome.omissions) {
    if (request.cases && omission.excuse != Excuse::kNotSelected && omission.excuse != Excuse::kNotTimed)
      omission.excuse.reset();
  }
}

}  // namespace opconform::harness
