#include "harness/check/evidence.h"

#include "harness/base/excuse.h"
#include "harness/base/review.h"
#include "harness/base/text.h"
#include "harness/check/attribution.h"
#include "harness/check/judgement.h"
#include "reports/merge.h"

namespace opconform::harness {
namespace {

using reports::Aspect;
using enum Aspect;

std::vector<Aspect> AllAspectsOf(const Case& test_case, int step, Product product) {
  if (RequiredRefusal(Review(test_case.steps[step], product)) != nullptr) return {kStatuses};
  std::vector<Aspect> aspects = AspectsOf(Features(test_case, step));
  aspects.push_back(kValues);
  return aspects;
}

}  // namespace

Aspect AspectOf(const Rule& rule) {
  const std::string_view group = rule.id.substr(0, rule.id.find('.'));
  if (group == "shape") return kShapes;
  if (group == "layout") return kLayouts;
  if (group == "memory" || group == "unsafe") return kMemory;
  return group == "protocol" || group == "threads" || group == "float-mode" ? kProtocol : kValues;
}

std::vector<Aspect> AspectsOf(const RuleList& features) {
  std::vector<Aspect> aspects = {kShapes, kMemory};
  for (const Rule* feature : features) {
    const Aspect aspect = AspectOf(*feature);
    if (aspect != kValues && !Contains(aspects, aspect)) aspects.push_back(aspect);
  }
  return aspects;
}

void AddUnjudged(const Case& test_case, const Outcome& outcome, Product product, reports::Measurements& measurements,
                 std::vector<reports::Gap>& gaps) {
  if (!outcome.violations.empty() && outcome.measurements.calls.empty()) {
    const int step = outcome.violations[0].step;
    for (const Aspect aspect : AllAspectsOf(test_case, step, product))
      ++measurements.evidence[CellOf(test_case.steps[step], aspect)].failed;
  }

  const Call& call = test_case.steps[0];
  for (const Omission& omission : outcome.omissions) {
    const bool is_first = &omission == outcome.omissions.data();
    const std::string excuse(omission.excuse ? Info(*omission.excuse).id : "");
    reports::AddGap(gaps, {call.op->name(), omission.reason, is_first ? 1U : 0U, test_case.name, !omission.excuse,
                           outcome.measurements.cases > 0, omission.rules, excuse});
    if (omission.excuse) ++measurements.evidence[CellOf(call, Info(*omission.excuse).aspect)].excused[excuse].calls;
    if (omission.excuse != Excuse::kDeclined) continue;
    for (const Aspect aspect : AllAspectsOf(test_case, 0, product))
      ++measurements.evidence[CellOf(call, aspect)].declined;
  }
}

}  // namespace opconform::harness
