#include "harness/execute/diagnostics.h"

#include "harness/model/excuse.h"
#include "harness/model/kernel_rules.h"
#include "harness/model/rules.h"

namespace opconform::harness {

void TakeDiagnostics(Device& device, Judgement& judgement) {
  const auto& take = device.runtime().opconformTakeDiagnostic;
  for (opconformDiagnostic diagnostic{}; take && take.address(&diagnostic) != 0;) {
    const auto& [kind, name, message, output, shape, rank] = diagnostic;
    if (kind == OPCONFORM_OUTPUT_SHAPE) throw OutputShapeInferred{output, {shape, shape + rank}};
    if (kind == OPCONFORM_UNSUPPORTED) throw CaseDeclined{{message}};
    if (kind == OPCONFORM_DECLINED) throw CaseDeclined{{message, Excuse::kDeclined}};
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
