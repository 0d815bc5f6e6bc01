#include "harness/execute/diagnostics.h"

#include "harness/model/excuse.h"
#include "harness/model/kernel_rules.h"
#include "harness/model/rules.h"
#include "harness/model/text.h"

namespace opconform::harness {

namespace {

// Otherwise the status of the call has been judged already: as a failure, or as outside the declared subset.
bool GoesUnjudged(const Call& call, Judgement& judgement) {
  const Criteria& criteria = judgement.criteria();
  const RuleList found = Review(call, criteria.product, criteria.support);
  return !Contains(found, &rules::kUndeclared) && (call.op->contract().MayDecline() || !found.empty());
}

}  // namespace

void TakeDiagnostics(Device& device, const Case& test_case, Judgement& judgement) {
  const auto& take = device.runtime().opconformTakeDiagnostic;
  for (opconformDiagnostic diagnostic{}; take && take.address(&diagnostic) != 0;) {
    const auto& [kind, name, message, output, shape, rank] = diagnostic;
    if (kind == OPCONFORM_OUTPUT_SHAPE) throw OutputShapeInferred{output, {shape, shape + rank}};
    if (kind == OPCONFORM_UNSUPPORTED) throw CaseDeclined{{message}};
    if (kind == OPCONFORM_DECLINED) {
      if (GoesUnjudged(test_case.steps[judgement.step()], judgement)) throw CaseDeclined{{message, Excuse::kDeclined}};
      continue;
    }
    const Rule* known = rules::FindKernelRule(std::string("kernel.") + name);
    const Rule& rule = known != nullptr ? *known : rules::kValidCall;
    const bool is_fault = kind == OPCONFORM_FAULT;
    judgement
        .Violate(rule, is_fault ? symptoms::kKernelFault : symptoms::kIrregular, std::string(rule.statement), message,
                 {})
        .severity = is_fault ? reports::Severity::kFailure : reports::Severity::kWarning;
  }
}

void DiscardQueuedWork(Device& device) {
  device.Drain();
  for (opconformDiagnostic ignored{}; device.runtime().opconformTakeDiagnostic.address(&ignored) != 0;) {
  }
}

}  // namespace opconform::harness
