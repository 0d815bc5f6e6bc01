#include "harness/execute/diagnostics.h"

#include <fmt/core.h>

#include "harness/base/excuse.h"
#include "harness/base/kernel_rules.h"
#include "harness/base/rules.h"
#include "harness/base/text.h"

namespace opconform::harness {

namespace {

// Otherwise the status of the call has been judged already: as a failure, or as outside the declared subset or the
// description's lengths.
bool GoesUnjudged(const Call& call, Judgement& judgement) {
  const Criteria& criteria = judgement.criteria();
  const RuleList found = Review(call, criteria.product, criteria.support);
  if (Contains(found, &rules::kUndeclared) || Contains(found, &rules::kLengthOpen)) return false;
  return call.op->contract().MayDecline() || criteria.matched_by_name || !found.empty();
}

void AddCoverage(const opconformDiagnostic& diagnostic, Outcome& outcome) {
  const std::span numbers(diagnostic.numbers, diagnostic.count);
  auto& keys = outcome.measurements.tiling_keys;
  if (diagnostic.kind == OPCONFORM_TILING_KEYS) {
    for (const int64_t key : numbers) keys.try_emplace(key);
    return;
  }
  if (diagnostic.kind == OPCONFORM_LAUNCHED) ++keys[diagnostic.tiling_key][diagnostic.cores];
  outcome.path.tiling_key = diagnostic.tiling_key;
  outcome.path.branches.insert(outcome.path.branches.end(), numbers.begin(), numbers.end());
}

}  // namespace

void TakeDiagnostics(Device& device, const Case& test_case, Judgement& judgement) {
  const auto& take = device.runtime().opconformTakeDiagnostic;
  for (opconformDiagnostic diagnostic{}; take && take.address(&diagnostic) != 0;) {
    const auto& [kind, name, message, output, numbers, count, key, cores] = diagnostic;
    if (kind == OPCONFORM_OVER_BUDGET) {
      throw CaseDeclined{
          {"they take too long on the model, so only the first and last cores were run, and no output "
           "was judged; a higher --level allows more",
           Excuse::kOverBudget}};
    }
    if (kind >= OPCONFORM_TILED) {
      AddCoverage(diagnostic, judgement.outcome());
      continue;
    }
    if (kind == OPCONFORM_OUTPUT_SHAPE) throw OutputShapeInferred{output, {numbers, numbers + count}};
    if (kind == OPCONFORM_UNSUPPORTED) throw CaseDeclined{{message}};
    if (kind == OPCONFORM_DECLINED) {
      judgement.outcome().path = {.branches = {numbers, numbers + count}};
      if (GoesUnjudged(test_case.steps[judgement.step()], judgement)) throw CaseDeclined{{message, Excuse::kDeclined}};
      continue;
    }
    if (judgement.criteria().matched_by_name && std::string_view(name) == "inferred-shape") {
      throw CaseDeclined{
          {fmt::format("the operator infers another shape than {} has, which was matched by name; --op "
                       "shows the call, and if it computes something else, add --no-match",
                       test_case.steps[judgement.step()].op->name())}};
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
